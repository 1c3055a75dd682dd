// The mutants that a person has marked as equivalent, in a file that is meant for committing.
import fs from 'node:fs';
import path from 'node:path';
import * as v from 'valibot';
import writeFileAtomic from 'write-file-atomic';
import { readJson } from '../config/config-file.ts';
import type { InstrumentedFile } from '../mutate/instrument.ts';
import { FlipmutError, messageOf } from '../model/errors.ts';
import type { PlacedMutant } from '../model/mutant.ts';
import { SourceParts } from './source-parts.ts';

export const EQUIVALENTS_FILE = 'flipmut-equivalents.json';
const VERSION = 1;

const Marks = v.record(
  v.string(),
  v.looseObject({ file: v.string(), reason: v.string(), code: v.string() }),
);
type Marks = v.InferOutput<typeof Marks>;

export function readMarks(root: string): Marks {
  const file = path.join(root, EQUIVALENTS_FILE);
  if (!fs.existsSync(file)) return {};
  try {
    const { version, mutants } = readJson(file) as { version?: number; mutants?: unknown };
    if (Number(version) > VERSION) throw new Error('a newer flipmut wrote it');
    const parsed = v.safeParse(Marks, mutants);
    if (!parsed.success)
      throw new Error(`"${v.getDotPath(parsed.issues[0]) ?? 'mutants'}" is missing or wrong`);
    return parsed.output;
  } catch (error) {
    throw new FlipmutError(
      `${EQUIVALENTS_FILE} could not be read: ${messageOf(error)}. Fix the file, or upgrade flipmut if it is sound.`,
    );
  }
}

export function writeMarks(root: string, marks: Marks): void {
  const mutants = Object.fromEntries(
    Object.entries(marks).toSorted(([a], [b]) => (a < b ? -1 : 1)),
  );
  writeFileAtomic.sync(
    path.join(root, EQUIVALENTS_FILE),
    `${JSON.stringify({ version: VERSION, mutants }, undefined, 2)}\n`,
  );
}

export function markOf(
  mutant: PlacedMutant,
  instrumented: InstrumentedFile,
  reason: string,
): Marks[string] {
  const { file, functionName, edit } = mutant;
  const change = `${instrumented.source.slice(edit.start, edit.end)} → ${edit.text}`
    .replace(/\s+/g, ' ')
    .slice(0, 200);
  return {
    file,
    function: functionName,
    change,
    reason,
    code: SourceParts.of(instrumented).surroundingsOf(mutant),
  };
}

export const markedReason = ({ reason }: Marks[string]): string =>
  `Marked as equivalent: ${reason}`;

/** Ignores each marked mutant whose function is as it was when it was marked. */
export function applyMarks(root: string, sources: InstrumentedFile[]): void {
  const marks = readMarks(root);
  for (const source of sources) {
    for (const mutant of source.mutants) {
      const mark = marks[mutant.id];
      if (mutant.isMarked) mutant.ignored = undefined;
      mutant.isMarked =
        mark && !mutant.ignored && mark.code === SourceParts.of(source).surroundingsOf(mutant);
      if (mutant.isMarked) mutant.ignored = markedReason(mark!);
    }
  }
}
