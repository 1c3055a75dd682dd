import { isCall, propertyName } from '../../analysis/nodes.ts';
import type { Path } from '../../analysis/path.ts';
import { Precedence } from '../../analysis/precedence.ts';
import { replace } from './changes.ts';
import type { Operator } from './operator.ts';

function countsFromEnd({ parent }: Path): boolean {
  const call = parent?.parent?.node;
  const isNegative = parent?.node.type === 'UnaryExpression' && parent.node.operator === '-';
  return isNegative && isCall(call) && propertyName(call.callee) === 'at';
}

export const numberLiteral: Operator = {
  name: 'number-literal',
  category: 'boundary',
  *mutate(path, source) {
    const { node } = path;
    if (node.type === 'BigIntLiteral') {
      const value = BigInt(node.value);
      yield replace(path, source, `${value === 1n ? 0n : value + 1n}n`);
    } else if (node.type === 'NumericLiteral' && node.value + 1 !== node.value) {
      const value = node.value === 1 && !countsFromEnd(path) ? 0 : node.value + 1;
      yield replace(path, source, String(value), Precedence.update);
    }
  },
};
