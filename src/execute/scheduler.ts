import path from 'node:path';
import type { PlacedMutant } from '../model/mutant.ts';
import { relativeTo } from '../model/paths.ts';
import type { Outcome, RunRequest } from '../model/run.ts';
import type { TestFile } from '../model/test-file.ts';
import type { RunNote, Verdict } from '../model/verdict.ts';
import type { FileBaseline } from '../verdict/calibration.ts';
import { KillerGuess } from '../verdict/killer-guess.ts';
import { judgeWithAllKillers } from '../verdict/killers.ts';
import { detects, judge, testOf, Trial, type Tried, type TrialOrder } from '../verdict/policy.ts';
import type { Encounter, ReachIndex } from '../verdict/reach.ts';
import { canShare, passedIn } from '../verdict/shared-runs.ts';
import { followLanes } from './lanes.ts';
import type { Pool } from './pool.ts';
import { tierOf } from './profiler.ts';
import type { Recall } from './recall.ts';
import type { Slot } from './slot.ts';
import { SpoiltServer } from './turns.ts';
import { WaitingRoom, type Sharer } from './waiting-room.ts';

/** Enough mutants are under way at once that a worker finds more work for the file it has loaded. */
const LANES = 128;

function endingOf(outcome: Outcome): RunNote['outcome'] {
  if (outcome.kind !== 'finished') return outcome.kind;
  if (outcome.outOfFuel) return 'endless';
  return outcome.failures.length > 0 ? 'failed' : 'passed';
}

function unmeasuredIfSpoilt(error: unknown): Tried['result'] {
  if (error instanceof SpoiltServer)
    return { kind: 'unmeasured', reason: error.message, isFinal: true };
  throw error;
}

export interface Decision {
  verdict: Verdict;
  runs: RunNote[];
  /** The test file that detects the mutant. */
  by?: FileBaseline;
  /** The files in which warm workers measured nothing, if a plain run still might. */
  unmeasuredIn?: TestFile[];
}

export interface SchedulerSettings {
  root: string;
  timeoutSeconds: number;
  recall?: Recall;
  allKillers?: boolean;
}

/** One mutant's trial against one test file, as the policy has asked for it. */
interface Task extends Sharer {
  order: TrialOrder;
  runs: RunNote[];
}

/** Finds workers for the trials that the policy asks for. It decides nothing. */
export class Scheduler {
  readonly #pool: Pool;
  readonly #reach: ReachIndex;
  readonly #settings: SchedulerSettings;
  readonly #guess = new KillerGuess();
  readonly #waitingRoom: WaitingRoom<Task, Tried>;

  constructor(pool: Pool, reach: ReachIndex, settings: SchedulerSettings) {
    this.#pool = pool;
    this.#reach = reach;
    this.#settings = settings;
    this.#waitingRoom = new WaitingRoom(pool, (slot, tasks) => this.#runTogether(slot, tasks));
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
          unmeasuredIn: this.#unmeasuredIn(mutant, []),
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
    return { verdict: step.value, runs, by, unmeasuredIn: this.#unmeasuredIn(mutant, all) };
  }

  #unmeasuredIn(mutant: PlacedMutant, tried: Tried[]): TestFile[] | undefined {
    const unmeasured = tried.filter(({ result }) => result?.kind === 'unmeasured');
    const isHopeless = unmeasured.some(
      ({ encounter, result }) => encounter.baseline.file.needsPlain || 'isFinal' in result!,
    );
    const isOpen =
      unmeasured.length > 0 || (this.#reach.isBypassed(mutant) && !this.#reach.hasPlainFiles);
    return isOpen && !isHopeless
      ? unmeasured.map(({ encounter }) => encounter.baseline.file)
      : undefined;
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
    return (allKillers ? judgeWithAllKillers : judge)(mutant, {
      root,
      encounters,
      reach: this.#reach,
      stored: ({ baseline }, depth) => recall?.resultOf(mutant, baseline.file, depth),
    });
  }

  async #try(mutant: PlacedMutant, order: TrialOrder, runs: RunNote[]): Promise<Tried> {
    let tasks = order.among.map((encounter): Task => ({ mutant, encounter, order, runs }));
    if (order.mayShare && order.among.every(canShare)) {
      const [task, tried] = await this.#waitingRoom.enter(tasks);
      if (tried) return tried;
      tasks = [task];
    }
    const byFile = new Map(tasks.map((task) => [task.encounter.baseline.file, task]));
    return this.#pool.use(byFile.keys(), (slot, file) => this.#runAlone(slot, byFile.get(file)!));
  }

  async #runAlone(slot: Slot, task: Task): Promise<Tried> {
    const result = await slot
      .follow(task.order.plan(this.#trialOf(slot, task)), this.#noteFor([task]))
      .catch(unmeasuredIfSpoilt);
    return this.#keep(task, result);
  }

  async #runTogether(slot: Slot, tasks: Task[]): Promise<(Tried | undefined)[]> {
    if (tasks.length === 1) return [await this.#runAlone(slot, tasks[0]!)];
    const byTest = tasks.flatMap(({ mutant, encounter }) =>
      encounter.tests.map(({ key }): [string, number] => [key, mutant.index]),
    );
    const passed = await slot
      .follow(this.#trialOf(slot, tasks[0]!).share(byTest), this.#noteFor(tasks))
      .then(passedIn, (error: unknown): number[] => (unmeasuredIfSpoilt(error), []));
    return tasks.map((task) =>
      passed.includes(task.mutant.index) ? this.#keep(task, { kind: 'passed' }) : undefined,
    );
  }

  #trialOf(slot: Slot, { mutant, encounter }: Task): Trial {
    const { root, timeoutSeconds, recall } = this.#settings;
    const { index, edit, isEdit } = mutant;
    const switched = { index, path: path.join(root, mutant.file), edit, isEdit };
    const trial = new Trial(slot, encounter, switched, timeoutSeconds);
    trial.guesses = this.#guess.testsFor(mutant, encounter);
    const [last, { file }] = [recall?.lastKillerOf(mutant), encounter.baseline];
    if (last?.path === file.path) trial.guesses.push(last.name.replace(`[${file.project}] `, ''));
    return trial;
  }

  #noteFor(tasks: Task[]): (request: RunRequest, outcome: Outcome) => void {
    return ({ file, tier, only, mutant }, outcome) => {
      const note: RunNote = {
        file: relativeTo(this.#settings.root, file.path),
        tier: tierOf(tier, mutant),
        tests: only?.length,
        mutant: mutant ? 'on' : 'off',
        outcome: endingOf(outcome),
        sharedBy: tasks.length > 1 ? tasks.length : undefined,
      };
      for (const { runs } of tasks) runs.push(note);
    };
  }

  #keep({ mutant, encounter, order }: Task, result: Tried['result']): Tried {
    const { file } = encounter.baseline;
    if (result && result.kind !== 'unmeasured')
      this.#settings.recall?.keepResult(mutant, file, order.depth, result);
    if (detects(result)) this.#guess.learn(mutant, file, testOf(result));
    return { encounter, result };
  }
}
