// Every rule by which a mutant gets its verdict. A trial is one mutant against one test file. It
// passes only in a run of the whole file with the mutant on from the start, but one test can fail it.
import { stripVTControlCharacters } from 'node:util';
import type { PlacedMutant } from '../model/mutant.ts';
import { relativeTo } from '../model/paths.ts';
import type { Failure, Finished, Outcome, RunRequest, TestRecord, Tier } from '../model/run.ts';
import { ALL_FILES } from '../model/test-file.ts';
import { SAME_VALUE, type Verdict } from '../model/verdict.ts';
import { stemOf } from './killer-guess.ts';
import type { Killers } from './killers.ts';
import { controlFor, Independence, shortlistOf, type Shortlist } from './likely-killers.ts';
import { statefulPackagesOf } from './observations.ts';
import type { Plan, WorkerView } from './plan.ts';
import type { Encounter, ReachIndex } from './reach.ts';

export const MAX_REASON_LENGTH = 300;
const MIN_FUEL = 100_000;
const FUEL_FACTOR = 10;
/** Stops a run as soon as its fuel is used up. */
const NO_PATIENCE = -1;
/** How much a mutant that is known to hang elsewhere may add to a file's time. */
const GLANCE_MILLISECONDS = 2000;

export type TrialResult =
  | { kind: 'passed'; blocked?: string }
  | { kind: 'failed'; failure: Failure; blocked?: string; killers?: Killers }
  | { kind: 'hung'; reason: string; test?: string; killers?: Killers }
  /** `isFinal` where a colder tier would measure no more. */
  | { kind: 'unmeasured'; reason: string; isFinal?: true }
  /** The command reads the source, but no test loads it. */
  | { kind: 'unloaded' };

/** `fresh` is the extra trial of a mutant that may leave state in a dependency. */
export type Depth = 'usual' | 'fresh';

/** Asks for a trial against any one of some files. A trial that ends undefined has put it off. */
export interface TrialOrder {
  among: Encounter[];
  depth: Depth;
  /** The mutant has passed the tests that it touches there, so a shared run may take the plan's place. */
  mayShare?: boolean;
  plan(trial: Trial): Plan<TrialResult | undefined>;
}

export interface Tried {
  encounter: Encounter;
  result: TrialResult | undefined;
}

export interface Evidence {
  root: string;
  reach: ReachIndex;
  /** The test files that could notice the mutant, the likeliest killer first. */
  encounters: Encounter[];
  stored(encounter: Encounter, depth: Depth): TrialResult | undefined;
}

export const detects = (
  result: TrialResult | undefined,
): result is TrialResult & { kind: 'failed' | 'hung' } =>
  result?.kind === 'failed' || result?.kind === 'hung';

export const testOf = (result: TrialResult & { kind: 'failed' | 'hung' }): string | undefined =>
  result.kind === 'hung' ? result.test : result.failure.test;

export function outlivesReload(
  { setsUp }: PlacedMutant,
  { recordings }: Encounter['baseline'],
): boolean {
  return setsUp.some((name) => !statefulPackagesOf(recordings).includes(name));
}

/** Takes a mutant through the test files that could notice it, until one does. */
export function* judge(
  mutant: PlacedMutant,
  evidence: Evidence,
): Generator<TrialOrder, Verdict, Tried> {
  const { encounters, reach } = evidence;
  const tried: Tried[] = [];
  const has = (kind: TrialResult['kind']): boolean =>
    tried.some(({ result }) => result?.kind === kind);
  const withoutStored = (some: Encounter[], depth: Depth): Encounter[] =>
    some.filter((encounter) => {
      const result = evidence.stored(encounter, depth);
      if (result) tried.push({ encounter, result });
      return !result;
    });
  const open = withoutStored(encounters, 'usual');
  // An earlier run may have left its effect in a dependency that a reload keeps.
  const toConfirm = withoutStored(
    encounters.filter(
      ({ baseline }) =>
        outlivesReload(mutant, baseline) && !baseline.leak && !baseline.file.needsPlain,
    ),
    'fresh',
  );
  const untried = [...open, ...toConfirm];
  const hasNewTests = untried.some(({ baseline }) => !baseline.isReused);
  if (has('failed') || (has('hung') && !hasNewTests) || untried.length === 0) {
    const verdict = verdictOf(mutant, tried, evidence);
    return tried.length > 0 || reach.isReused(mutant) ? { ...verdict, reused: true } : verdict;
  }

  /** Returns whether one of the files detects the mutant. */
  function* tryAll(
    some: Encounter[],
    plan: TrialOrder['plan'],
    depth: Depth = 'usual',
    mayShare?: true,
  ): Generator<TrialOrder, boolean, Tried> {
    for (let among = some; among.length > 0;) {
      const done: Tried = yield { among, depth, plan, mayShare };
      tried.push(done);
      if (detects(done.result)) return true;
      among = among.filter((encounter) => encounter !== done.encounter);
    }
    return false;
  }
  const undecided = (): Encounter[] => {
    const decided = new Set(tried.flatMap(({ encounter, result }) => (result ? [encounter] : [])));
    return open.filter((encounter) => !decided.has(encounter));
  };
  const isDetected =
    has('hung') ||
    (yield* tryAll(open.slice(0, 1), (trial) => trial.search())) ||
    (yield* tryAll(open.slice(1), (trial) => trial.search())) ||
    (yield* tryAll(undecided(), (trial) => trial.decide(), 'usual', true)) ||
    (yield* tryAll(toConfirm, (trial) => trial.decideFresh(), 'fresh'));
  // A failure in any file outranks a hang, so that the order of files cannot change the status.
  if (isDetected && !has('failed')) yield* tryAll(undecided(), (trial) => trial.glance());
  return verdictOf(mutant, tried, evidence);
}

function verdictOf(mutant: PlacedMutant, tried: Tried[], { root, reach }: Evidence): Verdict {
  const noteOn = (blocked?: string): string | undefined =>
    blocked && `The file guard blocked a change to ${relativeTo(root, blocked) || '.'}`;
  const order = ['failed', 'hung', 'unmeasured'];
  const [decisive] = order.flatMap((kind) => tried.filter(({ result }) => result?.kind === kind));
  const result = decisive?.result;
  if (result?.kind === 'unmeasured') return { status: 'RuntimeError', statusReason: result.reason };
  if (result?.kind === 'failed' || result?.kind === 'hung') {
    const { baseline } = decisive!.encounter;
    const id = reach.idOf(baseline, testOf(result));
    const killedBy = id === undefined ? undefined : [id];
    if (result.kind === 'hung') return { status: 'Timeout', statusReason: result.reason, killedBy };
    const message = stripVTControlCharacters(result.failure.error.message).slice(
      0,
      MAX_REASON_LENGTH,
    );
    const where =
      killedBy || baseline.file.needsPlain ? '' : `${relativeTo(root, baseline.file.path)}: `;
    const statusReason = [noteOn(result.blocked), where + message].filter(Boolean).join('. ');
    return { status: 'Killed', statusReason, killedBy };
  }
  if (reach.isBypassed(mutant)) {
    const statusReason =
      'Out of reach: the tests load this file past the instrumenter, as an external module, through a plugin that replaces its text, or through a program other than Node';
    return { status: 'RuntimeError', statusReason };
  }
  const isUnloaded = tried.length > 0 && tried.every((each) => each.result?.kind === 'unloaded');
  if (!reach.isReached(mutant) || isUnloaded) return { status: 'NoCoverage' };
  const statusReason =
    tried.length === 0
      ? SAME_VALUE
      : noteOn(
          tried
            .map((each) => (each.result?.kind === 'passed' ? each.result.blocked : ''))
            .find(Boolean),
        );
  return { status: 'Survived', statusReason };
}

type Selection = Pick<
  RunRequest,
  'tier' | 'only' | 'tripwire' | 'mayBeRepeat' | 'runsOn' | 'isTraced' | 'mutantByTest'
>;

const isFinished = (outcome: Outcome): outcome is Finished => outcome.kind === 'finished';
const isBad = (outcome: Finished): boolean => outcome.outOfFuel || outcome.failures.length > 0;
export const passes = (outcome: Outcome): outcome is Finished =>
  isFinished(outcome) && !isBad(outcome) && outcome.testsRun > 0;
const failsAlike = (outcome: Outcome, { test, timedOut }: Failure): outcome is Finished =>
  isFinished(outcome) &&
  !outcome.outOfFuel &&
  outcome.failures[0]?.test === test &&
  outcome.failures[0]?.timedOut === timedOut;
const unmeasured = (reason: string): TrialResult => ({ kind: 'unmeasured', reason });

function resultOf({ outOfFuel, failures: [failure], blocked }: Finished): TrialResult {
  const test = failure?.test;
  if (outOfFuel)
    return { kind: 'hung', test, reason: 'It runs on and on without getting nearer to an end' };
  if (failure?.timedOut)
    return { kind: 'hung', test, reason: failure.error.message.split('\n')[0]! };
  return failure ? { kind: 'failed', failure, blocked } : { kind: 'passed', blocked };
}

export class Trial {
  /** The keys of the file's tests that have killed the mutant before, or its neighbours. */
  guesses: string[] = [];
  readonly #worker: WorkerView;
  readonly #encounter: Encounter;
  readonly #mutant: NonNullable<RunRequest['mutant']>;
  readonly #timeoutSeconds: number;

  constructor(
    worker: WorkerView,
    encounter: Encounter,
    mutant: NonNullable<RunRequest['mutant']>,
    timeoutSeconds: number,
  ) {
    this.#worker = worker;
    this.#encounter = encounter;
    this.#mutant = mutant;
    this.#timeoutSeconds = timeoutSeconds;
  }

  get encounter(): Encounter {
    return this.#encounter;
  }

  /** The same trial against one file of a group of plain runs. */
  narrowedTo(test: TestRecord): Trial {
    const encounter = { ...this.#encounter, tests: [test], isStatic: false };
    return new Trial(this.#worker, encounter, this.#mutant, this.#timeoutSeconds);
  }

  /** One run, from which it concludes nothing. */
  *run(selection: Selection, mutant: 'on' | 'off'): Plan<Outcome> {
    return yield* this.#run(selection, mutant);
  }

  /**
   * Tries the likeliest killers alone, and else the whole file. The file is put off if
   * all the tests that the mutant touches pass.
   */
  *search(): Plan<TrialResult | undefined> {
    const { baseline } = this.#encounter;
    const canFlip = this.#worker.flippable === baseline.file;
    const list = !this.#mutant.isEdit && shortlistOf(this.#encounter, this.guesses, canFlip);
    if (!list) return yield* this.decide();
    const { tier, only } = list;
    const outcome = yield* this.#run({ tier, only }, 'on', undefined, NO_PATIENCE);
    if (outcome.kind === 'overdue') return yield* this.decideFresh(true);
    if (isFinished(outcome) && outcome.mutantReached && !outcome.outOfFuel) {
      if (passes(outcome) && list.isComplete) return undefined;
      if (isBad(outcome)) {
        const decides = yield* this.#failsInWholeFile(outcome, list);
        Independence.of(baseline).misses += decides ? -1 : 1;
        if (decides) return resultOf(outcome);
      }
    }
    return yield* this.decide();
  }

  /**
   * A test that fails apart from its file would fail in it too, if without the mutant it takes the
   * same path in both places, and if it needs none of the tests in which the mutant acts before it.
   */
  *#failsInWholeFile({ failures: [failure] }: Finished, list: Shortlist): Plan<boolean> {
    const { tier, inOrder } = list;
    const { baseline } = this.#encounter;
    const test = baseline.recording.tests.find(({ key }) => key === failure!.test);
    // A test that is left out could fail before this one hangs, which is another status.
    if (!test || (failure!.timedOut && !inOrder.includes(test))) return false;
    const { standsAlone } = Independence.of(baseline);
    const { tests, mustStandAlone } = controlFor(baseline, test, list);
    const only = tests.map(({ key }) => key);
    const trace = tests.reduce((sum, each) => sum + each.trace!, 0);
    const control = (on: Tier): Plan<Outcome> =>
      this.#run({ tier: on, only, isTraced: true }, 'off');
    const isAsInWholeFile = (outcome: Outcome): boolean =>
      passes(outcome) && outcome.trace === trace;
    if (mustStandAlone && standsAlone.get(test.key) === false) return false;
    if (tier === 'reload' || (mustStandAlone && !standsAlone.has(test.key))) {
      const isAlike = isAsInWholeFile(yield* control('reload'));
      if (mustStandAlone) standsAlone.set(test.key, isAlike);
      if (!isAlike) return false;
    }
    if (tier === 'flip' && !isAsInWholeFile(yield* control(tier))) return false;
    const repeat = yield* this.#run({ tier, only }, 'on', undefined, NO_PATIENCE);
    return failsAlike(repeat, failure!) && repeat.mutantReached;
  }

  /** One run of the whole file, in which each test has the mutant that touches it. */
  *share(mutantByTest: RunRequest['mutantByTest']): Plan<Outcome> {
    return yield* this.#run({ tier: 'reload', mutantByTest }, 'on', undefined, NO_PATIENCE);
  }

  /** Decides only if a run that waits for no hang shows a plain failure. */
  *glance(): Plan<TrialResult | undefined> {
    const { leak, slowestMilliseconds, file } = this.#encounter.baseline;
    const limit = 2 * slowestMilliseconds + GLANCE_MILLISECONDS;
    const outcome = yield* this.#run(
      { tier: file.needsPlain ? 'plain' : leak ? 'fresh' : 'reload' },
      'on',
      limit,
      NO_PATIENCE,
    );
    return isFinished(outcome) && resultOf(outcome).kind === 'failed'
      ? yield* this.decide()
      : undefined;
  }

  /** Undefined if the run shows nothing. */
  *failsOnce(tier: Tier): Plan<boolean | undefined> {
    const outcome = yield* this.#run({ tier }, 'on');
    return isFinished(outcome) && outcome.mutantReached ? isBad(outcome) : undefined;
  }

  /** Decides in the warm worker if that can be trusted, and otherwise in a fresh one. */
  *decide(): Plan<TrialResult> {
    if (this.#encounter.baseline.file.needsPlain) return yield* this.decidePlain();
    if (this.#encounter.baseline.leak) return yield* this.decideFresh();
    const outcome = yield* this.#run({ tier: 'reload' }, 'on');
    if (isFinished(outcome) && outcome.mutantReached) {
      if (!isBad(outcome) || (yield* this.#isToBlame(outcome, ['flip', 'reload'])))
        return resultOf(outcome);
    }
    yield 'retire';
    return yield* this.decideFresh(outcome.kind === 'overdue');
  }

  *decideFresh(wasOverdue = false): Plan<TrialResult> {
    const fresh = { tier: 'fresh' } as const;
    let outcome = yield* this.#run(fresh, 'on');
    // One crash may be somebody else's doing, and one overdue run a busy machine's.
    if (outcome.kind === 'crashed' || (outcome.kind === 'overdue' && !wasOverdue))
      outcome = yield* this.#run(fresh, 'on');
    if (outcome.kind === 'crashed')
      return {
        kind: 'unmeasured',
        reason:
          'The worker process died each time this mutant was on, as it does when memory runs out',
        isFinal: true,
      };
    if (isFinished(outcome)) {
      if (!outcome.mutantReached)
        return unmeasured('The tests reached it without a mutant, but not with it on');
      if (!isBad(outcome) || (yield* this.#isToBlame(outcome, ['flip']))) return resultOf(outcome);
    }

    const control = yield* this.#run(fresh, 'off');
    if (!passes(control)) return unmeasured('Its tests now fail without any mutant as well');
    // The control shows how slow the machine is right now.
    const limit = this.#limitFor(control.milliseconds);
    if (isFinished(outcome) || limit > 1.5 * this.#limitFor(0))
      outcome = yield* this.#run(fresh, 'on', limit);
    if (outcome.kind === 'overdue') return this.#overdue();
    return isFinished(outcome) && outcome.mutantReached
      ? resultOf(outcome)
      : unmeasured('Its tests gave another result on every run');
  }

  /** The likeliest file goes first and alone. A part of the suite counts only if it passes without the mutant. */
  *decidePlain(): Plan<TrialResult> {
    const { tests, isStatic } = this.#encounter;
    const plain = { tier: 'plain' } as const;
    if (isStatic) {
      const tripwire = { ...plain, tripwire: this.#mutant.path, mayBeRepeat: true };
      if (passes(yield* this.#run(tripwire, 'off'))) return { kind: 'unloaded' };
    }
    const isNamesake = (key: string): number => Number(stemOf(key) === stemOf(this.#mutant.path));
    const files = tests.map(({ key }) => key).toSorted((a, b) => isNamesake(b) - isNamesake(a));
    const isKnown = files.length > 0 && !files.includes(ALL_FILES);
    const parts = isKnown
      ? [files.slice(0, 1), files.slice(1)].filter((part) => part.length > 0)
      : [];
    let result: TrialResult = { kind: 'passed' };
    for (const only of parts) {
      result = yield* this.#decidePlain({ ...plain, only });
      if (result.kind !== 'passed') break;
    }
    return isKnown && result.kind !== 'unmeasured' ? result : yield* this.#decidePlain(plain);
  }

  *#decidePlain(selection: Selection): Plan<TrialResult> {
    const first = yield* this.#run(selection, 'on');
    if (isFinished(first) && !first.mutantReached)
      return unmeasured(
        'The edit never reached the tests: the command did not read the file, as when a build is skipped or cached',
      );
    if (passes(first)) return resultOf(first);
    const control = yield* this.#run({ ...selection, mayBeRepeat: isFinished(first) }, 'off');
    if (!passes(control)) return unmeasured('Its tests now fail without any mutant as well');
    // The control shows how slow the machine is right now.
    const limit = this.#limitFor(control.milliseconds);
    const repeats = isFinished(first) || limit > 1.5 * this.#limitFor(0);
    const last = repeats ? yield* this.#run(selection, 'on', limit) : first;
    return isFinished(last) ? resultOf(last) : this.#overdue();
  }

  #overdue(): TrialResult {
    return { kind: 'hung', reason: `It added more than ${this.#timeoutSeconds} s to its tests` };
  }

  /**
   * A failure counts only if the same tests pass with the mutant off and fail again with it on.
   * The cheapest selection that shows this is enough.
   */
  *#isToBlame(outcome: Finished, tiers: Tier[]): Plan<boolean> {
    const { baseline, tests, isStatic } = this.#encounter;
    const ran = baseline.recording.tests.filter(({ state }) => state === 'passed');
    const witness = ran.find(({ key }) => key === outcome.failures[0]?.test) ?? tests[0] ?? ran[0];
    const only = witness && [witness.key];
    const [failure] = outcome.failures;
    if (isStatic && tiers.includes('reload') && failure?.test !== undefined && !outcome.outOfFuel) {
      // The mutant is still in what is loaded, so the repeat needs no reload if it goes first.
      const repeat = yield* this.#run({ tier: 'flip', only }, 'on');
      if (!isFinished(repeat)) return false;
      const isSame =
        failsAlike(repeat, failure) && repeat.failures[0]!.error.message === failure.error.message;
      if (isSame && passes(yield* this.#run({ tier: 'reload', only }, 'off'))) return true;
    }
    const selections = tiers.flatMap((tier): Selection[] => {
      if (tier === 'flip') return only && !isStatic ? [{ tier, only }] : [];
      return only ? [{ tier, only }, { tier }] : [{ tier }];
    });
    for (const selection of selections) {
      const control = yield* this.#run(selection, 'off');
      if (!isFinished(control)) return false;
      if (!passes(control)) continue;
      // Fuel has taken its time to be sure, and does not depend on luck.
      if (outcome.outOfFuel) return true;
      const repeat = yield* this.#run(selection, 'on');
      if (!isFinished(repeat)) return false;
      if (isBad(repeat) && repeat.mutantReached) return true;
    }
    return false;
  }

  #limitFor(normalMilliseconds: number): number {
    const normal = Math.max(normalMilliseconds, this.#encounter.baseline.slowestMilliseconds);
    return 2 * normal + this.#timeoutSeconds * 1000;
  }

  *#run(
    selection: Selection,
    mutant: 'on' | 'off',
    limit = this.#limitFor(0),
    timeoutSeconds = this.#timeoutSeconds,
  ): Plan<Outcome> {
    const { file, skip, only, skipWaits, steps, needsNewProcess, recordings } =
      this.#encounter.baseline;
    if (needsNewProcess && selection.tier === 'fresh') yield 'retire';
    const request: RunRequest = {
      only,
      ...selection,
      file,
      skip,
      skipWaits,
      statefulPackages: statefulPackagesOf(recordings),
      loadsUnmutated: !this.#encounter.isStatic && !this.#mutant.isEdit,
      afterMutants: true,
      skipStacks: true,
      mutant: mutant === 'on' ? this.#mutant : undefined,
      fuel: { steps: MIN_FUEL + FUEL_FACTOR * steps, timeoutSeconds },
    };
    return yield { request, limitMilliseconds: mutant === 'on' ? limit : 10 * limit };
  }
}
