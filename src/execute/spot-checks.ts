import path from 'node:path';
import type { FileBaseline } from '../verdict/calibration.ts';
import type { Plan } from '../verdict/plan.ts';
import { check, type Claim } from '../verdict/spot-checks.ts';
import { detects, type TrialResult } from '../verdict/trial-result.ts';
import { Trial } from '../verdict/trial.ts';
import type { Pool } from './pool.ts';
import { isUnmeasurable } from './worker.ts';

export interface CheckSettings {
  root: string;
  timeoutSeconds: number;
}

export interface Disagreement {
  result: TrialResult;
  /** The fastest tier that gives the plain verdict. */
  tier: 'fresh' | 'plain';
}

export const withoutShortcuts = (baseline: FileBaseline): FileBaseline => ({
  ...baseline,
  skipWaits: false,
  isRepeatable: false,
  needsNewProcess: true,
});

/** Checks one claim by a real edit. Undefined where that measures nothing. */
export function spotCheck(
  pool: Pool,
  { mutant, baseline, isKill }: Claim,
  { root, timeoutSeconds }: CheckSettings,
): Promise<'agrees' | Disagreement | undefined> {
  const encounter = { baseline: withoutShortcuts(baseline), tests: [], isStatic: true };
  const switched = { ...mutant, path: path.join(root, mutant.file) };
  function* plan(trial: Trial): Plan<'agrees' | Disagreement | undefined> {
    const result = yield* check(isKill, trial);
    if (typeof result !== 'object') return result;
    const isFreshRight = !baseline.stepDown && detects(yield* trial.decideFresh()) !== isKill;
    return { result, tier: isFreshRight ? 'fresh' : 'plain' };
  }
  return pool.use([baseline.file], (slot) =>
    slot
      .follow(plan(new Trial(slot, encounter, switched, timeoutSeconds)))
      .catch((error: unknown) => (isUnmeasurable(error) ? undefined : Promise.reject(error))),
  );
}
