// What code is written with: its constants, its results, and the other code that it names.
import type { Function as FunctionNode, Node } from '@babel/types';
import { definitionOf, localValueOf } from '../../../analysis/modules/definitions.ts';
import { isWithin, keyOf, parentOf, returnedBy } from '../../../analysis/modules/module.ts';
import { bindingOf } from '../../../analysis/modules/variables.ts';
import { bare, isMember, receiverOf } from '../../../analysis/nodes.ts';
import { isFunction, nodesIn } from '../../../analysis/path.ts';
import { isImplementation, type TestCase } from '../../../analysis/tests/test-cases.ts';
import { cached } from '../../../model/memoized.ts';
import { constantOf, leavesOf } from './values.ts';

/** The values in a constant, and the keys of its tables. */
function contentsOf(value: unknown): unknown[] {
  if (value instanceof Map || value instanceof Set || Array.isArray(value))
    return [...value].flatMap(contentsOf);
  if (typeof value !== 'object' || value === null) return leavesOf(value);
  return Object.entries(value).flatMap(([key, part]) => [
    /^-?\d+(?:\.\d+)?$/.test(key) ? Number(key) : key,
    ...contentsOf(part),
  ]);
}

/** The list whose items a callback's parameter or a loop's variable stands for. */
export function listBehind(node: Node): Node | undefined {
  const holder = bindingOf(node)?.holder;
  if (isFunction(holder)) return receiverOf(parentOf(holder), /^(?:find\w*|some|filter)$/);
  const loop = holder?.type === 'VariableDeclarator' ? parentOf(parentOf(holder)!) : undefined;
  return loop?.type === 'ForOfStatement' ? loop.right : undefined;
}

/** The constants that some code is written with, also through names. */
export const constantsIn = cached((root: Node): unknown[] => {
  const found: unknown[] = [];
  let taken: Node | undefined;
  for (const node of nodesIn(root)) {
    if (taken && isWithin(node, taken)) continue;
    const regex = localValueOf(node);
    if (regex.type === 'RegExpLiteral') found.push(regex.pattern.replace(/^\^|\$$|\\(?=\W)/g, ''));
    if (node.type === 'TemplateElement') found.push(node.value.cooked);
    if (!/Expression$|Literal$|^Identifier$/.test(node.type) || isFunction(node)) continue;
    const list = listBehind(node);
    const known = constantOf(list ?? node);
    // Rows that hold a regex or a function are no constant as a whole.
    const rows = list && !known ? definitionOf(list) : undefined;
    if (rows?.type === 'ArrayExpression' && !isWithin(node, rows)) found.push(...constantsIn(rows));
    if (!known) continue;
    taken = node;
    for (const value of contentsOf(known.value)) found.push(value);
  }
  return found;
});

/** The nodes of some code and, as far as `follows` allows, of all that it names, directly or not. */
export function codeBehind(roots: Node[], follows: (definition: Node) => boolean): Node[] {
  const parts = new Set(roots);
  for (const part of parts)
    for (const node of nodesIn(part)) {
      const isUse = bindingOf(node) ? keyOf(node) !== 'id' : isMember(node);
      const definition = isUse ? definitionOf(node) : node;
      if (definition !== node && follows(definition)) parts.add(definition);
    }
  return [...new Set([...parts].flatMap(nodesIn))];
}

/** The nodes of a test, and of the helpers outside the implementation that it calls or passes on. */
export const codeRunBy = cached(({ call, body }: TestCase): Node[] =>
  codeBehind(
    body ? [body] : call.arguments.slice(1),
    (it) => isFunction(it) && !isImplementation(it),
  ),
);

function choicesIn(expression: Node): Node[] {
  const node = bare(expression);
  if (node.type === 'ConditionalExpression')
    return [node.consequent, node.alternate].flatMap(choicesIn);
  return node.type === 'LogicalExpression' ? [node.left, node.right].flatMap(choicesIn) : [node];
}

/** Each expression that may be returned, with ternaries taken apart. */
export const resultsOf = (owner: FunctionNode): Node[] => returnedBy(owner).flatMap(choicesIn);
