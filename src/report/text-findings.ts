// The ranked findings at the end of a run in the terminal.
import { severityTally, type Finding, type Severity } from '../model/finding.ts';
import { plural } from '../model/spelling.ts';
import type { RunResult } from '../model/result.ts';
import { colors, inert, coloredDiff, placeOf } from './terminal.ts';
import { newAmong, newFirst } from './novelty.ts';
import { adviceSentence, findingsTally, labelsOf, securitySentence, TestNames } from './wording.ts';

const FINDINGS_SHOWN = 5;
/** New findings are what fails a gate, so a CI log shows more of them. */
const NEW_FINDINGS_SHOWN = 20;
export const TESTS_SHOWN = 2;

const PAINTS = { P0: colors.red, P1: colors.yellow, P2: colors.cyan };

export const severityBadge = (severity: Severity): string =>
  colors.bold(PAINTS[severity](severity));

export const explanationOf = (finding: Finding): string[] =>
  [
    finding.message,
    securitySentence(finding),
    adviceSentence(finding),
    finding.wontFix && `Won't fix: ${finding.wontFix}`,
  ].flatMap((text) => (text ? inert(text) : []));

export const findingsHeading = (findings: Finding[]): string =>
  colors.bold(findingsTally(findings));

/** `printed` has the ids of the survivors whose diff and tests are on the screen already. */
export function findingBlocks(
  findings: Finding[],
  { root, tests: all }: RunResult,
  printed = new Set<string>(),
): string[][] {
  const tests = new TestNames(all);
  return findings.map((finding) => {
    const { id, severity, status, functionName, mutants } = finding;
    const notes = [
      functionName,
      mutants.length > 1 && plural(mutants.length, 'mutant'),
      ...labelsOf(finding),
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
  });
}

export function findingLines(result: RunResult, printed: Set<string>): string[] {
  const findings = newFirst(result);
  const fresh = result.novelty ? Math.min(newAmong(findings).length, NEW_FINDINGS_SHOWN) : 0;
  const count = Math.max(fresh, FINDINGS_SHOWN);
  const rest = findings.slice(count);
  return [
    '',
    findingsHeading(findings),
    ...findingBlocks(findings.slice(0, count), result, printed).flat(),
    ...(rest.length > 0
      ? [`… and ${rest.length} more in the report: ${severityTally(rest)}.`]
      : []),
  ];
}
