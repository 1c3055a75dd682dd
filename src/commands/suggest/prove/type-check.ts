import path from 'node:path';
import { isTypeScript } from '../../../analysis/parse.ts';
import { FlipmutError } from '../../../model/errors.ts';
import { groupedBy } from '../../../model/grouped-by.ts';
import { isWithin, relativeTo } from '../../../model/paths.ts';
import { askTypeScript, hasTypeScript } from '../../../typecheck/ask.ts';
import { describeProblem, type TypeProblem } from '../../../typecheck/program.ts';
import { nearestConfig } from '../../../typecheck/projects.ts';
import type { Draft } from '../write/drafts.ts';
import { copiesOf, type Copy } from './copies.ts';

/** The project does not declare the runner's globals for this folder, which is no fault of a test. */
const UNDECLARED_RUNNER =
  /Cannot find name '(?:it|test|describe|expect|vi|jest|setTimeout|console)'/;

const kindOf = ({ code, message }: TypeProblem): string =>
  `${code} ${message.split(' on type ')[0]}`;

/** Checks drafts with the project's own compiler and config, each as a file in the folder that it is for. */
export class TypeChecker {
  /** Why a check could not be made, for each config where that was so. */
  readonly warnings = new Set<string>();
  readonly #errors = new Map<Draft, string | undefined>();
  readonly #root: string;
  readonly #signal: AbortSignal;

  constructor(root: string, signal: AbortSignal) {
    this.#root = root;
    this.#signal = signal;
  }

  /** The first error of each draft that has one. */
  async errorsIn(drafts: Draft[]): Promise<Map<Draft, string>> {
    const unknown = drafts.filter((draft) => !this.#errors.has(draft));
    for (const draft of unknown) this.#errors.set(draft, undefined);
    for (const [config, own] of groupedBy(unknown, (draft) => this.#configOf(draft))) {
      if (!config) continue;
      const copies = await copiesOf(own);
      for (const [index, problems] of (await this.#check(config, copies)).entries()) {
        const { draftAt } = copies[index]!;
        // What the file's own tests get wrong already, such as a matcher without types, is no draft's fault.
        const old = problems.filter(({ start }) => !draftAt(start)).map(kindOf);
        for (const problem of problems.toReversed()) {
          const draft = draftAt(problem.start);
          if (draft && !old.includes(kindOf(problem)) && !UNDECLARED_RUNNER.test(problem.message))
            this.#errors.set(draft, describeProblem(problem));
        }
      }
    }
    return new Map(
      drafts.flatMap((draft) =>
        this.#errors.get(draft) ? [[draft, this.#errors.get(draft)!]] : [],
      ),
    );
  }

  #configOf({ file }: Draft): string | undefined {
    if (!isTypeScript(file) || !hasTypeScript(this.#root)) return undefined;
    const config = nearestConfig(path.join(this.#root, file));
    return config && isWithin(this.#root, config) ? config : undefined;
  }

  async #check(config: string, copies: Copy[]): Promise<TypeProblem[][]> {
    const texts = copies.map(({ file, text }, index): [string, string] => {
      const { dir, ext } = path.parse(path.join(this.#root, file));
      return [path.join(dir, `flipmut-${index}${ext}`), `${text}\nexport {};\n`];
    });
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
