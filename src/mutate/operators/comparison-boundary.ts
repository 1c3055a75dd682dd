import type { Operator } from './operator.ts';

const SWAPS: Record<string, string> = { '<': '<=', '<=': '<', '>': '>=', '>=': '>' };

export const comparisonBoundary: Operator = {
  name: 'comparison-boundary',
  category: 'boundary',
  *BinaryExpression({ operator }, site) {
    const swap = SWAPS[operator];
    if (swap) yield { ...site.swapOperator(swap), stryker: 'EqualityOperator' };
  },
};
