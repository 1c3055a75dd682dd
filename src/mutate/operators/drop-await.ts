import type { Operator } from './operator.ts';

export const dropAwait: Operator = {
  name: 'drop-await',
  category: 'deletion',
  *AwaitExpression({ argument }, site) {
    yield site.replaceWithPart(argument);
  },
};
