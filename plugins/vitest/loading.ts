import Module, { createRequire } from 'node:module';
import vm from 'node:vm';
import { withFuel } from '../../src/instrument/fuel-only.ts';
import { isDependencyPath } from '../../src/model/paths.ts';
import { intercept } from '../../src/runtime/patch.ts';

const MODULE_WRAPPER = "'use strict';async (";

/** Compiles each module's wrapper function once, so that a reload runs code that is already hot. */
export function cacheCompiledModules(): void {
  const compiled = new Map<unknown, { code: string; wrapper: unknown }>();
  intercept(vm, 'runInThisContext', (run, args) => {
    const [code, options] = args as [string, { filename?: string } | undefined];
    const known = compiled.get(options?.filename);
    if (known?.code === code) return known.wrapper;
    const wrapper = run(...args);
    if (String(code).startsWith(MODULE_WRAPPER)) compiled.set(options?.filename, { code, wrapper });
    return wrapper;
  });
}

/**
 * Vitest leaves `require` to Node, so project files that come that way are instrumented here.
 * Returns a function that makes Node forget them.
 */
export function instrumentRequire(instrumented: Record<string, string>): () => void {
  const { cache } = createRequire(import.meta.url);
  const preloaded = new Set(Object.keys(cache));
  const code = new Map(Object.entries(instrumented));
  intercept(Module.prototype, '_compile', (compile, args) => {
    const [source, file, ...rest] = args as [string, string, ...unknown[]];
    if (!code.has(file) && !isDependencyPath(file)) code.set(file, withFuel(file, source));
    return compile(code.get(file) ?? source, file, ...rest);
  });
  return () => {
    for (const file in cache)
      if (!isDependencyPath(file) && !preloaded.has(file)) delete cache[file];
  };
}
