// Inputs that differ a little from a test's.
import { dataOf, isMarked, valueOf } from '../probe/data.ts';
import type { Data } from '../probe/protocol.ts';

export const DAY = 86_400_000;
export const ISO_DATE = /^\d{4}-\d\d-\d\d/;

export interface Neighbours {
  /** On either side. Of a text: another end, another start, and a longer one. */
  nearest: Data[];
  near: Data[];
  /** Those that a rule with a period, such as a remainder or a day of the year, treats alike. */
  periodic: Data[];
}

function ofNumber(value: number, periods: number[]): Neighbours {
  const decimals = Math.min(String(value).split('.')[1]?.length ?? 0, 12);
  const at = (steps: number[]): number[] =>
    steps.flatMap((step) => [-step, step].map((by) => Number((value + by).toPrecision(15))));
  if (decimals > 0)
    return {
      nearest: at([0.5 / 10 ** decimals]),
      near: at([1 / 10 ** decimals, 0.1, 1]),
      periodic: [],
    };
  const periodic = [...new Set([value, 100, ...periods])].map((period) => value + period);
  return { nearest: at([1]), near: at([2, 3, 4]), periodic: value === 0 ? [] : periodic };
}

function ofDate(time: number, write: (date: Date) => Data): Neighbours {
  const at = (days: number[]): Data[] => days.map((day) => write(new Date(time + day * DAY)));
  const nextYear = new Date(time);
  nextYear.setUTCFullYear(nextYear.getUTCFullYear() + 4);
  return {
    nearest: at([-1, 1]),
    near: at([-3, -2, 2, 3, 5]),
    periodic: [write(nextYear), ...at([7])],
  };
}

/** The next of its sort, so that a word stays a word and a number a number. */
function after(character: string): string {
  const wrapped = { z: 'y', Z: 'Y', 9: '8' }[character];
  return (
    wrapped ?? (/[a-z\d]/i.test(character) ? String.fromCharCode(character.charCodeAt(0) + 1) : 'a')
  );
}

function ofText(text: string): Neighbours {
  const characters = [...text];
  const telling = [...characters.keys()].filter((at) => /[\p{L}\d]/u.test(characters[at]!));
  const places = telling.length > 0 ? telling : [...characters.keys()];
  const changedAt = (at: number): string => characters.with(at, after(characters[at]!)).join('');
  const last = places.at(-1)!;
  const digit = characters.findLastIndex((character) => /\d/.test(character));
  return {
    nearest: [
      changedAt(last),
      changedAt(places[0]!),
      characters.toSpliced(last, 0, characters[last]!).join(''),
    ],
    near: [
      characters.toSpliced(last, 1).join(''),
      changedAt(places[places.length >> 1]!),
      ...(digit >= 0 ? [changedAt(digit)] : []),
      text + text,
      `${text} ${text}`,
    ],
    periodic: [],
  };
}

/** `periods` are the whole numbers that the code is written with. */
export function neighboursOf(data: Data, periods: number[] = []): Neighbours | undefined {
  if (typeof data === 'number') return ofNumber(data, periods);
  if (Array.isArray(data)) {
    const resized = (length: number): Data => [...data, ...data].slice(0, length);
    const nearest = [data.length - 1, data.length + 1].map(resized);
    return data.length > 0
      ? { nearest, near: [resized(2 * data.length)], periodic: [] }
      : undefined;
  }
  const value = valueOf(data);
  if (value instanceof Date) return Number.isNaN(+value) ? undefined : ofDate(+value, dataOf);
  if (typeof data !== 'string' || data === '' || isMarked(data)) return undefined;
  const day = Date.parse(ISO_DATE.exec(data)?.[0] ?? '');
  return Number.isNaN(day)
    ? ofText(data)
    : ofDate(day, (date) => data.replace(ISO_DATE, date.toJSON().slice(0, 10)));
}
