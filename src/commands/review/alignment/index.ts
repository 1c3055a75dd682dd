// Whether the tests and the requirement are about the same things.
import { briefly, lineOf, moduleOf, sourceOf } from '../../../analysis/modules/module.ts';
import { activeTestsIn, nameOf } from '../../../analysis/tests/test-cases.ts';
import type { UserCommand } from '../../../execute/user-command.ts';
import type { Review, ReviewFinding } from '../model.ts';
import { findingOf } from '../problem.ts';
import type { Subject } from '../subject.ts';
import { contradictionOf } from './contradictions.ts';
import { Coverage } from './coverage.ts';
import { askJudge, judged } from './judge.ts';
import type { Requirement, Statement } from './requirement.ts';
import { traceOf, type Trace } from './trace.ts';

const NAME_IT =
  'Name the statement that it tests, in its title or with a comment such as `// @req #2`, or remove the test.';

type Gap = Pick<ReviewFinding, 'pattern' | 'severity' | 'reason'> & { suggestion: string };

function gapOfTest(
  trace: Trace,
  { file, statements }: Requirement,
  coverage: Coverage,
): Gap | undefined {
  const name = `"${briefly(nameOf(trace.test))}"`;
  const untraced = (severity: Gap['severity'], what: string): Gap => ({
    pattern: 'untraced-test',
    severity,
    reason: `${name} ${what}`,
    suggestion: NAME_IT,
  });
  if (trace.unknownTags.length > 0 && trace.by !== 'tag')
    return untraced(
      'HIGH',
      `is tagged ${trace.unknownTags.join(', ')}, which ${file} does not have.`,
    );
  for (const statement of statements) {
    const how = contradictionOf(trace, statement);
    const reason = `${name} contradicts ${file}:${statement.line}: ${how}, but the statement is "${statement.text}"`;
    const suggestion = 'Assert what the statement asks for.';
    if (how) return { pattern: 'contradiction', severity: 'HIGH', reason, suggestion };
  }
  const unasked = coverage.unaskedIn(trace);
  const drift = `tests \`${unasked}\`, which ${file} does not ask for. Other tests cover all that it does ask for.`;
  if (unasked) return untraced('HIGH', drift);
  if (trace.statements.length > 0) return undefined;
  return untraced('NOTE', `could not be traced to a statement of ${file}.`);
}

function gapOfStatement(statement: Statement, coverage: Coverage): Gap | undefined {
  const isCovered = coverage.isCovered(statement);
  const why = !isCovered && coverage.whyUncovered(statement);
  const numbers = coverage.untouchedNumbersOf(statement).join(' and ');
  if (numbers && !why) {
    const reason = `No test touches the ${numbers} of this statement.`;
    const suggestion = `Add a test at ${numbers}, and one just past it.`;
    return { pattern: 'untested-limit', severity: 'NOTE', reason, suggestion };
  }
  if (isCovered) return undefined;
  return {
    pattern: 'uncovered-statement',
    severity: why ? 'HIGH' : 'NOTE',
    reason: why
      ? `No test covers this statement. ${why}`
      : 'No test could be traced to this statement.',
    suggestion: `Add a test of it. If one exists, mark it with \`// @req ${statement.id}\`.`,
  };
}

/** Every test can cover a statement, but only those in scope can be at fault. */
export async function checkAlignment(
  requirement: Requirement,
  { tests, isInScope }: Subject,
  judge?: UserCommand,
): Promise<{ findings: ReviewFinding[]; traces: Review['traces'] }> {
  const traces = tests.flatMap(activeTestsIn).map((test) => traceOf(test, requirement));
  const coverage = new Coverage(requirement, traces);
  const gaps: { finding: ReviewFinding; text: string; trace?: Trace }[] = [];
  for (const trace of traces) {
    const node = trace.test.call;
    const gap = isInScope(node) && gapOfTest(trace, requirement, coverage);
    if (gap)
      gaps.push({ finding: findingOf('alignment', { ...gap, node }), text: sourceOf(node), trace });
  }
  for (const statement of requirement.statements) {
    const [gap, { line, text }] = [
      statement.isBinding && gapOfStatement(statement, coverage),
      statement,
    ];
    const place = { step: 'alignment', audience: 'tests', file: requirement.file, line } as const;
    if (gap) gaps.push({ finding: { ...place, code: text, ...gap }, text });
  }
  const placeOf = ({ test: { call } }: Trace) => ({
    file: moduleOf(call).file,
    line: lineOf(call),
  });
  const decisions = await askJudge(
    judge,
    requirement,
    gaps.filter(({ finding }) => finding.severity === 'NOTE' && !finding.suppressed),
    ({ finding, text, trace }) => ({ ...finding, kind: trace ? 'test' : 'statement', text }),
    traces.map((trace) => ({ ...placeOf(trace), name: nameOf(trace.test) })),
  );
  for (const [{ trace }, { aligned }] of decisions) if (trace && aligned) trace.by = 'judge';
  return {
    findings: gaps.flatMap((gap) => judged(gap.finding, decisions.get(gap), 'agrees')),
    traces: traces.map((trace) => ({
      ...placeOf(trace),
      test: nameOf(trace.test),
      statements: trace.statements.map(({ id }) => id),
      by: trace.by,
    })),
  };
}
