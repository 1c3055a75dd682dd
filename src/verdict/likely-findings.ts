// Which mutants go ahead of their turn, so that the first findings of a long run come early.
import type { PlacedMutant } from '../model/mutant.ts';
import type { Encounter } from './reach.ts';

/** Enough to fill the first screen if half of them survive. */
const AHEAD = 12;
/** A shorter run would gain nothing, and its workers would change files more often. */
const MIN_MUTANTS = 100;
/** How much likelier a mutant is to survive if it did so last time. */
const SURVIVED_BEFORE = 10;

export interface Prospect {
  mutant: PlacedMutant;
  /** The meetings with test files that have no stored result. */
  encounters: Encounter[];
  wasUndetected: boolean;
}

/** Few tests that could notice a mutant make a survivor likely, and few files make it quick to show. */
function meritOf({ encounters, wasUndetected }: Prospect): number {
  let [checks, milliseconds] = [0, 1];
  for (const { baseline, tests, isStatic } of encounters) {
    for (const { assertions = 1 } of isStatic ? baseline.recording.tests : tests)
      checks += Math.min(assertions, 1);
    milliseconds += baseline.quickestMilliseconds;
  }
  return (wasUndetected ? SURVIVED_BEFORE : 1) / (1 + checks) / Math.sqrt(milliseconds);
}

/**
 * At most one mutant for each line, since those of one line make one finding. After a save, the
 * user waits to hear whether the open findings are closed, so all their mutants go first.
 */
export function likelyFindings(prospects: Prospect[], isAfterSave = false): PlacedMutant[] {
  const open = prospects.filter(({ encounters }) => encounters.length > 0);
  const missed = isAfterSave ? open.filter(({ wasUndetected }) => wasUndetected) : [];
  if (missed.length > 0) return missed.map(({ mutant }) => mutant);
  if (open.length < MIN_MUTANTS) return [];
  const byLine = new Map<string, PlacedMutant>();
  const ranked = open
    .map((prospect) => ({ mutant: prospect.mutant, merit: meritOf(prospect) }))
    .toSorted((a, b) => b.merit - a.merit);
  for (const { mutant } of ranked) {
    const line = `${mutant.file}:${mutant.location.start.line}`;
    if (byLine.size < AHEAD && !byLine.has(line)) byLine.set(line, mutant);
  }
  const chosen = new Set(byLine.values());
  return open.map(({ mutant }) => mutant).filter((mutant) => chosen.has(mutant));
}
