// What sort of value an input or an answer is.
import { leavesOf } from '../code/values.ts';

/** One of a set that a program may list: `gold`, `cart.empty`, `New York`, `<=`, `&amp;`. */
const NAME =
  /^(?:[^\p{L}\d\s]{0,2}\p{L}(?!.*:\/\/)[\p{L}\d_+./:;-]{0,80}(?:\/\*)?|[0-]+|\p{L}+(?: \p{L}+){1,2}|[^\p{L}\d]{1,3}|\d{1,3}\p{L}{0,2})$/u;
/** Dates, addresses and versions, of which programs keep lists too. */
const LISTED = /^v?\d*(?:[./:-]+\d+)+(?:T[\d:.]+Z?)?$/;
/** As no word has them: a letter three times, or the start of the alphabet. */
const FILLER = /(\p{L})\1\1.|.(\p{L})\2\2|^abc/u;

/** Honest code singles these out all the time. */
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

export const isName = (text: string): boolean =>
  NAME.test(text.trim().replace(/\s+/g, ' ')) && !FILLER.test(text);
/** Such as `INV-1002` and `k3`. */
export const isSerial = (value: unknown): boolean =>
  /^(?:\p{L}+[-_#]|\p{Ll})\d+$/u.test(String(value));
export const mayBeListed = (value: unknown): boolean =>
  value instanceof Date || LISTED.test(String(value));

/** An answer of the sort that is worked out, as opposed to a yes, a no or a label. */
export const isFigure = (value: unknown): boolean =>
  typeof value === 'number'
    ? Number.isFinite(value)
    : Array.isArray(value) || value instanceof Date;

export const hasFigures = (value: unknown): boolean =>
  isFigure(value) || leavesOf(value).some(isFigure);

export const lettersOf = (text: string): string =>
  text
    .normalize('NFD')
    .toLowerCase()
    .replace(/[^\p{L}\d]/gu, '');
