// Which verdicts of a run are checked by a real edit, and what a difference means.
import type { PlacedMutant } from '../model/mutant.ts';
import type { FileBaseline } from './calibration.ts';
import type { Plan } from './plan.ts';
import { detects, fails, isFinished, type TrialResult } from './trial-result.ts';
import type { Trial } from './trial.ts';

/** What a warm worker, a shortcut or the store has said of one mutant and one test file. */
export interface Claim {
  mutant: PlacedMutant;
  baseline: FileBaseline;
  isKill: boolean;
}

/** A command takes longer to start than any worker, and a check is not there to find hangs. */
const SLACK_MILLISECONDS = 120_000;

/** Survivors and kills in turn, each from the test file with the fewest checks, since faults go by file. */
export function* claimsToCheck(survivors: Claim[][], kills: Claim[]): Generator<Claim> {
  const counts = new Map<FileBaseline, number>();
  const countOf = ({ baseline }: Claim): number => counts.get(baseline) ?? 0;
  const take = (claims: Claim[]): Claim => {
    const claim = claims.reduce((best, each) => (countOf(each) < countOf(best) ? each : best));
    counts.set(claim.baseline, countOf(claim) + 1);
    return claim;
  };
  const killsLeft = new Set(kills);
  for (let index = 0; index < survivors.length || killsLeft.size > 0; index++) {
    const survivor = survivors[index];
    if (survivor) yield take(survivor);
    if (killsLeft.size === 0) continue;
    const kill = take([...killsLeft]);
    killsLeft.delete(kill);
    yield kill;
  }
}

/** The plain result where it contradicts the claim, or undefined where nothing was measured. */
export function* check(isKill: boolean, trial: Trial): Plan<'agrees' | TrialResult | undefined> {
  const milliseconds = 10 * trial.encounter.baseline.slowestMilliseconds + SLACK_MILLISECONDS;
  const outcome = yield* trial.run({ tier: 'plain' }, 'on', { milliseconds });
  if (isFinished(outcome) && fails(outcome) === isKill) return 'agrees';
  // One run is enough to agree, but it takes a whole trial to overrule.
  const result = yield* trial.decidePlain();
  if (result.kind === 'unmeasured') return undefined;
  return detects(result) === isKill ? 'agrees' : result;
}
