import { endOf, startOf } from '../../analysis/path.ts';
import type { Operator } from './operator.ts';

export const updateOperator: Operator = {
  name: 'update-operator',
  category: 'arithmetic',
  *UpdateExpression(node, site) {
    const start = node.prefix ? startOf(node) : endOf(node) - 2;
    const text = node.operator === '++' ? '--' : '++';
    yield { ...site.replaceToken({ start, end: start + 2, text }), stryker: 'UpdateOperator' };
  },
};
