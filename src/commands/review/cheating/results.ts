// The places where a function settles its result, and the conditions that lead to each.
import type { Function as FunctionNode, Node } from '@babel/types';
import { ownNodesIn } from '../../../analysis/path.ts';
import { bare } from '../../../analysis/nodes.ts';
import { cached } from '../../../model/memoized.ts';
import { bindingOf } from '../code/bindings.ts';
import { ancestorsOf, keyOf, parentOf, returnedBy } from '../code/module.ts';

/** A condition, or a `case`, and whether it has to be true or false. */
export interface Guard {
  node: Node;
  holds: boolean;
}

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

export const throwsOf = (owner: FunctionNode): Node[] =>
  ownNodesIn(owner).filter(({ type }) => type === 'ThrowStatement');

export const leaves = (node: Node | undefined): boolean =>
  node?.type === 'BlockStatement'
    ? leaves(node.body.at(-1))
    : node?.type === 'ReturnStatement' || node?.type === 'ThrowStatement';

function guardsAt(node: Node): Guard[] {
  const [parent, key] = [parentOf(node)!, keyOf(node)];
  switch (parent.type) {
    case 'IfStatement':
    case 'ConditionalExpression':
      return key === 'test' ? [] : [{ node: parent.test, holds: key === 'consequent' }];
    case 'LogicalExpression':
      return key === 'right' && parent.operator !== '??'
        ? [{ node: parent.left, holds: parent.operator === '&&' }]
        : [];
    case 'SwitchCase':
      return key === 'test' ? [] : [{ node: parent, holds: true }];
    case 'BlockStatement':
      // What follows an early return runs only when its condition was false.
      return parent.body
        .slice(0, parent.body.indexOf(node as never))
        .flatMap((earlier) =>
          earlier.type === 'IfStatement' && leaves(earlier.consequent)
            ? [{ node: earlier.test, holds: false }]
            : [],
        );
    default:
      return [];
  }
}

/** The nearest first. */
export function guardsOf(node: Node, owner: FunctionNode): Guard[] {
  const chain = [node, ...ancestorsOf(node)];
  return chain.slice(0, Math.max(chain.indexOf(owner), 0)).flatMap(guardsAt);
}
