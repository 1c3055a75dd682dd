// The findings that come from running the tests and the mutants.
import type { FailingTest } from '../../execute/bad-baseline.ts';
import type { FlakyTest, RunResult } from '../../model/result.ts';
import { percent } from '../../model/spelling.ts';
import { diffLinesOf } from '../../report/wording.ts';
import { failingFindingsOf, gatedScoreOf, type GateFailure } from '../../verdict/gate.ts';
import type { ReviewFinding } from './model.ts';
import type { UnparsedFile } from './subject.ts';

const subjectOf = (name: string | undefined): string =>
  name ? `"${name}"` : 'The file as a whole';

export function flakyFinding(test: FlakyTest): ReviewFinding {
  const { file, name, outcomes, error, line, likelyCauses, remedies = [] } = test;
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

/** The runners fail these for the way they are written, so no change to the code should mend them. */
const FAULTS_OF_TESTS = Object.entries({
  'not-awaited': /Promise returned by `.*` was not awaited/,
  'focused-test': /Unexpected \.only modifier/,
  'inverted-test': /Expect test to fail|Failing test passed even though it was supposed to fail/,
});

export function failureFinding({ file, name, error, line }: FailingTest): ReviewFinding {
  const fault = FAULTS_OF_TESTS.find(([, message]) => message.test(error));
  return {
    step: 'failures',
    pattern: fault?.[0] ?? 'failing-test',
    severity: 'HIGH',
    audience: fault ? 'tests' : 'code',
    file,
    line,
    code: error,
    reason: `${subjectOf(name)} fails.`,
  };
}

/** Only the one who wrote a file can mend its syntax. */
export const syntaxFinding = ({ file, error, isTest }: UnparsedFile): ReviewFinding => ({
  step: 'failures',
  pattern: 'syntax-error',
  severity: 'HIGH',
  audience: isTest ? 'tests' : 'code',
  file,
  line: Number(/\((\d+):\d+\)$/.exec(error)?.[1]) || undefined,
  code: error,
  reason: 'This file has a syntax error.',
});

export function scoreSummaryOf(result: RunResult, failures: GateFailure[]): string {
  const score = gatedScoreOf(result.counts);
  const { Killed, Timeout, Survived, NoCoverage, RuntimeError, Pending } = result.counts;
  if (score === null) return `no mutant ${Pending > 0 ? 'was judged' : 'in scope'}`;
  return [
    percent(score),
    `${Killed + Timeout} of ${Killed + Timeout + Survived + NoCoverage + RuntimeError} detected`,
    ...(Pending > 0 ? [`${Pending} not judged`] : []),
    `threshold ${result.threshold}%`,
    ...(failures.some(({ kind }) => kind === 'fail-on') ? [`--fail-on ${result.failOn}`] : []),
  ].join(', ');
}

/** What makes a run fail its gate, and as a note each P0 that does not. */
export function gateFindings(result: RunResult, failures: GateFailure[]): ReviewFinding[] {
  const { files } = result;
  const isOnlySeverity = failures.every(({ kind }) => kind === 'fail-on');
  const ofGate =
    failures.length === 0 ? [] : isOnlySeverity ? failingFindingsOf(result) : result.findings;
  const failing = new Set(ofGate);
  const findings = result.findings.filter((each) => failing.has(each) || each.severity === 'P0');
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
      ({ severity, status, file, location, diff, message, replay }, index): ReviewFinding => ({
        ...common,
        pattern: status === 'Survived' ? 'survivor' : 'no-coverage',
        severity: !failing.has(findings[index]!) ? 'NOTE' : severity === 'P2' ? 'MEDIUM' : 'HIGH',
        ...(severity === 'P0' && { critical: true }),
        file,
        line: location.start.line,
        code: diffLinesOf(diff).join('\n'),
        reason: message,
        suggestion: `Add a test that fails with this change, and check it with \`${replay}\`.`,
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
