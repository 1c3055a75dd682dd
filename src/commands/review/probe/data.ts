// Works on the copies of arguments and results that a trace holds.
import { INSTANCE, isObject, isPlain, MARK, type Data } from '../../../worker/data.ts';

/** Stands for the result of a call that threw or rejected. */
export const THREW = `${MARK}threw`;

export const isSame = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

/** Each array and each primitive in a call's arguments, with the way to it. */
export function partsOf(data: Data, path: string[] = []): { path: string[]; value: Data }[] {
  if (!isObject(data)) return [{ path, value: data }];
  if (INSTANCE in data) return [];
  const inner = Object.entries(data).flatMap(([key, part]) => partsOf(part, [...path, key]));
  return Array.isArray(data) && path.length > 0 ? [{ path, value: data }, ...inner] : inner;
}

export const partAt = (data: Data | undefined, path: string[]): Data | undefined =>
  path.reduce((part, key) => (isObject(part) ? part[key] : part), data);

/** Copies what lies on the way to the change, so that a shared fixture stays as it is. */
export function changedAt(
  value: unknown,
  [key, ...rest]: string[],
  change: (part: unknown) => unknown,
): unknown {
  if (key === undefined) return change(value);
  if (!isPlain(value) || !Object.hasOwn(value, key)) return value;
  const part = changedAt(value[key], rest, change);
  if (part === value[key]) return value;
  return Object.assign(Array.isArray(value) ? value.slice() : { ...value }, { [key]: part });
}
