// The values that tables, loops and helper calls give to the code inside them.
import type { Function as FunctionNode, Node } from '@babel/types';
import { isCall, receiverOf } from '../../../analysis/nodes.ts';
import { isFunction } from '../../../analysis/path.ts';
import { bindingOf } from '../../../analysis/modules/variables.ts';
import { ancestorsOf, keyOf, parentOf } from '../../../analysis/modules/module.ts';
import {
  bindAll,
  evaluate,
  evaluateAll,
  NO_LOCALS,
  UNKNOWN,
  type Known,
  type Locals,
} from '../code/values.ts';
import { templateRowsOf } from '../../../analysis/tests/rows.ts';
import { declarationAt } from '../../../analysis/tests/test-cases.ts';

const MAX_ROWS = 300;
const MAX_HELPER_DEPTH = 2;

type Row = (Known | undefined)[];

function itemsOf(node: Node, locals: Locals): unknown[] {
  const value = evaluate(node, locals)?.value;
  return Array.isArray(value) || value instanceof Map || value instanceof Set ? [...value] : [];
}

function rowsOfTable(table: Node, spreads: boolean, locals: Locals): Row[] {
  if (table.type !== 'TemplateLiteral')
    return itemsOf(table, locals).map((row) =>
      (spreads && Array.isArray(row) ? row : [row]).map((value) => ({ value })),
    );
  return templateRowsOf(table).map((cells) => {
    const fields = [...cells].map(([name, cell]) => [
      name,
      (evaluate(cell, locals) ?? { value: UNKNOWN }).value,
    ]);
    return [{ value: Object.fromEntries(fields) }];
  });
}

function callsOf(helper: FunctionNode): Node[] {
  const holder = helper.type === 'FunctionDeclaration' ? helper : parentOf(helper)!;
  const reads = ('id' in holder && holder.id && bindingOf(holder.id)?.reads) || [];
  return reads.filter((read) => keyOf(read) === 'callee').map((read) => parentOf(read)!);
}

function argumentsOf(callback: FunctionNode, locals: Locals, depth: number): Row[] {
  const call = parentOf(callback)!;
  const declaration = declarationAt(call);
  if (declaration?.table)
    return rowsOfTable(declaration.table, declaration.modifiers.includes('each'), locals);
  const list = receiverOf(call, /^(?:forEach|map)$/);
  if (list) return itemsOf(list, locals).map((value, index) => [{ value }, { value: index }]);
  if (depth >= MAX_HELPER_DEPTH) return [];
  return callsOf(callback).flatMap((use) =>
    isCall(use) ? localsAt(use, depth + 1).map((outer) => evaluateAll(use.arguments, outer)) : [],
  );
}

/** The locals of each run of the node, as far as their values can be read from the file. */
export function localsAt(node: Node, depth = 0): Locals[] {
  let runs = [NO_LOCALS];
  for (const outer of ancestorsOf(node).toReversed()) {
    const expand = (patterns: Node[], rowsIn: (locals: Locals) => Row[]): void => {
      runs = runs
        .flatMap((locals) => {
          const rows = rowsIn(locals).slice(0, MAX_ROWS);
          return rows.length === 0
            ? [locals]
            : rows.map((row) => bindAll(patterns, row, new Map(locals)));
        })
        .slice(0, MAX_ROWS);
    };
    if (isFunction(outer) && outer.params.length > 0)
      expand(outer.params, (locals) => argumentsOf(outer, locals, depth));
    else if (outer.type === 'ForOfStatement' && outer.left.type === 'VariableDeclaration')
      expand([outer.left.declarations[0]!.id], (locals) =>
        itemsOf(outer.right, locals).map((value) => [{ value }]),
      );
  }
  return runs;
}
