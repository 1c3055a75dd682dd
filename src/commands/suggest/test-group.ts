import fs from 'node:fs';
import { isBuiltin } from 'node:module';
import path from 'node:path';
import { isInstalled } from '../../config/project.ts';
import type { RunnerPlugin } from '../../model/plugin.ts';
import type { TestFile } from '../../model/test-file.ts';
import { parse } from '../../analysis/parse.ts';
import { createResolver } from '../../analysis/resolve.ts';
import { importsOfFile, type Import } from '../../analysis/imports.ts';
import { memoized } from '../../model/memoized.ts';
import type { Export } from './inputs/catalog.ts';
import { specifierOf } from './inputs/imports.ts';
import type { Program } from './inputs/program.ts';
import { seedsOf } from './inputs/seeds.ts';
import { mocksModules, RUNNER_MODULE, styleOf, type Style } from './write/style.ts';

const MAX_SEEDS = 3000;
const PURE_BUILT_INS = /^(?:node:)?(?:buffer|events|path|querystring|url|util)(?:\/|$)/;

/**
 * Test files that share a folder, a language and an environment. A program that is cut from one of
 * them means the same in any other, and in a new file beside them.
 */
export class TestGroup {
  /** The first is the model for new tests. */
  readonly files: TestFile[];
  readonly folder: string;
  readonly style: Style;
  readonly seeds: Program[] = [];
  /** What the tests themselves import. */
  readonly #imports: Import[] = [];
  readonly #resolve = createResolver();

  /** `files` start with the most relevant, and only the `relevant` ones are cut up. */
  constructor(plugin: RunnerPlugin, root: string, files: TestFile[], relevant: number) {
    const sources = new Map(files.map((file) => [file, fs.readFileSync(file.path, 'utf8')]));
    const mocks = (file: TestFile): number => Number(mocksModules(sources.get(file)!));
    this.files = files.toSorted((a, b) => mocks(a) - mocks(b));
    this.folder = path.dirname(files[0]!.path);
    const model = this.files[0]!;
    this.style = styleOf(plugin, root, model.path, sources.get(model)!);
    const isOwn = (specifier: string): boolean =>
      !isBuiltin(specifier) && !isInstalled(specifier, this.folder);

    for (const file of files.slice(0, relevant)) {
      if (this.seeds.length >= MAX_SEEDS) break;
      const source = sources.get(file)!;
      const { program } = parse(file.path, source, { errorRecovery: true });
      const imports = importsOfFile(program).filter(
        ({ specifier }) =>
          !RUNNER_MODULE.test(specifier) &&
          (!isBuiltin(specifier) || PURE_BUILT_INS.test(specifier)),
      );
      this.#imports.push(...imports);
      this.seeds.push(...seedsOf({ source, program, imports, isOwn }));
    }
  }

  /** The tests' own way to import an export, or else the direct one. */
  readonly importOf = memoized((item: Export): Import => {
    const own = this.#imports.filter(({ specifier }) => this.fileOf(specifier) === item.file);
    const { by, extension } = this.style;
    const imported = by === 'import' && item.imported === '*' ? 'default' : item.imported;
    const isNamed = imported !== '*' && imported !== 'default';
    const isRelayed = (it: Import): boolean =>
      isNamed &&
      it.imported === imported &&
      path.basename(this.fileOf(it.specifier) ?? '').startsWith('index.');
    const written = specifierOf(item.file, this.folder).replace(
      /\.([cm]?)([jt])s(x?)$/,
      (real, kind: string) =>
        extension === 'real' ? real : extension === 'js' || kind ? `.${kind}js` : '',
    );
    const direct = { local: item.name, imported, specifier: own[0]?.specifier ?? written, by };
    return own.find((it) => it.imported === imported) ?? this.#imports.find(isRelayed) ?? direct;
  });

  fileOf(specifier: string): string | undefined {
    return this.#resolve(this.folder, specifier);
  }

  isImportedByTests(specifier: string): boolean {
    return this.#imports.some((item) => item.specifier === specifier);
  }
}
