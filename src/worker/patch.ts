// oxlint-disable-next-line no-explicit-any
export type AnyFunction = (...args: any[]) => any;

/** What each of flipmut's replacements stands in for, so that a reload leaves it in place. */
export const originals = new WeakMap<object, unknown>();

/**
 * Routes calls of a method through `around`. The replacement keeps the original's name, length and
 * extras such as `util.promisify.custom`. A missing method is an error, since a renamed internal
 * would otherwise go unnoticed, unless it is `optional`: one that only some versions have.
 */
export function intercept<This = unknown>(
  holder: object,
  name: string,
  around: (this: This, call: (...args: unknown[]) => unknown, args: unknown[]) => unknown,
  { optional = false } = {},
): void {
  const methods = holder as Record<string, AnyFunction | undefined>;
  const original = methods[name];
  if (typeof original !== 'function') {
    if (optional) return;
    throw new Error(
      `This version of Node or the runner lacks a method that flipmut needs: ${name}`,
    );
  }
  const replacement = function (this: unknown, ...args: unknown[]): unknown {
    return apply(around, this, [(...passed: unknown[]) => apply(original, this, passed), args]);
  };
  originals.set(replacement, original);
  for (const key of Reflect.ownKeys(original)) {
    const descriptor = Object.getOwnPropertyDescriptor(original, key)!;
    if (key !== 'prototype') Reflect.defineProperty(replacement, key, descriptor);
  }
  const enumerable = Object.getOwnPropertyDescriptor(holder, name)?.enumerable ?? false;
  Object.defineProperty(holder, name, {
    value: replacement,
    writable: true,
    configurable: true,
    enumerable,
  });
}

const { apply } = Reflect;
