// Prints each finding on one line, as compilers print them and editors read them.
import type { Finding, Severity } from '../model/finding.ts';
import type { Reporter } from '../model/reporter.ts';
import { newFirst } from './novelty.ts';
import { widened } from './standing.ts';
import { placeOf } from './terminal.ts';
import { labelsOf, oneLineOf } from './wording.ts';

const LEVELS: Record<Severity, string> = { P0: 'error', P1: 'warning', P2: 'info' };

export function lineOf(root: string, finding: Finding): string {
  const { severity, id } = finding;
  const labels = [severity, ...labelsOf(finding)].join(', ');
  return `${placeOf(root, finding)}: ${LEVELS[severity]}: ${labels}: ${oneLineOf(finding)} [${id}]`;
}

/** An editor drops the problems that a run does not repeat, so it is given all of them. */
export const linesReporter: Reporter = {
  onEnd(result) {
    const all = widened(result);
    for (const finding of newFirst(all)) console.log(lineOf(all.root, finding));
  },
};
