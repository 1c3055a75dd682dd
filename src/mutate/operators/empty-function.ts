import type { Node } from '@babel/types';
import { contains, isFunction } from '../../analysis/path.ts';
import type { Operator } from './operator.ts';

const initializesField = (node: Node): boolean =>
  node.type === 'TSParameterProperty' || (node.type === 'ClassProperty' && Boolean(node.value));

export const emptyFunction: Operator = {
  name: 'empty-function',
  category: 'deletion',
  *BlockStatement(node, site) {
    const owner = site.parent;
    if (node.body.length === 0 || !isFunction(owner)) return;
    // Compilers reject, or quietly repair, a derived constructor that lacks its `super()`.
    const isConstructor = owner.type === 'ClassMethod' && owner.kind === 'constructor';
    const members = isConstructor && site.path.parent?.parent?.node;
    if (
      members &&
      contains(node, ({ type }) => type === 'Super') &&
      contains(members, initializesField)
    )
      return;
    yield { ...site.emptyFunctionBody(), stryker: 'BlockStatement' };
  },
};
