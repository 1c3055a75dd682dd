import type { Operator } from './operator.ts';

export const emptyBranch: Operator = {
  name: 'empty-branch',
  category: 'conditional',
  *anyNode(node, site) {
    if (site.parent?.type !== 'IfStatement' || site.path.key === 'test') return;
    if (node.type !== 'BlockStatement') {
      if (node.type !== 'EmptyStatement') yield site.omit();
    } else if (node.body.length > 0) yield { ...site.omit(), stryker: 'BlockStatement' };
  },
};
