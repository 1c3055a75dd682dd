// Copies a value as data that JSON can carry, for an experiment to report.
import { isDate, isMap, isNativeError, isProxy, isSet } from 'node:util/types';

export type Data = null | boolean | number | string | Data[] | { [key: string]: Data };

const MAX_TEXT_LENGTH = 2000;

/** Starts a text that stands for a value which JSON lacks. */
export const MARK = '\0';
export const OPAQUE = `${MARK}opaque`;
export const DATE = `${MARK}date `;
/** Marks an instance of a class. It holds null, or the items of a set or a map. */
export const INSTANCE = `${MARK}instance`;
const WORDS = new Map<string, unknown>(
  [undefined, Number.NaN, Infinity, -Infinity].map((value) => [MARK + value, value]),
);

export const isMarked = (data: unknown): boolean => typeof data === 'string' && data[0] === MARK;
export const isObject = (value: unknown): value is Record<string, Data> =>
  typeof value === 'object' && value !== null;

/** An array or an object without a class, of any realm. */
export const isPlain = (value: unknown): value is Record<string, unknown> =>
  isObject(value) &&
  !isProxy(value) &&
  (Array.isArray(value) || Object.getPrototypeOf(Object.getPrototypeOf(value) ?? {}) === null);

/** How much of a value a copy looks at. */
export interface Lens {
  maxParts: number;
  maxDepth: number;
  /** Data to take for a value in place of the usual copy. `copy` copies a part of the value. */
  replace(value: unknown, copy: (part: unknown) => Data): Data | undefined;
  keysOf(value: object): string[];
  /** The value of a property, or `OPAQUE`. */
  read(holder: object, key: string): unknown;
}

/** What lies beyond the lens's limits, or holds itself, is `OPAQUE`. */
export function copyThrough(lens: Lens, whole: unknown): Data {
  let parts = 0;
  const copy = (value: unknown, around: unknown[]): Data => {
    if (around.length > lens.maxDepth + Number(!isObject(value))) return OPAQUE;
    if (around.includes(value)) return OPAQUE;
    const inner = (part: unknown): Data => copy(part, [...around, value]);
    const replacement = lens.replace(value, inner);
    if (replacement !== undefined) return replacement;
    if (typeof value === 'string')
      return value.length > MAX_TEXT_LENGTH || isMarked(value) ? OPAQUE : value;
    if (typeof value === 'boolean' || value === null) return value;
    if (typeof value === 'number') return Number.isFinite(value) ? value : MARK + value;
    if (value === undefined) return MARK + value;
    if (!isObject(value)) return OPAQUE;
    if (isDate(value)) return DATE + Date.prototype.toJSON.call(value);
    if (value instanceof URL) return `${MARK}url ${value.href}`;
    if (isSet(value) || isMap(value))
      return value.size > lens.maxParts ? OPAQUE : { [INSTANCE]: inner([...value]) };
    if (Array.isArray(value))
      return (parts += value.length) > lens.maxParts ? OPAQUE : Array.from(value, inner);
    const keys = lens.keysOf(value);
    if ((parts += keys.length) > lens.maxParts) return OPAQUE;
    const entries = keys.map((key) => [key, inner(lens.read(value, key))]);
    return Object.fromEntries(isPlain(value) ? entries : [...entries, [INSTANCE, null]]) as Data;
  };
  return copy(whole, []);
}

const INERT: Lens = {
  maxParts: 300,
  maxDepth: 6,
  replace(value) {
    if (typeof value === 'bigint') return Number(value);
    const isOpaque =
      isProxy(value) || isNativeError(value) || (isObject(value) && 'asymmetricMatch' in value);
    return isOpaque ? OPAQUE : undefined;
  },
  keysOf: (value) => Object.keys(value).toSorted(),
  read(holder, key) {
    const own = Object.getOwnPropertyDescriptor(holder, key);
    return own?.get ? OPAQUE : own?.value;
  },
};

/** Runs no code that the value holds. Keys are sorted, so equal values give equal JSON. */
export const dataOf = (value: unknown): Data => copyThrough(INERT, value);

/** The value again, as far as the copy holds it. An instance comes back as a plain object. */
export function valueOf(data: Data): unknown {
  if (typeof data === 'string' && data.startsWith(DATE)) return new Date(data.slice(DATE.length));
  if (typeof data === 'string') return WORDS.has(data) ? WORDS.get(data) : data;
  if (Array.isArray(data)) return data.map(valueOf);
  if (!isObject(data)) return data;
  const entries = Object.entries(data).filter(([key, part]) => key !== INSTANCE || part !== null);
  return Object.fromEntries(entries.map(([key, part]) => [key, valueOf(part)]));
}
