// Values that lie on a scale: numbers, dates, and the lengths of strings and lists.
import type { Node } from '@babel/types';
import { sourceOf } from '../../../analysis/modules/module.ts';
import { isCall, receiverOf } from '../../../analysis/nodes.ts';
import { literalOf, stringIn } from '../../../analysis/types/shape.ts';
import { isDate } from '../scenario/syntax.ts';
import { dateCode } from '../worker/lens.ts';

const DAY = 86_400_000;
const SECOND = 1000;
const MAX_LENGTH = 100_000;
const MAX_WRITTEN_OUT = { characters: 12, items: 3 };

export interface Measure {
  kind: 'number' | 'date' | 'length';
  amount: number;
  /** The distance to a neighbour that a person would write. */
  step: number;
  /** What a length counts. */
  unit?: string;
  /** The value of another amount, in the same style. Undefined where there is none. */
  write(amount: number): string | undefined;
}

export function numberIn(node: Node | undefined): number | undefined {
  const literal = node && literalOf(node);
  return literal?.kind === 'number' ? Number(literal.text) : undefined;
}

function dateMeasure([first, ...rest]: Node[]): Measure | undefined {
  const parts = [first, ...rest].map(numberIn);
  const isLocal = parts.length > 1 && !parts.includes(undefined);
  const iso = first?.type === 'StringLiteral' ? first.value : undefined;
  const amount = isLocal
    ? new Date(...(parts as [number, number])).getTime()
    : Date.parse(iso ?? '');
  if (Number.isNaN(amount)) return undefined;
  const hasTime = isLocal ? parts.length > 3 : Boolean(iso?.includes('T'));
  const write = (time: number): string | undefined => {
    const date = new Date(time);
    if (!Number.isInteger(time) || !(date.getFullYear() >= 100 && date.getFullYear() < 10_000))
      return undefined;
    if (isLocal) return dateCode(date, true);
    const text = date.toISOString().replace(hasTime ? /$/ : /T00:00:00\.000Z$/, '');
    return `new Date("${iso?.includes('.') ? text : text.replace('.000Z', 'Z')}")`;
  };
  return { kind: 'date', amount, step: hasTime ? SECOND : DAY, write };
}

const lengthMeasure = (
  amount: number,
  unit: string,
  write: (length: number) => string,
): Measure => ({
  kind: 'length',
  amount,
  step: 1,
  unit,
  write: (length) =>
    Number.isInteger(length) && length >= 0 && length <= MAX_LENGTH ? write(length) : undefined,
});

export function measureOf(node: Node): Measure | undefined {
  const number = numberIn(node);
  if (number !== undefined) {
    const write = (amount: number): string | undefined =>
      Math.abs(amount * 1000 - Math.round(amount * 1000)) < 1e-6
        ? String(Math.round(amount * 1000) / 1000 + 0)
        : undefined;
    return { kind: 'number', amount: number, step: 1, write };
  }
  if (isDate(node)) return dateMeasure(node.arguments);
  const repeated = isCall(node) && receiverOf(node, /^repeat$/) && numberIn(node.arguments[0]);
  const start = stringIn(node) ?? '';
  if (repeated || stringIn(node) !== undefined)
    return lengthMeasure(repeated || start.length, 'character', (length) =>
      length > Math.max(MAX_WRITTEN_OUT.characters, start.length + 1)
        ? `"a".repeat(${length})`
        : JSON.stringify(start.padEnd(length, 'a').slice(0, length)),
    );
  const items =
    node.type === 'ArrayExpression' ? node.elements.flatMap((it) => (it ? sourceOf(it) : [])) : [];
  if (items.length === 0 || items.some((it) => it.startsWith('...'))) return undefined;
  return lengthMeasure(items.length, 'item', (length) =>
    length > Math.max(MAX_WRITTEN_OUT.items, items.length + 1)
      ? `Array(${length}).fill(${items[0]})`
      : `[${Array.from({ length }, (_, position) => items[position] ?? items.at(-1)).join(', ')}]`,
  );
}
