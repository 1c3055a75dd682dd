import { isString } from '../../analysis/nodes.ts';
import { swapOperator } from './changes.ts';
import type { Operator } from './operator.ts';

const SWAPS: Record<string, string> = {
  '+=': '-=',
  '-=': '+=',
  '*=': '/=',
  '/=': '*=',
  '%=': '*=',
  '**=': '*=',
  '<<=': '>>=',
  '>>=': '<<=',
  '&=': '|=',
  '|=': '&=',
};

export const assignmentOperator: Operator = {
  name: 'assignment-operator',
  category: 'arithmetic',
  *mutate(path, source) {
    const { node } = path;
    if (node.type !== 'AssignmentExpression' || isString(node.right)) return;
    const swap = SWAPS[node.operator];
    if (!swap) return;
    const stryker = node.operator === '**=' ? undefined : 'AssignmentOperator';
    yield { ...swapOperator(path, source, swap), stryker };
  },
};
