import { Precedence } from '../../analysis/precedence.ts';
import type { Operator } from './operator.ts';

export const unarySign: Operator = {
  name: 'unary-sign',
  category: 'arithmetic',
  *UnaryExpression({ operator, argument }, site) {
    if (operator === '~') yield { ...site.replaceWithPart(argument), stryker: 'UnaryOperator' };
    if (operator !== '+' && operator !== '-') return;
    const sign = operator === '+' ? '-' : '+';
    const operand = site.textOf(argument, Precedence.unary);
    const text = operand.startsWith(sign) ? `${sign}(${operand})` : sign + operand;
    yield { ...site.replace(text, Precedence.unary), stryker: 'UnaryOperator' };
  },
};
