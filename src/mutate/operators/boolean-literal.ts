import { replace } from './changes.ts';
import type { Operator } from './operator.ts';

export const booleanLiteral: Operator = {
  name: 'boolean-literal',
  category: 'logical',
  *mutate(path, source) {
    if (path.node.type !== 'BooleanLiteral') return;
    yield { ...replace(path, source, String(!path.node.value)), stryker: 'BooleanLiteral' };
  },
};
