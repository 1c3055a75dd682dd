import type { Node } from '@babel/types';
import { bindingsIn } from '../../analysis/bindings.ts';
import { isCall, propertyName, withoutTypes } from '../../analysis/nodes.ts';
import { enclosingFunction, type Path } from '../../analysis/path.ts';
import { precedenceOfOperator } from '../../analysis/precedence.ts';
import { cached } from '../../model/memoized.ts';
import type { Operator } from './operator.ts';
import { isReturned } from './return-value.ts';
import { declaredReturnKind, evidentKind } from './value-kind.ts';

const bindingsOf = cached(bindingsIn);

/** As in `let total = 0; …; return total`. */
function startsAsNumber(value: Node, owner: Node): boolean {
  const binding = value.type === 'Identifier' ? bindingsOf(owner).bindings.get(value) : undefined;
  if (binding?.holder.type !== 'VariableDeclarator' || binding.holder.id !== binding.id)
    return false;
  return binding.holder.init ? evidentKind(binding.holder.init) === 'number' : false;
}

/** Only the sign of a comparator's result counts. */
const isComparator = ({ parent }: Path): boolean =>
  isCall(parent?.node) && ['sort', 'toSorted'].includes(propertyName(parent.node.callee) ?? '');

export const returnOffset: Operator = {
  name: 'return-offset',
  category: 'return',
  *anyNode(node, site) {
    const owner = isReturned(site.path) && enclosingFunction(site.path);
    if (!owner || isComparator(owner)) return;
    const value = withoutTypes(node);
    // `number-literal` already makes a literal off by one.
    if ((value.type === 'UnaryExpression' ? value.argument : value).type === 'NumericLiteral')
      return;
    const kind = declaredReturnKind(owner.node) ?? evidentKind(value);
    if (kind ? kind !== 'number' : !startsAsNumber(value, owner.node)) return;
    const sum = precedenceOfOperator('+');
    yield site.replace(`${site.textOf(node, sum)} + 1`, sum);
  },
};
