import { isComparison, isCondition, isNegation } from '../../analysis/nodes.ts';
import { Precedence } from '../../analysis/precedence.ts';
import { grouped, replace } from './changes.ts';
import type { Operator } from './operator.ts';

export const invertCondition: Operator = {
  name: 'invert-condition',
  category: 'logical',
  *mutate(path, source) {
    const { node } = path;
    if (!isCondition(path)) return;
    // Other operators already invert a comparison, a negation and a literal.
    if (isComparison(node) || isNegation(node) || node.type === 'BooleanLiteral') return;
    yield replace(path, source, `!${grouped(source, node, Precedence.unary)}`, Precedence.unary);
  },
};
