// The test-quality checks that need no mutant, and that also work on a file's text alone.
import type { TestRecord } from '../../../model/run.ts';
import { isWithin, type Module } from '../../../analysis/modules/module.ts';
import type { Problem } from '../problem.ts';
import { testsWithoutAssertions } from './no-assertion.ts';
import { fixedByType } from './fixed-by-type.ts';
import { missingMatchers } from './no-matcher.ts';
import { unawaitedAssertions } from './not-awaited.ts';
import { swallowedAssertions } from './swallowed.ts';
import { tautologies } from './tautology.ts';

const CHECKS = [
  tautologies,
  fixedByType,
  testsWithoutAssertions,
  missingMatchers,
  unawaitedAssertions,
  swallowedAssertions,
];

/** `records` are the file's tests as they ran, if they did. */
export function hollowTestsIn(module: Module, records?: TestRecord[]): Problem[] {
  const problems = CHECKS.flatMap((check) => check(module, records));
  // A test whose assertion is already reported needs no second finding for lacking one.
  const hasOtherProblem = ({ node }: Problem): boolean =>
    problems.some((other) => other.node !== node && isWithin(other.node, node));
  return problems.filter(
    (problem) => problem.pattern !== 'no-assertion' || !hasOtherProblem(problem),
  );
}
