import type { Node } from '@babel/types';
import { isCall } from '../../analysis/nodes.ts';
import { isFunction, ownNodesIn } from '../../analysis/path.ts';
import { Precedence } from '../../analysis/precedence.ts';
import type { Operator } from './operator.ts';

const ACTIONS = /^(?:New|Assignment|Update|Await|Yield)Expression$/;

const hasEffect = (argument: Node): boolean =>
  !isFunction(argument) &&
  ownNodesIn(argument).some((node) => isCall(node) || ACTIONS.test(node.type));

export const removeCall: Operator = {
  name: 'remove-call',
  category: 'deletion',
  *anyNode(node, site) {
    if (!isCall(node) || site.parent?.type !== 'ExpressionStatement') return;
    // With nothing to evaluate, this would be the same as removing the statement.
    if (node.callee.type === 'Super' || !node.arguments.some(hasEffect)) return;
    const values = node.arguments.map((argument) => site.textOf(argument, Precedence.assignment));
    yield site.replace(`void [${values.join(', ')}]`, Precedence.unary);
  },
};
