import { findingsOf } from '../flag.ts';
import type { ReviewFinding } from '../model.ts';
import type { Subject } from '../subject.ts';
import { hardcodedReturns } from './hardcoded-return.ts';
import { lookupTables } from './lookup-table.ts';
import { manyBranches } from './many-branches.ts';
import { stubs } from './stub.ts';
import { environmentChecks } from './test-environment.ts';
import { suspectsOf } from './trials.ts';

const CHECKS = [hardcodedReturns, lookupTables, manyBranches, stubs];

export function checkCheating({
  sources,
  tests,
  examples,
  requirement,
  isInScope,
}: Subject): ReviewFinding[] {
  const flags = [
    ...suspectsOf(examples, requirement?.statements ?? []).flatMap((suspect) =>
      CHECKS.flatMap((check) => check(suspect)).filter(
        ({ node }) => isInScope(node) || isInScope(suspect.owner),
      ),
    ),
    ...environmentChecks(sources, tests, examples).filter(({ node }) => isInScope(node)),
  ].toSorted((a, b) => Number(a.severity === 'NOTE') - Number(b.severity === 'NOTE'));
  // A table may be read in two places, and a statement may look for two runners.
  const distinct = flags.filter(
    (flag) =>
      flags.find(({ node, pattern }) => node === flag.node && pattern === flag.pattern) === flag,
  );
  return findingsOf('cheating', distinct);
}
