// The findings that come from running the tests and the mutants.
import type { FailingTest } from '../../execute/bad-baseline.ts';
import type { FlakyTest, RunResult } from '../../model/result.ts';
import { diffLinesOf } from '../../report/wording.ts';
import { failingFindingsOf, type GateFailure } from '../../verdict/gate.ts';
import type { ReviewFinding } from './model.ts';
import type { Subject } from './subject.ts';

const subjectOf = (name: string | undefined): string =>
  name ? `"${name}"` : 'The file as a whole';

export function flakyFinding({
  file,
  name,
  outcomes,
  error,
  line,
  likelyCauses,
  remedies = [],
}: FlakyTest): ReviewFinding {
  const cause =
    likelyCauses.join('; ') ||
    'none was found in the code, so look at order, timing and outside services';
  return {
    step: 'flakiness',
    pattern: 'flaky-test',
    severity: 'HIGH',
    audience: 'tests',
    file,
    line,
    code: error,
    subject: subjectOf(name),
    outcomes,
    reason: `${subjectOf(name)} has different outcomes on the same code. Likely cause: ${cause}.`,
    suggestion: remedies.join(' ') || 'Give the test control of everything that it depends on.',
  };
}

/** Vitest 5 fails such a test whatever the code does. */
const NOT_AWAITED = /Promise returned by `.*` was not awaited/;

export const failureFinding = ({ file, name, error, line }: FailingTest): ReviewFinding => ({
  step: 'failures',
  pattern: NOT_AWAITED.test(error) ? 'not-awaited' : 'failing-test',
  severity: 'HIGH',
  audience: NOT_AWAITED.test(error) ? 'tests' : 'code',
  file,
  line,
  code: error,
  reason: `${subjectOf(name)} fails.`,
});

/** Only the one who wrote a file can mend its syntax. */
export const syntaxFinding = ({
  file,
  error,
  isTest,
}: Subject['syntaxErrors'][number]): ReviewFinding => ({
  step: 'failures',
  pattern: 'syntax-error',
  severity: 'HIGH',
  audience: isTest ? 'tests' : 'code',
  file,
  line: Number(/\((\d+):\d+\)$/.exec(error)?.[1]) || undefined,
  code: error,
  reason: 'This file has a syntax error.',
});

/** What makes a run fail its gate. */
export function gateFindings(result: RunResult, failures: GateFailure[]): ReviewFinding[] {
  if (failures.length === 0) return [];
  const { files } = result;
  const isOnlySeverity = failures.every(({ kind }) => kind === 'fail-on');
  const findings = isOnlySeverity ? failingFindingsOf(result) : result.findings;
  const common = { step: 'mutation', audience: 'tests' } as const;
  const unjudged = files
    .flatMap(({ mutants }) => mutants)
    .filter(({ status }) => !isOnlySeverity && status === 'RuntimeError');
  return [
    ...failures
      .filter(({ kind }) => kind === 'nothing-judged')
      .map(({ kind, reason }): ReviewFinding => ({
        ...common,
        pattern: kind,
        severity: 'HIGH',
        file: files.find(({ counts }) => counts.Pending + counts.RuntimeError > 0)!.file,
        code: '',
        reason,
        suggestion: result.budget ? 'Review again, with a larger --budget or none.' : undefined,
      })),
    ...findings.map(
      ({ severity, status, file, location, diff, message, replay }): ReviewFinding => ({
        ...common,
        pattern: status === 'Survived' ? 'survivor' : 'no-coverage',
        severity: severity === 'P2' ? 'MEDIUM' : 'HIGH',
        file,
        line: location.start.line,
        code: diffLinesOf(diff).join('\n'),
        reason: message,
        suggestion: `Add a test that passes on the code as it is and fails with this change. Check it with \`${replay}\`.`,
      }),
    ),
    ...unjudged.map(({ file, location, replacement, statusReason }): ReviewFinding => ({
      ...common,
      pattern: 'unjudged-mutant',
      severity: 'MEDIUM',
      file,
      line: location.start.line,
      code: `+ ${replacement}`,
      reason: `This change could not be judged, so it counts as undetected: ${statusReason}`,
    })),
  ];
}
