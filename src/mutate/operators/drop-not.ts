import { isNegation } from '../../analysis/nodes.ts';
import type { Operator } from './operator.ts';

export const dropNot: Operator = {
  name: 'drop-not',
  category: 'logical',
  *UnaryExpression({ operator, argument }, site) {
    // Dropping either `!` of `!!x` gives the same program.
    if (operator !== '!' || (site.parent && isNegation(site.parent))) return;
    yield { ...site.replaceWithPart(argument), stryker: 'BooleanLiteral' };
  },
};
