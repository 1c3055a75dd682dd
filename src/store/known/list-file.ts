// The two committed lists of undetected mutants: those that are known, and those that stay.
// An entry is one line, in a sorted object, so git merges it and formatters leave it alone.
import fs from 'node:fs';
import path from 'node:path';
import * as v from 'valibot';
import writeFileAtomic from 'write-file-atomic';
import { readText } from '../../analysis/files.ts';
import { readLooseJson } from '../../config/json-text.ts';
import { FlipmutError, messageOf } from '../../model/errors.ts';
import { groupedBy } from '../../model/grouped-by.ts';
import { EQUIVALENTS_FILE } from '../equivalents.ts';
import type { Identity } from './identity.ts';

export const KNOWN_FILE = 'flipmut-known.json';
export const WONT_FIX_FILE = 'flipmut-wont-fix.json';
export const COMMITTED_LISTS = [EQUIVALENTS_FILE, KNOWN_FILE, WONT_FIX_FILE];
const VERSION = 1;
const KEY = /^(?:([^]*) )?([\da-f]{8})\.([\da-f]{4})(?:\.\d+)?$/;
const CONFLICT_MARKER = /^(?:<{7}|={7}|>{7})/;

export interface Entry extends Identity {
  file: string;
  functionName: string;
  key: string;
  /** The change, or in the list of what will not be fixed, the reason. */
  text: string;
}

const Content = v.object({
  version: v.literal(VERSION),
  files: v.record(v.string(), v.record(v.pipe(v.string(), v.regex(KEY)), v.string())),
});

function parse(file: string): Entry[] {
  const conflict = readText(file)
    .split(/\r\n?|\n/)
    .findIndex((line) => CONFLICT_MARKER.test(line));
  if (conflict >= 0)
    throw new Error(`line ${conflict + 1} has a merge conflict. Keep the entries of both sides`);
  const content = readLooseJson(file) as { version?: unknown } | null;
  if (Number(content?.version) > VERSION) throw new Error('a newer flipmut wrote it');
  const parsed = v.safeParse(Content, content);
  if (!parsed.success)
    throw new Error(`"${v.getDotPath(parsed.issues[0]) ?? 'version'}" is missing or wrong`);
  return Object.entries(parsed.output.files).flatMap(([source, entries]) =>
    Object.entries(entries).map(([key, text]) => {
      const [, functionName = '', code = '', context = ''] = KEY.exec(key)!;
      return { file: source, functionName, code, context, key, text };
    }),
  );
}

/** Undefined if there is no such file. */
export function readList(root: string, name: string): Entry[] | undefined {
  const file = path.join(root, name);
  try {
    return fs.existsSync(file) ? parse(file) : undefined;
  } catch (error) {
    throw new FlipmutError(
      `${name} could not be read: ${messageOf(error).replace(/\.$/, '')}. The file is left as it is.`,
    );
  }
}

const sortedObject = <Value>(pairs: [string, Value][]): Record<string, Value> =>
  Object.fromEntries(pairs.toSorted(([a], [b]) => (a < b ? -1 : 1)));

export function writeList(root: string, name: string, entries: Entry[]): void {
  const files = sortedObject(
    [...groupedBy(entries, ({ file }) => file)].map(([file, own]) => [
      file,
      sortedObject(own.map(({ key, text }) => [key, text])),
    ]),
  );
  writeFileAtomic.sync(
    path.join(root, name),
    `${JSON.stringify({ version: VERSION, files }, undefined, 2)}\n`,
  );
}
