import Module from 'node:module';
import { intercept, type AnyFunction } from '../../src/worker/patch.ts';

export type Exports = Record<string, AnyFunction | undefined>;

/** A package's exports are getters that cannot be replaced in place. */
export const withExports = (original: Exports, own: object): object => ({
  __esModule: true,
  ...original,
  ...own,
});

/** Whoever requires one of these packages by name gets what its function makes of it. */
export function adaptPackages(adapters: Record<string, (original: Exports) => object>): void {
  const byName = new Map(Object.entries(adapters));
  const adapted = new WeakMap<object, object>();
  intercept(Module, '_load', (load, args) => {
    const loaded = load(...args) as Exports;
    const adapt = byName.get(args[0] as string);
    if (!adapt) return loaded;
    if (!adapted.has(loaded)) adapted.set(loaded, adapt(loaded));
    return adapted.get(loaded);
  });
}
