import type { CatchClause, Node } from '@babel/types';
import { isNamed } from '../../analysis/nodes.ts';
import { contains, findInFunction } from '../../analysis/path.ts';
import { Precedence } from '../../analysis/precedence.ts';
import type { Operator } from './operator.ts';

const ONE_CLASS_ONLY = 'if (!($error instanceof RangeError)) throw $error;';

const testsCaughtClass = (node: Node, { param }: CatchClause): boolean =>
  node.type === 'BinaryExpression' &&
  node.operator === 'instanceof' &&
  param?.type === 'Identifier' &&
  isNamed(node.left, param.name);

export const narrowCatch: Operator = {
  name: 'narrow-catch',
  category: 'exception',
  *anyNode(node, site) {
    const { parent, path } = site;
    if (parent?.type === 'CatchClause' && path.key === 'body') {
      if (contains(node, (inner) => testsCaughtClass(inner, parent))) return;
      yield* site.startCatchWith(ONE_CLASS_ONLY, 'keep');
    } else if (parent?.type === 'BinaryExpression' && parent.operator === 'instanceof') {
      const clause = findInFunction(path, (outer) => outer.node.type === 'CatchClause')?.node;
      if (
        path.key !== 'right' ||
        clause?.type !== 'CatchClause' ||
        !testsCaughtClass(parent, clause)
      )
        return;
      const subclass = `(class extends ${site.textOf(node, Precedence.primary)} {})`;
      yield site.replace(isNamed(node, 'Error') ? 'RangeError' : subclass);
    }
  },
};
