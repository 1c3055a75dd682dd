import vm from 'node:vm';
import { expect, test } from 'vitest';
import { Clock } from '../../src/worker/clock.ts';

const DAY = 86_400_000;

test('a steered Date and its subclasses keep their prototypes, and follow the clock', () => {
  const realm = vm.runInNewContext('globalThis');
  const clock = new Clock();
  clock.steerDateOf(realm);
  class Deadline extends realm.Date {}
  const before = Date.now();
  clock.advance(DAY);
  const dates = [realm.Date, Deadline].map((Class) => [Class, new Class(), new Class(5)]);
  clock.resetDate();
  for (const [Class, now, given] of dates) {
    expect(Object.getPrototypeOf(now)).toBe(Class.prototype);
    expect(now.constructor).toBe(Class);
    expect(now.getTime()).toBeGreaterThanOrEqual(before + DAY);
    expect(given.getTime()).toBe(5);
  }
});
