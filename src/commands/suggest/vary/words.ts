// Other strings for one that the code takes apart.
import type { Contrast } from '../code/regex-samples.ts';
import type { Vocabulary } from '../code/vocabulary.ts';
import { candidates, type Candidate } from './samples.ts';

const MAX_WORDS = 6;
const MAX_EXTRA_WORDS = 10;
const MAX_BETWEEN = 5;

/** A text's words, and what stands between them. Every second item is such a separator. */
export const wordsOf = (text: string): string[] => text.split(/([\s,;/|()?&=]+)/);

const wordsIn = (text: string): string[] =>
  wordsOf(text).filter((word, at) => at % 2 === 0 && word);

/** An open bracket or quote shows that a string was cut in a way that nobody would write. */
const isUnbalanced = (text: string): boolean =>
  text.split('(').length !== text.split(')').length || text.split('"').length % 2 === 0;

/** The text with a word on which a regular expression and its mutant differ. */
export function contrastingTexts(own: string, pattern: Contrast): Candidate[] {
  const words = wordsOf(own);
  const matching = [...words.entries()]
    .filter(([at, word]) => at % 2 === 0 && word && pattern.matches(word))
    .slice(0, 2);
  const replaced = (at: number, word: string): string =>
    JSON.stringify(words.with(at, word).join(''));
  const padded = matching.flatMap(([at, word]) =>
    (['before', 'after'] as const).flatMap((side) => {
      const texts = [...'x!'].map((extra) => (side === 'before' ? extra + word : word + extra));
      const text = texts.find(pattern.differsOn);
      const predicate = `has an extra character ${side} "${word}"`;
      return text ? { text: replaced(at, text), oddness: 0.7, predicate } : [];
    }),
  );
  const isWhole = matching.length === 0 || pattern.matches(own);
  return [
    ...padded,
    ...pattern.between
      .slice(0, MAX_BETWEEN)
      .flatMap((text, rank) =>
        candidates(
          0.8 + rank / 40,
          isWhole ? [JSON.stringify(text)] : matching.map(([at]) => replaced(at, text)),
        ),
      ),
  ];
}

/** The text with one word replaced, doubled, dropped or added. `known` are the suite's other texts. */
export function rewordings(own: string, known: string[], { numbers }: Vocabulary): Candidate[] {
  if (!known.some((it) => wordsOf(it).length > 1)) return [];
  const words = wordsOf(own);
  const told = (oddness: number, text: string, predicate: string, word?: string): Candidate[] => {
    const about = word === undefined ? '' : ` "${word.replace(/["']/g, '')}"`;
    return isUnbalanced(text)
      ? []
      : [{ text: JSON.stringify(text), oddness, predicate: predicate + about }];
  };
  const ofWords = [...words.entries()]
    .filter(([at, word]) => at % 2 === 0 && word && !words[at + 1]?.startsWith('('))
    .slice(0, MAX_WORDS)
    .flatMap(([at, word]) => {
      const replaced = (text: string): string => words.with(at, text).join('');
      const amounts = /^\d+$/.test(word)
        ? [0, -1, ...numbers.slice(0, 2).flatMap((it) => [it, it + 1])]
        : [];
      return [
        ...told(1, replaced(`${word} ${word}`), 'repeats', word),
        ...(words.length > 1
          ? told(1, words.toSpliced(Math.max(at - 1, 0), 2).join(''), 'lacks', word)
          : []),
        ...told(1.4, replaced('invalid'), 'has an unknown word in place of', word),
        ...candidates(
          1.2,
          amounts.map((it) => JSON.stringify(replaced(String(it)))),
        ),
      ];
    });
  const others = [...new Set(known.flatMap(wordsIn))].slice(0, MAX_EXTRA_WORDS);
  return [
    ...told(1, `${own} invalid`, 'ends in an unknown word'),
    ...ofWords,
    ...others.flatMap((word) => told(1.2, `${own} ${word}`, 'has an extra', word)),
  ];
}
