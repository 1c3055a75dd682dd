// What the common matchers say of a value that is known.
import { isDeepStrictEqual } from 'node:util';
import type { AnyFunction } from '../../../worker/patch.ts';
import { constantOf, type Locals } from '../code/values.ts';
import { isNegated, type Assertion } from '../../../analysis/tests/assertions.ts';

function hasParts(value: unknown, parts: unknown): boolean {
  if (typeof parts !== 'object' || parts === null) return Object.is(value, parts);
  return Object.entries(parts).every(([key, part]) =>
    hasParts(Reflect.get(Object(value), key), part),
  );
}

/** Matchers that settle what the value is, or all that the test cares about. */
const EXACT: Record<string, AnyFunction> = {
  toBe: isDeepStrictEqual,
  toEqual: isDeepStrictEqual,
  toBeCloseTo: (value, expected, digits = 2) => Math.abs(value - expected) < 10 ** -digits / 2,
  toMatchObject: hasParts,
  toMatchInlineSnapshot: (value, snapshot) => JSON.stringify(value) === String(snapshot).trim(),
  toBeTrue: (value) => value === true,
  toBeFalse: (value) => value === false,
  toBeNull: (value) => value === null,
  toBeUndefined: (value) => value === undefined,
  toBeNaN: Number.isNaN,
};

const LOOSE: Record<string, AnyFunction> = {
  toBeTruthy: Boolean,
  toBeFalsy: (value) => !value,
  toBeDefined: (value) => value !== undefined,
  toBeTypeOf: (value, type) => typeof value === type,
  toBeGreaterThan: (value, limit) => value > limit,
  toBeGreaterThanOrEqual: (value, limit) => value >= limit,
  toBeLessThan: (value, limit) => value < limit,
  toBeLessThanOrEqual: (value, limit) => value <= limit,
  toHaveLength: (value, length) => value?.length === length,
  toContain: (value, part) => typeof value?.includes === 'function' && value.includes(part),
};

const MATCHERS = new Map(Object.entries({ ...EXACT, ...LOOSE }));

export const isExact = (assertion: Assertion): boolean =>
  Object.hasOwn(EXACT, assertion.matcher ?? '') && !isNegated(assertion);

/** Says whether a value would pass with these expected values. Undefined for an unknown matcher. */
export function matcherOf(
  assertion: Assertion,
  expected: unknown[],
): ((value: unknown) => boolean) | undefined {
  const matches = MATCHERS.get(assertion.matcher ?? '');
  if (!matches) return undefined;
  const values = expected.slice(0, assertion.matcher === 'toBeCloseTo' ? 2 : 1);
  return (value) => {
    try {
      return Boolean(matches(value, ...values)) !== isNegated(assertion);
    } catch {
      return false;
    }
  };
}

/** The same with the expected values as they are written, if they can be read. */
export function checkerOf(
  assertion: Assertion,
  locals: Locals,
): ((value: unknown) => boolean) | undefined {
  const expected = assertion.expected.map((node) => constantOf(node, locals));
  if (expected.includes(undefined)) return undefined;
  return matcherOf(
    assertion,
    expected.map((known) => known!.value),
  );
}

export const expectsError = (assertion: Assertion): boolean =>
  (assertion.matcher === 'toThrow' && !isNegated(assertion)) ||
  assertion.modifiers.includes('rejects');
