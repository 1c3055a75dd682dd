import type { BinaryExpression, CatchClause, Node } from '@babel/types';
import { isNamed } from '../../analysis/nodes.ts';
import { contains, findInFunction } from '../../analysis/path.ts';
import { Precedence } from '../../analysis/precedence.ts';
import { grouped, replace, startCatchWith } from './changes.ts';
import type { Operator } from './operator.ts';

const ONE_CLASS_ONLY = 'if (!($error instanceof RangeError)) throw $error;';

const testsCaughtClass = (node: Node, { param }: CatchClause): node is BinaryExpression =>
  node.type === 'BinaryExpression' &&
  node.operator === 'instanceof' &&
  param?.type === 'Identifier' &&
  isNamed(node.left, param.name);

export const narrowCatch: Operator = {
  name: 'narrow-catch',
  category: 'exception',
  *mutate(path, source) {
    const parent = path.parent?.node;
    if (parent?.type === 'CatchClause' && path.key === 'body') {
      if (contains(path.node, (node) => testsCaughtClass(node, parent))) return;
      yield* startCatchWith(path, source, ONE_CLASS_ONLY, 'keep');
    } else if (parent?.type === 'BinaryExpression' && path.key === 'right') {
      if (parent.operator !== 'instanceof') return;
      const clause = findInFunction(path, ({ node }) => node.type === 'CatchClause');
      if (!clause || !testsCaughtClass(parent, clause.node as CatchClause)) return;
      const subclass = `(class extends ${grouped(source, path.node, Precedence.primary)} {})`;
      yield replace(path, source, isNamed(path.node, 'Error') ? 'RangeError' : subclass);
    }
  },
};
