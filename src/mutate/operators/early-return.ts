import { isNamed } from '../../analysis/nodes.ts';
import { isFunction, type Path } from '../../analysis/path.ts';
import type { Operator } from './operator.ts';

/** Whether the function ends after this statement, with or without a return. */
function endsFunction({ node, parent }: Path): boolean {
  if (!parent) return false;
  if (isFunction(parent.node)) return true;
  const isLast = parent.node.type === 'BlockStatement' && parent.node.body.at(-1) === node;
  return (isLast || parent.node.type === 'IfStatement') && endsFunction(parent);
}

export const earlyReturn: Operator = {
  name: 'early-return',
  category: 'conditional',
  *ReturnStatement({ argument }, site) {
    if (!endsFunction(site.path)) yield site.omit();
    else if (!argument || isNamed(argument, 'undefined'))
      yield { ...site.omit(), equivalent: true };
  },
};
