// Cheap runs that only choose which trial to make next. They can put one off, and never decide it.
import type { TestRecord } from '../model/run.ts';
import type { Plan } from './plan.ts';
import { isFinished, passes, resultOf, type TrialResult } from './trial-result.ts';
import type { Trial } from './trial.ts';

/** The share of a whole file's time that a screening run may take. */
const MAX_SCREENING_SHARE = 0.25;
/** How much a mutant that is known to hang elsewhere may add to a file's time. */
const AFTER_HANG_MILLISECONDS = 2000;

const timeOf = (tests: TestRecord[]): number =>
  tests.reduce((sum, test) => sum + (test.quickest ?? test.milliseconds), 0);

/** Puts the file off if the few tests that the mutant touches pass, since another file may kill it. */
export function* screen(trial: Trial): Plan<TrialResult | undefined> {
  const { baseline, tests, isStatic } = trial.encounter;
  const whole = baseline.quickestMilliseconds;
  const tier = trial.worker.flippable === baseline.file ? 'flip' : 'reload';
  const loading = tier === 'flip' ? 0 : Math.max(0, whole - timeOf(baseline.recording.tests));
  const isCheap = tests.length > 0 && loading + timeOf(tests) <= MAX_SCREENING_SHARE * whole;
  if (isCheap && !isStatic && !trial.mutant.isEdit && trial.tier === 'reload') {
    const only = tests.map(({ key }) => key);
    if (passes(yield* trial.run({ tier, only }, 'on', { stopWhenOutOfFuel: true })))
      return undefined;
  }
  return yield* trial.decide();
}

/** Makes the trial only if a run that waits for no hang shows an ordinary failure. */
export function* checkForFailureAfterHang(trial: Trial): Plan<TrialResult | undefined> {
  const milliseconds = 2 * trial.encounter.baseline.slowestMilliseconds + AFTER_HANG_MILLISECONDS;
  const limits = { milliseconds, stopWhenOutOfFuel: true };
  const outcome = yield* trial.run({ tier: trial.tier }, 'on', limits);
  const hasFailed = isFinished(outcome) && resultOf(outcome).kind === 'failed';
  return hasFailed ? yield* trial.decide() : undefined;
}
