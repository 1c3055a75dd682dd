import { isNamed } from '../../analysis/nodes.ts';
import { isFunction, type Path } from '../../analysis/path.ts';
import { omit } from './changes.ts';
import type { Operator } from './operator.ts';

/** Whether the function ends after this statement, with or without a return. */
function endsFunction(path: Path): boolean {
  const { node, parent } = path;
  if (!parent) return false;
  if (isFunction(parent.node)) return true;
  const isLast = parent.node.type === 'BlockStatement' && parent.node.body.at(-1) === node;
  return (isLast || parent.node.type === 'IfStatement') && endsFunction(parent);
}

export const earlyReturn: Operator = {
  name: 'early-return',
  category: 'conditional',
  *mutate(path) {
    const { node } = path;
    if (node.type !== 'ReturnStatement') return;
    const returnsNothing = !node.argument || isNamed(node.argument, 'undefined');
    if (!endsFunction(path)) yield omit(path);
    else if (returnsNothing) yield { ...omit(path), equivalent: true };
  },
};
