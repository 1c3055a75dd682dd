import path from 'node:path';
import { messageOf } from '../../../model/errors.ts';
import { relativeTo } from '../../../model/paths.ts';
import { isTestMaterial } from '../../../workspace/scope/names.ts';
import { isSourceFile } from '../../../analysis/parse.ts';
import { readText } from '../../../analysis/files.ts';
import { createResolver } from '../../../analysis/resolve.ts';
import { memoized } from '../../../model/memoized.ts';
import { Module } from '../../../analysis/modules/module.ts';

export const HELPER = /(?:^|[/._-])(?:test-?(?:utils?|helpers?)|testing)(?:[/._-]|$)/i;

/** The project's files, each parsed once and only when a check gets to it. */
export class ModuleLoader {
  /** Why a file could not be parsed, by its name. */
  readonly syntaxErrors = new Map<string, string>();
  readonly #root: string;
  readonly #sources: Set<string>;
  readonly #tests: Set<string>;
  readonly #product: Set<string>;
  readonly #resolve = createResolver();
  readonly load = memoized((file) => this.#parse(file));

  /** Names are relative to the root. `product` is implementation whatever its names suggest. */
  constructor(root: string, sources: string[], tests: string[], product: string[] = []) {
    this.#product = new Set(product);
    this.#root = root;
    this.#sources = new Set(sources);
    this.#tests = new Set(tests);
  }

  #parse(file: string): Module | undefined {
    if (!isSourceFile(file) && !file.endsWith('.json')) return undefined;
    const source = readText(path.join(this.#root, file));
    const isImplementation =
      this.#product.has(file) ||
      (!HELPER.test(file) &&
        (this.#sources.has(file) ||
          !(this.#tests.has(file) || isTestMaterial(file) || file.endsWith('.json'))));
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
    const file = this.#resolve(path.dirname(path.join(this.#root, from)), specifier);
    return file === undefined ? undefined : this.load(relativeTo(this.#root, file));
  }
}
