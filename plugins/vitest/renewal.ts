import Module, { createRequire, isBuiltin } from 'node:module';
import { pathToFileURL } from 'node:url';
import { packageOf, staysLoaded } from '../../src/model/packages.ts';
import { isDependencyPath } from '../../src/model/paths.ts';
import type { Packages } from '../../src/worker/packages/packages.ts';
import { intercept } from '../../src/worker/patch.ts';
import type { KeptChanges } from '../../src/worker/realm-state.ts';
import type { Sandbox } from '../../src/worker/sandbox.ts';
import { RENEW, resolve } from './renewal-hooks.ts';

const { cache } = createRequire(import.meta.url);
const loader = Module as unknown as {
  _resolveFilename(specifier: string, parent: unknown): string;
  registerHooks?(hooks: object): void;
};

/** Tells which packages the project imports, and has Node evaluate again those that hold state. */
export class Renewal {
  readonly #sandbox: Sandbox;
  readonly #packages: Packages;
  readonly #preloaded = new Set(Object.keys(cache));
  #renewals = 0;

  constructor(sandbox: Sandbox, packages: Packages) {
    this.#sandbox = sandbox;
    this.#packages = packages;
    packages.attach(globalThis, () => Object.entries(cache));
    const require = this.#require.bind(this);
    intercept<Module>(Module.prototype, 'require', function (load, args) {
      const specifier = String(args[0]);
      if (isBuiltin(specifier) || isDependencyPath(this.filename ?? '')) return load(...args);
      return require(specifier, this, () => load(...args));
    });
  }

  /** Call it before the sandbox is reset, and wait for it before the reload. */
  unload(onDrop: (isDropped: (file: string) => boolean) => void): Promise<unknown> | undefined {
    const kept = this.#packages.renew();
    if (!kept) return undefined;
    const isDropped = (file: string): boolean => {
      const name = packageOf(file);
      if (!name || kept.has(name) || staysLoaded(name)) return false;
      return !this.#preloaded.has(file) || this.#packages.isStateful(name);
    };
    for (const file in cache) if (isDropped(file)) delete cache[file];
    onDrop(isDropped);
    // After the reset, since a mutant may have broken what Node's loader uses.
    return Promise.resolve().then(() => {
      // Only now, because before Node 22.15 a hook needs a thread and slows every import.
      if (this.#renewals++ === 0) {
        if (loader.registerHooks) loader.registerHooks({ resolve });
        else Module.register(new URL('renewal-hooks.js', import.meta.url));
      }
      return import(RENEW + JSON.stringify([this.#renewals, [...kept]]));
    });
  }

  /** `endLoading` is given for a file's first import. */
  async import(
    file: string,
    load: () => unknown,
    endLoading?: () => KeptChanges | undefined,
  ): Promise<unknown> {
    if (!endLoading && !this.#packages.isRecording) return load();
    this.#packages.beforeImport();
    let exports: unknown;
    try {
      const loaded = await load();
      // What Vitest returns may be a proxy.
      if (isDependencyPath(file)) exports = await import(pathToFileURL(file).href);
      return loaded;
    } finally {
      this.#packages.imported(file, exports, endLoading?.());
    }
  }

  /** Vitest leaves a project's `require` to Node. */
  #require(specifier: string, parent: Module, load: () => unknown): unknown {
    let file = '';
    try {
      if (!specifier.startsWith('.')) file = loader._resolveFilename(specifier, parent);
    } catch {
      // Loading it gives the error, unless a patched loader knows it.
    }
    if (!isDependencyPath(file)) return load();
    this.#packages.beforeImport();
    const end = file in cache ? undefined : this.#sandbox.beginDependency();
    let exports: unknown;
    try {
      return (exports = load());
    } finally {
      this.#packages.imported(file, exports, end?.());
    }
  }
}
