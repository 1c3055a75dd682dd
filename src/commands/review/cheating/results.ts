// The places where a function settles its result.
import type { Function as FunctionNode, Node } from '@babel/types';
import { bare } from '../../../analysis/nodes.ts';
import { cached } from '../../../model/memoized.ts';
import { bindingOf } from '../../../analysis/modules/variables.ts';
import { parentOf, returnedBy } from '../../../analysis/modules/module.ts';

function choicesIn(expression: Node, seen: Set<Node>): Node[] {
  const node = bare(expression);
  if (seen.has(node)) return [];
  seen.add(node);
  const inEach = (...parts: (Node | null | undefined)[]): Node[] =>
    parts.flatMap((part) => (part ? choicesIn(part, seen) : []));
  if (node.type === 'ConditionalExpression') return inEach(node.consequent, node.alternate);
  if (node.type === 'LogicalExpression') return inEach(node.left, node.right);
  const binding = bindingOf(node);
  if (binding?.holder.type !== 'VariableDeclarator' || binding.holder.id !== binding.id)
    return [node];
  const { init } = binding.holder;
  if (binding.writes.length === 0)
    return init?.type === 'ConditionalExpression' ? inEach(init) : [node];
  const assignments = binding.writes.map((write) => parentOf(write)!);
  const values = assignments.map((write) =>
    write.type === 'AssignmentExpression' && write.operator === '=' ? write.right : undefined,
  );
  return [...inEach(init, ...values), ...(values.includes(undefined) ? [node] : [])];
}

/** Each expression that may be returned, with ternaries and assigned variables taken apart. */
export const resultsOf = cached((owner: FunctionNode): Node[] => {
  const seen = new Set<Node>();
  return returnedBy(owner).flatMap((node) => choicesIn(node, seen));
});

export const leaves = (node: Node | undefined): boolean =>
  node?.type === 'BlockStatement'
    ? leaves(node.body.at(-1))
    : node?.type === 'ReturnStatement' || node?.type === 'ThrowStatement';
