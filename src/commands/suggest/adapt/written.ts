// Values as a test writes them, and edits to their text.
import type * as t from '@babel/types';
import { isNamed } from '../../../analysis/nodes.ts';
import { endOf, startOf } from '../../../analysis/path.ts';

/** A node with the text that its offsets refer to. */
export interface Written {
  node: t.Node;
  source: string;
}

export const isDate = (node: t.Node): node is t.NewExpression =>
  node.type === 'NewExpression' && isNamed(node.callee, 'Date');

/** The text of a list's holder, such as an object or a call, with a part replaced. */
export const spliced = (
  { node, source }: Written,
  start: number,
  end: number,
  text: string,
): string => source.slice(startOf(node), start) + text + source.slice(end, endOf(node));

export function withoutItem(holder: Written, items: t.Node[], item: t.Node): string {
  const [before, after] = [items[items.indexOf(item) - 1], items[items.indexOf(item) + 1]];
  if (before) return spliced(holder, endOf(before), endOf(item), '');
  if (after) return spliced(holder, startOf(item), startOf(after), '');
  return spliced(holder, startOf(item), endOf(item), '').replace(/([[{(])[\s,]*([\]})])$/, '$1$2');
}

export function withItem(holder: Written, items: t.Node[], text: string): string {
  const last = items.at(-1);
  if (last) return spliced(holder, endOf(last), endOf(last), `, ${text}`);
  const end = endOf(holder.node) - 1;
  return holder.node.type === 'ObjectExpression' ? `{ ${text} }` : spliced(holder, end, end, text);
}
