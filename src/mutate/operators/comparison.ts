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
  *BinaryExpression({ operator }, site) {
    for (const swap of SWAPS[operator] ?? [])
      yield { ...site.swapOperator(swap), stryker: 'EqualityOperator' };
  },
};
