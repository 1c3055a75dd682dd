// A tested function none of whose error and boundary branches is ever reached.
import type { Function as FunctionNode, Node } from '@babel/types';
import { ownNodesIn } from '../../../analysis/path.ts';
import { alwaysLeaves } from '../../../analysis/guards.ts';
import { expectsError } from '../tests/matchers.ts';
import { briefly, lineOf, moduleOf } from '../../../analysis/modules/module.ts';
import type { Problem } from '../problem.ts';
import { functionName, type AssertedCall } from '../tests/examples.ts';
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
    const body = whole.type === 'SwitchCase' ? whole.consequent[0] : undefined;
    if (body?.type === 'ThrowStatement')
      return [{ whole, body, when: `the \`switch\` throws on line ${lineOf(body)}` }];
    const isGuard =
      whole.type === 'IfStatement' && !whole.alternate && alwaysLeaves(whole.consequent);
    return isGuard ? [{ whole, body: whole.consequent, when: `\`${briefly(whole.test)}\`` }] : [];
  });
}

export function happyPathOnly(
  owner: FunctionNode,
  examples: AssertedCall[],
  evidence: Evidence,
): Problem[] {
  const branches = unhappyBranchesOf(owner);
  const isUnreached = branches.every(({ body }) => evidence.runsOf(body, 'statement') === 0);
  if (
    branches.length === 0 ||
    !isUnreached ||
    !evidence.runsOf(owner, 'function') ||
    examples.some(({ assertion }) => expectsError(assertion))
  )
    return [];
  const name = functionName(owner);
  const places = branches.map(({ whole }) => whole);
  const conditions = branches.slice(0, 3).map(({ when }) => when);
  const reason = `No test reaches an error or boundary branch of \`${name}\` (${moduleOf(owner).file}:${places.map(lineOf).join(', ')}).`;
  const suggestion = `Add a test of \`${name}\` in which ${conditions.join(', and one in which ')}.`;
  const { node } = examples[0]!.assertion;
  return [evidence.weigh({ node, pattern: 'happy-path-only', reason, suggestion }, places)];
}
