// The operators and built-in functions that are safe to apply while working out a value.
import type { AnyFunction } from '../../../worker/patch.ts';

export const CONSTANTS = new Map<string, unknown>([
  ['undefined', undefined],
  ['NaN', Number.NaN],
  ['Infinity', Infinity],
]);

export const UNARY: Record<string, AnyFunction> = {
  '-': (a) => -a,
  '+': (a) => +a,
  '!': (a) => !a,
  typeof: (a) => typeof a,
  void: () => undefined,
};

// oxlint-disable-next-line eqeqeq
const looselyEqual: AnyFunction = (a, b) => a == b;

export const BINARY: Record<string, AnyFunction> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
  '%': (a, b) => a % b,
  '**': (a, b) => Number(a) ** Number(b),
  '<': (a, b) => a < b,
  '<=': (a, b) => a <= b,
  '>': (a, b) => a > b,
  '>=': (a, b) => a >= b,
  '===': (a, b) => a === b,
  '!==': (a, b) => a !== b,
  '==': looselyEqual,
  '!=': (a, b) => !looselyEqual(a, b),
  in: (a, b) => a in b,
};

const same: AnyFunction = (value) => value;

export const FUNCTIONS = new Map<string, AnyFunction>([
  ['String', String],
  ['Number', Number],
  ['Boolean', Boolean],
  ['Map', (entries) => new Map(entries)],
  ['Set', (items) => new Set(items)],
  ['Array.from', (items, ...more) => Array.from([...items], ...(more as [AnyFunction]))],
  ['Array.isArray', Array.isArray],
  ['Date.UTC', Date.UTC],
  ['Date.parse', Date.parse],
  ['JSON.parse', JSON.parse],
  ['JSON.stringify', JSON.stringify],
  ['Object.entries', Object.entries],
  ['Object.fromEntries', Object.fromEntries],
  ['Object.keys', Object.keys],
  ['Object.values', Object.values],
  ['Object.is', Object.is],
  ['Object.freeze', same],
  ['Promise.resolve', same],
  ['structuredClone', same],
]);

const METHODS = new Set(
  'at concat endsWith every filter find findIndex get has includes indexOf join map slice some split startsWith toFixed toLowerCase toString toUpperCase trim'.split(
    ' ',
  ),
);

/** Only the prototypes' own methods: a value holds no functions, so none can stand in for them. */
export function methodOf(receiver: unknown, name: string): AnyFunction | undefined {
  const method: unknown = METHODS.has(name) ? Reflect.get(Object(receiver), name) : undefined;
  return typeof method === 'function' ? (method.bind(receiver) as AnyFunction) : undefined;
}
