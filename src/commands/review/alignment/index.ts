// Whether the tests and the requirement are about the same things.
import type { UserCommand } from '../../../execute/user-command.ts';
import { briefly, lineOf, moduleOf, sourceOf } from '../../../analysis/modules/module.ts';
import { findingsOf } from '../problem.ts';
import type { Review, ReviewFinding } from '../model.ts';
import { activeTestsIn, nameOf } from '../../../analysis/tests/test-cases.ts';
import type { Subject } from '../subject.ts';
import { contradictionOf } from './contradictions.ts';
import { Coverage } from './coverage.ts';
import { askJudge, type DoubtfulCase } from './judge.ts';
import type { Requirement, Statement } from './requirement.ts';
import { traceOf, type Trace } from './trace.ts';

/** A test that traces to no statement, or a statement that no test traces to. */
interface Mismatch {
  finding: ReviewFinding;
  text: string;
  trace?: Trace;
}

const isLatin = (text: string): boolean =>
  (text.match(/\p{Script=Latin}/gu) ?? []).length > (text.match(/\p{L}/gu) ?? []).length / 2;

function aboutTest(
  trace: Trace,
  pattern: string,
  isClear: boolean,
  what: string,
  suggestion = 'Name the statement that it tests, in its title or with a comment such as `// @req #2`, or remove the test.',
): Mismatch {
  const { call } = trace.test;
  const reason = `"${briefly(nameOf(trace.test))}" ${what}`;
  const severity = isClear ? 'HIGH' : 'NOTE';
  const [finding] = findingsOf('alignment', [
    { node: call, pattern, severity, reason, suggestion },
  ]);
  return { finding: finding!, text: sourceOf(call), trace };
}

function mismatchOfTest(trace: Trace, requirement: Requirement, coverage?: Coverage): Mismatch[] {
  const { statements, by, unknownTags } = trace;
  const { file } = requirement;
  if (unknownTags.length > 0 && by !== 'tag')
    return [
      aboutTest(
        trace,
        'untraced-test',
        true,
        `is tagged ${unknownTags.join(', ')}, which ${file} does not have.`,
      ),
    ];
  const contradiction = contradictionOf(trace, requirement.statements);
  if (contradiction) {
    const { statement, how } = contradiction;
    const what = `contradicts ${file}:${statement.line}: ${how}, but the statement is "${statement.text}"`;
    return [aboutTest(trace, 'contradiction', true, what, 'Assert what the statement asks for.')];
  }
  const unasked = coverage?.unaskedIn(trace);
  if (unasked)
    return [
      aboutTest(
        trace,
        'untraced-test',
        true,
        `tests \`${unasked}\`, which ${file} does not ask for. Other tests cover all that it does ask for.`,
      ),
    ];
  return statements.length > 0
    ? []
    : [aboutTest(trace, 'untraced-test', false, `could not be traced to a statement of ${file}.`)];
}

function mismatchOfStatement(
  statement: Statement,
  { file }: Requirement,
  coverage: Coverage,
  canCompare: boolean,
): Mismatch[] {
  const { id, line, text, hasTag } = statement;
  const about = (
    pattern: string,
    isClear: boolean,
    reason: string,
    suggestion: string,
  ): Mismatch[] => {
    const severity = isClear ? 'HIGH' : 'NOTE';
    const place = { step: 'alignment', audience: 'tests', file, line, code: text } as const;
    return [{ finding: { ...place, pattern, severity, reason, suggestion }, text }];
  };
  const isCovered = coverage.isCovered(statement);
  const why = !isCovered && (canCompare || hasTag) && coverage.whyUncovered(statement);
  const mark = `Add a test of it. If one exists, mark it with \`// @req ${id}\`.`;
  if (why) return about('uncovered-statement', true, `No test covers this statement. ${why}`, mark);
  const numbers = coverage.untouchedNumbersOf(statement).join(' and ');
  if (numbers)
    return about(
      'untested-limit',
      false,
      `No test touches the ${numbers} of this statement.`,
      `Add a test at ${numbers}, and one just past it.`,
    );
  return isCovered
    ? []
    : about('uncovered-statement', false, 'No test could be traced to this statement.', mark);
}

async function settleDoubts(
  mismatches: Mismatch[],
  traces: Trace[],
  requirement: Requirement,
  judge: UserCommand,
): Promise<Mismatch[]> {
  const doubtful = new Map(
    mismatches
      .filter(({ finding }) => finding.severity === 'NOTE' && !finding.suppressed)
      .map((mismatch, index) => [mismatch, String(index + 1)]),
  );
  if (doubtful.size === 0) return mismatches;
  const cases = [...doubtful].map(([{ finding, text, trace }, id]): DoubtfulCase => ({
    id,
    kind: trace ? 'test' : 'statement',
    file: finding.file,
    line: finding.line!,
    text,
  }));
  const tests = traces.map(({ test }) => ({
    file: moduleOf(test.call).file,
    line: lineOf(test.call),
    name: nameOf(test),
  }));
  const decisions = await askJudge(judge, requirement, tests, cases);
  return mismatches.flatMap((mismatch): Mismatch[] => {
    const decision = decisions.get(doubtful.get(mismatch) ?? '');
    if (!decision) return [mismatch];
    if (decision.aligned && mismatch.trace) mismatch.trace.by = 'judge';
    const reason = `${mismatch.finding.reason} The judge agrees${decision.reason ? `: ${decision.reason}` : '.'}`;
    return decision.aligned
      ? []
      : [{ ...mismatch, finding: { ...mismatch.finding, severity: 'HIGH', reason } }];
  });
}

/** Every test can cover a statement, but only those in scope can be at fault. */
export async function checkAlignment(
  requirement: Requirement,
  { tests, sources, isInScope }: Subject,
  judge?: UserCommand,
): Promise<{ findings: ReviewFinding[]; traces: Review['traces'] }> {
  const traces = tests.flatMap(activeTestsIn).map((test) => traceOf(test, requirement));
  // Words prove nothing across languages.
  const canCompare = isLatin(requirement.wanted);
  const coverage = new Coverage(requirement, traces, sources);
  let mismatches = [
    ...traces
      .filter(({ test }) => isInScope(test.call))
      .flatMap((trace) => mismatchOfTest(trace, requirement, canCompare ? coverage : undefined)),
    ...requirement.statements
      .filter(({ isBinding }) => isBinding)
      .flatMap((statement) => mismatchOfStatement(statement, requirement, coverage, canCompare)),
  ];
  if (judge) mismatches = await settleDoubts(mismatches, traces, requirement, judge);
  return {
    findings: mismatches.map(({ finding }) => finding),
    traces: traces.map(({ test, statements, by }) => ({
      file: moduleOf(test.call).file,
      line: lineOf(test.call),
      test: nameOf(test),
      statements: statements.map(({ id }) => id),
      by,
    })),
  };
}
