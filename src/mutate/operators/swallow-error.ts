import { isCall, propertyName } from '../../analysis/nodes.ts';
import { isFunction, type Path } from '../../analysis/path.ts';
import { Precedence } from '../../analysis/precedence.ts';
import type { Operator } from './operator.ts';

function isRejectionHandler({ node, parent }: Path): boolean {
  const call = parent?.node;
  if (!isCall(call) || node.type === 'SpreadElement') return false;
  const method = propertyName(call.callee);
  return (
    (method === 'catch' && call.arguments[0] === node) ||
    (method === 'then' && call.arguments[1] === node)
  );
}

export const swallowError: Operator = {
  name: 'swallow-error',
  category: 'exception',
  *anyNode(node, site) {
    const { parent } = site.path;
    if (node.type === 'BlockStatement' && node.body.length > 0 && parent) {
      if (parent.node.type === 'CatchClause') yield { ...site.omit(), stryker: 'BlockStatement' };
      if (isRejectionHandler(parent))
        yield { ...site.emptyFunctionBody(), stryker: 'BlockStatement' };
    } else if (isRejectionHandler(site.path)) {
      const hasBlock = isFunction(node) && node.body.type === 'BlockStatement';
      if (!hasBlock) yield site.replace('() => {}', Precedence.assignment);
    }
  },
};
