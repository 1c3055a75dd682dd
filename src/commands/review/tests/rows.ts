// The values that tables, loops and helper calls give to the code inside them.
import type { Function as FunctionNode, Node } from '@babel/types';
import { ancestorsOf, parentOf } from '../../../analysis/modules/module.ts';
import { bindingOf } from '../../../analysis/modules/variables.ts';
import { isCall, receiverOf } from '../../../analysis/nodes.ts';
import { isFunction } from '../../../analysis/path.ts';
import { templateRowsOf } from '../../../analysis/tests/rows.ts';
import { declarationAt } from '../../../analysis/tests/test-cases.ts';
import { evaluate, evaluateAll, NO_LOCALS, type Locals } from '../code/values.ts';

const MAX_ROWS = 300;
const MAX_HELPER_DEPTH = 2;

function itemsOf(node: Node, locals: Locals): unknown[] {
  if (node.type === 'TemplateLiteral')
    return templateRowsOf(node).map((cells) =>
      Object.fromEntries([...cells].map(([name, cell]) => [name, ...evaluateAll([cell], locals)])),
    );
  const value = evaluate(node, locals)?.value;
  return Array.isArray(value) || value instanceof Map || value instanceof Set ? [...value] : [];
}

/** The arguments of each call of a test's callback, a list's callback or a helper. */
function argumentsOf(callback: FunctionNode, locals: Locals, depth: number): unknown[][] {
  const parent = parentOf(callback) ?? callback;
  const { table, modifiers = [] } = declarationAt(parent) ?? {};
  const spreads = (row: unknown): row is unknown[] =>
    modifiers.includes('each') && Array.isArray(row);
  if (table) return itemsOf(table, locals).map((row) => (spreads(row) ? row : [row]));
  const list = receiverOf(parent, /^(?:forEach|map)$/);
  if (list) return itemsOf(list, locals).map((item, index) => [item, index]);
  const holder = callback.type === 'FunctionDeclaration' ? callback : parent;
  const id = depth < MAX_HELPER_DEPTH && 'id' in holder && holder.id;
  return ((id && bindingOf(id)?.reads) || []).flatMap((read) => {
    const use = parentOf(read);
    if (!isCall(use) || use.callee !== read) return [];
    return localsAt(use, depth + 1).map((outer) => evaluateAll(use.arguments, outer));
  });
}

/** The locals of each run of the node, as far as their values can be read from the file. */
export function localsAt(node: Node, depth = 0): Locals[] {
  let runs = [NO_LOCALS];
  const expand = (patterns: Node[], rowsIn: (locals: Locals) => unknown[][]): void => {
    const bound = (locals: Locals): Locals[] =>
      rowsIn(locals).map(
        (row) => new Map([...locals, ...patterns.map((it, at) => [it, row[at]] as const)]),
      );
    runs = runs
      .map((it) => [it, bound(it)] as const)
      .flatMap(([it, rows]) => (rows[0] ? rows : it))
      .slice(0, MAX_ROWS);
  };
  for (const outer of ancestorsOf(node).toReversed()) {
    if (isFunction(outer) && outer.params.length > 0)
      expand(outer.params, (locals) => argumentsOf(outer, locals, depth));
    else if (outer.type === 'ForOfStatement' && outer.left.type === 'VariableDeclaration')
      expand(
        outer.left.declarations.map(({ id }) => id),
        (locals) => itemsOf(outer.right, locals).map((item) => [item]),
      );
  }
  return runs;
}
