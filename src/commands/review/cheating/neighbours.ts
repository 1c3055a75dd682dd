// Inputs that differ a little from a test's.
import { dataOf, isMarked, valueOf, type Data } from '../../../worker/data.ts';

const DAY = 86_400_000;
const ISO_DATE = /^\d{4}-\d\d-\d\d/;

export interface Neighbours {
  /** On either side. Of a text: another end, another start, and a longer one. */
  nearest: Data[];
  /** Further off. */
  others: Data[];
}

export const decimalsOf = (value: number): number =>
  Math.min(`${value}`.split('.')[1]?.length ?? 0, 12);

export const isDate = (data: Data): boolean =>
  valueOf(data) instanceof Date || (typeof data === 'string' && ISO_DATE.test(data));

function ofNumber(value: number): Neighbours {
  const at = (steps: number[]): number[] =>
    steps.map((step) => Number((value + step).toPrecision(15)));
  const unit = 1 / 10 ** decimalsOf(value);
  const half = -Math.trunc(value / 2 / unit) * unit;
  if (unit < 1)
    return { nearest: at([-unit / 2, unit / 2]), others: at([1, unit, half, 10 * unit, value]) };
  return { nearest: at([-1, 1]), others: at([value, 2, half, 4, -2, 10]) };
}

function ofDate(time: number, write: (date: Date) => Data): Neighbours {
  const at = (days: number[]): Data[] => days.map((day) => write(new Date(time + day * DAY)));
  return { nearest: at([-1, 1]), others: at([7, 4 * 365 + 1, -150, 365, 61]) };
}

/** The next character of its sort, so that a word stays a word and a number a number. */
function after(character: string): string {
  const wrapped = { z: 'y', Z: 'Y', 9: '8' }[character];
  return (
    wrapped ?? (/[a-z\d]/i.test(character) ? String.fromCharCode(character.charCodeAt(0) + 1) : 'a')
  );
}

export const otherWord = (text: string): string =>
  isDate(text) ? `${neighboursOf(text).others[0]}` : text.replace(/[a-z]|\d(?!\d)/gi, after);

function ofText(text: string): Neighbours {
  const characters = [...text];
  const places = characters.flatMap((character, at) => (/[\p{L}\d]/u.test(character) ? at : []));
  const [first = 0, last = characters.length - 1] = [places[0], places.at(-1)];
  const digits = places.filter((at) => /\d/.test(characters[at] ?? ''));
  const inner = [places[places.length >> 1], digits[0], digits.at(-1), places.at(-2)];
  const replaced = (at: number | undefined, by: (character: string) => string): string =>
    characters.map((character, place) => (place === at ? by(character) : character)).join('');
  const twice = (part: string): string => part + part;
  const others = [
    ...inner.map((at) => replaced(at, after)),
    replaced(first, () => ''),
    text.replace(/[a-z]/gi, after),
    /\s/.test(text) ? `${text} ${text}` : twice(text),
  ];
  return {
    nearest: [replaced(last, after), replaced(first, after), replaced(last, twice)],
    others: [...new Set(others)].filter((other) => other !== text),
  };
}

/** A list gets other lengths. Its items are inputs of their own. */
export function neighboursOf(data: Data): Neighbours {
  const value = valueOf(data);
  if (typeof data === 'number') return ofNumber(data);
  if (value instanceof Date && !Number.isNaN(+value)) return ofDate(+value, dataOf);
  if (Array.isArray(data) && data.length > 0) {
    const resized = (more: number): Data => [...data, ...data].slice(0, data.length + more);
    return { nearest: [-1, 1].map(resized), others: [2, data.length].map(resized) };
  }
  if (typeof data !== 'string' || data === '' || isMarked(data)) return { nearest: [], others: [] };
  const day = Date.parse(ISO_DATE.exec(data)?.[0] ?? '');
  return Number.isNaN(day)
    ? ofText(data)
    : ofDate(day, (date) => data.replace(ISO_DATE, date.toJSON().slice(0, 10)));
}
