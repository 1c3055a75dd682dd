// The kinds of value that an option can take. Each message completes "--name must be …".
import * as v from 'valibot';
import { SEVERITIES } from '../model/finding.ts';

export const text = (what: string) => v.pipe(v.string(what), v.nonEmpty(what));
export const boolean = v.boolean('true or false');

export function number(what: string, accepts: (value: number) => boolean): v.GenericSchema<number> {
  const fromText = (value: unknown): unknown =>
    typeof value === 'string' && value.trim() ? Number(value) : value;
  return v.pipe(v.any(), v.transform(fromText), v.number(what), v.check(accepts, what));
}
export const count = number('a whole number, 1 or more', (n) => Number.isInteger(n) && n >= 1);
export const integer = number('a whole number', Number.isSafeInteger);
export const seconds = number('a number of seconds above 0', (n) => n > 0 && Number.isFinite(n));
export const percentage = number('a percentage from 0 to 100', (n) => n >= 0 && n <= 100);

const A_CALL = 'the name of a function or method, such as track, metrics.inc or analytics.*';
export const callPattern = v.pipe(
  v.string(A_CALL),
  v.regex(/^(?:#?[\p{ID_Continue}$*]+(?:\(\))?(?:\??\.(?!$)|$))+$/u, A_CALL),
);

const BY_FOLDER = 'FOLDER=N with a percentage, such as src/core=90';
const pairsIn = (given: unknown): unknown => {
  if (typeof given !== 'string' && !Array.isArray(given)) return given;
  const pairs = [given].flat().flatMap((each) => String(each).split(','));
  return Object.fromEntries(pairs.map((pair) => pair.trim().split(/\s*=(?!.*=)/)));
};
export const percentageByFolder = v.pipe(
  v.any(),
  v.transform(pairsIn),
  v.record(
    text(BY_FOLDER),
    number(BY_FOLDER, (n) => n >= 0 && n <= 100),
    BY_FOLDER,
  ),
) as v.GenericSchema<Record<string, number> | string, Record<string, number>>;

const A_SHARD = 'K/N with K from 1 to N, such as 2/4';
export const shard = v.pipe(
  v.string(A_SHARD),
  v.regex(/^\d+\/\d+$/, A_SHARD),
  v.transform((given) => ({ index: parseInt(given), total: Number(given.split('/')[1]) })),
  v.check(({ index, total }) => index >= 1 && index <= total, A_SHARD),
);

/** Accepts one of the words, in any letter case. */
export function choice<const Word extends string>(words: readonly Word[]): v.GenericSchema<Word> {
  const what = `one of ${words.join(', ')}`;
  const known = (given: unknown): unknown =>
    words.find((word) => typeof given === 'string' && word.toLowerCase() === given.toLowerCase());
  return v.pipe(v.any(), v.transform(known), v.picklist(words, what));
}
export const severity = choice(SEVERITIES);

/** Accepts an item or a list. Commas separate a string's items, except in a glob's braces. */
export function list<Item>(
  item: v.GenericSchema<Item>,
): v.GenericSchema<Item | readonly Item[], Item[]> {
  const split = (entry: unknown): unknown[] =>
    typeof entry === 'string'
      ? entry
          .split(/,(?![^{(]*[})])/)
          .map((part) => part.trim())
          .filter(Boolean)
      : [entry];
  return v.pipe(
    v.any(),
    v.transform((value) => [value].flat().flatMap(split)),
    v.array(item),
  );
}
