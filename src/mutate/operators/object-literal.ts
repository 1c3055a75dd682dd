import type { Operator } from './operator.ts';

export const objectLiteral: Operator = {
  name: 'object-literal',
  category: 'value',
  *ObjectExpression({ properties }, site) {
    if (properties.length > 0) yield { ...site.replace('{}'), stryker: 'ObjectLiteral' };
  },
};
