import { isCall, propertyName } from '../../analysis/nodes.ts';
import { isFunction, type Path } from '../../analysis/path.ts';
import { Precedence } from '../../analysis/precedence.ts';
import { emptyFunctionBody, omit, replace } from './changes.ts';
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
  *mutate(path, source) {
    const { node, parent } = path;
    if (node.type === 'BlockStatement' && node.body.length > 0 && parent) {
      if (parent.node.type === 'CatchClause') yield { ...omit(path), stryker: 'BlockStatement' };
      if (isRejectionHandler(parent))
        yield { ...emptyFunctionBody(path), stryker: 'BlockStatement' };
    } else if (isRejectionHandler(path)) {
      const hasBlock = isFunction(node) && node.body.type === 'BlockStatement';
      if (!hasBlock) yield replace(path, source, '() => {}', Precedence.assignment);
    }
  },
};
