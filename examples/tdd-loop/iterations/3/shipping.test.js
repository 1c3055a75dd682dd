import { expect, test } from 'vitest';
import { shippingCost } from './shipping.js';

test.each([
  [0.5, 5],
  [3, 10],
])('R1: %d kg costs %d', (weight, cost) => {
  expect(shippingCost(weight, 20)).toBe(cost);
});

test('R2: orders ship free from 50', () => {
  expect(shippingCost(3, 49.99)).toBe(10);
  expect(shippingCost(3, 50)).toBe(0);
  expect(shippingCost(3, 80)).toBe(0);
});

test.each([0, -1])('R3: rejects a weight of %d', (weight) => {
  expect(() => shippingCost(weight, 20)).toThrow(RangeError);
});
