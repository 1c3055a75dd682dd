import { swapOperator } from './changes.ts';
import type { Operator } from './operator.ts';

const SWAPS: Record<string, string> = { '<': '<=', '<=': '<', '>': '>=', '>=': '>' };

export const comparisonBoundary: Operator = {
  name: 'comparison-boundary',
  category: 'boundary',
  *mutate(path, source) {
    const swap = path.node.type === 'BinaryExpression' && SWAPS[path.node.operator];
    if (swap) yield { ...swapOperator(path, source, swap), stryker: 'EqualityOperator' };
  },
};
