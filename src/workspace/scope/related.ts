// Tells from imports alone that a test file cannot load the code in scope. Anything that could
// load a file in another way counts as loading all of them.
import fs from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { globSync } from 'tinyglobby';
import { isDependencyPath } from '../../model/paths.ts';
import type { Runner } from '../../model/runner.ts';
import type { TestFile } from '../../model/test-file.ts';
import type { ImportCache } from '../../store/import-cache.ts';
import { mayLoadAnything } from './open-ended.ts';

const NOT_CODE = /\.(?:json|css|scss|less|svg|png|jpe?g|txt|html|ya?ml)$/;

type Importer = Pick<Runner, 'root' | 'importsOf' | 'build'>;

export class RelatedTests {
  readonly #runner: Importer;
  readonly #sources: Set<string>;
  readonly #cache: ImportCache | undefined;
  /** A runner applies these without any import that names them. */
  readonly #manualMocks: string[];
  /** By kind of reading, project and module. Undefined where the module may load anything. */
  readonly #imports = new Map<string, string[] | undefined>();
  #lastQuestion = Promise.resolve(true);

  constructor(runner: Importer, sources: Set<string>, cache?: ImportCache) {
    this.#cache = cache;
    this.#runner = runner;
    this.#sources = sources;
    this.#manualMocks = globSync('**/__mocks__/**', {
      cwd: runner.root,
      absolute: true,
      ignore: ['**/node_modules/**'],
    });
  }

  /** Answers one file at a time, so that the first related ones can start running. */
  mayLoadScope(file: TestFile): Promise<boolean> {
    return (this.#lastQuestion = this.#lastQuestion.then(
      async () => (await this.#search(file, false)) || this.#search(file, true),
    ));
  }

  async #search(file: TestFile, isThorough: boolean): Promise<boolean> {
    const { importsOf, build } = this.#runner;
    if (!importsOf) return true;
    const found = new Set([file.path, ...(file.setupFiles ?? []), ...this.#manualMocks]);
    for (const module of found) {
      if (isDependencyPath(module) || NOT_CODE.test(module)) continue;
      if (this.#sources.has(module) || build?.isOutput(module)) return true;
      const key = `${isThorough} ${file.environment} ${module}`;
      if (!this.#imports.has(key))
        this.#imports.set(key, await this.#importsOf(module, file, isThorough));
      const imports = this.#imports.get(key);
      if (!imports || imports.some((imported) => this.#sources.has(imported))) return true;
      for (const imported of imports) found.add(imported);
    }
    return false;
  }

  async #importsOf(
    module: string,
    file: TestFile,
    isThorough: boolean,
  ): Promise<string[] | undefined> {
    try {
      const text = fs.readFileSync(module, 'utf8');
      const find = async (): Promise<string[] | undefined> => {
        // A reader may compile the module, and the workers must be heard meanwhile.
        await setImmediate();
        return mayLoadAnything(module, text)
          ? undefined
          : this.#runner.importsOf?.(module, text, file, isThorough);
      };
      const question = `${isThorough} ${file.environment}`;
      return await (this.#cache?.importsOf(question, module, text, find) ?? find());
    } catch {
      return undefined; // Running the file will show what is wrong with it.
    }
  }
}
