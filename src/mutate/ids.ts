import { hash } from 'node:crypto';
import { endOf, startOf } from '../analysis/path.ts';
import type { Candidate } from './candidates.ts';

const ID_LENGTH = 10;
const SNIPPET_LENGTH = 80;

/**
 * Makes the ids of one file. An id depends on the function's name, the code and the edit, never on
 * a position, and identical edits within a function are told apart by their order.
 */
export function idMaker(
  file: string,
): (candidate: Candidate, source: string, functionName: string) => string {
  const occurrences = new Map<string, number>();
  const snippet = (text: string, start = 0, end = text.length): string =>
    text
      .slice(start, Math.min(end, start + 4 * SNIPPET_LENGTH))
      .replace(/\s+/g, '')
      .slice(0, SNIPPET_LENGTH);
  return ({ path: { node }, edit, operators }, source, functionName) => {
    const original = snippet(source, startOf(node), endOf(node));
    const key = [file, functionName, operators[0].name, original, snippet(edit.text)].join('\n');
    const occurrence = occurrences.get(key) ?? 0;
    occurrences.set(key, occurrence + 1);
    return hash('sha1', `${key}\n${occurrence}`).slice(0, ID_LENGTH);
  };
}
