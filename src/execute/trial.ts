// The verdict policy for one mutant and one test file. Every finding rests on a run of the whole
// file, in order, with the mutant on from the start; flips only search and cross-check.
import type { Failure, Finished, Outcome, RunRequest, Tier } from '../model/runner.ts';
import type { Encounter } from './reach.ts';
import type { Slot } from './slot.ts';

const MIN_FUEL = 100_000;
const FUEL_FACTOR = 10;
/** Stops a run as soon as its fuel is used up. */
const NO_PATIENCE = -1;
/** A flip is tried first only where it costs at most this share of a reload. */
const MAX_FLIP_SHARE = 0.25;
const FLIP_OVERHEAD_MILLISECONDS = 0.5;
/** How much a mutant that is known to hang elsewhere may add to a file's time. */
const GLANCE_MILLISECONDS = 2000;

export type TrialResult =
  | { kind: 'passed'; blocked?: string }
  | { kind: 'failed'; failure: Failure; blocked?: string }
  | { kind: 'hung'; reason: string; test?: string }
  | { kind: 'unmeasured'; reason: string };

interface Selection {
  tier: Tier;
  only?: string[];
}

const isFinished = (outcome: Outcome): outcome is Finished => outcome.kind === 'finished';
const isBad = (outcome: Finished): boolean => outcome.outOfFuel || outcome.failures.length > 0;
const passes = (outcome: Outcome): boolean =>
  isFinished(outcome) && !isBad(outcome) && outcome.testsRun > 0;
const catchesMutant = (outcome: Outcome): boolean =>
  isFinished(outcome) && isBad(outcome) && outcome.mutantReached;

function resultOf({ outOfFuel, failures: [failure], blocked }: Finished): TrialResult {
  const test = failure?.test;
  if (outOfFuel)
    return { kind: 'hung', test, reason: 'It runs on and on without getting nearer to an end' };
  if (failure?.timedOut)
    return { kind: 'hung', test, reason: failure.error.message.split('\n')[0]! };
  return failure ? { kind: 'failed', failure, blocked } : { kind: 'passed', blocked };
}

export class Trial {
  readonly #slot: Slot;
  readonly #encounter: Encounter;
  readonly #mutant: NonNullable<RunRequest['mutant']>;
  readonly #timeoutSeconds: number;
  #wasOverdue = false;

  constructor(
    slot: Slot,
    encounter: Encounter,
    mutant: NonNullable<RunRequest['mutant']>,
    timeoutSeconds: number,
  ) {
    this.#slot = slot;
    this.#encounter = encounter;
    this.#mutant = mutant;
    this.#timeoutSeconds = timeoutSeconds;
  }

  /** Whether a cheap flip over the covering tests suggests that this file will not kill. */
  async looksHarmless(): Promise<boolean> {
    const { baseline, tests, isStatic } = this.#encounter;
    if (isStatic || baseline.leak || tests.length === 0 || this.#slot.loaded !== baseline.file)
      return false;
    const share =
      tests.reduce((sum, test) => sum + test.milliseconds, 0) / baseline.slowestMilliseconds;
    const overhead = FLIP_OVERHEAD_MILLISECONDS / baseline.quickestMilliseconds;
    if (share + overhead > MAX_FLIP_SHARE) return false;
    return passes(await this.#run({ tier: 'flip', only: tests.map(({ key }) => key) }, 'on'));
  }

  /** Whether a run that waits for no hang shows a plain failure. */
  async failsAtAGlance(): Promise<boolean> {
    const { leak, slowestMilliseconds } = this.#encounter.baseline;
    const limit = 2 * slowestMilliseconds + GLANCE_MILLISECONDS;
    const outcome = await this.#run({ tier: leak ? 'fresh' : 'reload' }, 'on', limit, NO_PATIENCE);
    if (leak) this.#slot.forgetFreshRun();
    return isFinished(outcome) && resultOf(outcome).kind === 'failed';
  }

  /** Decides in the warm worker if that can be trusted, and otherwise in a fresh one. */
  async decide(): Promise<TrialResult> {
    if (this.#encounter.baseline.leak) return this.decideFresh();
    const outcome = await this.#run({ tier: 'reload' }, 'on');
    if (isFinished(outcome) && outcome.mutantReached) {
      if (!isBad(outcome) || (await this.#isToBlame(outcome, ['flip', 'reload'])))
        return resultOf(outcome);
    }
    this.#slot.retire();
    return this.decideFresh();
  }

  async decideFresh(): Promise<TrialResult> {
    try {
      return await this.#decideFresh();
    } finally {
      this.#slot.forgetFreshRun();
    }
  }

  async #decideFresh(): Promise<TrialResult> {
    const fresh = { tier: 'fresh' } as const;
    const wasOverdue = this.#wasOverdue;
    let outcome = await this.#run(fresh, 'on');
    // One crash may be somebody else's doing, and one overdue run a busy machine's.
    if (outcome.kind === 'crashed' || (outcome.kind === 'overdue' && !wasOverdue)) {
      outcome = await this.#run(fresh, 'on');
    }
    if (outcome.kind === 'crashed') {
      return {
        kind: 'unmeasured',
        reason:
          'The worker process died each time this mutant was on, as it does when memory runs out',
      };
    }
    if (isFinished(outcome)) {
      if (!outcome.mutantReached)
        return {
          kind: 'unmeasured',
          reason: 'The tests reached it without a mutant, but not with it on',
        };
      if (!isBad(outcome) || (await this.#isToBlame(outcome, ['flip']))) return resultOf(outcome);
    }

    const control = await this.#run(fresh, 'off');
    if (!passes(control))
      return { kind: 'unmeasured', reason: 'Its tests now fail without any mutant as well' };
    // The control shows how slow the machine is right now.
    const limit = this.#limitFor((control as Finished).milliseconds);
    if (isFinished(outcome) || limit > 1.5 * this.#limitFor(0))
      outcome = await this.#run(fresh, 'on', limit);
    if (outcome.kind === 'overdue') {
      return { kind: 'hung', reason: `It added more than ${this.#timeoutSeconds} s to its tests` };
    }
    return isFinished(outcome) && outcome.mutantReached
      ? resultOf(outcome)
      : { kind: 'unmeasured', reason: 'Its tests gave another result on every run' };
  }

  /**
   * A failure counts only if the same tests pass with the mutant off and fail again with it on.
   * The cheapest selection that shows this is enough.
   */
  async #isToBlame(outcome: Finished, tiers: Tier[]): Promise<boolean> {
    const { baseline, tests, isStatic } = this.#encounter;
    const ran = baseline.recording.tests.filter(({ state }) => state === 'passed');
    const witness = ran.find(({ key }) => key === outcome.failures[0]?.test) ?? tests[0] ?? ran[0];
    const only = witness && [witness.key];
    const selections = tiers.flatMap((tier): Selection[] => {
      if (tier === 'flip') return only && !isStatic ? [{ tier, only }] : [];
      return only ? [{ tier, only }, { tier }] : [{ tier }];
    });
    for (const selection of selections) {
      const control = await this.#run(selection, 'off');
      if (!isFinished(control)) return false;
      if (!passes(control)) continue;
      // Fuel has taken its time to be sure, and does not depend on luck.
      if (outcome.outOfFuel) return true;
      const repeat = await this.#run(selection, 'on');
      if (!isFinished(repeat) || catchesMutant(repeat)) return isFinished(repeat);
    }
    return false;
  }

  #limitFor(normalMilliseconds: number): number {
    const normal = Math.max(normalMilliseconds, this.#encounter.baseline.slowestMilliseconds);
    return 2 * normal + this.#timeoutSeconds * 1000;
  }

  async #run(
    selection: Selection,
    mutant: 'on' | 'off',
    limit = this.#limitFor(0),
    timeoutSeconds = this.#timeoutSeconds,
  ): Promise<Outcome> {
    const { file, skip, skipWaits, steps } = this.#encounter.baseline;
    const request: RunRequest = {
      ...selection,
      file,
      skip,
      skipWaits,
      mutant: mutant === 'on' ? this.#mutant : undefined,
      fuel: { steps: MIN_FUEL + FUEL_FACTOR * steps, timeoutSeconds },
      afterMutants: true,
      skipStacks: true,
    };
    const outcome = await this.#slot.run(request, mutant === 'on' ? limit : 10 * limit);
    this.#wasOverdue = outcome.kind === 'overdue';
    return outcome;
  }
}
