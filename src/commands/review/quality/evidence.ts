// What a run showed about the implementation, for the checks that a surviving mutant must back up.
import path from 'node:path';
import type { Node } from '@babel/types';
import type { JudgedMutant, RunResult } from '../../../model/result.ts';
import { isUndetected } from '../../../model/verdict.ts';
import { briefly, moduleOf } from '../../../analysis/modules/module.ts';
import type { Problem } from '../problem.ts';

interface Point {
  line: number;
  column: number;
}

const isNotAfter = (a: Point, b: Point): boolean =>
  a.line < b.line || (a.line === b.line && a.column <= b.column);
const holds = ({ loc }: Node, point: Point): boolean =>
  isNotAfter(loc!.start, point) && !isNotAfter(loc!.end, point);

export class Evidence {
  readonly #result: Pick<RunResult, 'root' | 'files' | 'istanbul'>;

  constructor(result: Pick<RunResult, 'root' | 'files' | 'istanbul'>) {
    this.#result = result;
  }

  /** How often the first statement or function at this node ran. Undefined if it was not counted. */
  runsOf(node: Node, kind: 'statement' | 'function'): number | undefined {
    const coverage = this.#result.istanbul[path.join(this.#result.root, moduleOf(node).file)];
    if (!coverage) return undefined;
    const starts =
      kind === 'function'
        ? Object.values(coverage.fnMap).map(({ loc }) => loc.start)
        : Object.values(coverage.statementMap).map(({ start }) => start);
    const [first] = [...starts.entries()]
      .filter(([, start]) => holds(node, start))
      .toSorted(([, a], [, b]) => (isNotAfter(a, b) ? -1 : 1));
    return first && (kind === 'function' ? coverage.f : coverage.s)[first[0]];
  }

  #survivorIn(node: Node): JudgedMutant | undefined {
    return this.#result.files
      .find(({ file }) => file === moduleOf(node).file)
      ?.mutants.find(
        ({ status, location: { start } }) =>
          isUndetected(status) && holds(node, { line: start.line, column: start.column - 1 }),
      );
  }

  /** A problem fails its step only if a mutant within one of `places` went undetected. */
  weigh(problem: Omit<Problem, 'severity'>, places: Node[]): Problem {
    const survivor = places.map((node) => this.#survivorIn(node)).find(Boolean);
    if (!survivor) return { ...problem, severity: 'NOTE' };
    const { file, location, replacement } = survivor;
    const proof = `No test notices ${replacement.trim() ? `\`${briefly(replacement)}\`` : 'a removal'} at ${file}:${location.start.line}:${location.start.column}.`;
    return { ...problem, severity: 'MEDIUM', reason: `${problem.reason} ${proof}` };
  }
}
