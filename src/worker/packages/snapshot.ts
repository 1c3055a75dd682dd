import { EventEmitter } from 'node:events';
import * as types from 'node:util/types';
import {
  areSame,
  isObject,
  itemsOf,
  keysOf,
  propertiesOf,
  Saved,
  valueOf,
  weakEntriesOf,
} from '../saved.ts';
import { hiddenIn, type Hidden, type Scope } from './hidden-values.ts';

const { getOwnPropertyDescriptor, getPrototypeOf } = Reflect;
const { toString } = Function.prototype;

/** A look behind an object takes some 50 microseconds, and copies all its variables. */
const MAX_LOOKS = 4000;
const LOOKS_AT_ONCE = 100;
const MAX_OBJECTS = 100_000;
/** From this size on, bytes may be the memory of WebAssembly. */
const MAX_BYTES = 2 ** 16;

/** Declarations and indexing, which look like assignments and patterns but assign to no outer variable. */
const HARMLESS = /\b(?:var|let|const)\b\s*(?:[\w$]+|[{[][^=;]*)|(?<=[\w$\]])\[[\w$\s.'"-]*\]/g;
/** The names that stand before an assignment's operator, `of` or `in`, or beside `++` or `--`. */
const ASSIGNED =
  /(?<![\w$.])([\w$]+)[\s)]*(?:(?:[-+*/%&|^?]{1,2}|<<|>>+)?=(?![=>])|\+\+|--|\b(?:of|in)\b)|(?:\+\+|--)[\s(]*([\w$]+)/g;
const HAS_PATTERN = /[\]}]\s*(?:=(?![=>])|of\b)/;
const IN_PATTERN = /(?<![\w$])([\w$]+)\s*[,\]}]/g;

/**
 * The variables that a function may assign to, and some more. Parsing every function of a package
 * would cost several times as much as loading it.
 */
function assignedIn(source: string): string[] {
  const text = source.replace(HARMLESS, (part) => (part.includes('--') ? part : '.'));
  return (HAS_PATTERN.test(text) ? [ASSIGNED, IN_PATTERN] : [ASSIGNED]).flatMap((pattern) =>
    Array.from(text.matchAll(pattern), ([, before, after = '']) => before ?? after),
  );
}

function descriptorOf(object: object, key: PropertyKey): PropertyDescriptor {
  try {
    return getOwnPropertyDescriptor(object, key) ?? {};
  } catch {
    return {}; // An export of a module that is still loading.
  }
}

/** An object's prototype, and then what its own properties hold. No getter or trap runs. */
export function membersOf(object: object): unknown[] {
  if (types.isProxy(object) || types.isArrayBufferView(object)) return [];
  const members: unknown[] = [getPrototypeOf(object)];
  for (const key of keysOf(object)) {
    const { value, get, set } = descriptorOf(object, key);
    for (const member of [value, get, set]) if (isObject(member)) members.push(member);
  }
  return members;
}

function classOf(object: object): object | undefined {
  const prototype = getPrototypeOf(object);
  const Class =
    prototype && !types.isProxy(prototype) && descriptorOf(prototype, 'constructor').value;
  return typeof Class === 'function' ? Class : undefined;
}

/** One object or scope that packages can reach. */
export interface Part {
  /** State that can be put back. */
  saved: Saved[];
  /** State that cannot: private fields, or the state of an object of Node's or the DOM's. */
  fixed: Saved[];
  leadsTo: unknown[];
  /** Some state is out of sight, or a promise is still pending. */
  isOpaque?: boolean;
  /** Set for a scope whose variables can be assigned. */
  variables?: KnownScope;
}

interface KnownScope extends Scope {
  nameSet: Set<string>;
  part: Part;
  /** The shortest function that closes over the scope, since each look copies that function's text. */
  closure: object;
  size: number;
  depth: number;
}

const newPart = (leadsTo: unknown[] = []): Part => ({ saved: [], fixed: [], leadsTo });

/** The scopes among some parts in which a variable has another value now. */
export function changedScopes(parts: Part[]): Part[] {
  const closures = parts.flatMap(({ variables }) => variables?.closure ?? []);
  const now = hiddenIn(closures).values();
  return parts.filter(
    ({ variables: then }) =>
      then && !areSame(then.values, now.next().value?.scopes[then.depth]?.values ?? []),
  );
}

/** All that can be reached from the exports of packages, through closures too, as it once was. */
export class Snapshot {
  /** What belongs to the language, to Node or to a package that stays loaded. */
  readonly #foreign = new WeakSet<object>();
  /** What was first reached through an object of Node's, the DOM's or the runner's. */
  readonly #borrowed = new WeakSet<object>();
  readonly #parts = new WeakMap<object, Part>();
  readonly #classes = new WeakMap<object, { isOwn: boolean; hasPrivateFields: boolean }>();
  /** Each scope by the first function among its values. */
  readonly #scopes = new WeakMap<object, KnownScope[]>();
  readonly #firstScript: number;

  /** Scripts that were compiled before `firstScript` are no package's. */
  constructor(firstScript: number) {
    this.#firstScript = firstScript;
  }

  markForeign(root: unknown, depth: number): void {
    let level = [root];
    for (let left = depth; left >= 0; left--) {
      const news = [...new Set(level)].filter(isObject).filter((it) => !this.#foreign.has(it));
      for (const object of news) this.#foreign.add(object);
      level = left > 0 ? news.flatMap(membersOf) : [];
    }
  }

  partsOf(values: unknown[]): Part[] {
    return values.filter(isObject).flatMap((object) => this.#parts.get(object) ?? []);
  }

  /** Whether the first function among some exports was compiled before the tests imported it. */
  isRunnersCode(exported: unknown[]): boolean {
    const first = exported.find((it) => typeof it === 'function' && !this.#foreign.has(it));
    const script = first ? hiddenIn([first])[0]?.script : undefined;
    return script !== undefined && script < this.#firstScript;
  }

  /** Adds all that some values lead to, and returns whether that is everything. */
  reach(roots: unknown[], reached: Set<Part>): boolean {
    const queue = [...roots];
    const unlooked: object[] = [];
    let isComplete = true;
    const visit = (part: Part, from = 0): void => {
      reached.add(part);
      if (part.isOpaque) isComplete = false;
      for (const value of part.leadsTo.slice(from)) if (isObject(value)) queue.push(value);
    };
    for (let looks = 0, at = 0; looks < MAX_LOOKS;) {
      for (; at < queue.length && reached.size < MAX_OBJECTS; at++) {
        const object = queue[at];
        if (!isObject(object) || this.#foreign.has(object)) continue;
        const part = this.#parts.get(object) ?? this.#save(object, unlooked);
        if (!reached.has(part)) visit(part);
      }
      const batch = unlooked.splice(0, LOOKS_AT_ONCE);
      if (batch.length === 0) return isComplete && at === queue.length;
      looks += batch.length;
      for (const hidden of hiddenIn(batch)) {
        const part = this.#parts.get(hidden.object) ?? newPart();
        const known = part.leadsTo.length;
        this.#saveHidden(part, hidden);
        visit(part, known);
      }
    }
    for (const part of this.partsOf(unlooked)) part.isOpaque = true;
    return false;
  }

  #save(object: object, unlooked: object[]): Part {
    const part = newPart(membersOf(object));
    this.#parts.set(object, part);
    if (types.isProxy(object)) return (unlooked.push(object), part);
    if (types.isArrayBufferView(object)) {
      const bytes = Buffer.from(object.buffer, object.byteOffset, object.byteLength);
      const read = (): string => bytes.toString('latin1');
      part.isOpaque = bytes.length >= MAX_BYTES;
      if (!part.isOpaque)
        part.saved.push(new Saved(valueOf(read, (old) => bytes.write(old, 'latin1'))));
      return part;
    }
    const { isOwn: hasOwnClass, hasPrivateFields } = this.#aboutClassOf(object);
    const isOwn = hasOwnClass && !this.#borrowed.has(object);
    const tables = isOwn ? part.saved : part.fixed;
    const isArray = Array.isArray(object);
    if (isArray || types.isMap(object) || types.isSet(object)) {
      const items = itemsOf(object);
      tables.push(new Saved(items));
      part.leadsTo = part.leadsTo.concat(items.get(0));
    }
    if (!isOwn) for (const member of part.leadsTo.filter(isObject)) this.#borrowed.add(member);
    const keys = isBare(object) ? (): string[] => Object.keys(object) : undefined;
    // The exports of an ES module are variables of its scope.
    if (!isArray && !types.isModuleNamespaceObject(object) && !Object.isFrozen(object))
      tables.push(new Saved(propertiesOf(object, keys)));
    const hidesMore = hasPrivateFields || isWeak(object) || types.isPromise(object);
    if (hidesMore || typeof object === 'function') unlooked.push(object);
    return part;
  }

  #saveHidden(part: Part, { object, script, scopes, fields, keys, isPending }: Hidden): void {
    const now = (name: 'keys' | 'fields'): unknown[] => hiddenIn([object])[0]?.[name] ?? [];
    // What lies behind a proxy or a bound function never changes.
    const isWrapper = types.isProxy(object) || (typeof object === 'function' && !script);
    part.isOpaque = isPending;
    part.leadsTo.push(...fields);
    if (fields.length > 0 && !isWrapper)
      part.fixed.push(new Saved({ ...itemsOf([]), get: () => now('fields') }));
    if (isWeak(object)) {
      const entries = weakEntriesOf(object, () => now('keys') as object[]);
      part.saved.push(new Saved(entries));
      for (const key of keys) part.leadsTo.push(key, entries.get(key)?.[0]);
    }
    // The scopes of Node and of the runner hold their own books, which must not be put back.
    if (script === undefined || script < this.#firstScript) return;
    const text = toString.call(object);
    const assigned = scopes.length > 0 ? assignedIn(text) : [];
    for (const [depth, scope] of scopes.entries()) {
      const known = this.#scopeLike(scope);
      part.leadsTo.push(known.part);
      if (text.length < known.size)
        Object.assign(known, { closure: object, depth, size: text.length });
      if (assigned.some((name) => known.nameSet.has(name))) known.part.variables = known;
    }
  }

  /** Two scopes with equal values are one only if a function among those ties them together. */
  #scopeLike(scope: Scope): KnownScope {
    const mark = scope.values.find((value) => typeof value === 'function');
    const others = (mark && this.#scopes.get(mark)) ?? [];
    const known = others.find(({ values }) => areSame(values, scope.values));
    if (known) return known;
    const [nameSet, part] = [new Set(scope.names), newPart(scope.values)];
    const added = { ...scope, nameSet, part, closure: {}, size: Infinity, depth: 0 };
    this.#parts.set(added.part, added.part);
    if (mark) this.#scopes.set(mark, [...others, added]);
    return added;
  }

  /** An object of the language's own classes, or of a package's, keeps nothing in sync with others. */
  #aboutClassOf(object: object): { isOwn: boolean; hasPrivateFields: boolean } {
    const Class = descriptorOf(object, 'constructor').value ? undefined : classOf(object);
    if (!Class || Class === EventEmitter) return { isOwn: true, hasPrivateFields: false };
    let about = this.#classes.get(Class);
    if (!about) {
      const script = hiddenIn([Class])[0]?.script;
      let hasPrivateFields = false;
      for (let each: unknown = Class; typeof each === 'function'; each = getPrototypeOf(each))
        hasPrivateFields ||= toString.call(each).includes('.#');
      about = { isOwn: script === undefined || script > this.#firstScript, hasPrivateFields };
      this.#classes.set(Class, about);
    }
    return about;
  }
}

/** Most objects of a package are such functions and their prototypes. Listing hidden keys is slow. */
const isBare = (object: object): boolean =>
  typeof object === 'function'
    ? keysOf(object).every((key) => key === 'prototype')
    : areSame(keysOf(object), ['constructor']);

const isWeak = (object: object): boolean => types.isWeakMap(object) || types.isWeakSet(object);
