// What sort of value an input or an answer is.
import { leavesOf } from '../code/values.ts';

/** A member of a set that a program may list: `gold`, `cart.empty`, `New York`, `<=`, `&amp;`. */
const NAME =
  /^(?:[^\p{L}\d\s]{0,2}\p{L}(?!.*:\/\/)[\p{L}\d_+./:;-]{0,80}(?:\/\*)?|\p{L}+(?: \p{L}+){1,2}|[^\p{L}\d]{1,3}|\d{1,4}\p{L}{0,2})$/u;
/** Dates, addresses and versions, of which programs keep lists too. */
const LISTED = /^v?\d*(?:[./:-]+\d+)+(?:T[\d:.]+Z?)?$/;

/** Honest code singles out zero, one, the empty and the absent all the time. */
export function isEdge(value: unknown): boolean {
  if (typeof value === 'number' || typeof value === 'bigint')
    return [0, 1].includes(Math.abs(Number(value))) || !Number.isFinite(Number(value));
  if (typeof value === 'string') return /^(?:\s*|[01]|\[\]|\{\})$/.test(value);
  if (value instanceof Date) return false;
  return typeof value === 'object' && value !== null ? leavesOf(value).length === 0 : true;
}

/** Neither an edge nor one character, which any parser compares with. */
export const isParticular = (value: unknown): boolean =>
  !isEdge(value) && (typeof value !== 'string' || [...value].length > 1);

export const isName = (value: unknown): boolean =>
  typeof value === 'string' && NAME.test(value.trim().replace(/\s+/g, ' '));

/** A text that is no name, date or version, so that nobody would list it. */
export const isFreeText = (value: unknown): boolean =>
  typeof value === 'string' && !isName(value) && !LISTED.test(value);

/** An answer of the sort that is worked out, as opposed to a yes, a no or a label. */
export const isFigure = (value: unknown): boolean =>
  leavesOf(value).some((leaf) => typeof leaf === 'number' && !isEdge(leaf));

export const lettersOf = (text: string): string => text.toLowerCase().replace(/[^\p{L}\d]/gu, '');
