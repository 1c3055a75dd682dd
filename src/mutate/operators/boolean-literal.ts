import type { Operator } from './operator.ts';

export const booleanLiteral: Operator = {
  name: 'boolean-literal',
  category: 'logical',
  *BooleanLiteral({ value }, site) {
    yield { ...site.replace(String(!value)), stryker: 'BooleanLiteral' };
  },
};
