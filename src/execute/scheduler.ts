import path from 'node:path';
import type { PlacedMutant } from '../model/mutant.ts';
import { relativeTo } from '../model/paths.ts';
import type { Outcome, RunRequest } from '../model/run.ts';
import type { RunNote, Verdict } from '../model/verdict.ts';
import type { FileBaseline } from '../verdict/calibration.ts';
import { KillerGuess } from '../verdict/killer-guess.ts';
import { judgeWithAllKillers, type PassingAlone } from '../verdict/killers.ts';
import { judge, type Evidence, type Tried, type TrialOrder } from '../verdict/policy.ts';
import type { Encounter, ReachIndex } from '../verdict/reach.ts';
import { detects, unmeasured } from '../verdict/trial-result.ts';
import { Trial } from '../verdict/trial.ts';
import { followLanes } from './lanes.ts';
import type { Pool } from './pool.ts';
import { tierOf } from './profiler.ts';
import type { Recall } from './recall.ts';
import { isUnmeasurable } from './worker.ts';

/** Enough mutants are under way at once that a worker finds more work for the file it has loaded. */
const LANES = 128;

function endingOf(outcome: Outcome): RunNote['outcome'] {
  if (outcome.kind !== 'finished') return outcome.kind;
  if (outcome.outOfFuel) return 'endless';
  return outcome.failures.length > 0 ? 'failed' : 'passed';
}

export interface Decision {
  verdict: Verdict;
  runs: RunNote[];
  /** The test file that detects the mutant. */
  by?: FileBaseline;
}

export interface SchedulerSettings {
  root: string;
  timeoutSeconds: number;
  recall?: Recall;
  allKillers?: boolean;
}

/** Finds workers for the trials that the policy asks for, and decides nothing. */
export class Scheduler {
  readonly #pool: Pool;
  readonly #reach: ReachIndex;
  readonly #settings: SchedulerSettings;
  readonly #guess = new KillerGuess();
  readonly #passingAlone: PassingAlone = new Map();

  constructor(pool: Pool, reach: ReachIndex, settings: SchedulerSettings) {
    this.#pool = pool;
    this.#reach = reach;
    this.#settings = settings;
  }

  /** With fewer `lanes` the mutants are finished closer to their given order, but more slowly. */
  async judgeAll(
    mutants: PlacedMutant[],
    onVerdict: (mutant: PlacedMutant, decision: Decision) => void,
    lanes = LANES,
  ): Promise<void> {
    const open = mutants.filter((mutant) => {
      const first = this.#policyFor(mutant, this.#reach.encountersOf(mutant)).next();
      if (first.done)
        onVerdict(mutant, {
          verdict: first.value,
          runs: [],
          by: this.#storedKiller(mutant),
        });
      return !first.done;
    });
    await followLanes(open, lanes, async (mutant, stepAside) =>
      onVerdict(mutant, await this.#judge(mutant, stepAside)),
    );
  }

  async #judge(mutant: PlacedMutant, stepAside: () => void): Promise<Decision> {
    const runs: RunNote[] = [];
    const lastKiller = this.#settings.recall?.lastKillerOf(mutant)?.path;
    const ranked = this.#guess.rank(mutant, this.#reach.encountersOf(mutant), lastKiller);
    const policy = this.#policyFor(mutant, ranked);
    const all: Tried[] = [];
    let step = policy.next();
    while (!step.done) {
      if (all.length === 1) stepAside();
      const tried = await this.#try(mutant, step.value, runs);
      all.push(tried);
      step = policy.next(tried);
    }
    const by = all.findLast(({ result }) => detects(result))?.encounter.baseline;
    return { verdict: step.value, runs, by };
  }

  #storedKiller(mutant: PlacedMutant): FileBaseline | undefined {
    return this.#reach
      .encountersOf(mutant)
      .find(({ baseline }) =>
        detects(this.#settings.recall?.resultOf(mutant, baseline.file, 'usual')),
      )?.baseline;
  }

  #policyFor(mutant: PlacedMutant, encounters: Encounter[]): ReturnType<typeof judge> {
    const { root, recall, allKillers } = this.#settings;
    const stored: Evidence['stored'] = ({ baseline }, depth) =>
      recall?.resultOf(mutant, baseline.file, depth);
    const evidence = { root, encounters, reach: this.#reach, stored };
    return allKillers
      ? judgeWithAllKillers(mutant, evidence, this.#passingAlone)
      : judge(mutant, evidence);
  }

  #try(mutant: PlacedMutant, order: TrialOrder, runs: RunNote[]): Promise<Tried> {
    const { root, timeoutSeconds, recall } = this.#settings;
    const { index, edit, isEdit } = mutant;
    const switched = { index, path: path.join(root, mutant.file), edit, isEdit };
    const byFile = new Map(order.among.map((encounter) => [encounter.baseline.file, encounter]));
    const note = ({ file, tier, only, mutant: on }: RunRequest, outcome: Outcome): void =>
      void runs.push({
        file: relativeTo(root, file.path),
        tier: tierOf(tier, on),
        tests: only?.length,
        mutant: on ? 'on' : 'off',
        outcome: endingOf(outcome),
      });
    return this.#pool.use(
      byFile.keys(),
      async (slot, file) => {
        const encounter = byFile.get(file)!;
        const result = await slot
          .follow(order.plan(new Trial(slot, encounter, switched, timeoutSeconds)), note)
          .catch((error: unknown) =>
            isUnmeasurable(error) ? unmeasured(error.message) : Promise.reject(error),
          );
        if (result && result.kind !== 'unmeasured')
          recall?.keepResult(mutant, file, order.depth, result);
        if (detects(result)) this.#guess.learn(mutant, file);
        return { encounter, result };
      },
      order,
    );
  }
}
