import type { Node } from '@babel/types';
import { contains, isFunction } from '../../analysis/path.ts';
import { emptyFunctionBody } from './changes.ts';
import type { Operator } from './operator.ts';

const initializesField = (node: Node): boolean =>
  node.type === 'TSParameterProperty' || (node.type === 'ClassProperty' && Boolean(node.value));

export const emptyFunction: Operator = {
  name: 'empty-function',
  category: 'deletion',
  *mutate(path) {
    const { node } = path;
    const owner = path.parent?.node;
    if (node.type !== 'BlockStatement' || node.body.length === 0 || !isFunction(owner)) return;
    // Compilers reject, or quietly repair, a derived constructor that lacks its `super()`.
    const isConstructor = owner.type === 'ClassMethod' && owner.kind === 'constructor';
    if (isConstructor && contains(node, ({ type }) => type === 'Super')) {
      const members = path.parent!.parent!.node;
      const initializesFields = contains(members, initializesField);
      if (initializesFields) return;
    }
    yield { ...emptyFunctionBody(path), stryker: 'BlockStatement' };
  },
};
