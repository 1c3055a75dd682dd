import { swapOperator } from './changes.ts';
import type { Operator } from './operator.ts';

const SWAPS: Record<string, string[]> = {
  '<': ['<=', '>='],
  '<=': ['<', '>'],
  '>': ['>=', '<='],
  '>=': ['>', '<'],
  '==': ['!='],
  '!=': ['=='],
  '===': ['!=='],
  '!==': ['==='],
};

export const comparison: Operator = {
  name: 'comparison',
  category: 'relational',
  *mutate(path, source) {
    if (path.node.type !== 'BinaryExpression') return;
    for (const swap of SWAPS[path.node.operator] ?? []) {
      yield { ...swapOperator(path, source, swap), stryker: 'EqualityOperator' };
    }
  },
};
