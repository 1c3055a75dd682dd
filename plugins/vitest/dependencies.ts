import { isBuiltin } from 'node:module';
import path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { isDependencyPath } from '../../src/model/paths.ts';
import type { Packages } from '../../src/worker/packages/packages.ts';
import { intercept, type AnyFunction } from '../../src/worker/patch.ts';
import type { RealmState } from '../../src/worker/realm-state.ts';
import type { Internals, ModuleSystem } from './internals.ts';

const fileOf = (id: string): string =>
  id.startsWith('file:') ? fileURLToPath(id) : path.normalize(id);

/**
 * Node evaluates a dependency once per process, however often the test file is reloaded. So what
 * it does to globals is kept, and what it registers with Vitest, such as Testing Library's cleanup
 * hook or a serializer, is registered again each time it is imported.
 */
export class ImportEffects {
  readonly #byId = new Map<string, (() => void)[]>();
  readonly #importedByFile = new Set<string>();
  /** Asking Node's loader again would be a tenth of a small file's reload. */
  readonly #exportsById = new Map<string, unknown>();
  /** The effects of each first import that is under way. */
  readonly #recording = new Set<(() => void)[]>();

  get isImporting(): boolean {
    return this.#recording.size > 0;
  }

  /** Wraps a function whose calls from a loading dependency are among its effects. */
  repeated(register: AnyFunction): AnyFunction {
    return (...args: unknown[]) => {
      [...this.#recording].at(-1)?.push(() => register(...args));
      return register(...args);
    };
  }

  /** Lets the next test file's imports have their effects again. */
  forgetImports(): void {
    this.#importedByFile.clear();
  }

  /** Forgets the files that will be evaluated again, and so have their effects anew. */
  forget(isDropped: (file: string) => boolean): void {
    for (const table of [this.#byId, this.#exportsById])
      for (const id of table.keys()) if (isDropped(fileOf(id))) table.delete(id);
  }

  watch(
    modules: ModuleSystem,
    internals: Internals,
    state: RealmState,
    packages: Packages,
    onImport: (file: string) => void,
  ): void {
    intercept(...modules.externalImport, async (load, args) => {
      const id = String(args[0]);
      if (isBuiltin(id))
        return (load(...args) as Promise<unknown>).finally(() => state.watchBuiltIns());
      const file = fileOf(id);
      onImport(file);
      const isFirstInFile = !this.#importedByFile.has(id);
      this.#importedByFile.add(id);
      const known = this.#byId.get(id);
      if (known) {
        if (isFirstInFile) for (const effect of known) effect();
        if (!this.#exportsById.has(id)) this.#exportsById.set(id, await load(...args));
        packages.imported(file, this.#exportsById.get(id));
        return this.#exportsById.get(id);
      }

      const effects: (() => void)[] = [];
      this.#byId.set(id, effects);
      this.#recording.add(effects);
      const suite = internals.getCurrentSuite();
      const { on } = suite;
      suite.on = (...hook) => {
        effects.push(() => internals.getCurrentSuite().on(...hook));
        return on(...hook);
      };
      const endEvaluating = packages.beginEvaluating(file);
      let exports: unknown;
      try {
        const loaded = await load(...args);
        this.#exportsById.set(id, loaded);
        // What Vitest returns may be a proxy.
        if (isDependencyPath(file)) exports = await import(pathToFileURL(file).href);
        return loaded;
      } finally {
        this.#recording.delete(effects);
        suite.on = on;
        endEvaluating(exports);
      }
    });
  }
}
