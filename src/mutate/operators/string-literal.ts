import { isCall, isNamed } from '../../analysis/nodes.ts';
import { replace } from './changes.ts';
import type { Operator } from './operator.ts';

export const FILLER = '"flipmut"';

export const stringLiteral: Operator = {
  name: 'string-literal',
  category: 'value',
  *mutate(path, source) {
    const { node } = path;
    const parent = path.parent?.node;
    if (node.type === 'TemplateLiteral') {
      const isEmpty = node.quasis.length === 1 && node.quasis[0]!.value.raw === '';
      const text = isEmpty ? FILLER : '""';
      // A tag is handed the template itself, so only the tagged expression can be replaced.
      if (path.key !== 'quasi') yield { ...replace(path, source, text), stryker: 'StringLiteral' };
    } else if (node.type === 'StringLiteral') {
      if (parent?.type === 'JSXAttribute' || parent?.type === 'ExpressionStatement') return;
      if (isCall(parent) && isNamed(parent.callee, 'Symbol')) return;
      yield { ...replace(path, source, node.value ? '""' : FILLER), stryker: 'StringLiteral' };
    }
  },
};
