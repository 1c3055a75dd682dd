// What a test could see of a value, taken while the mutant is still on.
import { types } from 'node:util';
import type { Receiver } from './protocol.ts';
import { callsOf } from './spy.ts';

const MAX_NODES = 400;
const MAX_DEPTH = 8;
/** How many objects with behaviour, rather than plain data, a path may lead through. */
const MAX_HOPS = 2;
const MAX_ITEMS = 50;
const IDENTIFIER = /^[A-Za-z_$][\w$]*$/;

export interface ValueSnapshot {
  /** `unseen` lies beyond the limits, and differs from nothing. */
  type: 'primitive' | 'array' | 'record' | 'collection' | 'object' | 'function' | 'unseen';
  /** Source text that `toEqual` accepts for the value, if there is any. */
  text?: string;
  /** By accessor. */
  parts?: Map<string, ValueSnapshot>;
}

export const UNSEEN: ValueSnapshot = { type: 'unseen' };
export const UNDEFINED: ValueSnapshot = { type: 'primitive', text: 'undefined' };

export const accessorOf = (key: string): string =>
  IDENTIFIER.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;

function keyText(key: string): string {
  if (key === '__proto__') return '["__proto__"]';
  return IDENTIFIER.test(key) || /^(?:0|[1-9]\d{0,8})$/.test(key) ? key : JSON.stringify(key);
}

function primitiveText(value: unknown): string | undefined {
  if (typeof value === 'string') return JSON.stringify(value);
  if (typeof value === 'bigint') return `BigInt("${value}")`;
  if (typeof value === 'symbol') {
    const key = Symbol.keyFor(value);
    return key === undefined ? undefined : `Symbol.for(${JSON.stringify(key)})`;
  }
  return Object.is(value, -0) ? '-0' : String(value);
}

function dateText(date: Date, isLocal: boolean): string {
  if (Number.isNaN(date.getTime())) return 'new Date(NaN)';
  if (!isLocal || date.getFullYear() < 100) return `new Date("${date.toISOString()}")`;
  const day = [date.getFullYear(), date.getMonth(), date.getDate()];
  const time = [date.getHours(), date.getMinutes(), date.getSeconds(), date.getMilliseconds()];
  while (time.at(-1) === 0) time.pop();
  return `new Date(${[...day, ...time].join(', ')})`;
}

export const isObject = (value: unknown): value is object =>
  (typeof value === 'object' && value !== null) || typeof value === 'function';

/** In any realm. */
function isRecord(value: object): boolean {
  const prototype = Object.getPrototypeOf(value) as object | null;
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

export function read(holder: object, key: string): unknown {
  try {
    const value: unknown = Reflect.get(holder, key);
    // Nobody else will wait for what a getter has started.
    if (types.isPromise(value)) value.catch(() => {});
    return value;
  } catch {
    return undefined;
  }
}

export const isDomNode = (value: unknown): boolean =>
  isObject(value) && 'nodeType' in value && 'ownerDocument' in value;

interface Members {
  getters: string[];
  methods: [string, number][];
}
const membersByPrototype = new WeakMap<object, Members>();

/** What a prototype and its ancestors offer, up to the built-in ones. */
function inheritedBy(prototype: object | null): Members {
  if (!prototype) return { getters: [], methods: [] };
  const known = membersByPrototype.get(prototype);
  if (known) return known;
  const members: Members = { getters: [], methods: [] };
  const maker: unknown = Object.getOwnPropertyDescriptor(prototype, 'constructor')?.value;
  if (typeof maker !== 'function' || !String(maker).includes('[native code]')) {
    const { getters, methods } = inheritedBy(Object.getPrototypeOf(prototype) as object | null);
    for (const [name, { get, value }] of Object.entries(
      Object.getOwnPropertyDescriptors(prototype),
    )) {
      if (get) members.getters.push(name);
      else if (typeof value === 'function' && name !== 'constructor')
        members.methods.push([name, (value as () => void).length]);
    }
    members.getters.push(...getters);
    members.methods.push(...methods);
  }
  membersByPrototype.set(prototype, members);
  return members;
}

export class Snapshotter {
  #left = MAX_NODES;
  readonly #hidden: ReadonlySet<string>;
  readonly #hasLocalDates: boolean;

  constructor(hidden: ReadonlySet<string>, hasLocalDates: boolean) {
    this.#hidden = hidden;
    this.#hasLocalDates = hasLocalDates;
  }

  take(value: unknown): ValueSnapshot {
    this.#left = MAX_NODES;
    return this.#take(value, [], 0);
  }

  /** The parts of a value that have methods, or can be called. */
  receiversIn(value: unknown, variable: string | undefined, path = '', depth = 0): Receiver[] {
    if (!isObject(value) || callsOf(value) || types.isPromise(value) || isDomNode(value)) return [];
    if (Array.isArray(value))
      return depth < 2 ? this.receiversIn(value[0], variable, `${path}[0]`, depth + 1) : [];
    const isFunction = typeof value === 'function';
    const methods = [...inheritedBy(Object.getPrototypeOf(value) as object | null).methods];
    const inner: Receiver[] = [];
    // A class's static methods are not enumerable.
    const keys = isFunction ? Object.getOwnPropertyNames(value) : this.#keysOf(value);
    for (const key of keys.slice(0, MAX_ITEMS)) {
      const part = key === 'prototype' ? undefined : read(value, key);
      if (typeof part === 'function') methods.push([key, part.length]);
      else if (depth < 1 && this.#isPublic(key))
        inner.push(...this.receiversIn(part, variable, path + accessorOf(key), depth + 1));
    }
    const receiver: Receiver = {
      variable,
      path,
      methods: methods.filter(([name]) => this.#isPublic(name) && IDENTIFIER.test(name)),
      arity: isFunction ? value.length : undefined,
      isIterator: typeof read(value, 'next') === 'function' && Symbol.iterator in value,
    };
    const isUseful = isFunction || receiver.isIterator || receiver.methods.length > 0;
    return isUseful ? [receiver, ...inner] : inner;
  }

  #isPublic(key: string): boolean {
    return !/^[_$~]/.test(key) && !this.#hidden.has(key);
  }

  #keysOf(value: object): string[] {
    const { getters } = inheritedBy(Object.getPrototypeOf(value) as object | null);
    const ofErrors = types.isNativeError(value) ? ['message', 'name'] : [];
    const keys = new Set([...ofErrors, ...Object.keys(value), ...getters]);
    return [...keys].filter((key) => key !== 'stack' && this.#isPublic(key));
  }

  #take(value: unknown, around: object[], hops: number): ValueSnapshot {
    if (!isObject(value)) {
      const text = primitiveText(value);
      return text === undefined ? UNSEEN : { type: 'primitive', text };
    }
    if (--this.#left < 0 || around.length > MAX_DEPTH || around.includes(value)) return UNSEEN;
    // The page is looked at as a whole, and a promise shows nothing until it is awaited.
    if (isDomNode(value) || types.isPromise(value)) return { type: 'object', parts: new Map() };
    if (types.isDate(value))
      return { type: 'primitive', text: dateText(value, this.#hasLocalDates) };
    if (types.isRegExp(value)) return { type: 'primitive', text: String(value) };
    const inside = [...around, value];
    const partsOf = (keys: string[], nextHops: number): Map<string, ValueSnapshot> =>
      new Map(keys.map((key) => [accessorOf(key), this.#take(read(value, key), inside, nextHops)]));

    if (Array.isArray(value)) return this.#takeArray(value, inside, hops);
    if (types.isMap(value) || types.isSet(value)) {
      const { text } = this.#takeArray([...value], inside, hops);
      const name = types.isMap(value) ? 'Map' : 'Set';
      const whole = text && `new ${name}(${value.size > 0 ? text : ''})`;
      return { type: 'collection', text: whole, parts: partsOf(['size'], hops) };
    }
    if (typeof value === 'function') {
      const calls = around.length === 0 && callsOf(value);
      if (calls)
        return {
          type: 'function',
          parts: new Map([['.mock.calls', this.#take(calls, inside, 0)]]),
        };
      return {
        type: 'function',
        parts: partsOf(around.length > 0 ? [] : ['name', 'length'], hops),
      };
    }
    if (!isRecord(value)) {
      if (hops >= MAX_HOPS) return UNSEEN;
      return { type: 'object', parts: partsOf(this.#keysOf(value).slice(0, MAX_ITEMS), hops + 1) };
    }
    const keys = Object.keys(value);
    if (keys.length > MAX_ITEMS) return UNSEEN;
    const parts = partsOf(keys, hops);
    const texts = [...parts.values()].map(({ text }) => text);
    if (texts.includes(undefined) || Object.getOwnPropertySymbols(value).length > 0) {
      for (const key of keys) if (!this.#isPublic(key)) parts.delete(accessorOf(key));
      return { type: 'record', parts };
    }
    const fields = keys.map((key, index) => `${keyText(key)}: ${texts[index]}`);
    return { type: 'record', parts, text: keys.length > 0 ? `{ ${fields.join(', ')} }` : '{}' };
  }

  #takeArray(array: unknown[], inside: object[], hops: number): ValueSnapshot {
    const items = Array.from(array.slice(0, MAX_ITEMS), (item) => this.#take(item, inside, hops));
    const parts = new Map([['.length', this.#take(array.length, inside, hops)]]);
    items.forEach((item, index) => parts.set(`[${index}]`, item));
    const isWhole = array.length <= MAX_ITEMS && items.every(({ text }) => text !== undefined);
    const text = isWhole ? `[${items.map((item) => item.text).join(', ')}]` : undefined;
    return { type: 'array', parts, text };
  }
}
