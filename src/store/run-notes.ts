// The runs behind each verdict of the last report, for `flipmut show`.
import * as v from 'valibot';
import type { JudgedRun } from '../model/result.ts';
import type { RunNote } from '../model/verdict.ts';
import { sideFile } from '../config/side-file.ts';

const text = v.string();
const NOTE = v.looseObject({ file: text, tier: text, mutant: text, outcome: text });
const FILE = sideFile(
  'runs.json',
  v.record(text, v.array(v.custom<RunNote>((note) => v.is(NOTE, note)))),
);

export const readRunNotes = (root: string): Record<string, RunNote[]> => FILE.read(root) ?? {};

/** A reused verdict keeps the runs that first reached it. */
export function writeRunNotes({ root, files }: JudgedRun, runs: Map<string, RunNote[]>): void {
  const earlier = readRunNotes(root);
  const notes = files.flatMap(({ mutants }) =>
    mutants.map(({ id, reused }) => [id, reused ? earlier[id] : runs.get(id)]),
  );
  FILE.write(root, Object.fromEntries(notes));
}
