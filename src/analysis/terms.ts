// Reduces prose and names to terms that can be compared: no filler, no endings, one word a meaning.
import { stemmer } from 'stemmer';

/** The words of a sentence or a name, in lower case: `parseURLPath` gives parse, url and path. */
export const wordsOf = (text: string): string[] =>
  text
    .replace(/(\p{Ll}|\d)(\p{Lu})|(\p{Lu})(\p{Lu}\p{Ll}{2})/gu, '$1$3 $2$4')
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu) ?? [];

const FILLER = wordsOf(`
  a about all also an and any are as at be been both but by call called can case cases correct
  correctly create do does each eg else expect expected for from function get give given gives handle
  handled handles handling has have if implement in input into is it its least may method most must
  no not of on one only or other output proper properly result results return returned returns s
  same shall should so such support supports take takes test tests than that the their them then
  there these they this to two use used uses using value values was we when where which while will
  with without work works would write`);

const SYNONYMS = [
  'error throw thrown exception reject fail failure raise invalid refuse',
  'empty blank',
  'add sum plus addition',
  'subtract minus subtraction difference',
  'multiply multiplication product',
  'divide division quotient',
  'remove delete strip drop trim',
  'zero 0',
  'max maximum',
  'min minimum',
  'uppercase upper capital',
  'lowercase lower',
  'space whitespace',
  'number numeric digit integer',
];

const MEANINGS = new Map(
  SYNONYMS.map(wordsOf).flatMap(([first = '', ...others]) =>
    others.map((word) => [stemmer(word), stemmer(first)] as const),
  ),
);

export const termsOf = (text: string): Set<string> =>
  new Set(
    wordsOf(text)
      .filter((word) => !FILLER.includes(word) && (word.length > 1 || /\d/.test(word)))
      .map(stemmer)
      .map((stem) => MEANINGS.get(stem) ?? stem),
  );

export const shared = (a: Set<string>, b: Set<string>): string[] =>
  [...a].filter((term) => b.has(term));
