// Reduces prose and names to terms that can be compared: no filler, no endings, one word a meaning.
import { wordSet, wordsOf } from '../words.ts';

const FILLER = wordSet(`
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
  'multiply multiplication multiplie product',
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

function stemOf(word: string): string {
  if (word.length <= 3) return word;
  const base = word.replace(/ies$|ied$/, 'y').replace(/(?<![su])s$/, '');
  const stem = base
    .replace(/(?<=...)(?:ation|ing|ion|ed|ly|ate|er|e)$/, '')
    .replace(/(?<=....)at$/, '');
  return stem.replace(/(?<=..)([^aeiou\d])\1$/, '$1');
}

const MEANINGS = new Map(
  SYNONYMS.flatMap((group) =>
    group.split(' ').map((word, _, [first]) => [stemOf(word), stemOf(first!)] as const),
  ),
);

export const termsOf = (text: string): Set<string> =>
  new Set(
    wordsOf(text)
      .filter((word) => !FILLER.has(word) && (word.length > 1 || /\d/.test(word)))
      .map((word) => MEANINGS.get(stemOf(word)) ?? stemOf(word)),
  );

export const shared = (a: Set<string>, b: Set<string>): string[] =>
  [...a].filter((term) => b.has(term));
