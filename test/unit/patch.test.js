import { expect, test } from 'vitest';
import { intercept } from '../../src/worker/patch.ts';

test('a missing method is an error, unless it is optional', () => {
  const holder = {};
  expect(() => intercept(holder, 'renamed', () => 1)).toThrow(/lacks a method .*: renamed/);
  intercept(holder, 'renamed', () => 1, { optional: true });
  expect(holder).toEqual({});
});

test('an optional method that exists is intercepted', () => {
  const holder = { double: (number) => 2 * number };
  intercept(holder, 'double', (double, args) => double(...args) + 1, { optional: true });
  expect(holder.double(3)).toBe(7);
});
