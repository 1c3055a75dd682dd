// The runs behind each verdict of the last report, for `flipmut show`. Losing them costs nothing else.
import path from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { readJson } from '../config/config-file.ts';
import { STATE_FOLDER } from '../config/project.ts';
import type { JudgedRun } from '../model/result.ts';
import type { RunNote } from '../model/verdict.ts';

const fileIn = (root: string): string => path.join(root, STATE_FOLDER, 'runs.json');

export function readRunNotes(root: string): Record<string, RunNote[]> {
  try {
    return { ...(readJson(fileIn(root)) as object) };
  } catch {
    return {};
  }
}

/** A reused verdict keeps the runs that first reached it. */
export function writeRunNotes({ root, files }: JudgedRun, runs: Map<string, RunNote[]>): void {
  const earlier = readRunNotes(root);
  const notes = files.flatMap(({ mutants }) =>
    mutants.map(({ id, reused }) => [id, reused ? earlier[id] : runs.get(id)]),
  );
  try {
    writeFileAtomic.sync(fileIn(root), JSON.stringify(Object.fromEntries(notes)), { fsync: false });
  } catch {
    // The store has already warned of a folder that cannot be written to.
  }
}
