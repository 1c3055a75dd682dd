import { Precedence } from '../../analysis/precedence.ts';
import { grouped, replace, replaceWithPart } from './changes.ts';
import type { Operator } from './operator.ts';

export const unarySign: Operator = {
  name: 'unary-sign',
  category: 'arithmetic',
  *mutate(path, source) {
    const { node } = path;
    if (node.type !== 'UnaryExpression') return;
    if (node.operator === '~') {
      yield { ...replaceWithPart(path, source, node.argument), stryker: 'UnaryOperator' };
    } else if (node.operator === '+' || node.operator === '-') {
      const sign = node.operator === '+' ? '-' : '+';
      const operand = grouped(source, node.argument, Precedence.unary);
      const text = operand.startsWith(sign) ? `${sign}(${operand})` : sign + operand;
      yield { ...replace(path, source, text, Precedence.unary), stryker: 'UnaryOperator' };
    }
  },
};
