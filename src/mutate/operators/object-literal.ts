import { replace } from './changes.ts';
import type { Operator } from './operator.ts';

export const objectLiteral: Operator = {
  name: 'object-literal',
  category: 'value',
  *mutate(path, source) {
    if (path.node.type !== 'ObjectExpression' || path.node.properties.length === 0) return;
    yield { ...replace(path, source, '{}'), stryker: 'ObjectLiteral' };
  },
};
