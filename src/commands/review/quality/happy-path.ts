// A tested function none of whose error and boundary branches is ever reached.
import type { Function as FunctionNode, Node } from '@babel/types';
import { leaves } from '../cheating/results.ts';
import { briefly, lineOf, moduleOf, ownNodesIn } from '../code/module.ts';
import type { Flag } from '../flag.ts';
import { functionName, type Example } from '../tests/examples.ts';
import type { Evidence } from './evidence.ts';

interface Branch {
  whole: Node;
  body: Node;
  when: string;
}

/** Each `catch`, and each branch that throws or returns early. */
function unhappyBranchesOf(owner: FunctionNode): Branch[] {
  return ownNodesIn(owner).flatMap((whole): Branch[] => {
    if (whole.type === 'CatchClause')
      return [{ whole, body: whole.body, when: `the \`catch\` on line ${lineOf(whole)} runs` }];
    if (whole.type === 'SwitchCase' && whole.consequent[0]?.type === 'ThrowStatement')
      return [
        {
          whole,
          body: whole.consequent[0],
          when: `the \`switch\` throws on line ${lineOf(whole.consequent[0])}`,
        },
      ];
    const isGuard = whole.type === 'IfStatement' && !whole.alternate && leaves(whole.consequent);
    return isGuard ? [{ whole, body: whole.consequent, when: `\`${briefly(whole.test)}\`` }] : [];
  });
}

export function happyPathOnly(
  owner: FunctionNode,
  examples: Example[],
  evidence: Evidence,
): Flag[] {
  const branches = unhappyBranchesOf(owner);
  const isUnreached = branches.every(({ body }) => evidence.runsOf(body, 'statement') === 0);
  if (
    branches.length === 0 ||
    !isUnreached ||
    !evidence.runsOf(owner, 'function') ||
    examples.some(({ throws }) => throws)
  )
    return [];
  const name = functionName(owner);
  return [
    evidence.weigh(
      {
        node: examples[0]!.assertion.node,
        pattern: 'happy-path-only',
        reason: `No test reaches an error or boundary branch of \`${name}\` (${moduleOf(owner).file}:${branches.map(({ whole }) => lineOf(whole)).join(', ')}).`,
        suggestion: `Add a test of \`${name}\` in which ${branches
          .slice(0, 3)
          .map(({ when }) => when)
          .join(', and one in which ')}.`,
      },
      branches.map(({ whole }) => whole),
    ),
  ];
}
