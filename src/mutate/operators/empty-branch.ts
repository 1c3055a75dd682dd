import { omit } from './changes.ts';
import type { Operator } from './operator.ts';

export const emptyBranch: Operator = {
  name: 'empty-branch',
  category: 'conditional',
  *mutate(path) {
    const { node } = path;
    if (path.parent?.node.type !== 'IfStatement' || path.key === 'test') return;
    if (node.type !== 'BlockStatement') {
      if (node.type !== 'EmptyStatement') yield omit(path);
    } else if (node.body.length > 0) yield { ...omit(path), stryker: 'BlockStatement' };
  },
};
