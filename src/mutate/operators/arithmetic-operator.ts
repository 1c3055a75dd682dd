import { isNumber, isString } from '../../analysis/nodes.ts';
import type { Operator } from './operator.ts';

const SWAPS: Record<string, string> = {
  '+': '-',
  '-': '+',
  '*': '/',
  '/': '*',
  '%': '*',
  '**': '*',
};

export const arithmeticOperator: Operator = {
  name: 'arithmetic-operator',
  category: 'arithmetic',
  *BinaryExpression({ left, operator, right }, site) {
    const swap = SWAPS[operator];
    // Subtracting text gives NaN, which says nothing about the tests.
    if (!swap || isString(right) || isString(left.type === 'BinaryExpression' ? left.right : left))
      return;
    yield {
      ...site.swapOperator(swap),
      stryker: operator === '**' ? undefined : 'ArithmeticOperator',
      equivalent: ['*', '/', '**'].includes(operator) && isNumber(right, 1),
    };
  },
};
