// The comparisons in the code under test, and the values that put one exactly on its limit.
import type { BinaryExpression, Node } from '@babel/types';
import { Module, sourceOf } from '../../../analysis/modules/module.ts';
import { dottedName, isComparison } from '../../../analysis/nodes.ts';
import { endOf, startOf } from '../../../analysis/path.ts';
import { groupedBy } from '../../../model/grouped-by.ts';
import { memoized } from '../../../model/memoized.ts';
import type { PlacedMutant } from '../../../model/mutant.ts';
import type { InstrumentedFile } from '../../../mutate/instrument.ts';
import type { Change } from '../scenario/scenario.ts';
import { numberIn } from '../vary/measures.ts';
import type { Comparison } from '../worker/protocol.ts';

const MAX_OPERAND = 20;
const SECOND = 1000;
const DAY = 86_400_000;

export interface Condition {
  node: BinaryExpression;
  /** A mutant of its operator. */
  mutant: PlacedMutant;
}

export type ConditionFinder = (mutant: number) => Condition | undefined;

/** Finds the comparison that a mutant of an operator belongs to. */
export function conditionFinder(sources: InstrumentedFile[]): ConditionFinder {
  const byIndex = new Map(
    sources.flatMap((file) => file.mutants.map((mutant) => [mutant.index, { file, mutant }])),
  );
  const comparisonsIn = memoized(({ file, source }: InstrumentedFile) =>
    new Module(file, source).nodes.filter(isComparison),
  );
  return memoized((index: number) => {
    const found = byIndex.get(index);
    if (!found) return undefined;
    const { start, end } = found.mutant.edit;
    const node = comparisonsIn(found.file).findLast(
      (it) => startOf(it) <= start && end <= endOf(it),
    );
    return node && { node, mutant: found.mutant };
  });
}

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
  numberIn(node) !== undefined ||
  /^[A-Z][A-Z\d_]+$/.test(dottedName(node)?.split('.').at(-1) ?? '');

/** Such as `stock` for `product.stock`. */
function nameOf(node: Node): string | undefined {
  const text = sourceOf(node)
    .replace(/\.getTime\(\)$/, '')
    .replaceAll('?.', '.');
  if (/^(?:new Date\(\)|Date\.now\(\))$/.test(text)) return 'now';
  const name =
    /^[\w$.#]*?([\w$]+(?:\[\d\])?(?:\.length|\.size)?)$/.exec(text)?.[1] ??
    /^\w+\((\w+)\)$/.exec(text)?.[1];
  return name && name.length > 1 && name.length <= MAX_OPERAND ? name : undefined;
}

/** Such as "when subtotal is exactly 50", if a change has put a comparison on or beside its limit. */
export function limitClauseOf(
  { node }: Condition,
  comparison: Comparison,
  change: Change,
): string | undefined {
  const isFlipped = isConstant(node.left) || nameOf(node.right) === change.name;
  const [moving, fixed] = isFlipped ? [node.right, node.left] : [node.left, node.right];
  const gap = (isFlipped ? -1 : 1) * gapOf(comparison);
  const limit = Number(isFlipped ? comparison.left : comparison.right);
  const isTime = Math.abs(limit) > 1e11 || (/Date|Time/.test(sourceOf(node)) && limit >= SECOND);
  if (
    !/[<>]/.test(node.operator) ||
    ![0, 1, ...(isTime ? [SECOND, DAY] : [])].includes(Math.abs(gap))
  )
    return undefined;
  const own = nameOf(moving);
  const other = nameOf(fixed);
  const side = gap > 0 ? 1 : 0;
  if (!isConstant(fixed)) {
    if (!own || !other || own === other) return undefined;
    const beside = `just ${(isTime ? ['before', 'after'] : ['below', 'above'])[side]}`;
    // A function stands between the name and the limit, so the two names need not be equal.
    if ([moving, fixed].some((it) => /^(?!Number\()\w+\(\w+\)$/.test(sourceOf(it))))
      return `when ${own} is ${gap === 0 ? 'exactly at' : beside} the ${other} limit`;
    if (gap === 0)
      return other === 'now' ? `when ${own} is exactly now` : `when ${own} equals ${other}`;
    return `when ${own} is ${beside} ${other}`;
  }
  if (!own) {
    const place = gap === 0 ? 'exactly at' : `just ${['within', 'past'][side]}`;
    return change.name
      ? `when ${change.name} is ${place} the ${numberIn(fixed) === undefined ? other : limit} limit`
      : undefined;
  }
  const [, holder] = /^(.*)\.(?:length|size)$/.exec(own) ?? [];
  if (!holder) return `when ${own} is ${gap === 0 ? 'exactly' : ['below', 'above'][side]} ${limit}`;
  if (limit + gap === 0) return `when ${holder} is empty`;
  const count = gap === 0 ? `exactly ${limit}` : `${['fewer', 'more'][side]} than ${limit}`;
  return `when ${holder} has ${count} ${change.clause.includes('"') || change.clause.includes('characters') ? 'character' : 'item'}${limit === 1 ? '' : 's'}`;
}
