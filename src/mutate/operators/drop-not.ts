import { isNegation } from '../../analysis/nodes.ts';
import { replaceWithPart } from './changes.ts';
import type { Operator } from './operator.ts';

export const dropNot: Operator = {
  name: 'drop-not',
  category: 'logical',
  *mutate(path, source) {
    // Dropping either `!` of `!!x` gives the same program.
    if (!isNegation(path.node) || (path.parent && isNegation(path.parent.node))) return;
    yield { ...replaceWithPart(path, source, path.node.argument), stryker: 'BooleanLiteral' };
  },
};
