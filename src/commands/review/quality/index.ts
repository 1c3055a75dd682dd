import type { Node } from '@babel/types';
import type { TestRecord } from '../../../model/run.ts';
import { isWithin } from '../../../analysis/modules/module.ts';
import { findingsOf } from '../problem.ts';
import type { Review, ReviewFinding } from '../model.ts';
import type { Subject } from '../subject.ts';
import { assertionsIn } from '../../../analysis/tests/assertions.ts';
import { isExact } from '../tests/matchers.ts';
import { localsAt } from '../tests/rows.ts';
import { testAround } from '../../../analysis/tests/test-cases.ts';
import { disabledTests } from './disabled.ts';
import type { Evidence } from './evidence.ts';
import { happyPathOnly } from './happy-path.ts';
import { hollowTestsIn } from './hollow.ts';
import { ownCopies } from './own-copy.ts';
import { repeatedConstants } from './repeated-constant.ts';
import { thinTests } from './thin.ts';
import { unreachedAssertions } from './unreached.ts';

/** What the runs have shown. Without it, the text alone is checked. */
export interface QualityOptions {
  records?: Map<string, TestRecord[]>;
  evidence?: Evidence;
  /** The assertions that ran under the probe. */
  reached?: Set<Node>;
  isLoop?: boolean;
}

export function checkQuality(
  subject: Subject,
  { records, evidence, reached = new Set(), isLoop = false }: QualityOptions = {},
): ReviewFinding[] {
  const { tests, examples, isInScope } = subject;
  const problems = tests
    .flatMap((module) => [
      ...disabledTests(module, records?.get(module.file) ?? [], isLoop),
      ...hollowTestsIn(module, records?.get(module.file)),
      ...ownCopies(module, subject),
      ...unreachedAssertions(module, reached),
      ...(evidence ? repeatedConstants(module, evidence) : []),
    ])
    .filter(
      ({ node, severity }) => severity === 'MEDIUM' || isInScope(testAround(node)?.call ?? node),
    );
  for (const [owner, own] of examples) {
    if (evidence && isInScope(owner))
      problems.push(
        ...thinTests(owner, own, evidence, isLoop),
        ...happyPathOnly(owner, own, evidence),
      );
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
