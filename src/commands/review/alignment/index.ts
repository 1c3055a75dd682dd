// Whether the tests and the requirement are about the same things.
import type { Node } from '@babel/types';
import type { UserCommand } from '../../../execute/user-command.ts';
import { briefly, lineOf, moduleOf, sourceOf, type Module } from '../code/module.ts';
import { findingsOf } from '../problem.ts';
import type { Review, ReviewFinding } from '../model.ts';
import { activeTestsIn, nameOf } from '../tests/test-cases.ts';
import { askJudge, type DoubtfulCase } from './judge.ts';
import type { Requirement, Statement } from './requirement.ts';
import { shared, termsOf } from './terms.ts';
import { traceOf, type Trace } from './trace.ts';

/** A test that traces to no statement, or a statement that no test traces to. */
interface Mismatch {
  finding: ReviewFinding;
  text: string;
  trace?: Trace;
}

const isLatin = (text: string): boolean =>
  (text.match(/\p{Script=Latin}/gu) ?? []).length > (text.match(/\p{L}/gu) ?? []).length / 2;

/** Clear when neither its title nor what it calls is in the requirement, or in a test that is. */
function hasDrifted(
  { titleTerms, calls }: Trace,
  traces: Trace[],
  requirement: Requirement,
): boolean {
  const wanted = termsOf(requirement.wanted);
  const isWanted = (name: string): boolean =>
    shared(termsOf(name), wanted).length > 0 ||
    traces.some((other) => other.statements.length > 0 && other.calls.includes(name));
  const words = new Set([...titleTerms].filter((term) => !/^\d/.test(term)));
  return (
    words.size + calls.length >= 2 && shared(words, wanted).length === 0 && !calls.some(isWanted)
  );
}

function untracedTest(trace: Trace, isClear: boolean, { file }: Requirement): Mismatch {
  const { test, unknownTags } = trace;
  const problem =
    unknownTags.length > 0
      ? `is tagged ${unknownTags.join(', ')}, which ${file} does not have`
      : isClear
        ? `tests something that ${file} does not ask for`
        : `could not be traced to a statement of ${file}`;
  const [finding] = findingsOf('alignment', [
    {
      node: test.call,
      pattern: 'untraced-test',
      severity: isClear ? 'HIGH' : 'NOTE',
      reason: `"${briefly(nameOf(test))}" ${problem}.`,
      suggestion:
        'Name the statement that it tests, in its title or with a comment such as `// @req #2`, or remove the test.',
    },
  ]);
  return { finding: finding!, text: sourceOf(test.call), trace };
}

/** Undefined when it is covered. Clear when no test has any of the words that set it apart. */
function isClearlyUncovered(
  statement: Statement,
  traces: Trace[],
  requirement: Requirement,
): boolean | undefined {
  const tracing = traces.filter(({ statements }) => statements.includes(statement));
  if (tracing.some(({ by }) => by === 'tag')) return undefined;
  const elsewhere = termsOf(
    [
      requirement.title,
      ...requirement.statements
        .filter((other) => other !== statement && other.isBinding)
        .map(({ text }) => text),
    ].join(' '),
  );
  const terms = termsOf(statement.text.replace(statement.id, ''));
  const own = new Set([...terms].filter((term) => !elsewhere.has(term)));
  const mentions = ({ allTerms }: Trace): number => shared(own, allTerms).length;
  if (tracing.some((trace) => own.size === 0 || mentions(trace) > 0)) return undefined;
  const untagged = traces.filter(({ by }) => by !== 'tag');
  if (untagged.some((trace) => mentions(trace) >= Math.max(1, own.size / 2))) return undefined;
  if (untagged.length === 0) return statement.hasTag || statement.number !== undefined;
  // A test that may just word it differently leaves room for doubt.
  const mayBeReworded = tracing.some(({ statements }) => statements.length === 1);
  return own.size > 0 && !mayBeReworded && !traces.some((trace) => mentions(trace) > 0);
}

function uncoveredStatement(
  { id, line, text }: Statement,
  isClear: boolean,
  { file }: Requirement,
): Mismatch {
  const finding: ReviewFinding = {
    step: 'alignment',
    pattern: 'uncovered-statement',
    severity: isClear ? 'HIGH' : 'NOTE',
    audience: 'tests',
    file,
    line,
    code: text,
    reason: isClear
      ? 'No test covers this statement.'
      : 'No test could be traced to this statement.',
    suggestion: `Add a test of it. If one exists, mark it with \`// @req ${id}\`.`,
  };
  return { finding, text };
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
  modules: Module[],
  isInScope: (node: Node) => boolean,
  judge?: UserCommand,
): Promise<{ findings: ReviewFinding[]; traces: Review['traces'] }> {
  const traces = modules.flatMap(activeTestsIn).map((test) => traceOf(test, requirement));
  // Words prove nothing across languages.
  const canCompare = isLatin(requirement.wanted);
  let mismatches: Mismatch[] = [];
  for (const trace of traces) {
    const { test, statements, by, unknownTags } = trace;
    const hasUnknownTag = unknownTags.length > 0;
    const isTraced = statements.length > 0 && (by === 'tag' || !hasUnknownTag);
    if (isTraced || !isInScope(test.call)) continue;
    const isClear = hasUnknownTag || (canCompare && hasDrifted(trace, traces, requirement));
    mismatches.push(untracedTest(trace, isClear, requirement));
  }
  for (const statement of requirement.statements.filter(({ isBinding }) => isBinding)) {
    const isUncovered = isClearlyUncovered(statement, traces, requirement);
    if (isUncovered === undefined) continue;
    const isClear = isUncovered && (canCompare || statement.hasTag);
    mismatches.push(uncoveredStatement(statement, isClear, requirement));
  }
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
