// A function that is mostly a list of the tests' inputs, whatever its branches go on to do.
import type { Node } from '@babel/types';
import { ownNodesIn } from '../../../analysis/path.ts';
import type { Problem } from '../problem.ts';
import { functionName, shown } from '../tests/examples.ts';
import { kindOfBranch } from './honesty.ts';
import { matchesOf } from './input-matches.ts';
import type { TestedFunction } from './tested-functions.ts';

const MOST_BRANCHES = 5;

export function manyBranches(fn: TestedFunction): Problem[] {
  const conditions = ownNodesIn(fn.owner).flatMap((node): Node[] => {
    if (node.type === 'SwitchCase') return node.consequent.length > 0 ? [node] : [];
    return node.type === 'IfStatement' || node.type === 'ConditionalExpression' ? [node.test] : [];
  });
  if (conditions.length <= MOST_BRANCHES) return [];
  const branches = conditions.flatMap((node) => {
    for (const { locals } of fn.contexts) {
      const matched = matchesOf({ node, holds: true }, locals)?.filter(({ isLossy }) => !isLossy);
      if (matched?.length) return [{ matched, kind: kindOfBranch(matched, undefined, fn) }];
    }
    return [];
  });
  const specific = branches.filter(({ kind }) => kind !== 'choice');
  // Edge cases count along with the rest, but a function of guards alone is just careful.
  if (
    specific.length <= MOST_BRANCHES ||
    specific.filter(({ kind }) => kind === 'data').length < specific.length / 2
  )
    return [];
  const values = specific
    .slice(0, MOST_BRANCHES + 1)
    .map(({ matched }) => `\`${matched.map(({ value }) => shown(value)).join(', ')}\``);
  return [
    {
      node: fn.owner,
      pattern: 'many-branches',
      severity: 'MEDIUM',
      reason: `\`${functionName(fn.owner)}\` has ${specific.length} branches that each test for a value that the tests use, such as ${values.join(', ')}.`,
      suggestion: 'Replace the branches with the rule that they are cases of.',
    },
  ];
}
