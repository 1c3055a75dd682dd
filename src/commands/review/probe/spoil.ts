import { isPlain } from '../../../worker/data.ts';

/** A value of the same shape that is wrong in every part, so that no fair tolerance lets it pass. */
export function spoiled(value: unknown, depth = 0): unknown {
  if (typeof value === 'number') return Number.isFinite(value) ? 1017 + 3 * Math.abs(value) : 1017;
  if (typeof value === 'string') return value === 'spoiled' ? 'wrong' : 'spoiled';
  if (typeof value === 'boolean') return !value;
  if (!isPlain(value) || depth > 6) return 'spoiled';
  const parts = Object.entries(value).map(
    ([key, part]) => [key, spoiled(part, depth + 1)] as const,
  );
  if (parts.length === 0) return Array.isArray(value) ? ['spoiled'] : { spoiled: true };
  return Array.isArray(value) ? parts.map(([, part]) => part) : Object.fromEntries(parts);
}
