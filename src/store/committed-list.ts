// The files in which a team keeps its decisions about mutants, and which are meant for committing.
import fs from 'node:fs';
import path from 'node:path';
import * as v from 'valibot';
import writeFileAtomic from 'write-file-atomic';
import { readText } from '../analysis/files.ts';
import { readLooseJson } from '../config/json-text.ts';
import { FlipmutError, messageOf } from '../model/errors.ts';

const VERSION = 1;
const CONFLICT_MARKER = /^(?:<{7}|={7}|>{7})/;

/** Undefined if there is no such file. */
export function readCommitted<Content>(
  root: string,
  name: string,
  shape: v.GenericSchema<Content>,
): Content | undefined {
  const file = path.join(root, name);
  if (!fs.existsSync(file)) return undefined;
  try {
    const conflict = readText(file)
      .split(/\r\n?|\n/)
      .findIndex((line) => CONFLICT_MARKER.test(line));
    if (conflict >= 0)
      throw new Error(`line ${conflict + 1} has a merge conflict. Keep the entries of both sides`);
    const content = readLooseJson(file) as { version?: unknown } | null;
    if (Number(content?.version) > VERSION) throw new Error('a newer flipmut wrote it');
    const { success, output, issues } = v.safeParse(shape, content);
    if (success) return output;
    throw new Error(`"${v.getDotPath(issues[0]) ?? 'version'}" is missing or wrong`);
  } catch (error) {
    throw new FlipmutError(
      `${name} could not be read: ${messageOf(error).replace(/\.$/, '')}. The file is left as it is.`,
    );
  }
}

/** Sorted keys let git merge the work of two branches. */
export const sortedObject = <Value>(pairs: [string, Value][]): Record<string, Value> =>
  Object.fromEntries(pairs.toSorted(([a], [b]) => (a < b ? -1 : 1)));

export function writeCommitted(root: string, name: string, content: object): void {
  const text = JSON.stringify({ version: VERSION, ...content }, undefined, 2);
  writeFileAtomic.sync(path.join(root, name), `${text}\n`);
}
