import type { AnyFunction } from '../../../worker/patch.ts';

const callsBySpy = new WeakMap<object, unknown[][]>();

export const callsOf = (value: unknown): unknown[][] | undefined => callsBySpy.get(value as object);

/** The common part of `vi.fn` and `jest.fn`. The real ones remember every spy ever made. */
function fn(implementation?: AnyFunction): AnyFunction {
  const calls: unknown[][] = [];
  const once: AnyFunction[] = [];
  const spy = function (this: unknown, ...args: unknown[]): unknown {
    calls.push(args);
    return (once.shift() ?? implementation)?.apply(this, args);
  };
  const behaviours: Record<string, (value: never) => AnyFunction> = {
    mockImplementation: (given) => given,
    mockReturnValue: (value) => () => value,
    mockResolvedValue: (value) => () => Promise.resolve(value),
    mockRejectedValue: (value) => () => Promise.reject(value),
  };
  for (const [name, make] of Object.entries(behaviours)) {
    Object.assign(spy, {
      [name]: (value: never) => ((implementation = make(value)), spy),
      [`${name}Once`]: (value: never) => (once.push(make(value)), spy),
    });
  }
  callsBySpy.set(spy, calls);
  return Object.assign(spy, { mock: { calls } });
}

export const mock = { fn };
