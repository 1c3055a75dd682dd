// What `known --update` and `known --prune` make of the list, given a run.
import type { Codebase } from './codebase.ts';
import type { Identified } from './inventory.ts';
import type { Entry } from './list-file.ts';
import { matchesOf } from './match.ts';
import { functionOf } from './moves.ts';

export interface Revision {
  entries: Entry[];
  added: number;
  killed: number;
  /** Entries whose code no longer exists. */
  gone: number;
  /** Entries that were kept because the run says nothing of them. */
  unjudged: number;
}

export interface RevisionSettings {
  adds: boolean;
  /** Whether the run has judged enough to tell that an entry without a mutant has none anywhere. */
  provesGone(entry: Entry): boolean;
}

export function entryOf(mutant: Identified, text = mutant.description): Entry {
  const { file, functionName, code, context, key } = mutant;
  return { file, functionName, code, context, key, text };
}

export function revised(
  before: Entry[],
  codebase: Codebase,
  { adds, provesGone }: RevisionSettings,
): Revision {
  const matches = matchesOf(before, codebase);
  const revision: Revision = { entries: [], added: 0, killed: 0, gone: 0, unjudged: 0 };
  const hasCopies = ({ file, functionName, code, id }: Identified): boolean =>
    codebase.mutantsIn(file, functionName).some((other) => other.code === code && other.id !== id);
  for (const entry of before) {
    const mutant = matches.get(entry);
    const outcome = mutant ? codebase.outcomeOf(mutant) : 'unjudged';
    if (outcome === 'detected') revision.killed++;
    else if (!mutant && codebase.functionsIn(entry.file) && provesGone(entry)) revision.gone++;
    else {
      if (outcome === 'unjudged') revision.unjudged++;
      // A line is rewritten only where that helps to match it, so that diffs stay small.
      const isRenewed =
        adds &&
        mutant &&
        (functionOf(mutant) !== functionOf(entry) ||
          mutant.code !== entry.code ||
          hasCopies(mutant));
      revision.entries.push(isRenewed ? entryOf(mutant, entry.text) : entry);
    }
  }
  const listed = new Set(matches.values());
  for (const mutant of adds ? codebase.undetected() : []) {
    if (listed.has(mutant)) continue;
    revision.entries.push(entryOf(mutant));
    revision.added++;
  }
  return revision;
}
