import fs from 'node:fs';
import path from 'node:path';
import { messageOf } from '../../../model/errors.ts';
import { relativeTo } from '../../../model/paths.ts';
import { isTestMaterial } from '../../../workspace/scope/files.ts';
import { isFile } from '../../../analysis/import-scan.ts';
import { isSourceFile, SOURCE_EXTENSIONS } from '../../../analysis/parse.ts';
import { Module } from './module.ts';

const ENDINGS = [...SOURCE_EXTENSIONS, 'json'].map((extension) => `.${extension}`);
const HELPER = /(?:^|[/._-])(?:test-?(?:utils?|helpers?)|testing)(?:[/._-]|$)/i;

/** The project's files, each parsed once and only when a check gets to it. */
export class Workspace {
  /** Why a file could not be parsed, by its name. */
  readonly syntaxErrors = new Map<string, string>();
  readonly #root: string;
  readonly #sources: Set<string>;
  readonly #tests: Set<string>;
  readonly #modules = new Map<string, Module | undefined>();
  readonly #resolved = new Map<string, string | undefined>();

  /** Names are relative to the root. A file in neither list is judged by its name. */
  constructor(root: string, sources: string[], tests: string[]) {
    this.#root = root;
    this.#sources = new Set(sources);
    this.#tests = new Set(tests);
  }

  load(file: string): Module | undefined {
    if (!this.#modules.has(file)) this.#modules.set(file, this.#parse(file));
    return this.#modules.get(file);
  }

  #parse(file: string): Module | undefined {
    if (!isSourceFile(file) && !file.endsWith('.json')) return undefined;
    const source = fs.readFileSync(path.join(this.#root, file), 'utf8');
    const isImplementation =
      !HELPER.test(file) &&
      (this.#sources.has(file) ||
        !(this.#tests.has(file) || isTestMaterial(file) || file.endsWith('.json')));
    try {
      return new Module(file, source, {
        isImplementation,
        resolve: (specifier) => this.#import(file, specifier),
      });
    } catch (error) {
      if (error instanceof SyntaxError) this.syntaxErrors.set(file, messageOf(error));
      return undefined;
    }
  }

  #import(from: string, specifier: string): Module | undefined {
    if (!specifier.startsWith('.')) return undefined;
    const base = path.resolve(this.#root, path.dirname(from), specifier);
    if (!this.#resolved.has(base)) {
      // TypeScript files are imported under the name of their output.
      const stems = [base, base.replace(/\.[cm]?jsx?$/, ''), path.join(base, 'index')];
      const found = [base, ...stems.flatMap((stem) => ENDINGS.map((ending) => stem + ending))].find(
        isFile,
      );
      this.#resolved.set(base, found && relativeTo(this.#root, found));
    }
    const file = this.#resolved.get(base);
    return file === undefined ? undefined : this.load(file);
  }
}
