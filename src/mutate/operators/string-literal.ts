import { isCall, isNamed } from '../../analysis/nodes.ts';
import type { Operator } from './operator.ts';

export const FILLER = '"flipmut"';

export const stringLiteral: Operator = {
  name: 'string-literal',
  category: 'value',
  *TemplateLiteral({ quasis }, site) {
    const text = quasis.length === 1 && quasis[0]?.value.raw === '' ? FILLER : '""';
    // A tag is handed the template itself, so only the tagged expression can be replaced.
    if (site.path.key !== 'quasi') yield { ...site.replace(text), stryker: 'StringLiteral' };
  },
  *StringLiteral({ value }, site) {
    const { parent } = site;
    if (parent?.type === 'JSXAttribute' || parent?.type === 'ExpressionStatement') return;
    if (isCall(parent) && isNamed(parent.callee, 'Symbol')) return;
    yield { ...site.replace(value ? '""' : FILLER), stryker: 'StringLiteral' };
  },
};
