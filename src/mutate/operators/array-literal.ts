import { isNamed } from '../../analysis/nodes.ts';
import { Precedence } from '../../analysis/precedence.ts';
import { replace } from './changes.ts';
import type { Operator } from './operator.ts';
import { FILLER } from './string-literal.ts';

export const arrayLiteral: Operator = {
  name: 'array-literal',
  category: 'value',
  *mutate(path, source) {
    const { node } = path;
    const stryker = 'ArrayDeclaration';
    if (node.type === 'ArrayExpression') {
      yield { ...replace(path, source, node.elements.length > 0 ? '[]' : `[${FILLER}]`), stryker };
    } else if (node.type === 'NewExpression' || node.type === 'CallExpression') {
      if (!isNamed(node.callee, 'Array')) return;
      const call = node.arguments.length > 0 ? 'Array()' : 'Array([])';
      const text = node.type === 'NewExpression' ? `new ${call}` : call;
      yield { ...replace(path, source, text, Precedence.primary), stryker };
    }
  },
};
