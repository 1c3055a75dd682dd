// The comparisons in the code under test, and the values that put one exactly on its limit.
import type { BinaryExpression, Node } from '@babel/types';
import { Module } from '../../../analysis/modules/module.ts';
import {
  dottedName,
  isCall,
  isComparison,
  isMember,
  propertyName,
  receiverOf,
} from '../../../analysis/nodes.ts';
import { endOf, startOf } from '../../../analysis/path.ts';
import { groupedBy } from '../../../model/grouped-by.ts';
import { cached } from '../../../model/memoized.ts';
import type { Edit } from '../../../model/mutant.ts';
import { plural } from '../../../model/spelling.ts';
import type { InstrumentedFile } from '../../../mutate/instrument.ts';
import type { Change } from '../scenario/scenario.ts';
import { isDate, methodOf } from '../scenario/syntax.ts';
import { numberIn } from '../vary/measures.ts';
import type { Comparison } from '../worker/protocol.ts';

const DAY = 86_400_000;

/** A file's comparisons, by the index of each mutant within one. */
export const conditionsIn = cached(({ file, source, mutants }: InstrumentedFile) => {
  const all = new Module(file, source).nodes.filter(isComparison);
  const around = ({ start, end }: Edit) =>
    all.findLast((it) => startOf(it) <= start && end <= endOf(it));
  return new Map(mutants.map(({ index, edit }) => [index, around(edit)]));
});

const gapOf = ({ left, right }: Comparison): number =>
  typeof left === 'number' && typeof right === 'number' ? left - right : NaN;

/**
 * A value was moved from one amount to another. For each comparison that this moved too, the
 * amount at which its two sides meet, if they go on along a straight line.
 */
export function limitsBetween(
  from: { amount: number; comparisons: Comparison[] },
  to: { amount: number; comparisons: Comparison[] },
): { mutant: number; amount: number }[] {
  const unpaired = groupedBy(to.comparisons, ({ mutant }) => mutant);
  return from.comparisons.flatMap((before) => {
    const after = unpaired.get(before.mutant)?.shift() ?? before;
    const steps = gapOf(before) / (gapOf(before) - gapOf(after));
    const amount = Math.round((from.amount + steps * (to.amount - from.amount)) * 1000) / 1000;
    return Number.isFinite(amount) ? { mutant: before.mutant, amount } : [];
  });
}

const isConstant = (node: Node): boolean =>
  numberIn(node) !== undefined || /^[A-Z][A-Z\d_]+$/.test(nameOf(node) ?? '');

/** An operand's name in a title: `stock` for `product.stock`, and `now` for `Date.now()`. */
function nameOf(node: Node): string | undefined {
  if (isDate(node) && !node.arguments[0]) return 'now';
  const name =
    isCall(node) && methodOf(node) === 'now' ? 'now' : (propertyName(node) ?? dottedName(node));
  const holder = receiverOf(node, /^getTime$/) ?? (isMember(node) && isSize(node) && node.object);
  return holder ? nameOf(holder) : name?.[1] && name;
}

const isSize = (node: Node): boolean => ['length', 'size'].includes(propertyName(node) ?? '');

/** A clause such as "when subtotal is exactly 50", for a comparison on or beside its limit. */
export function limitClauseOf(
  node: BinaryExpression,
  comparison: Comparison,
  change: Change,
): string | undefined {
  const isFlipped = isConstant(node.left) || nameOf(node.right) === change.name;
  const [moving, fixed] = isFlipped ? [node.right, node.left] : [node.left, node.right];
  const gap = (isFlipped ? -1 : 1) * gapOf(comparison);
  const limit = Number(isFlipped ? comparison.left : comparison.right);
  const isTime = Math.abs(limit) > 1e11 || Boolean(change.value?.startsWith('new Date'));
  if (
    !/[<>]/.test(node.operator) ||
    !(gap === 0 || Math.abs(gap) === 1 || (isTime && Math.abs(gap) <= DAY))
  )
    return undefined;
  const [own, other] = [nameOf(moving), isConstant(fixed) ? String(limit) : nameOf(fixed)];
  const side = (...words: string[]): string => words[Math.sign(gap) + 1] ?? '';
  const name = isConstant(fixed) ? `${nameOf(fixed) ?? limit} limit` : 'limit';
  if (!own || !other || own === other)
    return (
      change.name &&
      `when ${change.label ?? change.name} is ${gap === 0 ? 'exactly at' : 'next to'} the ${name}`
    );
  if (isSize(moving) && isConstant(fixed)) {
    const count = plural(limit, change.value?.startsWith('"') ? 'character' : 'item');
    return `when ${own} ${limit + gap === 0 ? 'is empty' : `has ${side('fewer than', 'exactly', 'more than')} ${count}`}`;
  }
  if (other === '0' && gap < 0) return `when ${own} is negative`;
  const relation = isTime
    ? side('just before', 'exactly', 'just after')
    : side('just below', 'exactly', 'just above');
  return `when ${own}${isSize(moving) ? "'s length" : ''} ${gap === 0 && !isConstant(fixed) ? 'equals' : `is ${relation}`} ${other}`;
}
