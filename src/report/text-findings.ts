// The ranked findings at the end of a run in the terminal.
import { severityTally, type Finding, type Severity } from '../model/finding.ts';
import { plural } from '../model/spelling.ts';
import type { RunResult } from '../model/result.ts';
import { colors, inert, coloredDiff, placeOf } from './terminal.ts';
import { isNewIn, securitySentence, TestNames } from './wording.ts';

const FINDINGS_SHOWN = 5;
export const TESTS_SHOWN = 2;

const PAINTS = { P0: colors.red, P1: colors.yellow, P2: colors.cyan };

export const severityBadge = (severity: Severity): string =>
  colors.bold(PAINTS[severity](severity));

export const explanationOf = (finding: Finding): string[] =>
  [finding.message, securitySentence(finding) ?? []].flat().map(inert);

/** `printed` has the ids of the survivors whose diff and tests are on the screen already. */
export function findingLines(result: RunResult, printed: Set<string>): string[] {
  const { findings, root } = result;
  const tests = new TestNames(result.tests);
  const isNew = isNewIn(result);
  const linesOf = (finding: Finding): string[] => {
    const { id, severity, status, functionName, mutants } = finding;
    const notes = [
      functionName,
      mutants.length > 1 && plural(mutants.length, 'mutant'),
      isNew(finding) && 'new',
    ];
    const ran = tests.sentence(finding.tests, TESTS_SHOWN, (name) => name);
    const needsDetail = status === 'Survived' && !printed.has(id);
    const body = [
      ...explanationOf(finding),
      ...(needsDetail ? [...coloredDiff(finding.diff), ...(ran ? [colors.dim(ran)] : [])] : []),
      colors.dim(inert(finding.replay)),
    ];
    const about = colors.dim(inert([...notes.filter(Boolean), id].join(', ')));
    return [
      `${severityBadge(severity)} ${placeOf(root, finding)} ${about}`,
      ...body.map((line) => `  ${line}`),
    ];
  };
  const rest = findings.slice(FINDINGS_SHOWN);
  return [
    '',
    colors.bold(`${plural(findings.length, 'finding')}: ${severityTally(findings)}`),
    ...findings.slice(0, FINDINGS_SHOWN).flatMap(linesOf),
    ...(rest.length > 0
      ? [`… and ${rest.length} more in the report: ${severityTally(rest)}.`]
      : []),
  ];
}
