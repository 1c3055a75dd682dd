import { isNamed } from '../../analysis/nodes.ts';
import { Precedence } from '../../analysis/precedence.ts';
import type { Operator } from './operator.ts';

export const emptyArrow: Operator = {
  name: 'empty-arrow',
  category: 'deletion',
  classicOnly: true,
  *ArrowFunctionExpression({ body }, site) {
    if (body.type === 'BlockStatement' || isNamed(body, 'undefined')) return;
    yield { ...site.replace('() => undefined', Precedence.assignment), stryker: 'ArrowFunction' };
  },
};
