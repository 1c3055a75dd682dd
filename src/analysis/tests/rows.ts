// The rows of an `each` or `for` table, or of a loop's list, as they are written.
import type { Node } from '@babel/types';
import { localValueOf } from '../modules/definitions.ts';
import { moduleOf } from '../modules/module.ts';
import { boundNames, withoutTypes, writtenName } from '../nodes.ts';
import { endOf, startOf } from '../path.ts';
import type { BlockTest } from './blocks.ts';

export interface Row {
  start: number;
  end: number;
  /** What the row gives to each variable of the callback's parameters. */
  cells: Map<string, Node>;
}

/** The cells of each row of a tagged template, by the heading of their column. */
export function templateRowsOf(table: Node & { type: 'TemplateLiteral' }): Map<string, Node>[] {
  const headings = (table.quasis[0]?.value.raw ?? '').split('|').map((it) => it.trim());
  const rows: Map<string, Node>[] = [];
  for (const [index, cell] of table.expressions.entries()) {
    if (index % headings.length === 0) rows.push(new Map());
    rows.at(-1)?.set(headings[index % headings.length] ?? '', cell);
  }
  return rows;
}

function byField(pattern: Node | undefined, fields: Map<string | undefined, Node>): Row['cells'] {
  const properties = pattern?.type === 'ObjectPattern' ? pattern.properties : [];
  return new Map(
    properties.flatMap((property) => {
      const [[name], cell] = [boundNames(property), fields.get(writtenName(property) ?? '')];
      return name && cell ? [[name, cell] as const] : [];
    }),
  );
}

function cellsOf(row: Node, params: Node[], spreads: boolean): Row['cells'] {
  const [first] = params;
  if (row.type === 'ObjectExpression' && first?.type === 'ObjectPattern') {
    const fields = row.properties.filter((it) => it.type === 'ObjectProperty');
    return byField(first, new Map(fields.map((it) => [writtenName(it), it.value])));
  }
  const patterns = first?.type === 'ArrayPattern' ? first.elements : params;
  const isList = row.type === 'ArrayExpression' && (spreads || patterns !== params);
  return new Map(
    (isList ? row.elements : [row]).flatMap((cell, position) => {
      const pattern = patterns[position];
      return cell && pattern?.type === 'Identifier' ? [[pattern.name, cell] as const] : [];
    }),
  );
}

/** Empty without a table, and for a table that is computed. */
export function rowsOf({ table: written, body, modifiers, item }: BlockTest): Row[] {
  const [table, params] = [written && localValueOf(written), item ? [item] : (body?.params ?? [])];
  if (table?.type === 'TemplateLiteral') {
    const { source } = moduleOf(table);
    return templateRowsOf(table).map((fields) => ({
      start: source.lastIndexOf('${', Math.min(...[...fields.values()].map(startOf))),
      end: source.indexOf('}', Math.max(...[...fields.values()].map(endOf))) + 1,
      cells: byField(params[0], fields),
    }));
  }
  const items = table?.type === 'ArrayExpression' ? table.elements.filter((it) => it !== null) : [];
  return items.map((row) => ({
    start: startOf(row),
    end: endOf(row),
    cells: cellsOf(withoutTypes(row), params, modifiers.includes('each')),
  }));
}
