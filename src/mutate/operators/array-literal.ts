import { isNamed } from '../../analysis/nodes.ts';
import { FILLER } from './string-literal.ts';
import type { Operator } from './operator.ts';

export const arrayLiteral: Operator = {
  name: 'array-literal',
  category: 'value',
  *anyNode(node, site) {
    const stryker = 'ArrayDeclaration';
    if (node.type === 'ArrayExpression') {
      yield { ...site.replace(node.elements.length > 0 ? '[]' : `[${FILLER}]`), stryker };
    } else if (node.type === 'NewExpression' || node.type === 'CallExpression') {
      if (!isNamed(node.callee, 'Array')) return;
      const call = node.arguments.length > 0 ? 'Array()' : 'Array([])';
      yield { ...site.replace(node.type === 'NewExpression' ? `new ${call}` : call), stryker };
    }
  },
};
