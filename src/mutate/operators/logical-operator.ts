import { swapOperator } from './changes.ts';
import type { Operator } from './operator.ts';

const SWAPS: Record<string, string> = {
  '&&': '||',
  '||': '&&',
  '??': '&&',
  '&&=': '||=',
  '||=': '&&=',
  '??=': '&&=',
};

export const logicalOperator: Operator = {
  name: 'logical-operator',
  category: 'logical',
  *mutate(path, source) {
    const { node } = path;
    if (node.type !== 'LogicalExpression' && node.type !== 'AssignmentExpression') return;
    const swap = SWAPS[node.operator];
    const stryker = node.type === 'LogicalExpression' ? 'LogicalOperator' : 'AssignmentOperator';
    if (swap) yield { ...swapOperator(path, source, swap), stryker };
  },
};
