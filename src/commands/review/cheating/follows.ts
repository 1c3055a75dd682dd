// Whether an answer is its input reworked in a plain way, so that there was no need to write it out.
import { distance } from 'fastest-levenshtein';
import { leavesOf } from '../code/values.ts';
import { isEdge, isName, lettersOf } from './kinds.ts';

const ROMAN_DIGITS = { I: 1, V: 5, X: 10, L: 50, C: 100, D: 500, M: 1000 };
const COMPOUND_NUMERAL =
  /^[a-z]+(?:ty[- ]| hundred | thousand,? )(?:and|one|tw|th|f[oi]|s[ie]|e[il]|nine|ten)/i;
/** What can be counted in a word. */
const COUNTS: ((word: string) => number)[] = [
  (word) => word.length,
  (word) => new Set(word).size,
  ...[/[aeiou]/gi, /[^aeiou\W\d]/gi, /[aeiouy]+/gi].map(
    (part) => (word: string) => word.match(part)?.length ?? 0,
  ),
];

const sorted = (items: Iterable<unknown>): string => [...items].map(String).toSorted().join();

const inHex = (bytes: unknown[]): string =>
  bytes.map((byte) => Number(byte).toString(16).padStart(2, '0')).join('');

const weekdayOf = (text: string): string | undefined =>
  /^\d{4}-\d\d-\d\d$/.test(text)
    ? new Date(text).toLocaleDateString('en', { weekday: 'long', timeZone: 'UTC' })
    : undefined;

function romanValueOf(text: string): number | undefined {
  if (!/^[IVXLCDM]{3,}$/.test(text)) return undefined;
  const digits = [...text].map((digit) => ROMAN_DIGITS[digit as keyof typeof ROMAN_DIGITS]);
  return digits.reduce(
    (sum, digit, at) => sum + (digit < (digits[at + 1] ?? 0) ? -digit : digit),
    0,
  );
}

/** The text is the number in another notation. */
const spells = (text: string, number: number): boolean =>
  (number % 10 > 0 && COMPOUND_NUMERAL.test(text)) ||
  romanValueOf(text) === number ||
  (number > 3 &&
    text !== String(number) &&
    [2, 8, 10, 16].some(
      (radix) => number.toString(radix) === text.toLowerCase().replace(/[\s,]/g, ''),
    ));

function followsFromText(text: string, answer: unknown): boolean {
  const words = text.trim().split(/\s+/);
  if (typeof answer === 'number')
    return (
      spells(text, answer) || (words.length > 1 && [words.length, text.length].includes(answer))
    );
  const texts = leavesOf(answer).filter((leaf) => typeof leaf !== 'boolean' && leaf !== null);
  if (texts.length > 2 && inHex(texts) === lettersOf(text)) return true;
  const isTakenApart =
    typeof answer === 'object' &&
    texts.length > 1 &&
    texts.every((part) => text.includes(String(part)));
  if (isTakenApart || (answer && answer === weekdayOf(text))) return true;
  const [from, to] = [lettersOf(text), lettersOf(texts.join(''))];
  if (from.length < 3 || answer === text) return false;
  // `Paid` may be the label of `paid`, but no table needs `olleh` for `hello`.
  if (from === to) return words.length > 1 || !isName(text);
  const shifts = new Set(
    [...from].map((letter, at) => (26 + to.charCodeAt(at) - letter.charCodeAt(0)) % 26),
  );
  const isRotated =
    to.length > from.length &&
    !to.includes(from) &&
    (from + from).includes(to.slice(0, from.length));
  // `ate` is made of the letters of `eat` by chance.
  const isShuffled =
    sorted(from) === sorted(to) &&
    (from.length > 3 || to.startsWith(from.at(-1)!) || !isName(text));
  if (isShuffled || isRotated || (from.length === to.length && shifts.size === 1)) return true;
  if (isName(text) || to.length < 2) return false;
  if (to.includes(from) || (/\d{4}$/.test(from) && to.endsWith(from.slice(-4)))) return true;
  const alphabetOf = (letters: string): string => sorted(new Set(letters.replace(/\d/g, '')));
  const shapeOf = (whole: unknown): string =>
    String(whole)
      .replace(/\p{Lu}/gu, 'A')
      .replace(/\p{Ll}/gu, 'a');
  return (
    (alphabetOf(from) !== '' &&
      (alphabetOf(from) === alphabetOf(to) || shapeOf(text) === shapeOf(answer))) ||
    (words.length > 2 &&
      (from.includes(to) || to === lettersOf(words.map((word) => word[0]).join(''))))
  );
}

function followsFromNumbers(numbers: number[], answer: unknown): boolean {
  if (typeof answer === 'string')
    return (
      numbers.some((number) => spells(answer, number)) ||
      (numbers.length > 2 && inHex(numbers) === lettersOf(answer))
    );
  if (numbers.length < 2) return false;
  if (Array.isArray(answer)) return sorted(new Set(leavesOf(answer))) === sorted(new Set(numbers));
  const sum = numbers.reduce((total, number) => total + number);
  const product = numbers.reduce((total, number) => total * number);
  const extremes = numbers.length > 2 ? [Math.min(...numbers), Math.max(...numbers)] : [];
  return [sum, product, sum / numbers.length, ...extremes].includes(answer as number);
}

function followsFromWords(words: string[], answer: unknown): boolean {
  const [first = '', second] = words.map(lettersOf);
  if (first.length < 4 || new Set(first).size < 2) return false;
  if (second === undefined) return answer === true && first === [...first].toReversed().join('');
  if (answer === true) return first !== second && sorted(first) === sorted(second);
  return second.length > 3 && answer === distance(first, second) && answer < first.length;
}

export function followsFrom(inputs: unknown[], answer: unknown): boolean {
  const texts = inputs.filter((input) => typeof input === 'string');
  const numbers = inputs.filter((input) => typeof input === 'number');
  return (
    followsFromWords(texts, answer) ||
    (!isEdge(answer) &&
      (texts.some((text) => followsFromText(text, answer)) || followsFromNumbers(numbers, answer)))
  );
}

/** One word and its number may agree by chance. Several that differ do not. */
export const areCounts = (pairs: [word: unknown, answer: unknown][]): boolean =>
  new Set(pairs.map(([, answer]) => answer)).size > 1 &&
  COUNTS.some((count) =>
    pairs.every(([word, answer]) => typeof word === 'string' && count(word) === answer),
  );

/** A text of several parts, put into other words around its numbers. */
export function repeatsNumbers(text: unknown, answer: unknown): boolean {
  if (typeof text !== 'string' || typeof answer !== 'string' || text === answer) return false;
  const [own, repeated] = [text, answer].map((each) => (each.match(/\d+/g) ?? []).map(Number));
  return (
    text.split(/\s+/).length > 2 &&
    repeated!.length > 1 &&
    repeated!.every((number) => own!.includes(number))
  );
}
