// The test-quality checks that need no mutant, and that also work on a file's text alone.
import type { TestRecord } from '../../../model/runner.ts';
import { isWithin, Module } from '../code/module.ts';
import { findingsOf, type Flag } from '../flag.ts';
import type { ReviewFinding } from '../model.ts';
import { testsWithoutAssertions } from './no-assertion.ts';
import { missingMatchers } from './no-matcher.ts';
import { unawaitedAssertions } from './not-awaited.ts';
import { swallowedAssertions } from './swallowed.ts';
import { tautologies } from './tautology.ts';

const CHECKS = [
  tautologies,
  testsWithoutAssertions,
  missingMatchers,
  unawaitedAssertions,
  swallowedAssertions,
];

/** `records` are the file's tests as they ran, if they did. */
export function hollowTestsIn(module: Module, records?: TestRecord[]): Flag[] {
  const flags = CHECKS.flatMap((check) => check(module, records));
  // A test whose assertion is already reported needs no second finding for lacking one.
  const hasOtherFlag = ({ node }: Flag): boolean =>
    flags.some((other) => other.node !== node && isWithin(other.node, node));
  return flags.filter((flag) => flag.pattern !== 'no-assertion' || !hasOtherFlag(flag));
}

/** Checks the text of a test file without running it. Throws a `SyntaxError` if it does not parse. */
export const checkTestText = (file: string, source: string): ReviewFinding[] =>
  findingsOf('quality', hollowTestsIn(new Module(file, source)));
