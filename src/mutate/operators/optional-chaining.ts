import { operatorAfter, skipTrivia } from '../../analysis/text.ts';
import type { Operator } from './operator.ts';

export const optionalChaining: Operator = {
  name: 'optional-chaining',
  category: 'logical',
  *anyNode(node, site) {
    if (node.type !== 'OptionalMemberExpression' && node.type !== 'OptionalCallExpression') return;
    const isMember = node.type === 'OptionalMemberExpression';
    const base = isMember ? node.object : node.callee;
    if (!node.optional || base.type === 'NumericLiteral') return;
    const start = operatorAfter(site.source, base);
    // A replacement is never empty, so `?.[` and `?.(` are replaced together with their bracket.
    const end = isMember && !node.computed ? start + 2 : skipTrivia(site.source, start + 2) + 1;
    const text = site.source.charAt(end - 1);
    yield { ...site.replaceToken({ start, end, text }), stryker: 'OptionalChaining' };
  },
};
