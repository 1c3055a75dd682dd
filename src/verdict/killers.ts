// Under `allKillers`, a detected mutant goes on through every test file, to name each test that kills it.
import type { PlacedMutant } from '../model/mutant.ts';
import { relativeTo } from '../model/paths.ts';
import type { Finished, Outcome, Tier } from '../model/run.ts';
import { ALL_FILES } from '../model/test-file.ts';
import { isDetected, type Verdict } from '../model/verdict.ts';
import type { FileBaseline } from './calibration.ts';
import type { Plan } from './plan.ts';
import { judge, outlivesReload, type Evidence, type TrialOrder, type Tried } from './policy.ts';
import type { Encounter } from './reach.ts';
import {
  detects,
  passes,
  testOf,
  type Depth,
  type Detection,
  type Killers,
  type TrialResult,
} from './trial-result.ts';
import type { Trial } from './trial.ts';

/** The most killers in a file that are proven by loading it again. Flips cost little, and have no limit. */
const MAX_RELOADED_PROOFS = 8;
/** No more tests are tried on a mutant that hangs, once they have taken this long in one file. */
const MAX_HANGING_MILLISECONDS = 60_000;

const fails = (outcome: Outcome, test: string): boolean =>
  outcome.kind === 'finished' &&
  outcome.mutantReached &&
  (Boolean(outcome.outOfFuel) || outcome.failures.some((failure) => failure.test === test));

/** Whether a test passes alone holds for every mutant, so the caller keeps it. By file, then by key. */
export type PassingAlone = Map<FileBaseline, Map<string, boolean>>;

/** Finds the killers in a file that is known to detect the mutant. */
class KillerSearch {
  readonly #trial: Trial;
  readonly #encounter: Encounter;
  readonly #tier: Tier;
  readonly #killers: Killers = { proven: [], unproven: [], followers: [], hasUnnamed: false };
  readonly #passingAlone: PassingAlone;
  #canFlip: boolean;
  #reloads = 0;
  #milliseconds = 0;

  constructor(trial: Trial, depth: Depth, passingAlone: PassingAlone) {
    this.#trial = trial;
    this.#encounter = trial.encounter;
    this.#passingAlone = passingAlone;
    this.#tier = depth === 'fresh' ? 'fresh' : trial.tier;
    this.#canFlip = this.#tier === 'reload' && !trial.encounter.isStatic && !trial.mutant.isEdit;
  }

  *find(detection: Detection): Plan<Killers> {
    const killers = this.#killers;
    const first = testOf(detection);
    if (this.#tier === 'plain') yield* this.#findFiles(first);
    else if (first !== undefined || detection.kind === 'failed' || this.#encounter.isStatic)
      yield* this.#findTests(first);
    else yield* this.#findHanging([]);
    killers.hasUnnamed ||= killers.proven.length + killers.unproven.length === 0;
    return killers;
  }

  /** A plain run tells only whether it failed, so each test file gets a run of its own. */
  *#findFiles(first: string | undefined): Plan<void> {
    for (const test of this.#encounter.tests) {
      if (test.key === ALL_FILES) this.#killers.hasUnnamed = true;
      else if (test.key === first) this.#killers.proven.push(first);
      else {
        const result = yield* this.#trial.narrowedTo(test).decide();
        if (detects(result)) {
          if (result.kind === 'hung' || testOf(result) === test.key)
            this.#killers.proven.push(test.key);
          else this.#killers.hasUnnamed = true;
        }
      }
    }
  }

  *#findTests(first: string | undefined): Plan<void> {
    const whole = yield* this.#run({ tier: this.#tier, runsOn: true }, 'on');
    const failures: Finished['failures'] = whole.kind === 'finished' ? whole.failures : [];
    const named = [first, ...failures.map(({ test }) => test)];
    const failing = [...new Set(named.filter((test) => test !== undefined))];
    this.#killers.hasUnnamed = named.includes(undefined);
    if (whole.kind === 'finished' && whole.testsRun === 0) this.#killers.failsBeforeTests = true;
    if (whole.kind !== 'finished' || whole.outOfFuel) return yield* this.#findHanging(failing);

    const reaching = new Set(this.#encounter.tests.map(({ key }) => key));
    // A test that the mutant does not touch is the likeliest to be failing for another's sake.
    for (const test of failing.toSorted((a, b) => +reaching.has(a) - +reaching.has(b))) {
      const mayReload = this.#reloads < MAX_RELOADED_PROOFS;
      const isProven = yield* this.#killsAlone(test, mayReload);
      const isFollower =
        !isProven && mayReload && test !== failing[0] && (yield* this.#follows(test, failing));
      this.#killers[isProven ? 'proven' : isFollower ? 'followers' : 'unproven'].push(test);
    }
  }

  /** A hang ends the run, so the tests that might meet the mutant are tried one by one. */
  *#findHanging(failing: string[]): Plan<void> {
    const { baseline, tests, isStatic } = this.#encounter;
    if (isStatic && failing.length === 0) return;
    const suspects = (isStatic ? baseline.recording.tests : tests)
      .filter(({ state }) => state === 'passed')
      .map(({ key }) => key);
    for (const test of new Set([...failing, ...suspects])) {
      const hasTime = this.#milliseconds < MAX_HANGING_MILLISECONDS;
      if (hasTime && (yield* this.#killsAlone(test, true))) this.#killers.proven.push(test);
      else if (failing.includes(test)) this.#killers.unproven.push(test);
      else if (!hasTime || !(yield* this.#passesAlone(test))) this.#killers.hasUnnamed = true;
    }
  }

  *#killsAlone(test: string, mayReload: boolean): Plan<boolean> {
    if (!mayReload && !this.#canFlip) return false;
    const only = [test];
    const isIndependent = yield* this.#passesAlone(test);
    const isKill = (outcome: Outcome): boolean =>
      outcome.kind === 'overdue' || fails(outcome, test);
    // The run without the mutant shows that nothing is left over from the failures before.
    if (isIndependent && this.#canFlip && passes(yield* this.#run({ tier: 'flip', only }, 'off'))) {
      if (isKill(yield* this.#run({ tier: 'flip', only }, 'on'))) return true;
    }
    if (!mayReload) return false;
    this.#reloads++;
    return isIndependent && isKill(yield* this.#run({ tier: this.#tier, only }, 'on'));
  }

  *#passesAlone(test: string): Plan<boolean> {
    const { baseline } = this.#encounter;
    const known = this.#passingAlone.get(baseline) ?? new Map<string, boolean>();
    this.#passingAlone.set(baseline, known);
    const isPassing =
      known.get(test) ?? passes(yield* this.#run({ tier: this.#tier, only: [test] }, 'off'));
    known.set(test, isPassing);
    return isPassing;
  }

  *#follows(test: string, failing: string[]): Plan<boolean> {
    const keys = this.#encounter.baseline.recording.tests.map(({ key }) => key);
    const only = keys.filter((key) => key === test || !failing.includes(key));
    const outcome = yield* this.#run({ tier: this.#tier, only, runsOn: true }, 'on');
    return (
      keys.includes(test) &&
      outcome.kind === 'finished' &&
      !outcome.outOfFuel &&
      outcome.failures.every((failure) => ![test, undefined].includes(failure.test))
    );
  }

  *#run(...request: Parameters<Trial['run']>): Plan<Outcome> {
    const outcome = yield* this.#trial.run(...request);
    if (outcome.kind === 'finished') this.#milliseconds += outcome.milliseconds;
    else {
      // The worker is gone, and with it the tests that a flip would run.
      this.#canFlip = false;
      if (outcome.kind === 'overdue') this.#milliseconds += MAX_HANGING_MILLISECONDS / 2;
    }
    return outcome;
  }
}

/** Reaches the same status as `judge`, and then fills in who else kills the mutant. */
export function* judgeWithAllKillers(
  mutant: PlacedMutant,
  evidence: Evidence,
  passingAlone: PassingAlone = new Map(),
): Generator<TrialOrder, Verdict, Tried> {
  const live = {
    usual: new Map<Encounter, TrialResult>(),
    fresh: new Map<Encounter, TrialResult>(),
  };
  const policy = judge(mutant, evidence);
  let step = policy.next();
  while (!step.done) {
    const tried: Tried = yield step.value;
    if (tried.result) live[step.value.depth].set(tried.encounter, tried.result);
    step = policy.next(tried);
  }
  const verdict = step.value;
  if (!isDetected(verdict.status)) return verdict;

  const found = new Map<Encounter, Killers | undefined>();
  for (const depth of ['usual', 'fresh'] as const) {
    const knownOf = (encounter: Encounter): TrialResult | undefined =>
      live[depth].get(encounter) ?? evidence.stored(encounter, depth);
    const take = ({ encounter, result }: Tried): void => {
      if (detects(result)) found.set(encounter, result.killers);
      else if (result?.kind === 'unmeasured') found.set(encounter, undefined);
    };
    let among = evidence.encounters.filter((encounter) => {
      if (found.has(encounter) || (depth === 'fresh' && !outlivesReload(mutant, encounter)))
        return false;
      const result = knownOf(encounter);
      // A result from a run that stopped at the first killer is no list of them.
      if (!result || (detects(result) && !result.killers)) return true;
      take({ encounter, result });
      return false;
    });
    const plan = function* (trial: Trial): Plan<TrialResult> {
      const { encounter } = trial;
      const result =
        knownOf(encounter) ?? (yield* depth === 'fresh' ? trial.decideFresh() : trial.decide());
      if (!detects(result)) return result;
      const search = new KillerSearch(trial, depth, passingAlone);
      return { ...result, killers: yield* search.find(result) };
    };
    while (among.length > 0) {
      delete verdict.reused;
      const tried: Tried = yield { among, depth, plan };
      take(tried);
      among = among.filter((encounter) => encounter !== tried.encounter);
    }
  }
  return { ...verdict, ...listsOf(found, verdict, evidence) };
}

/** The first killer stays first, since the verdict's reason is its error. */
function listsOf(
  found: Map<Encounter, Killers | undefined>,
  { killedBy: first = [] }: Verdict,
  { reach, root }: Evidence,
): Partial<Verdict> {
  const idsOf = (...kinds: ('proven' | 'unproven' | 'followers')[]): string[] =>
    [...found]
      .flatMap(([{ baseline }, killers]) =>
        kinds.flatMap((kind) => killers?.[kind] ?? []).map((key) => reach.idOf(baseline, key)),
      )
      .filter((id) => id !== undefined)
      .toSorted((a, b) => Number(a) - Number(b));
  const filesWhere = (failsBeforeTests: true | undefined): string[] =>
    [...found]
      .filter(([, killers]) => killers?.hasUnnamed ?? true)
      .filter(([, killers]) => killers?.failsBeforeTests === failsBeforeTests)
      .map(([{ baseline }]) => relativeTo(root, baseline.file.path) || ALL_FILES)
      .toSorted();
  const unlessEmpty = (list: string[]): string[] | undefined =>
    list.length > 0 ? [...new Set(list)] : undefined;
  return {
    killedBy: unlessEmpty([...first, ...idsOf('proven', 'unproven')]),
    unprovenKillers: unlessEmpty(idsOf('unproven')),
    failedAfterKillers: unlessEmpty(idsOf('followers')),
    killedOnLoadBy: unlessEmpty(filesWhere(true)),
    unnamedKillersIn: unlessEmpty(filesWhere(undefined)),
  };
}
