// Pairs the entries of a list with mutants. An entry stands for one mutant, so a new copy of a
// known gap finds none left.
import { groupedBy } from '../../model/grouped-by.ts';
import type { Codebase, Detection } from './codebase.ts';
import type { Identified } from './inventory.ts';
import type { Entry } from './list-file.ts';
import { functionOf, movesOf } from './moves.ts';

export type Matches = Map<Entry, Identified>;

/** An entry goes to a detected mutant last, since that is what takes it off the list. */
const CLAIMS: Detection[] = ['undetected', 'unjudged', 'detected'];

function matchFunction(entries: Entry[], mutants: Identified[], codebase: Codebase): Matches {
  const matches: Matches = new Map();
  const byCode = groupedBy(mutants, ({ code }) => code);
  const byOtherCode = groupedBy(mutants, ({ otherCode }) => otherCode ?? '');
  const taken = new Set<Identified>();
  const round = (fits: (entry: Entry, mutant: Identified) => boolean, claims = CLAIMS): void => {
    for (const outcome of claims) {
      for (const entry of entries) {
        if (matches.has(entry)) continue;
        const isFree = (mutant: Identified): boolean =>
          !taken.has(mutant) && codebase.outcomeOf(mutant) === outcome && fits(entry, mutant);
        const found =
          byCode.get(entry.code)?.find(isFree) ?? byOtherCode.get(entry.code)?.find(isFree);
        if (!found) continue;
        matches.set(entry, found);
        taken.add(found);
      }
    }
  };
  round((entry, { key }) => entry.key === key, ['undetected', 'unjudged']);
  round((entry, { context }) => entry.context === context);
  round(() => true);
  return matches;
}

/** `wanted` spares the parsing of files whose entries are of no interest. */
export function matchesOf(
  entries: Entry[],
  codebase: Codebase,
  wanted = (_ofOneFunction: Entry[]): boolean => true,
): Matches {
  const pairs = [...groupedBy(entries, functionOf).values()].filter(wanted).flatMap((own) => {
    const functions = codebase.functionsIn(own[0].file);
    return functions ? { entries: own, mutants: functions.get(own[0].functionName) ?? [] } : [];
  });
  const vanished = pairs.filter(({ mutants }) => mutants.length === 0).map((pair) => pair.entries);
  return new Map(
    [...pairs, ...movesOf(vanished, entries, codebase)].flatMap((pair) => [
      ...matchFunction(pair.entries, pair.mutants, codebase),
    ]),
  );
}

/** By id, the entry of each judged mutant that has one. */
export function entriesOfJudged(entries: Entry[], codebase: Codebase): Map<string, Entry> {
  if (entries.length === 0) return new Map();
  const listed = new Set(entries.map(functionOf));
  const undetected = codebase.undetected();
  const strays = new Set(
    undetected.filter((mutant) => !listed.has(functionOf(mutant))).map(({ code }) => code),
  );
  const matches = matchesOf(entries, codebase, (own) =>
    own.some(({ file, code }) => codebase.isJudged(file) || strays.has(code)),
  );
  const byId = new Map([...matches].map(([entry, { id }]) => [id, entry]));
  for (const { id, twin = '' } of undetected) {
    const entry = byId.get(id) ?? byId.get(twin);
    if (entry) byId.set(id, entry);
  }
  return byId;
}
