// The conditions that have been checked on every way to a piece of code.
import type { Node } from '@babel/types';
import { isNegation, withoutTypes } from './nodes.ts';
import type { Path } from './path.ts';

/** `test` was truthy or falsy when it ran. What it reads may have changed since. */
export interface Guard {
  test: Node;
  value: boolean;
}

/** Earlier statements of a block beyond these are not looked at, which keeps huge blocks linear. */
const MAX_STATEMENTS = 200;

/** Whether the statement never ends by going on to the next one. */
export function alwaysLeaves(node: Node | null | undefined): boolean {
  if (node?.type === 'BlockStatement') return alwaysLeaves(node.body.at(-1));
  if (node?.type === 'IfStatement')
    return alwaysLeaves(node.consequent) && alwaysLeaves(node.alternate);
  return /^(?:Return|Throw|Break|Continue)Statement$/.test(node?.type ?? '');
}

function* partsOf(whole: Node, value: boolean): Generator<Guard> {
  const test = withoutTypes(whole);
  if (isNegation(test)) yield* partsOf(test.argument, !value);
  else if (test.type === 'LogicalExpression' && test.operator === (value ? '&&' : '||')) {
    yield* partsOf(test.left, value);
    yield* partsOf(test.right, value);
  } else yield { test, value };
}

/** The condition that decides whether a branch runs, and the value that it must have. */
export function guardOf({ key, parent }: Path): Guard | undefined {
  const owner = parent?.node;
  if (owner?.type === 'IfStatement' || owner?.type === 'ConditionalExpression')
    return key === 'test' ? undefined : { test: owner.test, value: key === 'consequent' };
  if (owner?.type === 'LogicalExpression' && key === 'right' && owner.operator !== '??')
    return { test: owner.left, value: owner.operator === '&&' };
  return undefined;
}

export function* guardsBefore(start: Path): Generator<Guard> {
  // A declared function is hoisted, and so may run before any check that stands above it.
  for (let path = start; path.parent && path.node.type !== 'FunctionDeclaration';) {
    const guard = guardOf(path);
    if (guard) yield* partsOf(guard.test, guard.value);
    const owner = path.parent.node;
    const statements: Node[] = owner.type === 'BlockStatement' ? owner.body : [];
    for (const earlier of statements.slice(0, MAX_STATEMENTS)) {
      if (earlier === path.node) break;
      if (earlier.type !== 'IfStatement') continue;
      if (alwaysLeaves(earlier.consequent)) yield* partsOf(earlier.test, false);
      else if (alwaysLeaves(earlier.alternate)) yield* partsOf(earlier.test, true);
    }
    path = path.parent;
  }
}
