import { omit } from './changes.ts';
import type { Operator } from './operator.ts';

export const removeThrow: Operator = {
  name: 'remove-throw',
  category: 'exception',
  *mutate(path) {
    if (path.node.type !== 'ThrowStatement') return;
    const stryker = path.node.argument.type === 'NewExpression' ? 'CallExpression' : undefined;
    yield { ...omit(path), stryker };
  },
};
