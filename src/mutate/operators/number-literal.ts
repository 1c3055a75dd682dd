import { isCall, propertyName } from '../../analysis/nodes.ts';
import type { Path } from '../../analysis/path.ts';
import { Precedence } from '../../analysis/precedence.ts';
import type { Operator } from './operator.ts';

function countsFromEnd({ parent }: Path): boolean {
  const call = parent?.parent?.node;
  const isNegative = parent?.node.type === 'UnaryExpression' && parent.node.operator === '-';
  return isNegative && isCall(call) && propertyName(call.callee) === 'at';
}

export const numberLiteral: Operator = {
  name: 'number-literal',
  category: 'boundary',
  *BigIntLiteral({ value }, site) {
    yield site.replace(`${BigInt(value) === 1n ? 0n : BigInt(value) + 1n}n`);
  },
  *NumericLiteral({ value }, site) {
    const other = value === 1 && !countsFromEnd(site.path) ? 0 : value + 1;
    if (other !== value) yield site.replace(String(other), Precedence.update);
  },
};
