import { isBuiltin } from 'node:module';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { intercept, type AnyFunction } from '../../src/worker/patch.ts';
import type { Sandbox } from '../../src/worker/sandbox.ts';
import type { Internals, ModuleSystem } from './internals.ts';
import type { Renewal } from './renewal.ts';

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

  /** For when a file is about to load. */
  forgetImports(): void {
    this.#importedByFile.clear();
  }

  /** For the files that will be evaluated again, and so have their effects anew. */
  forget(isDropped: (file: string) => boolean): void {
    for (const id of this.#byId.keys()) if (isDropped(fileOf(id))) this.#byId.delete(id);
    this.#exportsById.clear();
  }

  watch(
    modules: ModuleSystem,
    internals: Internals,
    sandbox: Sandbox,
    renewal: Renewal,
    onImport: (file: string) => void,
  ): void {
    intercept(...modules.externalImport, async (load, args) => {
      const id = String(args[0]);
      if (isBuiltin(id)) return load(...args);
      const file = fileOf(id);
      onImport(file);
      const isFirstInFile = !this.#importedByFile.has(id);
      this.#importedByFile.add(id);
      const known = this.#byId.get(id);
      if (known) {
        if (isFirstInFile) for (const effect of known) effect();
        return renewal.import(file, async () => {
          if (!this.#exportsById.has(id)) this.#exportsById.set(id, await load(...args));
          return this.#exportsById.get(id);
        });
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
      const endDependency = sandbox.beginDependency();
      return renewal.import(
        file,
        () => load(...args),
        () => {
          this.#recording.delete(effects);
          suite.on = on;
          return endDependency();
        },
      );
    });
  }
}
