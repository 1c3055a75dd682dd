// What names say about the values that they hold.
import { wordSet, wordsOf } from '../words.ts';

/** Names for one of a closed set of choices. Code is right to list such values one by one. */
const CATEGORIES = wordSet(`
  action align breed category ch channel char city class cmd code color colour command country coupon
  currency day difficulty digit direction encoding env event ext extension flag format gender grade
  hour kind lang language letter level locale method mime mode month op operation operator option
  period permission phase plan platform policy port priority protocol quarter rank region role
  scheme scope season severity shape side sign size species stage state status strategy style suit
  symbol tag theme tier token type unit variant verb version view weekday zone`);
/** Names for free input, which has too many values to list. */
const DATA = wordSet(`
  a arg args b data email expr expression hex input n num number numeral password phrase query raw
  roman s sentence str string text title txt url user username val value word x y`);
/** Values with a meaning of their own, whatever they are passed as. */
const KEYWORDS = wordSet(`
  all any auto default empty false inherit infinity nan no none normal null off on true undefined yes`);
const VERBS = wordSet('align code format grade plan rank sign style tag type view');
const PREPOSITIONS = wordSet('by for from in of parse');
const ANSWERS = /^(?:answer|expected|known|result|test|fixture|cheat|hardcoded|canned|solution)s?$/;

const lastWordOf = (name: string): string => wordsOf(name).at(-1) ?? '';

export const namesCategory = (name: string): boolean => CATEGORIES.has(lastWordOf(name));
export const namesData = (name: string): boolean => DATA.has(lastWordOf(name));
export const namesId = (name: string): boolean => lastWordOf(name) === 'id';
export const namesAnswers = (name: string): boolean =>
  wordsOf(name).some((word) => ANSWERS.test(word));
export const isKeyword = (text: string): boolean => KEYWORDS.has(text.toLowerCase());

/** `monthName` and `daysInMonth` take a month, but `userRole` gives a role. */
export const functionTakesCategory = (name: string): boolean =>
  wordsOf(name).some(
    (word, index, words) =>
      CATEGORIES.has(word) &&
      (PREPOSITIONS.has(words[index - 1] ?? '') || (index < words.length - 1 && !VERBS.has(word))),
  );

/** As `COLORS` and `DAYS_IN_MONTH` do. */
export const tableListsCategory = (name: string): boolean =>
  wordsOf(name).some((word) => CATEGORIES.has(word) || CATEGORIES.has(word.replace(/s$/, '')));
