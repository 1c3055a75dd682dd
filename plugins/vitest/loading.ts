import Module, { createRequire } from 'node:module';
import path from 'node:path';
import vm from 'node:vm';
import { withFuel } from '../../src/mutate/fuel-only.ts';
import { isDependencyPath } from '../../src/model/paths.ts';
import type { InputWatch } from '../../src/worker/input-watch.ts';
import { intercept } from '../../src/worker/patch.ts';
import type { ModuleSystem } from './internals.ts';

const MODULE_WRAPPER = "'use strict';async (";

interface Compiled {
  code: string;
  /** What Vitest wrapped to make that code. */
  body: unknown;
  wrapper: unknown;
}

/** Compiles each module's wrapper function once, so that a reload runs code that is already hot. */
export function cacheCompiledModules(inputs: InputWatch, { evaluation }: ModuleSystem): void {
  const compiled = new Map<unknown, Compiled>();
  let nextBody: unknown;
  intercept(...evaluation, (evaluate, args) => ((nextBody = args[1]), evaluate(...args)), {
    optional: true,
  });
  intercept(vm, 'runInThisContext', (run, args) => {
    const [code, options] = args as [string, { filename?: string } | undefined];
    const body = nextBody;
    nextBody = undefined;
    const [file = '', query] = options?.filename?.split('?') ?? [];
    // With a query, as in `?raw`, a file's comments may matter too.
    if (isDependencyPath(file)) inputs.notePackage(path.normalize(file));
    else if (path.isAbsolute(file))
      inputs.note(`${query ? 'file' : 'module'}:${path.normalize(file)}`);
    const known = compiled.get(options?.filename);
    // The body is the same string each time, while comparing the code would first copy all of it.
    const hasSameBody = body !== undefined && known?.body === body;
    if (known && (hasSameBody ? known.code.length === code.length : known.code === code))
      return known.wrapper;
    const wrapper = run(...args);
    if (String(code).startsWith(MODULE_WRAPPER))
      compiled.set(options?.filename, { code, body, wrapper });
    return wrapper;
  });
}

/** Vitest leaves `require` to Node, so project files that come that way are instrumented here. */
export class RequiredModules {
  readonly #cache = createRequire(import.meta.url).cache;
  readonly #preloaded = new Set(Object.keys(this.#cache));
  #code = new Map<string, string>();

  constructor(inputs: InputWatch) {
    inputs.notesRequiredModules = inputs.missesImports = true;
    intercept(Module.prototype, '_compile', (compile, args) => {
      const [source, file, ...rest] = args as [string, string, ...unknown[]];
      if (!isDependencyPath(file)) inputs.noteModule(file);
      if (!this.#code.has(file) && !isDependencyPath(file))
        this.#code.set(file, withFuel(file, source));
      return compile(this.#code.get(file) ?? source, file, ...rest);
    });
  }

  use(instrumented: Record<string, string>): void {
    this.#code = new Map(Object.entries(instrumented));
  }

  /** Makes the next `require` of a project file evaluate it again. */
  forget(): void {
    for (const file in this.#cache) {
      if (!isDependencyPath(file) && !this.#preloaded.has(file)) delete this.#cache[file];
    }
  }
}
