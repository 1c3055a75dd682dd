import { isFunction } from '../../analysis/path.ts';
import { omit } from './changes.ts';
import type { Operator } from './operator.ts';

/** The blocks that no other operator empties: those of loops, `try`, `finally` and `case`. */
export const emptyBlock: Operator = {
  name: 'empty-block',
  category: 'deletion',
  *mutate(path) {
    const owner = path.parent?.node;
    if (path.node.type !== 'BlockStatement' || path.node.body.length === 0) return;
    if (isFunction(owner) || owner?.type === 'IfStatement' || owner?.type === 'CatchClause') return;
    yield { ...omit(path), stryker: 'BlockStatement' };
  },
};
