// Small edits to an object or array literal that leave the rest of its file as it was written.
import type { ArrayExpression, Node, ObjectExpression, ObjectProperty } from '@babel/types';
import { applyEdit } from '../../model/mutant.ts';
import { writtenName } from '../../analysis/nodes.ts';
import { endOf, startOf } from '../../analysis/path.ts';

type Container = ObjectExpression | ArrayExpression;

const itemsOf = (container: Container): Node[] =>
  (container.type === 'ObjectExpression' ? container.properties : container.elements).flatMap(
    (item) => item ?? [],
  );

export const propertyOf = ({ properties }: ObjectExpression, name: string) =>
  properties.findLast(
    (it): it is ObjectProperty => it.type === 'ObjectProperty' && writtenName(it) === name,
  );

/** Adds a last item, on a line of its own if the one before it has one. */
export function withItem(source: string, container: Container, text: string): string {
  const last = itemsOf(container).at(-1);
  const start = last ? endOf(last) : startOf(container) + 1;
  const lineStart = last && /\r?\n[ \t]*$/.exec(source.slice(0, startOf(last)))?.[0];
  return applyEdit(source, {
    start,
    end: start,
    text: last ? `,${lineStart ?? ' '}${text}` : text,
  });
}

/** The exact opposite of `withItem`. */
export function withoutItem(source: string, container: Container, item: Node): string {
  const items = itemsOf(container);
  const index = items.indexOf(item);
  const [previous, next] = [items[index - 1], items[index + 1]];
  if (previous) return applyEdit(source, { start: endOf(previous), end: endOf(item), text: '' });
  const trailingComma = /^\s*,/.exec(source.slice(endOf(item)))?.[0].length ?? 0;
  return applyEdit(source, {
    start: startOf(item),
    end: next ? startOf(next) : endOf(item) + trailingComma,
    text: '',
  });
}
