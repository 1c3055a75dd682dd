// Accepted debt: undetected mutants that a person has decided to leave. They still count in the score.
import type { Codebase } from './codebase.ts';
import type { Entry } from './list-file.ts';
import { matchesOf } from './match.ts';
import { entryOf } from './revise.ts';

/** Sets the marks, or without a reason takes them back. `changed` has the ids whose mark is set or removed. */
export function withWontFix(
  before: Entry[],
  codebase: Codebase,
  targets: { id: string; file: string }[],
  reason?: string,
): { entries: Entry[]; changed: Set<string> } {
  const matches = matchesOf(before, codebase);
  const ids = new Set(targets.map(({ id }) => id));
  const kept = before.flatMap((entry) => {
    const mutant = matches.get(entry);
    // A function's entries have to stay together, also where it has moved.
    return !mutant ? entry : ids.has(mutant.id) ? [] : entryOf(mutant, entry.text);
  });
  const files = [...new Set(targets.map(({ file }) => file))];
  const mutants =
    reason === undefined ? [...matches.values()] : files.flatMap((it) => codebase.mutantsIn(it));
  const chosen = mutants.filter(({ id }) => ids.has(id));
  const added = reason === undefined ? [] : chosen.map((mutant) => entryOf(mutant, reason));
  return { entries: [...kept, ...added], changed: new Set(chosen.map(({ id }) => id)) };
}
