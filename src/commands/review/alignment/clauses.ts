// What a statement says of numbers and of refusals.
import { escapeRegExp } from '../../../analysis/text.ts';

const NUMBER = String.raw`[$€£]?(-?\d+(?:,\d{3})*(?:\.\d+)?)`;
const UNIT = String.raw`(?:\s*[\p{L}%]+)?`;
const RANGES = (
  [
    [`(?:at least|no (?:less|fewer) than|minimum of|from|>=|≥)\\s*${NUMBER}`, (x, n) => x >= n],
    [`(?:at most|no more than|not exceed|maximum of|up to|<=|≤)\\s*${NUMBER}`, (x, n) => x <= n],
    [
      `${NUMBER}${UNIT}\\s+(?:or|and) (?:more|above|over|higher|older|longer|greater)`,
      (x, n) => x >= n,
    ],
    [
      `${NUMBER}${UNIT}\\s+(?:or|and) (?:less|fewer|below|under|lower|younger|shorter)`,
      (x, n) => x <= n,
    ],
    [
      `(?:over|above|exceed(?:s|ing)?|(?:more|greater|longer|older|higher) than|(?<![=-])>)\\s*${NUMBER}`,
      (x, n) => x > n,
    ],
    [`(?:under|below|(?:less|fewer|shorter|younger|lower) than|<)\\s*${NUMBER}`, (x, n) => x < n],
    [`(?:multiples? of|divisible by)\\s*${NUMBER}`, (x, n) => x % n === 0],
  ] as [string, (x: number, n: number) => boolean][]
).map(([pattern, holds]) => ({ pattern: new RegExp(`(?<![\\p{L}\\d])${pattern}`, 'giu'), holds }));

const REFUSAL =
  /\b(?:reject|refus|throw|rais(?:e|ing)|error|invalid|den(?:y|ie)|forbid|block|disallow|fail)|Error\b|\b(?:must|may|can)\s?not\b|\bnot (?:be )?(?:allowed|accepted|permitted)/i;
const NO_REFUSAL =
  /\b(?:not|never|without|no)\s+(?:be\s+|an?\s+)?(?:reject|throw|rais|error|fail)/i;

export const refuses = (text: string): boolean => REFUSAL.test(text) && !NO_REFUSAL.test(text);

export interface Clause {
  text: string;
  /** Such as "50 or more". */
  ranges: ((value: number) => boolean)[];
  /** The text without them. */
  rest: string;
}

export const clausesOf = (statement: string): Clause[] =>
  statement.split(/;|, (?:and|but|while)\b|\b(?=otherwise\b)/i).map((text) => {
    const ranges: Clause['ranges'] = [];
    let rest = text;
    for (const { pattern, holds } of RANGES)
      rest = rest.replace(pattern, (_, limit: string) => {
        ranges.push((value) => holds(value, Number(limit.replaceAll(',', ''))));
        return ' ';
      });
    return { text, ranges, rest };
  });

/** The text has the value as a word of its own. */
export function names(text: string, value: unknown): boolean {
  const written = value instanceof Date ? String(value.toJSON()).slice(0, 10) : String(value);
  const escaped = escapeRegExp(written);
  const zeros = typeof value === 'number' ? `(?:${written.includes('.') ? '' : '\\.'}0+)?` : '';
  return new RegExp(`(?<![\\p{L}\\d.])${escaped}${zeros}(?![\\p{L}\\d]|\\.\\d)`, 'iu').test(text);
}

/** Without percentages, and without parts of a name, a tag or a reference such as `ISO 8601`. */
export const numbersOf = (text: string): number[] =>
  (
    text.match(
      /(?<![\p{L}\d_.#-]|\b[A-Z]{2,} )\d+(?:,\d{3})*(?:\.\d+)?(?![\d.,]*(?:\s?%| percent))/gu,
    ) ?? []
  ).map((digits) => Number(digits.replaceAll(',', '')));

/** The ends of the first range, such as "1 to 99", that has all the values. */
export const boundsAround = (values: number[], text: string): number[] =>
  [...text.matchAll(/(-?\d+)(?: to | and |–)(-?\d+)/g)]
    .map((match) => match.slice(1).map(Number))
    .find(([least = 0, most = 0]) => values.every((it) => it >= least && it <= most)) ?? [];

/** A requirement may give seconds, percent or kilobytes where the code takes another unit. */
const UNITS = [1, 0.01, 60, 100, 1000, 1024, 3600, 60_000, 1_048_576, 3.6e6, 86_400, 8.64e7];

/** The numbers of a text that are not among these values, in any unit, give or take one. */
export function numbersMissingFrom(values: unknown[], text: string): number[] {
  const used = values.flatMap((it) =>
    typeof it === 'string' ? numbersOf(it) : typeof it === 'number' ? Math.abs(it) : [],
  );
  const isUsed = (number: number, scale: number): boolean =>
    used.some((each) => Math.abs(each - number * scale) <= (scale < 1 ? 1e-9 : 1));
  return numbersOf(text).filter((it) => it > 1 && !UNITS.some((scale) => isUsed(it, scale)));
}
