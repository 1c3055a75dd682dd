import type { Node } from '@babel/types';
import { isNumber, isString } from '../../analysis/nodes.ts';
import { swapOperator } from './changes.ts';
import type { Operator } from './operator.ts';

const SWAPS: Record<string, string> = {
  '+': '-',
  '-': '+',
  '*': '/',
  '/': '*',
  '%': '*',
  '**': '*',
};

const endsInString = (node: Node): boolean =>
  isString(node.type === 'BinaryExpression' ? node.right : node);

export const arithmeticOperator: Operator = {
  name: 'arithmetic-operator',
  category: 'arithmetic',
  *mutate(path, source) {
    const { node } = path;
    if (node.type !== 'BinaryExpression') return;
    const swap = SWAPS[node.operator];
    // Subtracting text gives NaN, which says nothing about the tests.
    if (!swap || isString(node.right) || endsInString(node.left)) return;
    yield {
      ...swapOperator(path, source, swap),
      stryker: node.operator === '**' ? undefined : 'ArithmeticOperator',
      equivalent: ['*', '/', '**'].includes(node.operator) && isNumber(node.right, 1),
    };
  },
};
