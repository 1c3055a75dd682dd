import { operatorAfter, skipTrivia } from '../../analysis/text.ts';
import { replaceToken } from './changes.ts';
import type { Operator } from './operator.ts';

export const optionalChaining: Operator = {
  name: 'optional-chaining',
  category: 'logical',
  *mutate(path, source) {
    const { node } = path;
    if (node.type !== 'OptionalMemberExpression' && node.type !== 'OptionalCallExpression') return;
    if (!node.optional) return;
    const isMember = node.type === 'OptionalMemberExpression';
    const base = isMember ? node.object : node.callee;
    if (base.type === 'NumericLiteral') return;
    const start = operatorAfter(source, base);
    // A replacement is never empty, so `?.[` and `?.(` are replaced together with their bracket.
    const end = isMember && !node.computed ? start + 2 : skipTrivia(source, start + 2) + 1;
    const edit = { start, end, text: source[end - 1]! };
    yield { ...replaceToken(path, source, edit), stryker: 'OptionalChaining' };
  },
};
