// The two committed lists of undetected mutants: the known ones, and accepted debt.
// An entry is one line, in a sorted object, so git merges it and formatters leave it alone.
import * as v from 'valibot';
import { groupedBy } from '../../model/grouped-by.ts';
import { readCommitted, sortedObject, writeCommitted } from '../committed-list.ts';
import { EQUIVALENTS_FILE } from '../equivalents.ts';
import type { Identity } from './identity.ts';

export const KNOWN_FILE = 'flipmut-known.json';
export const WONT_FIX_FILE = 'flipmut-wont-fix.json';
export const COMMITTED_LISTS = [EQUIVALENTS_FILE, KNOWN_FILE, WONT_FIX_FILE];
const KEY = /^(?:([^]*) )?([\da-f]{8})\.([\da-f]{4})(?:\.\d+)?$/;

export interface Entry extends Identity {
  file: string;
  functionName: string;
  key: string;
  /** The change, or in the list of what will not be fixed, the reason. */
  text: string;
}

const CONTENT = v.object({
  version: v.literal(1),
  files: v.record(v.string(), v.record(v.pipe(v.string(), v.regex(KEY)), v.string())),
});

/** Undefined if there is no such file. */
export function readList(root: string, name: string): Entry[] | undefined {
  const content = readCommitted(root, name, CONTENT);
  if (!content) return undefined;
  return Object.entries(content.files).flatMap(([file, entries]) =>
    Object.entries(entries).map(([key, text]) => {
      const [, functionName = '', code = '', context = ''] = KEY.exec(key) ?? [];
      return { file, functionName, code, context, key, text };
    }),
  );
}

export function writeList(root: string, name: string, entries: Entry[]): void {
  const files = sortedObject(
    [...groupedBy(entries, ({ file }) => file)].map(([file, own]) => [
      file,
      sortedObject(own.map(({ key, text }) => [key, text])),
    ]),
  );
  writeCommitted(root, name, { files });
}
