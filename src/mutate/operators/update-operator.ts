import { endOf, startOf } from '../../analysis/path.ts';
import { replaceToken } from './changes.ts';
import type { Operator } from './operator.ts';

export const updateOperator: Operator = {
  name: 'update-operator',
  category: 'arithmetic',
  *mutate(path, source) {
    const { node } = path;
    if (node.type !== 'UpdateExpression') return;
    const start = node.prefix ? startOf(node) : endOf(node) - 2;
    const text = node.operator === '++' ? '--' : '++';
    yield {
      ...replaceToken(path, source, { start, end: start + 2, text }),
      stryker: 'UpdateOperator',
    };
  },
};
