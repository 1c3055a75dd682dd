import { isArrayBufferView, isMap, isProxy, isRegExp, isSet } from 'node:util/types';
import { hiddenValuesOf, isWeak } from './hidden-values.ts';

const { ownKeys, getOwnPropertyDescriptor, getPrototypeOf } = Reflect;
const { is } = Object;
const { toString } = Function.prototype;

/** Each look behind an object takes a fraction of a millisecond, and copies all its variables. */
const MAX_LOOKS = 500;
const MAX_HIDDEN_VALUES = 100_000;
const MAX_OBJECTS = 200_000;

export const isObject = (value: unknown): value is object =>
  (typeof value === 'object' && value !== null) || typeof value === 'function';

/** All that an object holds in the open, as a flat list. No getter or trap runs. */
export function contentsOf(object: object): unknown[] {
  // A regex keeps only its place in the last text, and raw bytes are scratch space.
  if (isProxy(object) || isRegExp(object) || isArrayBufferView(object)) return [];
  const contents: unknown[] = [];
  for (const key of ownKeys(object)) {
    if (typeof object === 'function' && (key === 'caller' || key === 'arguments')) continue;
    try {
      const { value, get } = getOwnPropertyDescriptor(object, key)!;
      contents.push(key, get ?? value);
    } catch {
      // An export of a module that is still loading.
    }
  }
  if (isMap(object)) Map.prototype.forEach.call(object, (value, key) => contents.push(key, value));
  if (isSet(object)) Set.prototype.forEach.call(object, (value) => contents.push(value));
  contents.push(getPrototypeOf(object));
  return contents;
}

const privateFieldsByPrototype = new WeakMap<object, boolean>();

function hasPrivateFields(object: object): boolean {
  const prototype = isProxy(object) ? null : getPrototypeOf(object);
  if (!prototype || isProxy(prototype)) return false;
  if (!privateFieldsByPrototype.has(prototype)) {
    const maker: unknown = getOwnPropertyDescriptor(prototype, 'constructor')?.value;
    const declares = typeof maker === 'function' && /\.#\w/.test(toString.call(maker));
    privateFieldsByPrototype.set(prototype, declares || hasPrivateFields(prototype));
  }
  return privateFieldsByPrototype.get(prototype)!;
}

const areSame = (a: unknown[], b: unknown[]): boolean =>
  a.length === b.length && a.every((value, index) => is(value, b[index]));

/** All that can be reached from a package's exports, through closures too, as it once was. */
export class PackageSnapshot {
  readonly #isForeign: (object: object) => boolean;
  readonly #contents = new Map<object, unknown[]>();
  readonly #hidden = new Map<object, unknown[][]>();
  /** The scopes that are known, each by the first function among its values. */
  readonly #scopes = new Map<unknown, unknown[][]>();
  #looks = 0;
  #hiddenValues = 0;

  constructor(isForeign: (object: object) => boolean) {
    this.#isForeign = isForeign;
  }

  has(object: object): boolean {
    return this.#contents.has(object);
  }

  add(roots: unknown[]): void {
    // The functions of one holder mostly share their scope, so the first of each goes first.
    const [firsts, others]: [object[], object[]] = [[], []];
    const walk = (values: unknown[]): void => {
      const lists = [values];
      for (const list of lists) {
        let isFirst = true;
        for (const value of list) {
          if (!isObject(value) || this.#contents.has(value) || this.#isForeign(value)) continue;
          if (this.#contents.size > MAX_OBJECTS) return;
          const contents = contentsOf(value);
          this.#contents.set(value, contents);
          lists.push(contents);
          if (isProxy(value) || isWeak(value) || hasPrivateFields(value)) firsts.push(value);
          else if (typeof value === 'function') {
            (isFirst ? firsts : others).push(value);
            isFirst = false;
          }
        }
      }
    };
    walk(roots);
    while (this.#looks < MAX_LOOKS && this.#hiddenValues < MAX_HIDDEN_VALUES) {
      const next = firsts.shift() ?? others.shift();
      if (!next) return;
      const hidden = hiddenValuesOf(next);
      this.#looks++;
      this.#hiddenValues += hidden.reduce((sum, { length }) => sum + length, 0);
      const news = hidden.filter((values) => this.#isNew(values));
      if (news.length > 0 || isWeak(next)) this.#hidden.set(next, hidden);
      news.forEach(walk);
    }
  }

  /** The objects that hold something else now. */
  changed(): object[] {
    const inTheOpen = [...this.#contents].filter(
      ([object, contents]) => !areSame(contents, contentsOf(object)),
    );
    const hidden = [...this.#hidden].filter(([object, then]) => this.#hidesOther(object, then));
    return [...inTheOpen, ...hidden].map(([object]) => object);
  }

  #hidesOther(object: object, then: unknown[][]): boolean {
    const now = hiddenValuesOf(object);
    if (!isWeak(object)) return now.some((values, index) => !areSame(values, then[index] ?? []));
    // Compiled private fields lie here. An entry for one of the project's objects ends with that.
    const before = new Map(then as [unknown, unknown][]);
    const lasting = now.filter(([key]) => before.has(key) || this.has(key as object));
    return (
      lasting.length !== before.size ||
      lasting.some(([key, value]) => !before.has(key) || !is(before.get(key), value))
    );
  }

  /** Two scopes with equal values are one only if a function among those ties them together. */
  #isNew(values: unknown[]): boolean {
    const mark = values.find((value) => typeof value === 'function');
    if (!mark) return values.length > 0;
    const known = this.#scopes.get(mark) ?? [];
    if (known.some((other) => areSame(other, values))) return false;
    this.#scopes.set(mark, [...known, values]);
    return true;
  }
}
