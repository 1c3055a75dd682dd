// The mutants that a person has marked as equivalent, in a file that is meant for committing.
import * as v from 'valibot';
import type { PlacedMutant } from '../model/mutant.ts';
import type { InstrumentedFile } from '../mutate/instrument.ts';
import { readCommitted, sortedObject, writeCommitted } from './committed-list.ts';
import { SourceParts } from './source-parts.ts';

export const EQUIVALENTS_FILE = 'flipmut-equivalents.json';

const MARKS = v.record(
  v.string(),
  v.looseObject({ file: v.string(), reason: v.string(), code: v.string() }),
);
export type Marks = v.InferOutput<typeof MARKS>;

export const readMarks = (root: string): Marks =>
  readCommitted(root, EQUIVALENTS_FILE, v.object({ mutants: MARKS }))?.mutants ?? {};

export const writeMarks = (root: string, marks: Marks): void =>
  writeCommitted(root, EQUIVALENTS_FILE, { mutants: sortedObject(Object.entries(marks)) });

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
      if (mark && mutant.isMarked) mutant.ignored = markedReason(mark);
    }
  }
}
