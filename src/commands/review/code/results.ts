// The places where a function settles its result.
import type { Function as FunctionNode, Node } from '@babel/types';
import { returnedBy } from '../../../analysis/modules/module.ts';
import { bare } from '../../../analysis/nodes.ts';

function choicesIn(expression: Node): Node[] {
  const node = bare(expression);
  if (node.type === 'ConditionalExpression')
    return [node.consequent, node.alternate].flatMap(choicesIn);
  return node.type === 'LogicalExpression' ? [node.left, node.right].flatMap(choicesIn) : [node];
}

/** Each expression that may be returned, with ternaries taken apart. */
export const resultsOf = (owner: FunctionNode): Node[] => returnedBy(owner).flatMap(choicesIn);
