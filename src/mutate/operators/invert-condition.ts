import { isComparison, isCondition, isNegation } from '../../analysis/nodes.ts';
import type { Operator } from './operator.ts';

export const invertCondition: Operator = {
  name: 'invert-condition',
  category: 'logical',
  *anyNode(node, site) {
    // Other operators already invert a comparison, a negation and a literal.
    if (isComparison(node) || isNegation(node) || node.type === 'BooleanLiteral') return;
    if (isCondition(site.path)) yield site.negate();
  },
};
