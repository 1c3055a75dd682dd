// The values that tables, loops and helper calls give to the code inside them.
import type { Function as FunctionNode, Node } from '@babel/types';
import { isCall, isMember, propertyName } from '../../../analysis/nodes.ts';
import { isFunction } from '../../../analysis/path.ts';
import { bindingOf } from '../code/bindings.ts';
import { ancestorsOf, keyOf, parentOf } from '../code/module.ts';
import {
  bindAll,
  evaluate,
  evaluateAll,
  NO_SCOPE,
  UNKNOWN,
  type Known,
  type Scope,
} from '../code/values.ts';
import { declarationAt } from './test-cases.ts';

const MAX_ROWS = 300;
const MAX_HELPER_DEPTH = 2;

type Row = (Known | undefined)[];

function itemsOf(node: Node, scope: Scope): unknown[] {
  const value = evaluate(node, scope)?.value;
  return Array.isArray(value) || value instanceof Map || value instanceof Set ? [...value] : [];
}

function rowsOfTable(table: Node, spreads: boolean, scope: Scope): Row[] {
  if (table.type !== 'TemplateLiteral')
    return itemsOf(table, scope).map((row) =>
      (spreads && Array.isArray(row) ? row : [row]).map((value) => ({ value })),
    );
  const columns = table.quasis[0]!.value.raw.split('|').map((name) => name.trim());
  const cells = evaluateAll(table.expressions, scope).map((known) =>
    known ? known.value : UNKNOWN,
  );
  return Array.from({ length: cells.length / columns.length }, (_, row) => [
    {
      value: Object.fromEntries(
        columns.map((name, column) => [name, cells[row * columns.length + column]]),
      ),
    },
  ]);
}

function callsOf(helper: FunctionNode): Node[] {
  const holder = helper.type === 'FunctionDeclaration' ? helper : parentOf(helper)!;
  const reads = ('id' in holder && holder.id && bindingOf(holder.id)?.reads) || [];
  return reads.filter((read) => keyOf(read) === 'callee').map((read) => parentOf(read)!);
}

function argumentsOf(callback: FunctionNode, scope: Scope, depth: number): Row[] {
  const call = parentOf(callback)!;
  const declaration = declarationAt(call);
  if (declaration?.table)
    return rowsOfTable(declaration.table, declaration.modifiers.includes('each'), scope);
  if (
    isCall(call) &&
    isMember(call.callee) &&
    /^(?:forEach|map)$/.test(propertyName(call.callee) ?? '')
  )
    return itemsOf(call.callee.object, scope).map((value, index) => [{ value }, { value: index }]);
  if (depth >= MAX_HELPER_DEPTH) return [];
  return callsOf(callback).flatMap((use) =>
    isCall(use) ? scopesAt(use, depth + 1).map((outer) => evaluateAll(use.arguments, outer)) : [],
  );
}

/** One scope for each time that the node runs with values that can be read from the file. */
export function scopesAt(node: Node, depth = 0): Scope[] {
  let scopes = [NO_SCOPE];
  for (const outer of ancestorsOf(node).toReversed()) {
    const expand = (patterns: Node[], rowsIn: (scope: Scope) => Row[]): void => {
      scopes = scopes
        .flatMap((scope) => {
          const rows = rowsIn(scope).slice(0, MAX_ROWS);
          return rows.length === 0
            ? [scope]
            : rows.map((row) => bindAll(patterns, row, new Map(scope)));
        })
        .slice(0, MAX_ROWS);
    };
    if (isFunction(outer) && outer.params.length > 0)
      expand(outer.params, (scope) => argumentsOf(outer, scope, depth));
    else if (outer.type === 'ForOfStatement' && outer.left.type === 'VariableDeclaration')
      expand([outer.left.declarations[0]!.id], (scope) =>
        itemsOf(outer.right, scope).map((value) => [{ value }]),
      );
  }
  return scopes;
}
