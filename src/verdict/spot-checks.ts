// Which verdicts of a run are reached again in a colder tier, and what a difference means.
import type { PlacedMutant } from '../model/mutant.ts';
import type { FileBaseline } from './calibration.ts';
import type { Plan } from './plan.ts';
import { detects, type Trial, type TrialResult } from './policy.ts';

/** What a warm worker, or a shortcut past it, has said of one mutant and one test file. */
export interface Claim {
  mutant: PlacedMutant;
  baseline: FileBaseline;
  isKill: boolean;
}

export type ColderTier = 'fresh' | 'plain';

/** Each in turn takes the test file that has had the fewest so far, since a fault shows by file. */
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
    if (survivors[index]) yield take(survivors[index]!);
    if (killsLeft.size === 0) continue;
    const kill = take([...killsLeft]);
    killsLeft.delete(kill);
    yield kill;
  }
}

export type CheckResult = { agrees: true } | { agrees: false; needs: ColderTier } | undefined;

/** `trials` take no shortcut. Undefined where the colder tier measures nothing. */
export function* check(
  { isKill }: Claim,
  tier: ColderTier,
  trials: Record<ColderTier, Trial>,
): Plan<CheckResult> {
  const differs = (result: TrialResult): boolean =>
    result.kind !== 'unmeasured' && detects(result) !== isKill;
  if ((yield* trials[tier].failsOnce(tier)) === isKill) return { agrees: true };
  // One run is enough to agree, but it takes a whole trial to overrule.
  const result = yield* tier === 'plain' ? trials.plain.decidePlain() : trials.fresh.decideFresh();
  if (!differs(result)) return result.kind === 'unmeasured' ? undefined : { agrees: true };
  const isFreshRight = tier === 'fresh' || differs(yield* trials.fresh.decideFresh());
  return { agrees: false, needs: isFreshRight ? 'fresh' : 'plain' };
}
