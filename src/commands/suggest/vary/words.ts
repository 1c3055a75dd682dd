// Other strings for one that the code takes apart.
import { groupedBy } from '../../../model/grouped-by.ts';
import type { Contrast } from '../code/regex-samples.ts';
import type { Vocabulary } from '../code/vocabulary.ts';
import { candidates, type Candidate } from './samples.ts';

/** A word that no code is likely to expect. */
export const UNKNOWN = 'unknown';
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
export function contrastingTexts(own: string | undefined, pattern: Contrast): Candidate[] {
  if (own === undefined) return [];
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
      return text
        ? { text: replaced(at, text), oddness: 0.7, predicate, isMalformed: true, isTargeted: true }
        : [];
    }),
  );
  const isWhole = matching.length === 0 || pattern.matches(own);
  const sampled = pattern.between.slice(0, MAX_BETWEEN).flatMap((sample, rank) => {
    const texts = isWhole ? [JSON.stringify(sample)] : matching.map(([at]) => replaced(at, sample));
    const isMalformed = !pattern.matches(sample);
    return texts.map((text) => ({ text, oddness: 0.8 + rank / 40, isMalformed, isTargeted: true }));
  });
  return [...padded, ...sampled];
}

/** What most often stands between the words of some texts. */
function usualSeparatorIn(texts: string[]): string | undefined {
  const all = texts.flatMap((text) => wordsOf(text).filter((_, at) => at % 2 === 1));
  return [...groupedBy(all, (it) => it)].toSorted((a, b) => b[1].length - a[1].length)[0]?.[0];
}

/** The text with one word replaced, doubled, dropped or added. `known` are the suite's other texts. */
export function rewordings(
  own: string,
  known: string[],
  { numbers, expected }: Vocabulary,
): Candidate[] {
  const usual = usualSeparatorIn([own]) ?? usualSeparatorIn(known);
  if (!usual) return [];
  const separators = expected.filter((it) => wordsOf(it)[1] === it);
  const words = wordsOf(own);
  const malformed = (oddness: number, text: string, predicate?: string): Candidate[] =>
    isUnbalanced(text)
      ? []
      : [{ text: JSON.stringify(text), oddness, predicate, isMalformed: true }];
  const quoted = (word: string): string => `"${word.replace(/["']/g, '')}"`;
  const ofWords = [...words.entries()]
    .filter(([at, word]) => at % 2 === 0 && word && !words[at + 1]?.startsWith('('))
    .slice(0, MAX_WORDS)
    .flatMap(([at, word]) => {
      const replaced = (text: string): string => words.with(at, text).join('');
      const amounts = /^\d+$/.test(word)
        ? [0, -1, ...numbers.slice(0, 2).flatMap((it) => [it, it + 1])]
        : [];
      const keywords = expected.filter((it) => /^\w\w+$/.test(it)).slice(0, MAX_WORDS);
      return [
        ...malformed(1, replaced(UNKNOWN), `has an unknown word in place of ${quoted(word)}`),
        ...malformed(1.05, replaced(word + usual + word), `repeats ${quoted(word)}`),
        ...(words[1] ? malformed(1.1, words.toSpliced(Math.max(at - 1, 0), 2).join('')) : []),
        ...candidates(
          1.2,
          [...amounts, ...keywords].map((it) => JSON.stringify(replaced(String(it)))),
        ),
        ...(words[at + 1] ? separators : []).flatMap((it) =>
          malformed(1, words.with(at + 1, it).join('')),
        ),
      ];
    });
  const others = [...new Set(known.flatMap(wordsIn))].slice(0, MAX_EXTRA_WORDS);
  return [
    ...malformed(1.1, own + usual + UNKNOWN, 'ends in an unknown word'),
    ...ofWords,
    ...others.flatMap((word) =>
      [own + usual + word, word + usual + own].flatMap((it) =>
        malformed(1.2, it, `has an extra ${quoted(word)}`),
      ),
    ),
  ];
}
