// The sound path: one mutant against one test file. Only a run of the whole file decides, from a
// clean start and with the mutant on throughout. Flips serve as controls, and never as the verdict.
import type { Finished, Outcome, RunRequest, TestRecord, Tier } from '../model/run.ts';
import { ALL_FILES } from '../model/test-file.ts';
import { stemOf } from './killer-guess.ts';
import type { Plan, WorkerView } from './plan.ts';
import type { Encounter } from './reach.ts';
import {
  fails,
  isFinished,
  passes,
  resultOf,
  unmeasured,
  type TrialResult,
} from './trial-result.ts';

const MIN_FUEL = 100_000;
const FUEL_FACTOR = 10;
/** Both runners' default. */
const USUAL_TEST_LIMIT_MILLISECONDS = 5000;
const FAILS_UNMUTATED = 'Its tests now fail without any mutant as well';

export type Selection = Pick<
  RunRequest,
  'tier' | 'only' | 'tripwire' | 'mayBeRepeat' | 'maySwitch' | 'runsOn'
>;

interface Limits {
  milliseconds?: number;
  stopWhenOutOfFuel?: boolean;
  inRealTime?: boolean;
}

export class Trial {
  readonly worker: WorkerView;
  readonly encounter: Encounter;
  readonly mutant: NonNullable<RunRequest['mutant']>;
  readonly #timeoutSeconds: number;

  constructor(
    worker: WorkerView,
    encounter: Encounter,
    mutant: NonNullable<RunRequest['mutant']>,
    timeoutSeconds: number,
  ) {
    this.worker = worker;
    this.encounter = encounter;
    this.mutant = mutant;
    this.#timeoutSeconds = timeoutSeconds;
  }

  /** The fastest tier whose runs can decide for this test file. */
  get tier(): Tier {
    const tier = this.encounter.baseline.stepDown?.tier ?? 'reload';
    return tier === 'rerun' ? 'fresh' : tier;
  }

  /** The same trial against one file of a group of plain runs. */
  narrowedTo(test: TestRecord): Trial {
    const encounter = { ...this.encounter, tests: [test], isStatic: false };
    return new Trial(this.worker, encounter, this.mutant, this.#timeoutSeconds);
  }

  /** Decides on the file's own tier if that can be trusted, and otherwise on a colder one. */
  *decide(): Plan<TrialResult> {
    if (this.tier === 'plain') return yield* this.#decideGroup();
    if (this.tier === 'fresh') return yield* this.decideFresh();
    const outcome = yield* this.run({ tier: 'reload' }, 'on');
    if (isFinished(outcome) && outcome.mutantReached) {
      if (outcome.outOfFuel === 'long') return yield* this.#decideLong(outcome);
      if (!fails(outcome) || (yield* this.#isToBlame(outcome, ['flip', 'reload'])))
        return resultOf(outcome);
    }
    yield 'retire';
    return yield* this.decideFresh(outcome.kind);
  }

  *decideFresh(earlier?: Outcome['kind']): Plan<TrialResult> {
    const fresh = { tier: 'fresh' } as const;
    let outcome = yield* this.run(fresh, 'on');
    // One crash may be somebody else's doing, and one overdue run a busy machine's.
    if (!isFinished(outcome) && outcome.kind !== earlier) outcome = yield* this.run(fresh, 'on');
    if (outcome.kind === 'crashed')
      return yield* this.#lastResort('The worker process died each time this mutant was on');
    if (isFinished(outcome)) {
      if (!outcome.mutantReached)
        return yield* this.#lastResort('The tests reached it without a mutant, but not with it on');
      if (outcome.outOfFuel === 'long') return yield* this.#decideLong(outcome);
      if (!fails(outcome) || (yield* this.#isToBlame(outcome, ['flip']))) return resultOf(outcome);
    }

    const control = yield* this.run(fresh, 'off');
    if (!passes(control)) return yield* this.#lastResort(FAILS_UNMUTATED);
    // The control shows how slow the machine is right now.
    const milliseconds = this.#limitFor(control.milliseconds);
    if (isFinished(outcome) || milliseconds > 1.5 * this.#limitFor(0))
      outcome = yield* this.run(fresh, 'on', { milliseconds });
    if (outcome.kind === 'overdue') return this.#overdue(this.#timeoutSeconds);
    return isFinished(outcome) && outcome.mutantReached
      ? resultOf(outcome)
      : yield* this.#lastResort('Its tests gave another result on every run');
  }

  /** The project's own command, with the real edit, on a test file of any tier. */
  *decidePlain(timeoutSeconds = this.#timeoutSeconds): Plan<TrialResult> {
    const { skip, only } = this.encounter.baseline;
    if (skip.length > 0 || only)
      return unmeasured('The test command cannot leave out single tests');
    // How long the command takes is not known before it has run.
    const control = yield* this.run({ tier: 'plain', mayBeRepeat: true }, 'off');
    if (!passes(control)) return unmeasured(FAILS_UNMUTATED);
    return yield* this.#decideByCommand({ tier: 'plain' }, timeoutSeconds, control.milliseconds);
  }

  /** One run, from which nothing is concluded. */
  *run(selection: Selection, mutant: 'on' | 'off', limits: Limits = {}): Plan<Outcome> {
    const { file, skip, only, skipWaits, steps, needsNewProcess } = this.encounter.baseline;
    const { milliseconds = this.#limitFor(0), stopWhenOutOfFuel, inRealTime } = limits;
    if (needsNewProcess && selection.tier === 'fresh') yield 'retire';
    const request: RunRequest = {
      only,
      ...selection,
      file,
      skip,
      skipWaits: skipWaits && !inRealTime,
      loadsUnmutated: !this.encounter.isStatic && !this.mutant.isEdit,
      afterMutants: true,
      skipStacks: true,
      mutant: mutant === 'on' ? this.mutant : undefined,
      fuel: { steps: MIN_FUEL + FUEL_FACTOR * steps, stopsAtOnce: stopWhenOutOfFuel },
    };
    return yield { request, limitMilliseconds: (mutant === 'on' ? 1 : 10) * milliseconds };
  }

  /** Instrumented code is slower, so only the real edit shows whether a long run ends in its test's time. */
  *#decideLong(outcome: Finished): Plan<TrialResult> {
    const { testLimit = USUAL_TEST_LIMIT_MILLISECONDS } = outcome;
    const plain = yield* this.decidePlain(Math.min(this.#timeoutSeconds, testLimit / 1000));
    if (plain.kind === 'unmeasured') return resultOf(outcome);
    return plain.kind === 'hung' ? { ...plain, test: outcome.failures[0]?.test } : plain;
  }

  *#lastResort(reason: string): Plan<TrialResult> {
    const plain = yield* this.decidePlain();
    return plain.kind === 'unmeasured' ? unmeasured(reason) : plain;
  }

  /** The likeliest file of a group goes first and alone. */
  *#decideGroup(): Plan<TrialResult> {
    const { tests, isStatic } = this.encounter;
    const plain = { tier: 'plain', maySwitch: !this.mutant.isEdit } as const;
    if (isStatic) {
      const tripwire = { ...plain, tripwire: this.mutant.path, mayBeRepeat: true };
      if (passes(yield* this.run(tripwire, 'off'))) return { kind: 'unloaded' };
    }
    const isNamesake = (key: string): number => Number(stemOf(key) === stemOf(this.mutant.path));
    const files = tests.map(({ key }) => key).toSorted((a, b) => isNamesake(b) - isNamesake(a));
    if (files.length === 0 || files.includes(ALL_FILES)) return yield* this.#decideByCommand(plain);
    for (const only of [files.slice(0, 1), files.slice(1)].filter((part) => part.length > 0)) {
      const result = yield* this.#decideByCommand({ ...plain, only });
      // A part of the suite may pass only after the rest.
      if (result.kind === 'unmeasured') return yield* this.#decideByCommand(plain);
      if (result.kind !== 'passed') return result;
    }
    return { kind: 'passed' };
  }

  *#decideByCommand(
    selection: Selection,
    timeoutSeconds = this.#timeoutSeconds,
    usualMilliseconds = 0,
  ): Plan<TrialResult> {
    const usualLimit = this.#limitFor(usualMilliseconds, timeoutSeconds);
    const first = yield* this.run(selection, 'on', { milliseconds: usualLimit });
    if (passes(first)) return resultOf(first);
    const control = yield* this.run({ ...selection, mayBeRepeat: isFinished(first) }, 'off');
    if (!passes(control)) return unmeasured(FAILS_UNMUTATED);
    // The control shows how slow the machine is right now.
    const milliseconds = this.#limitFor(control.milliseconds, timeoutSeconds);
    const repeats = isFinished(first) || milliseconds > 1.5 * usualLimit;
    const last = repeats ? yield* this.run(selection, 'on', { milliseconds }) : first;
    return isFinished(last) ? resultOf(last) : this.#overdue(timeoutSeconds);
  }

  #overdue(seconds: number): TrialResult {
    return { kind: 'hung', reason: `It added more than ${seconds} s to its tests` };
  }

  /**
   * A failure counts only if the same tests pass with the mutant off and fail again with it on.
   * The cheapest selection that shows this is enough.
   */
  *#isToBlame(outcome: Finished, tiers: Tier[]): Plan<boolean> {
    const { baseline, tests, isStatic } = this.encounter;
    const [failure] = outcome.failures;
    const ran = baseline.recording.tests.filter(({ state }) => state === 'passed');
    const witness = ran.find(({ key }) => key === failure?.test) ?? tests[0] ?? ran[0];
    const only = witness && [witness.key];
    const isOrdinary = failure?.test !== undefined && !outcome.outOfFuel && !failure.timedOut;
    // A failure may be due to skipped waits, but a promise that nothing can settle is not.
    const again = (selection: Selection): Plan<Outcome> =>
      this.run(selection, 'on', { inRealTime: !failure?.timedOut });
    const failsAlike = (repeat: Outcome): boolean =>
      isFinished(repeat) &&
      repeat.failures[0]?.test === failure?.test &&
      repeat.failures[0]?.error.message === failure?.error.message;

    // Each run of the rerun tier is isolated by the runner itself, so the baseline is its control.
    if (baseline.stepDown?.tier === 'rerun') {
      const repeat = isOrdinary && (yield* again({ tier: 'fresh' }));
      // The guard refuses nothing in the baseline, so a refusal needs a control of its own.
      return repeat && isFinished(repeat) && failsAlike(repeat) && !repeat.blocked;
    }
    if (isStatic && isOrdinary && tiers.includes('reload')) {
      // The mutant is still in what is loaded, so the repeat needs no reload if it goes first.
      const repeat = yield* again({ tier: 'flip', only });
      if (!isFinished(repeat)) return false;
      if (failsAlike(repeat) && passes(yield* this.run({ tier: 'reload', only }, 'off')))
        return true;
    }
    const selections = tiers.flatMap((tier): Selection[] => {
      if (tier === 'flip') return only && !isStatic ? [{ tier, only }] : [];
      return only ? [{ tier, only }, { tier }] : [{ tier }];
    });
    for (const selection of selections) {
      const control = yield* this.run(selection, 'off');
      if (!isFinished(control)) return false;
      if (!passes(control)) continue;
      // A loop that was shown to be endless does not depend on luck.
      if (outcome.outOfFuel) return true;
      const repeat = yield* again(selection);
      if (!isFinished(repeat)) return false;
      if (fails(repeat) && repeat.mutantReached) return true;
    }
    return false;
  }

  #limitFor(usualMilliseconds: number, timeoutSeconds = this.#timeoutSeconds): number {
    const usual = Math.max(usualMilliseconds, this.encounter.baseline.slowestMilliseconds);
    return 2 * usual + timeoutSeconds * 1000;
  }
}
