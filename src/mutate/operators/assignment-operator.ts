import { isString } from '../../analysis/nodes.ts';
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
  *AssignmentExpression({ operator, right }, site) {
    const swap = SWAPS[operator];
    const stryker = operator === '**=' ? undefined : 'AssignmentOperator';
    if (swap && !isString(right)) yield { ...site.swapOperator(swap), stryker };
  },
};
