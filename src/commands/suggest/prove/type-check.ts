import path from 'node:path';
import { isTypeScript } from '../../../analysis/parse.ts';
import { FlipmutError } from '../../../model/errors.ts';
import { groupedBy } from '../../../model/grouped-by.ts';
import { isWithin, relativeTo } from '../../../model/paths.ts';
import { askTypeScript, hasTypeScript } from '../../../typecheck/ask.ts';
import { nearestConfig } from '../../../typecheck/projects.ts';
import type { Draft } from '../write/drafts.ts';
import { newFile } from '../write/test-file.ts';

/** The project does not declare the runner's globals for this folder, which is no fault of a test. */
const UNDECLARED_RUNNER =
  /Cannot find name '(?:it|test|describe|expect|vi|jest|setTimeout|console)'/;

/** Checks drafts with the project's own compiler and config, each as a file in the folder that it is for. */
export class TypeChecker {
  /** Why a check could not be made, for each config where that was so. */
  readonly warnings = new Set<string>();
  readonly #root: string;
  readonly #signal: AbortSignal;

  constructor(root: string, signal: AbortSignal) {
    this.#root = root;
    this.#signal = signal;
  }

  /** The first error of each draft that has one. */
  async errorsIn(drafts: Draft[]): Promise<Map<Draft, string>> {
    const errors = new Map<Draft, string>();
    for (const [config, own] of groupedBy(drafts, (draft) => this.#configOf(draft))) {
      const found = config ? await this.#check(config, own) : [];
      for (const [index, messages] of found.entries()) {
        const message = messages.find((each) => !UNDECLARED_RUNNER.test(each));
        if (message) errors.set(own[index]!, message);
      }
    }
    return errors;
  }

  #configOf({ file }: Draft): string | undefined {
    if (!isTypeScript(file) || !hasTypeScript(this.#root)) return undefined;
    const config = nearestConfig(path.join(this.#root, file));
    return config && isWithin(this.#root, config) ? config : undefined;
  }

  async #check(config: string, drafts: Draft[]): Promise<string[][]> {
    const texts: [string, string][] = [];
    for (const [index, draft] of drafts.entries()) {
      const { dir, ext } = path.parse(path.join(this.#root, draft.file));
      texts.push([
        path.join(dir, `flipmut-${index}${ext}`),
        `${await newFile([draft])}export {};\n`,
      ]);
    }
    try {
      return (await askTypeScript(this.#root, { config, texts }, this.#signal)) ?? [];
    } catch (error) {
      if (!(error instanceof FlipmutError)) throw error;
      this.warnings.add(
        `The proposals were not type-checked with ${relativeTo(this.#root, config)}. ${error.message}`,
      );
      return [];
    }
  }
}
