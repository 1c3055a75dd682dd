// What a test may see of a value: what the project's code gives, and not a library's insides.
import { types } from 'node:util';
import { cached } from '../../../model/memoized.ts';
import { INSTANCE, isObject, isPlain, type Data, type Lens } from '../../../worker/data.ts';
import { CODE, type Batch, type OwnWords, type Receiver } from './protocol.ts';

const MAX_ITEMS = 50;
const NO_PARTS = { [INSTANCE]: null };

export const hasProperties = (value: unknown): value is object =>
  isObject(value) || typeof value === 'function';

export const isDomNode = (value: unknown): boolean =>
  isObject(value) && 'nodeType' in value && 'ownerDocument' in value;

/** Undefined where a getter throws. */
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

/** The getters that a prototype and its ancestors offer, apart from `Object`'s. */
const gettersOf = cached((prototype: object): string[] => {
  const parent = Object.getPrototypeOf(prototype) as object | null;
  const own = Object.entries(Object.getOwnPropertyDescriptors(prototype));
  return parent
    ? [...own.flatMap(([name, { get }]) => (get ? name : [])), ...gettersOf(parent)]
    : [];
});

export function dateCode(date: Date, isLocal: boolean): string {
  if (Number.isNaN(date.getTime())) return 'new Date(NaN)';
  if (!isLocal || date.getFullYear() < 100) return `new Date("${date.toISOString()}")`;
  const day = [date.getFullYear(), date.getMonth(), date.getDate()];
  const time = [date.getHours(), date.getMinutes(), date.getSeconds(), date.getMilliseconds()];
  while (time.at(-1) === 0) time.pop();
  return `new Date(${[...day, ...time].join(', ')})`;
}

function codeOf(value: unknown, hasLocalDates: boolean): string | undefined {
  if (typeof value === 'bigint') return `BigInt("${value}")`;
  if (Object.is(value, -0)) return '-0';
  if (types.isRegExp(value)) return String(value);
  if (types.isDate(value)) return dateCode(value, hasLocalDates);
  const key = typeof value === 'symbol' ? Symbol.keyFor(value) : undefined;
  return key && `Symbol.for(${JSON.stringify(key)})`;
}

/** `status` or `statusCode`, if the value is the response of an HTTP client. */
export function statusKeyOf(value: unknown, readByTests: string[]): string | undefined {
  if (!isObject(value) || !('headers' in value)) return undefined;
  if (isPlain(value) && Object.values(value).every((it) => typeof it !== 'function'))
    return undefined;
  const keys = ['status', 'statusCode'].filter((key) => typeof read(value, key) === 'number');
  return keys.find((key) => readByTests.includes(key)) ?? keys[0];
}

/** Plain data shows whole. An object with behaviour shows only what the project or its test names. */
export function lensFor(batch: Pick<Batch, 'own' | 'readByTests' | 'hasLocalDates'>): Lens {
  const classes = new Set(batch.own.classes);
  const readByTests = new Set(batch.readByTests);
  const named = new Set([...batch.own.properties, ...readByTests, 'message']);
  return {
    maxParts: 800,
    maxDepth: 8,
    read,
    replace(value, copy): Data | undefined {
      const code = codeOf(value, batch.hasLocalDates);
      if (code) return CODE + code;
      if (typeof value === 'function')
        return {
          [INSTANCE]: 'function',
          ...(readByTests.has('name') && { name: copy(value.name) }),
        };
      if (!isObject(value)) return undefined;
      // The page is looked at as a whole, and a promise shows nothing until it is awaited.
      if (isDomNode(value) || types.isPromise(value) || '$$typeof' in value) return NO_PARTS;
      if (ArrayBuffer.isView(value) || types.isAnyArrayBuffer(value)) return NO_PARTS;
      if (Array.isArray(value) && value.length > MAX_ITEMS)
        return { ...NO_PARTS, length: value.length };
      if (!types.isMap(value) && !types.isSet(value)) return undefined;
      const kind = types.isMap(value) ? 'Map' : 'Set';
      return { [INSTANCE]: kind, size: value.size, items: copy([...value]) };
    },
    keysOf(value) {
      const status = statusKeyOf(value, batch.readByTests);
      if (status) return [status, INSTANCE];
      const keys = Object.keys(value);
      const isData =
        isPlain(value) &&
        keys.every((key) => typeof read(value, key) !== 'function') &&
        Object.getOwnPropertySymbols(value).length === 0;
      if (isData) return keys;
      const isError = types.isNativeError(value) || 'stack' in value;
      // A compiler may put an underscore before the name of a class.
      const maker = String(value.constructor?.name).replace(/^_/, '');
      const visible = isError || isPlain(value) || classes.has(maker) ? named : readByTests;
      const getters = gettersOf(Object.getPrototypeOf(value) ?? Object.prototype);
      const all = new Set([...(isError ? ['message'] : []), ...keys, ...getters]);
      return [...[...all].filter((key) => visible.has(key) && key !== 'stack'), INSTANCE];
    },
  };
}

/** The value and its direct parts, where they have one of these methods. */
export function receiversIn(
  variable: string | undefined,
  value: unknown,
  { methods: wanted, properties }: OwnWords,
): Receiver[] {
  if (!hasProperties(value) || isDomNode(value) || types.isPromise(value)) return [];
  const keys = Object.keys(value).filter((key) => properties.includes(key));
  const parts = keys.map((key) => ({ path: `.${key}`, part: read(value, key) }));
  return [{ path: '', part: value }, ...parts].flatMap(({ path, part }) => {
    if (!hasProperties(part) || Array.isArray(part)) return [];
    const methods = wanted.filter(
      (name) => !(name in {}) && typeof read(part, name) === 'function',
    );
    return methods.length > 0 ? { variable, path, methods } : [];
  });
}
