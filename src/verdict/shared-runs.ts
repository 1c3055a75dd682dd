// A survivor needs a run of the whole file, since it may spoil a test that never reaches it. But it
// need only be on in the tests that it touches, so survivors that touch other tests can share that run.
import type { Outcome } from '../model/run.ts';
import type { Encounter } from './reach.ts';

/** If the run fails, each of them needs one of its own. */
const MAX_SHARERS = 32;

/** Other processes and files get the edited text for a whole run, and servers are checked by mutant. */
export const canShare = ({ baseline, tests, isStatic }: Encounter): boolean =>
  !isStatic &&
  tests.length > 0 &&
  !baseline.leak &&
  !baseline.file.needsPlain &&
  baseline.recordings.every(
    ({ exclusive, writes, loadedElsewhere }) =>
      !exclusive && writes.length + loadedElsewhere.length === 0,
  );

/** The first, and as many of the others as touch no test in common. */
export function sharersAmong<Each extends { encounter: Encounter }>(waiting: Each[]): Each[] {
  const taken = new Set<string>();
  const sharers: Each[] = [];
  for (const each of waiting) {
    const { tests } = each.encounter;
    if (sharers.length === MAX_SHARERS || tests.some(({ key }) => taken.has(key))) continue;
    for (const { key } of tests) taken.add(key);
    sharers.push(each);
  }
  return sharers;
}

/** The indexes of the mutants that a shared run shows to pass. */
export function passedIn(outcome: Outcome): number[] {
  if (outcome.kind !== 'finished') return [];
  const { failures, outOfFuel, blocked, hadChildren, shared, cleared = [] } = outcome;
  return failures.length > 0 || outOfFuel || blocked || hadChildren || shared ? [] : cleared;
}
