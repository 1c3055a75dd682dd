import { replaceWithPart } from './changes.ts';
import type { Operator } from './operator.ts';

export const dropAwait: Operator = {
  name: 'drop-await',
  category: 'deletion',
  *mutate(path, source) {
    if (path.node.type === 'AwaitExpression')
      yield replaceWithPart(path, source, path.node.argument);
  },
};
