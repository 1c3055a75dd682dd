import type { Registry } from './internals.ts';

const JEST_UTIL = /[\\/]jest-util[\\/]build[\\/]index\.js$/;
const adapted = new WeakSet<object>();

/**
 * Circus takes a stack for each test, hook and block, only to say where one is when it fails. In a
 * run whose stacks nobody reads, the next Circus that loads gets errors without one.
 */
export function spareStacks(internal: Registry, isSpared: () => boolean): void {
  for (const [file, module] of internal) {
    if (!JEST_UTIL.test(file) || adapted.has(module)) continue;
    adapted.add(module);
    const exports = module.exports as { ErrorWithStack?: ErrorConstructor };
    const { ErrorWithStack } = exports;
    if (!ErrorWithStack) continue;
    const RealmError = Object.getPrototypeOf(ErrorWithStack) as ErrorConstructor;
    const construct = (Class: ErrorConstructor, args: [string], subclass: Function): Error => {
      if (!isSpared()) return Reflect.construct(Class, args, subclass) as Error;
      const limit = RealmError.stackTraceLimit;
      RealmError.stackTraceLimit = 0;
      const error = new RealmError(args[0]);
      RealmError.stackTraceLimit = limit;
      return error;
    };
    module.exports = Object.create(exports, {
      ErrorWithStack: { value: new Proxy(ErrorWithStack, { construct }) },
    });
  }
}
