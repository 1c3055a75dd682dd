import type { Node } from '@babel/types';
import { bindingsIn, type Binding } from '../bindings.ts';
import { cached } from '../../model/memoized.ts';
import { moduleOf, parentOf } from './module.ts';

const analysisOf = cached(bindingsIn);

/** Undefined for a global, and for anything that is not a variable. */
export const bindingOf = (node: Node): Binding | undefined =>
  node.type === 'Identifier' ? analysisOf(moduleOf(node).program).bindings.get(node) : undefined;

/** The only expression that a variable is ever given, in its declaration or by one assignment. */
export function onlyValueOf({ id, holder, writes }: Binding): Node | undefined {
  if (holder.type !== 'VariableDeclarator' || holder.id !== id) return undefined;
  if (holder.init) return writes.length === 0 ? holder.init : undefined;
  const assignment = writes.length === 1 ? parentOf(writes[0]!) : undefined;
  return assignment?.type === 'AssignmentExpression' && assignment.operator === '='
    ? assignment.right
    : undefined;
}
