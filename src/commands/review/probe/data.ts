// Copies values as plain data, without running any code that they hold.
import { isDate, isMap, isNativeError, isProxy, isSet } from 'node:util/types';
import type { Data } from './protocol.ts';

const MAX_PARTS = 300;
const MAX_DEPTH = 6;
const MAX_TEXT_LENGTH = 2000;

/** Starts a text that stands for a value which JSON lacks. */
const MARK = '\0';
export const THREW = `${MARK}threw`;
export const OPAQUE = `${MARK}opaque`;
const DATE = `${MARK}date `;
/** The key that tells an instance of a class from a plain object. */
const INSTANCE = `${MARK}instance`;
const WORDS = new Map<string, unknown>(
  [undefined, Number.NaN, Infinity, -Infinity].map((value) => [MARK + value, value]),
);

export const isMarked = (data: unknown): boolean => typeof data === 'string' && data[0] === MARK;
export const isObject = (value: unknown): value is Record<string, Data> =>
  typeof value === 'object' && value !== null;
export const isSame = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

/** Of any realm. */
export const isPlain = (value: unknown): value is Record<string, unknown> =>
  isObject(value) &&
  !isProxy(value) &&
  (Array.isArray(value) || Object.getPrototypeOf(Object.getPrototypeOf(value) ?? {}) === null);

export function dataOf(whole: unknown): Data {
  let parts = 0;
  const copy = (value: unknown, depth: number): Data => {
    if (typeof value === 'string') return value.length > MAX_TEXT_LENGTH ? OPAQUE : value;
    if (typeof value === 'bigint') return Number(value);
    if (typeof value === 'boolean' || value === null || Number.isFinite(value))
      return value as Data;
    if (typeof value === 'number' || value === undefined) return MARK + value;
    if (!isObject(value) || isProxy(value) || depth > MAX_DEPTH) return OPAQUE;
    if (isDate(value)) return DATE + Date.prototype.toJSON.call(value);
    if (value instanceof URL) return `${MARK}url ${value.href}`;
    if (isNativeError(value)) return OPAQUE;
    const isList = Array.isArray(value) || isSet(value) || isMap(value);
    if (isList && (parts += Number(value['length'] ?? value['size'])) > MAX_PARTS) return OPAQUE;
    if (Array.isArray(value)) return Array.from(value, (item) => copy(item, depth + 1));
    if (isSet(value) || isMap(value)) return { [INSTANCE]: copy([...value], depth + 1) };
    const keys = Object.keys(value);
    if ((parts += keys.length) > MAX_PARTS || 'asymmetricMatch' in value) return OPAQUE;
    const entries = keys.toSorted().map((key) => {
      const own = Object.getOwnPropertyDescriptor(value, key)!;
      return [key, own.get ? OPAQUE : copy(own.value, depth + 1)];
    });
    return Object.fromEntries(isPlain(value) ? entries : [...entries, [INSTANCE, null]]) as Data;
  };
  return copy(whole, 0);
}

/** The value again, as far as the copy holds it. An instance comes back as a plain object. */
export function valueOf(data: Data): unknown {
  if (typeof data === 'string' && data.startsWith(DATE)) return new Date(data.slice(DATE.length));
  if (typeof data === 'string') return WORDS.has(data) ? WORDS.get(data) : data;
  if (Array.isArray(data)) return data.map(valueOf);
  if (!isObject(data)) return data;
  const entries = Object.entries(data).filter(([key, part]) => key !== INSTANCE || part !== null);
  return Object.fromEntries(entries.map(([key, part]) => [key, valueOf(part)]));
}

/** Each array and each primitive in a call's arguments, with the way to it. */
export function partsOf(data: Data, path: string[] = []): { path: string[]; value: Data }[] {
  if (!isObject(data)) return [{ path, value: data }];
  if (INSTANCE in data) return [];
  const inner = Object.entries(data).flatMap(([key, part]) => partsOf(part, [...path, key]));
  return Array.isArray(data) && path.length > 0 ? [{ path, value: data }, ...inner] : inner;
}
