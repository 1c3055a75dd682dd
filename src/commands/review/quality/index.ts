import type { TestRecord } from '../../../model/runner.ts';
import { isWithin } from '../code/module.ts';
import { findingsOf } from '../problem.ts';
import type { Review, ReviewFinding } from '../model.ts';
import type { Subject } from '../subject.ts';
import { assertionsIn } from '../tests/assertions.ts';
import { isExact } from '../tests/matchers.ts';
import { localsAt } from '../tests/rows.ts';
import { testAround } from '../tests/test-cases.ts';
import type { Evidence } from './evidence.ts';
import { happyPathOnly } from './happy-path.ts';
import { hollowTestsIn } from './hollow.ts';
import { repeatedConstants } from './repeated-constant.ts';
import { singleCase } from './single-case.ts';

/** Without a run there are no `records` and no `evidence`, and the text alone is checked. */
export function checkQuality(
  { tests, examples, isInScope }: Subject,
  records?: Map<string, TestRecord[]>,
  evidence?: Evidence,
): ReviewFinding[] {
  const problems = tests
    .flatMap((module) => [
      ...hollowTestsIn(module, records?.get(module.file)),
      ...(evidence ? repeatedConstants(module, evidence) : []),
    ])
    .filter(
      ({ node, severity }) => severity === 'MEDIUM' || isInScope(testAround(node)?.call ?? node),
    );
  for (const [owner, own] of examples) {
    if (evidence && isInScope(owner))
      problems.push(...singleCase(owner, own, evidence), ...happyPathOnly(owner, own, evidence));
  }
  return findingsOf('quality', problems);
}

/** Hollow assertions are left out, since to remove one is to lose nothing. */
export function countAssertions({ tests }: Subject): Review['assertions'] {
  const counts = { total: 0, exact: 0 };
  for (const module of tests) {
    const hollow = hollowTestsIn(module);
    for (const assertion of assertionsIn(module)) {
      if (hollow.some(({ node }) => isWithin(assertion.node, node))) continue;
      const rows = localsAt(assertion.node).length;
      counts.total += rows;
      if (isExact(assertion)) counts.exact += rows;
    }
  }
  return counts;
}
