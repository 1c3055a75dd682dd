// The first value of a variable does not matter if every way to a read assigns another.
import type { Node } from '@babel/types';
import { isNamed, isTypeWrapper } from '../../../analysis/nodes.ts';
import { closest, endOf, isFunction, pathsIn, startOf } from '../../../analysis/path.ts';
import { groupedBy } from '../../../model/grouped-by.ts';
import { cached } from '../../../model/memoized.ts';
import { isPrimitive, type Proof } from './proof.ts';

/** What has become of the first value on every way through some code. */
type Fate = 'gone' | 'kept' | 'maybe read';

function fateIn(statements: (Node | null | undefined)[], name: string, uses: Node[]): Fate {
  const mentions = (node: Node): boolean =>
    uses.some((use) => startOf(node) <= startOf(use) && endOf(use) <= endOf(node));
  const ofEither = (...ways: (Node | null | undefined)[]): Fate => {
    const fates = ways.map((way) => fateIn([way], name, uses));
    return (['maybe read', 'kept'] as const).find((fate) => fates.includes(fate)) ?? 'gone';
  };
  function fateOf(node: Node): Fate {
    if (node.type === 'BlockStatement') return fateIn(node.body, name, uses);
    if (node.type === 'IfStatement' && !mentions(node.test))
      return ofEither(node.consequent, node.alternate);
    if (node.type === 'TryStatement' && node.handler && !node.finalizer) {
      const { param, body } = node.handler;
      if (!param || !mentions(param)) return ofEither(node.block, body);
    }
    if (mentions(node)) {
      const action = node.type === 'ExpressionStatement' ? node.expression : undefined;
      const assigns =
        action?.type === 'AssignmentExpression' &&
        action.operator === '=' &&
        isNamed(action.left, name);
      return assigns && !mentions(action.right) ? 'gone' : 'maybe read';
    }
    // A `throw` leaves the variable's block, or lands in a handler that is looked at by itself.
    return node.type === 'ReturnStatement' || node.type === 'ThrowStatement' ? 'gone' : 'kept';
  }
  for (const statement of statements) {
    const fate = statement ? fateOf(statement) : 'kept';
    if (fate !== 'kept') return fate;
  }
  return 'kept';
}

const namesIn = cached((block: Node) =>
  groupedBy(pathsIn(block), ({ node }) => ('name' in node ? node.name : undefined)),
);

export const overwritten: Proof = ({ path }, code) => {
  const { node } = path;
  if (!isPrimitive(node) && !(node.type === 'ArrayExpression' && node.elements.length === 0))
    return undefined;
  let value = path;
  while (value.parent && (isTypeWrapper(value.parent.node) || isPrimitive(value.parent.node)))
    value = value.parent;
  const [declarator, statement] = [value.parent?.node, value.parent?.parent];
  const [declaration, block] = [statement?.node, statement?.parent?.node];
  if (declarator?.type !== 'VariableDeclarator' || block?.type !== 'BlockStatement')
    return undefined;
  if (declaration?.type !== 'VariableDeclaration' || declaration.kind !== 'let') return undefined;
  const { id } = declarator;
  if (id.type !== 'Identifier') return undefined;
  const named = (namesIn(block).get(id.name) ?? []).filter((use) => use.node !== id);
  const uses = named.map((use) => use.node);
  // A function or a class could read it at any time.
  const isReadElsewhere = named.some(
    (use) =>
      startOf(use.node) < endOf(declaration) ||
      closest(use, (outer) => isFunction(outer.node) || outer.node.type === 'ClassBody'),
  );
  const rest = block.body.slice(block.body.indexOf(declaration) + 1);
  return !isReadElsewhere && fateIn(rest, id.name, uses) === 'gone' && code.areNamesPlain()
    ? 'the value is replaced before it is read'
    : undefined;
};
