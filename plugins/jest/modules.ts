import fs from 'node:fs';
import { isBuiltin } from 'node:module';
import { packageOf, staysLoaded } from '../../src/model/packages.ts';
import { isDependencyPath } from '../../src/model/paths.ts';
import type { InputWatch } from '../../src/worker/input-watch.ts';
import type { Packages } from '../../src/worker/packages/packages.ts';
import { intercept } from '../../src/worker/patch.ts';
import type { Realm, RealmState } from '../../src/worker/realm-state.ts';
import { areSame } from '../../src/worker/saved.ts';
import type { ExpectState } from './expect-state.ts';
import { adaptJestObjects, shareRegistries, type Registry, type Runtime } from './internals.ts';

const { readFileSync } = fs;
const CIRCUS = /[\\/]jest-circus[\\/]build[\\/]/;

const isStaying = (file = ''): boolean => staysLoaded(packageOf(file) ?? '');

/** Jest adds a module to its registry just before it evaluates it, which this listens for. */
class WatchedRegistry extends Map<string, { exports: unknown }> {
  onAdd: (file: string) => void = () => {};
  onGet: (file: string) => void = () => {};

  override get(file: string): { exports: unknown } | undefined {
    this.onGet(file);
    return super.get(file);
  }

  override set(file: string, module: { exports: unknown }): this {
    this.onAdd(file);
    return super.set(file, module);
  }
}

/** Jest empties its file cache on every reset, but installed packages do not change. */
class LastingFileCache extends Map<string, string> {
  inputs: Pick<InputWatch, 'paused'> | undefined;

  /** A module is noted as it is transformed, so no stack need be taken to see who reads it. */
  override get(file: string): string | undefined {
    if (this.inputs && !this.has(file))
      this.set(
        file,
        this.inputs.paused(() => readFileSync(file, 'utf8')),
      );
    return super.get(file);
  }

  override clear(): void {
    for (const file of this.keys()) if (!isDependencyPath(file)) this.delete(file);
  }
}

/** The modules that outlive a reload: Jest's own and, where that is safe, the dependencies. */
export class Modules {
  readonly internal: Registry = new Map();
  readonly fileCache = new LastingFileCache();
  readonly #state: RealmState;
  readonly #packages: Packages;
  readonly #modules = new WatchedRegistry();
  /** One entry per `require` under way. */
  readonly #loading: { asked?: string; file?: string; end?(exports: unknown): void }[] = [];
  /** Files that register hooks or matchers as they load, as Testing Library's do, and so load again. */
  readonly #registers = new Set<string>();
  /** A dependency has made a mock, or holds on to one or to a project module. */
  #mustReloadDependencies = false;

  constructor(state: RealmState, expect: ExpectState, packages: Packages, realm: Realm) {
    this.#state = state;
    this.#packages = packages;
    packages.attach({ realm, state, modules: () => this.#modules });
    this.#modules.onGet = (file) => {
      const current = this.#loading.at(-1);
      if (current) current.asked ??= file;
    };
    this.#modules.onAdd = (file) => {
      const current = this.#loading.at(-1);
      if (!current || current.file) return;
      if (!isDependencyPath(file)) {
        current.file = file;
        this.#mustReloadDependencies ||= state.isLoadingDependency;
        return;
      }
      packages.beforeEvaluating();
      // Nothing of this load will be kept, so there is no need to see what it does.
      if (this.#mustReloadDependencies) return;
      // What React does to globals must outlast the package that happened to import it first.
      const apart = isStaying(file) && !this.#loading.some((outer) => isStaying(outer.file));
      const end = state.isLoadingDependency
        ? state.beginDependency({ apart })
        : packages.beginEvaluating(file);
      const before = expect.extensions();
      current.file = file;
      current.end = (exports) => {
        if (!areSame(before, expect.extensions())) this.#registers.add(file);
        end(exports);
      };
    };
  }

  attach(runtime: Runtime): void {
    shareRegistries(runtime, this.#modules, this.internal);
    intercept(runtime, 'requireModule', (load, args) => {
      this.#loading.push({});
      let exports: unknown;
      try {
        return (exports = load(...args));
      } finally {
        const { asked, file = asked, end } = this.#loading.pop() ?? {};
        const isWatched = !this.#mustReloadDependencies && !this.#state.isLoadingDependency;
        if (isBuiltin(String(args[1]))) this.#state.watchBuiltIns();
        else if (end) end(exports);
        else if (file && isWatched && !isStaying(String(args[0])))
          this.#packages.imported(file, exports);
      }
    });
    // A reload drops mocks, fake timers and whatever else a dependency sets up through `jest`.
    adaptJestObjects(runtime, (jest, file) =>
      isDependencyPath(file)
        ? new Proxy(jest, {
            get: (target, key) => {
              this.#mustReloadDependencies ||= this.#state.isLoadingDependency;
              return Reflect.get(target, key);
            },
          })
        : jest,
    );
    // Jest 29 has only the first.
    for (const method of ['requireMock', '_requireMockWithId']) {
      intercept(
        runtime,
        method,
        (load, args) => {
          this.#mustReloadDependencies ||= isDependencyPath(String(args[0]));
          return load(...args);
        },
        { optional: method === '_requireMockWithId' },
      );
    }
  }

  noteHookRegistered(): void {
    if (!this.#state.isLoadingDependency) return;
    for (const { file } of this.#loading) if (file) this.#registers.add(file);
  }

  /** Drops the modules that a reload evaluates again, and says whether dependencies are among them. */
  unload(isSameTestFile: boolean): 'kept' | 'reloaded' {
    const keeps = isSameTestFile && !this.#mustReloadDependencies;
    this.#mustReloadDependencies &&= isSameTestFile;
    if (!keeps) {
      this.#packages.forgetAll();
      this.#state.forgetDependencies();
    }
    const kept = this.#packages.renew(new Set([...this.#registers].map(packageOf)));
    const stays = (name?: string): boolean =>
      name !== undefined && (!kept || kept.has(name) || staysLoaded(name));
    for (const file of this.#modules.keys()) {
      if (!keeps || !stays(packageOf(file)) || this.#registers.has(file))
        this.#modules.delete(file);
    }
    for (const file of this.internal.keys()) if (CIRCUS.test(file)) this.internal.delete(file);
    return keeps ? 'kept' : 'reloaded';
  }
}
