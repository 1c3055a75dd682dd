// What the tests expect, in a form that outlasts renaming and moving them.
import { hash } from 'node:crypto';
import { inspect } from 'node:util';
import * as v from 'valibot';
import { isMember } from '../../../analysis/nodes.ts';
import type { FailingTest } from '../../../execute/bad-baseline.ts';
import { isWithin, lineOf, sourceOf, type Module } from '../../../analysis/modules/module.ts';
import { constantOf, leavesOf, UNKNOWN, type Locals } from '../code/values.ts';
import { hollowTestsIn } from '../quality/hollow.ts';
import { assertionsIn, isNegated, type Assertion } from '../../../analysis/tests/assertions.ts';
import { exampleOf } from '../tests/examples.ts';
import { expectsError, isExact } from '../tests/matchers.ts';
import { localsAt } from '../tests/rows.ts';
import { nameOf, testAround, type TestCase } from '../../../analysis/tests/test-cases.ts';

const Value = v.union([v.string(), v.number(), v.boolean()]);
export const Expectation = v.object({
  file: v.string(),
  test: v.string(),
  /** Such as `add(2, 3)`, and `is 5`. */
  subject: v.string(),
  outcome: v.string(),
  inputs: v.array(Value),
  /** The parts of an exact answer, or "error". Absent if the outcome leaves room. */
  answer: v.optional(v.array(Value)),
  /** The subject alone settles the answer: a plain function on known inputs. */
  isSettled: v.boolean(),
  /** In the last run, the test failed at or before this assertion. */
  isFailing: v.boolean(),
});
export type Expectation = v.InferOutput<typeof Expectation>;

/** An expectation with its present place in a test file. */
export interface Placed extends Expectation {
  assertion: Assertion;
  testCase: TestCase | undefined;
}

export const ERROR = 'error';
const whole = (value: unknown): string =>
  inspect(value, { breakLength: Infinity, depth: 8, sorted: true, maxArrayLength: 1000 });
const squeezed = (text: string): string => text.replace(/\s+/g, ' ').replaceAll('"', "'");
const valuesIn = (value: unknown) =>
  leavesOf(value).filter(
    (leaf) => v.is(Value, leaf) && leaf !== Infinity && leaf !== -Infinity,
  ) as v.InferOutput<typeof Value>[];

function outcomeOf(assertion: Assertion, locals: Locals): Pick<Expectation, 'outcome' | 'answer'> {
  const known = assertion.expected.map((node) => constantOf(node, locals));
  const texts = known.map((each, at) =>
    each ? whole(each.value) : squeezed(sourceOf(assertion.expected[at]!)),
  );
  if (expectsError(assertion))
    return { outcome: `throws ${texts.join(', ')}`.trim(), answer: [ERROR] };
  if (!isExact(assertion) || !known[0])
    return {
      outcome: `${isNegated(assertion) ? 'not.' : ''}${assertion.matcher}(${texts.join(', ')})`,
    };
  const verb = /^to(?:Be|Equal)$/.test(assertion.matcher!) ? 'is' : assertion.matcher;
  return { outcome: `${verb} ${texts.join(', ')}`, answer: valuesIn(known[0].value) };
}

/** Hollow assertions are left out, since to remove one is to lose nothing. */
export function expectationsIn(module: Module, isHeldOut: boolean): Placed[] {
  const hollow = hollowTestsIn(module).filter(({ pattern }) =>
    /^(?:tautology|no-matcher|cannot-fail)$/.test(pattern),
  );
  // The code's writer can read the loop's memory.
  const kept = (text: string): string => (isHeldOut ? hash('sha1', text) : text);
  return assertionsIn(module)
    .filter(({ node, subject }) => subject && !hollow.some((each) => isWithin(node, each.node)))
    .flatMap((assertion) =>
      localsAt(assertion.node).map((locals): Placed => {
        const example = exampleOf(assertion, locals);
        const testCase = testAround(assertion.node);
        const inputs = example?.inputs ?? [];
        const isKnown = example !== undefined && !leavesOf(inputs).includes(UNKNOWN);
        const subject = isKnown
          ? [
              `${example.text.split('(')[0]}(${inputs.map(whole).join(', ')})`,
              ...example.keys,
            ].join('.')
          : squeezed(sourceOf(assertion.subject!));
        const { outcome, answer } = outcomeOf(assertion, locals);
        return {
          file: module.file,
          test: kept(testCase ? nameOf(testCase) : ''),
          subject: kept(subject),
          outcome: kept(outcome),
          inputs: isHeldOut ? [] : valuesIn(inputs),
          answer: isHeldOut ? answer && [] : answer,
          isSettled: isKnown && inputs.length > 0 && !isMember(example.call.callee),
          isFailing: false,
          assertion,
          testCase,
        };
      }),
    );
}

/** A test stops at its first failure, so the assertions after that one are unproven too. */
export const hasFailed = (
  { file, assertion, testCase }: Placed,
  failures: FailingTest[],
): boolean =>
  failures.some(({ file: failed, name, line = 0 }) => {
    if (failed !== file || name === undefined || !testCase?.namePattern.test(name)) return false;
    return (
      line < lineOf(testCase.call) ||
      line > testCase.call.loc!.end.line ||
      line <= assertion.node.loc!.end.line
    );
  });
