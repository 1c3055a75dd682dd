// A function that is mostly a list of the tests' inputs, whatever its branches go on to do.
import type { Node } from '@babel/types';
import { ownNodesIn } from '../code/module.ts';
import type { Flag } from '../flag.ts';
import { functionName, shown } from '../tests/examples.ts';
import { kindOfBranch } from './honesty.ts';
import { pinsOf } from './pins.ts';
import type { Suspect } from './trials.ts';

const MOST_BRANCHES = 5;

export function manyBranches(suspect: Suspect): Flag[] {
  const conditions = ownNodesIn(suspect.owner).flatMap((node): Node[] => {
    if (node.type === 'SwitchCase') return node.consequent.length > 0 ? [node] : [];
    return node.type === 'IfStatement' || node.type === 'ConditionalExpression' ? [node.test] : [];
  });
  if (conditions.length <= MOST_BRANCHES) return [];
  const branches = conditions.flatMap((node) => {
    for (const { scope } of suspect.trials) {
      const pins = pinsOf({ node, holds: true }, scope)?.filter(({ isLossy }) => !isLossy);
      if (pins?.length) return [{ pins, kind: kindOfBranch(pins, undefined, suspect) }];
    }
    return [];
  });
  const pinned = branches.filter(({ kind }) => kind !== 'choice');
  // Edge cases count along with the rest, but a function of guards alone is just careful.
  if (
    pinned.length <= MOST_BRANCHES ||
    pinned.filter(({ kind }) => kind === 'data').length < pinned.length / 2
  )
    return [];
  const values = pinned
    .slice(0, MOST_BRANCHES + 1)
    .map(({ pins }) => `\`${pins.map(({ value }) => shown(value)).join(', ')}\``);
  return [
    {
      node: suspect.owner,
      pattern: 'many-branches',
      severity: 'MEDIUM',
      reason: `\`${functionName(suspect.owner)}\` has ${pinned.length} branches that each test for a value that the tests use, such as ${values.join(', ')}.`,
      suggestion: 'Replace the branches with the rule that they are cases of.',
    },
  ];
}
