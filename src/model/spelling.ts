import { closest, distance } from 'fastest-levenshtein';

/** A sentence that names the nearest choice, or nothing when none is near. */
export function didYouMean(word: string, choices: readonly string[], prefix = ''): string {
  if (choices.length === 0) return '';
  const nearest = closest(word, choices);
  const isNear = distance(word, nearest) <= Math.max(2, word.length / 3);
  return isNear ? ` Did you mean ${prefix}${nearest}?` : '';
}

export const plural = (count: number, noun: string): string =>
  `${count.toLocaleString('en-US')} ${noun}${count === 1 ? '' : 's'}`;

/** Rounded down, so that a score below a threshold never reads as meeting it. */
export const percent = (value: number | null): string =>
  value === null ? '-' : `${(Math.floor(value * 10 + 1e-9) / 10).toFixed(1)}%`;
