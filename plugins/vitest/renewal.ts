import Module, { createRequire, isBuiltin } from 'node:module';
import { packageOf, staysLoaded } from '../../src/model/packages.ts';
import { isDependencyPath } from '../../src/model/paths.ts';
import { intercept } from '../../src/worker/patch.ts';
import type { RealmState } from '../../src/worker/realm-state.ts';
import type { WorkerRuntime } from '../../src/worker/worker.ts';
import { RENEW, resolve } from './renewal-hooks.ts';

const { cache } = createRequire(import.meta.url);
const loader = Module as unknown as {
  _resolveFilename(specifier: string, parent: unknown): string;
  registerHooks?(hooks: object): void;
};

/** Tells which packages the tests `require`, and has Node evaluate again those that are not put back. */
export class Renewal {
  readonly #state: RealmState;
  readonly #packages: WorkerRuntime['packages'];
  readonly #inputs: WorkerRuntime['inputs'];
  /** The runner's own modules, and those of its DOM. */
  readonly #preloaded = new Set(Object.keys(cache));
  #renewals = 0;

  constructor(state: RealmState, { packages, inputs }: WorkerRuntime) {
    this.#inputs = inputs;
    this.#state = state;
    this.#packages = packages;
    packages.attach({ realm: globalThis, state, modules: () => Object.entries(cache) });
    const require = this.#require.bind(this);
    intercept<Module>(Module.prototype, 'require', function (load, args) {
      return require(String(args[0]), this, () => load(...args));
    });
  }

  /** Comes after the globals are put back, since Node's loader uses them, and before the reload. */
  async renew(onDrop: (isDropped: (file: string) => boolean) => void): Promise<void> {
    const imported = new Set(this.#packages.names);
    const kept = this.#packages.renew();
    if (!kept) return;
    const isDropped = (file: string): boolean => {
      const name = packageOf(file);
      if (!name || kept.has(name) || staysLoaded(name)) return false;
      return !this.#preloaded.has(file) || imported.has(name);
    };
    for (const file in cache) if (isDropped(file)) delete cache[file];
    onDrop(isDropped);
    // The hook is added late, because before Node 22.15 it needs a thread and slows every import.
    if (this.#renewals++ === 0) {
      if (loader.registerHooks) loader.registerHooks({ resolve });
      else Module.register(new URL('renewal-hooks.js', import.meta.url));
    }
    await import(RENEW + JSON.stringify([this.#renewals, [...kept]]));
  }

  /** Vitest leaves `require` to Node. What a package requires once it is in use counts as the tests'. */
  #require(specifier: string, parent: Module, load: () => unknown): unknown {
    if (isBuiltin(specifier)) {
      const exports = load();
      this.#state.watchBuiltIns();
      return exports;
    }
    const { filename, path } = parent;
    const isForTests =
      !this.#state.isLoadingDependency &&
      !this.#preloaded.has(filename) &&
      !staysLoaded(packageOf(filename ?? '') ?? '');
    let file = '';
    try {
      const isWithinPackage = /^\.\.?\//.test(specifier);
      if (isForTests || !isWithinPackage || this.#renewals > 0)
        file = loader._resolveFilename(specifier, parent);
    } catch {
      // Loading it gives the error, unless a patched loader knows it.
    }
    this.#inputs.notePackage(file, isDependencyPath(filename) ? filename : undefined);
    const known = cache[file];
    // To find the names that a module re-exports, `import` puts empty modules in the cache. Node takes
    // one for a cycle if it remembers this `require`, which it does by the parent's folder.
    if (known?.loaded === false) parent.path = `${path}\0${this.#renewals}`;
    const isWatched = isForTests && isDependencyPath(file);
    const end = isWatched && !known ? this.#packages.beginEvaluating(file) : undefined;
    let exports: unknown;
    try {
      return (exports = load());
    } finally {
      parent.path = path;
      if (end) end(exports);
      else if (isWatched) this.#packages.imported(file, exports);
    }
  }
}
