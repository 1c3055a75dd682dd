// Tells the custom environments that can serve many runs from those that hold state.
import type { Environment } from './internals.ts';
import { adaptPackages, withExports, type Exports } from './packages.ts';

const STEPS = ['setup', 'teardown', 'handleTestEvent', 'getVmContext'] as const;

/** What Jest's own constructor made, before that of a subclass went on. */
const beginnings = new WeakMap<
  object,
  { prototype: Environment; globals: PropertyDescriptorMap }
>();

function watchingConstructor(original: Exports): object {
  const Stock = original['default'];
  if (!Stock) return original;
  const watched = new Proxy(Stock, {
    construct(Class, args, subclass) {
      const environment = Reflect.construct(Class, args, subclass) as Environment;
      const globals = Object.getOwnPropertyDescriptors(environment.global as object);
      beginnings.set(environment, { prototype: Class.prototype, globals });
      return environment;
    },
  });
  const names = Object.keys(original).filter((name) => original[name] === Stock);
  return withExports(original, Object.fromEntries(names.map((name) => [name, watched])));
}

export function watchStockEnvironments(): void {
  adaptPackages({
    'jest-environment-node': watchingConstructor,
    'jest-environment-jsdom': watchingConstructor,
    '@jest/environment-jsdom-abstract': watchingConstructor,
  });
}

/** True for one of Jest's own that only gets more globals: plain values, or those of Node. */
export function isStateless(environment: Environment): boolean {
  const beginning = beginnings.get(environment);
  if (!beginning || STEPS.some((step) => environment[step] !== beginning.prototype[step]))
    return false;
  return Reflect.ownKeys(environment.global).every((key) => {
    // jest-runner has replaced it by now.
    if (key === 'console') return true;
    // A context can list a key that it then has no descriptor for.
    const { value, get } = Object.getOwnPropertyDescriptor(environment.global, key) ?? {};
    const before = Object.hasOwn(beginning.globals, key) ? beginning.globals[key] : undefined;
    if (get) return get === before?.get;
    return Object(value) !== value || [before?.value, Reflect.get(globalThis, key)].includes(value);
  });
}
