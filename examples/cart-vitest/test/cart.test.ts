// These tests cover every line, and still miss three things: a quantity above 1, an order of
// exactly 50, and a cart in which only some of the items are invalid.
import { expect, test } from 'vitest';
import { total } from '../src/cart';

test('a small order pays for shipping', () => {
  expect(total([{ price: 10, quantity: 1 }])).toBe(15);
});

test('a large order ships for free', () => {
  expect(total([{ price: 80, quantity: 1 }])).toBe(80);
});

test('an empty line is refused', () => {
  expect(() => total([{ price: 10, quantity: 0 }])).toThrow(RangeError);
});
