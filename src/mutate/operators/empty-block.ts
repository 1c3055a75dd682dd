import { isFunction } from '../../analysis/path.ts';
import type { Operator } from './operator.ts';

/** The blocks that no other operator empties: those of loops, `try`, `finally` and `case`. */
export const emptyBlock: Operator = {
  name: 'empty-block',
  category: 'deletion',
  *BlockStatement({ body }, site) {
    const owner = site.parent;
    if (isFunction(owner) || owner?.type === 'IfStatement' || owner?.type === 'CatchClause') return;
    if (body.length > 0) yield { ...site.omit(), stryker: 'BlockStatement' };
  },
};
