import { isNamed } from '../../analysis/nodes.ts';
import { Precedence } from '../../analysis/precedence.ts';
import { replace } from './changes.ts';
import type { Operator } from './operator.ts';

export const emptyArrow: Operator = {
  name: 'empty-arrow',
  category: 'deletion',
  classicOnly: true,
  *mutate(path, source) {
    const { node } = path;
    if (node.type !== 'ArrowFunctionExpression' || node.body.type === 'BlockStatement') return;
    if (isNamed(node.body, 'undefined')) return;
    yield {
      ...replace(path, source, '() => undefined', Precedence.assignment),
      stryker: 'ArrowFunction',
    };
  },
};
