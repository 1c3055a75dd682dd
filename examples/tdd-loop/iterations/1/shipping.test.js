import { expect, test } from 'vitest';
import { shippingCost } from './shipping.js';

test('R1: charges by weight', () => {
  expect(shippingCost(3, 20)).toBe(10);
});

test('R2: large orders ship free', () => {
  expect(shippingCost(3, 80)).toBe(0);
});

test('R3: rejects a negative weight', () => {
  expect(() => shippingCost(-1, 20)).toThrow(RangeError);
});
