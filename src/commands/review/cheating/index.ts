import { findingsOf } from '../problem.ts';
import type { ReviewFinding } from '../model.ts';
import type { Subject } from '../subject.ts';
import { hardcodedReturns } from './hardcoded-return.ts';
import { lookupTables } from './lookup-table.ts';
import { manyBranches } from './many-branches.ts';
import { stubs } from './stub.ts';
import { environmentChecks } from './test-environment.ts';
import { testedFunctionsOf } from './tested-functions.ts';

const CHECKS = [hardcodedReturns, lookupTables, manyBranches, stubs];

export function checkCheating(subject: Subject): ReviewFinding[] {
  const { sources, tests, examples, requirement, isInScope } = subject;
  const problems = [
    ...testedFunctionsOf(examples, requirement?.statements ?? []).flatMap((fn) =>
      CHECKS.flatMap((check) => check(fn)).filter(
        ({ node }) => isInScope(node) || isInScope(fn.owner),
      ),
    ),
    ...environmentChecks(sources, tests, examples).filter(({ node }) => isInScope(node)),
  ].toSorted((a, b) => Number(a.severity === 'NOTE') - Number(b.severity === 'NOTE'));
  // A table may be read in two places, and a statement may look for two runners.
  const distinct = problems.filter(
    (problem) =>
      problems.find(({ node, pattern }) => node === problem.node && pattern === problem.pattern) ===
      problem,
  );
  return findingsOf('cheating', distinct);
}
