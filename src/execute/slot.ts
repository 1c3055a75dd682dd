import type { Input } from '../model/inputs.ts';
import type { Outcome, RunRequest } from '../model/run.ts';
import type { WarmWorkers } from '../model/runner.ts';
import type { TestFile } from '../model/test-file.ts';
import type { Plan } from '../verdict/plan.ts';
import type { PlainWorker } from './plain-worker.ts';
import type { Profiler } from './profiler.ts';
import type { Programs } from './programs.ts';
import type { RunGuard } from './run-guard.ts';
import type { Turns } from './turns.ts';
import { Interrupted, type StartWorker, type Worker } from './worker.ts';

/** A worker is replaced once it has grown by this much since its first run. */
const MAX_GROWTH_BYTES = 400 * 2 ** 20;

export interface SlotContext {
  startWorker: StartWorker;
  warm: Pick<WarmWorkers, 'tiers' | 'startsSlowly'>;
  profiler: Profiler;
  guard?: Pick<RunGuard, 'run'>;
  /** Adds to a warm run's request what its guard and its children must be told. */
  equip?(request: RunRequest, permits: string[] | undefined): RunRequest;
  programs?: Pick<Programs, 'record'>;
  plain: Pick<PlainWorker, 'run' | 'answerTo'>;
  /** The test files in which skipped waits were seen from outside. */
  inRealTime?: Set<TestFile>;
  /** Returns the way to make a run that needs more than a worker. Such a run goes on alone. */
  stageFor?(request: RunRequest): ((run: () => Promise<Outcome>) => Promise<Outcome>) | undefined;
  turns?: Pick<Turns, 'run'>;
  isBaseline?: boolean;
  /** Each fresh run gets a new process. */
  isolate?: boolean;
  onInputs?(file: TestFile, inputs: Input[]): void;
}

const isRerun = (file?: TestFile): boolean => file?.stepDown?.tier === 'rerun';

interface Running {
  worker: Worker;
  /** The files that it has loaded, in order of their first load. */
  history: Set<TestFile>;
  loaded?: TestFile;
  /** No mutant changed anything as that file was loaded. */
  isLoadedUnmutated?: boolean;
  firstSize?: number;
  isBloated: boolean;
  isUsedUp?: boolean;
}

/** A place for one worker at a time. It starts and replaces workers as the runs need. */
export class Slot {
  readonly #number: number;
  readonly #context: SlotContext;
  #running: Running | undefined;
  /** The teardown of the last worker. */
  #retiring: Promise<void> | undefined;
  #plainRun: AbortController | undefined;
  /** What the loaded tests had open has been closed under them. */
  #hasLostTests = false;
  #isClosed = false;
  /** While set, each run ends in `Interrupted`, but the worker stays. */
  isHalted = false;

  constructor(number: number, context: SlotContext) {
    this.#number = number;
    this.#context = context;
  }

  /** The file whose tests a flip would run. */
  get loaded(): TestFile | undefined {
    return this.#running?.loaded;
  }

  get flippable(): TestFile | undefined {
    return this.#running?.isLoadedUnmutated && !this.#hasLostTests ? this.loaded : undefined;
  }

  /** For when the code that it has loaded may be out of date. */
  forgetLoad(): void {
    if (this.#running) this.#running.isLoadedUnmutated = false;
  }

  get history(): TestFile[] {
    return [...(this.#running?.history ?? [])];
  }

  /** Makes the runs that a plan asks for. */
  async follow<Conclusion>(
    plan: Plan<Conclusion>,
    onRun?: (request: RunRequest, outcome: Outcome) => void,
  ): Promise<Conclusion> {
    let isSpoilt = false;
    let next = plan.next();
    while (!next.done) {
      const step = next.value;
      if (step === 'retire') {
        this.retire();
        next = plan.next();
        continue;
      }
      const outcome = await this.run(step.request, step.limitMilliseconds);
      isSpoilt ||= step.request.tier === 'fresh' && step.request.mutant !== undefined;
      onRun?.(step.request, outcome);
      next = plan.next(outcome);
    }
    // A mutant that needs a fresh run is one that may leave something behind.
    if (isSpoilt && !isRerun(this.loaded) && !this.#context.warm.tiers.includes('fresh'))
      this.retire();
    return next.value;
  }

  async run(request: RunRequest, limitMilliseconds?: number): Promise<Outcome> {
    const { turns, programs, isBaseline, inRealTime } = this.#context;
    const guarded = (given: RunRequest, factor = 1): Promise<Outcome> =>
      this.#runGuarded(given, limitMilliseconds && factor * limitMilliseconds);
    const inTurn = (given: RunRequest): Promise<Outcome> =>
      turns?.run(given, guarded) ?? guarded(given);
    if (inRealTime?.has(request.file)) request = { ...request, skipWaits: false };
    const outcome = await (programs &&
    isBaseline &&
    request.record &&
    !request.afterMutants &&
    !isRerun(request.file)
      ? programs.record(request, inTurn)
      : inTurn(request));
    if (outcome.kind !== 'finished' || !outcome.needsRealTime || !request.skipWaits) return outcome;
    if (!request.mutant && !request.task) inRealTime?.add(request.file);
    return this.run({ ...request, skipWaits: false }, limitMilliseconds);
  }

  async #runGuarded(request: RunRequest, limitMilliseconds?: number): Promise<Outcome> {
    const { guard, equip, stageFor, plain, isBaseline = false } = this.#context;
    const answer = request.tier === 'plain' ? plain.answerTo(request) : undefined;
    const run = async (given: RunRequest, permits?: string[]): Promise<Outcome> => {
      const make = (): Promise<Outcome> =>
        given.tier === 'plain'
          ? this.#runPlain(given, { limitMilliseconds, permits })
          : this.#runWarm(equip?.(given, permits) ?? given, limitMilliseconds);
      return answer ?? stageFor?.(given)?.(make) ?? make();
    };
    const needsToBeAlone = !answer && stageFor?.(request) !== undefined;
    const renewWorker = (): void => this.retire();
    const outcome = await (guard?.run({ request, isBaseline, needsToBeAlone, run, renewWorker }) ??
      run(request));
    // What the tests wrote as they loaded is gone.
    if (outcome.kind === 'finished' && outcome.overwrites) this.#hasLostTests = true;
    return outcome;
  }

  async #runPlain(
    request: RunRequest,
    limits: Parameters<PlainWorker['run']>[1],
  ): Promise<Outcome> {
    const { plain, profiler, onInputs } = this.#context;
    if (this.isHalted || this.#isClosed) throw new Interrupted();
    const { signal } = (this.#plainRun = new AbortController());
    const started = performance.now();
    const outcome = await plain.run(request, limits, signal);
    this.#plainRun = undefined;
    if (signal.aborted) throw new Interrupted();
    profiler.countRun(request, outcome, performance.now() - started);
    if (outcome.kind === 'finished') onInputs?.(request.file, outcome.inputs ?? []);
    return outcome;
  }

  async #runWarm(request: RunRequest, limitMilliseconds?: number): Promise<Outcome> {
    const canFlip = this.loaded === request.file && !this.#hasLostTests;
    if (request.tier === 'flip' && !canFlip) request = { ...request, tier: 'reload' };
    const running = await this.#workerFor(request);
    if (this.isHalted) throw new Interrupted();
    const { profiler } = this.#context;
    const started = performance.now();
    const outcome = await running.worker.run(request, limitMilliseconds);
    if (this.#isClosed) throw new Interrupted();
    profiler.countRun(request, outcome, performance.now() - started);
    const inputs = outcome.kind === 'finished' ? outcome.inputs : ['unknown:functions' as const];
    this.#context.onInputs?.(request.file, inputs ?? []);
    if (outcome.kind !== 'finished') {
      this.retire();
      if (this.isHalted) throw new Interrupted();
      return outcome;
    }
    // An edit has no switch to tell that it was reached.
    outcome.mutantReached ||= request.mutant?.isEdit === true;
    running.history.add(request.file);
    running.loaded = request.file;
    if (request.tier !== 'flip')
      running.isLoadedUnmutated =
        outcome.testsRun > 0 && (!request.mutant || request.loadsUnmutated);
    running.isUsedUp = outcome.isUsedUp || this.#context.isolate;
    running.firstSize ??= outcome.residentBytes;
    running.isBloated ||= outcome.residentBytes > running.firstSize + MAX_GROWTH_BYTES;
    const { shared } = outcome;
    const left = shared && !request.hasTurn ? 'open' : shared?.left;
    this.#hasLostTests = left !== undefined;
    if (left === 'open') {
      // Before the copy is restored and the next run has its turn.
      this.retire();
      await this.#retiring;
    }
    return outcome;
  }

  /** Ends the worker, so that nothing it has seen can touch a later run. */
  retire(): void {
    this.#plainRun?.abort();
    if (this.#running) this.#retiring = this.#running.worker.stop();
    this.#running = undefined;
  }

  /** Settles once no retired worker is left. */
  async retired(): Promise<void> {
    await this.#retiring;
  }

  close(): void {
    this.#isClosed = true;
    this.retire();
  }

  async #workerFor({ tier, file }: RunRequest): Promise<Running> {
    if (this.#running && tier !== 'flip') {
      const { loaded, isBloated, isUsedUp } = this.#running;
      const needed = loaded?.environment === file.environment ? tier : 'fresh';
      const canRun =
        isRerun(file) || isRerun(loaded)
          ? isRerun(file) && isRerun(loaded)
          : this.#context.warm.tiers.includes(needed) && !(needed === 'fresh' && isUsedUp);
      if (isBloated || !canRun) this.retire();
    }
    if (!this.#running) await this.#retiring;
    if (!this.#running && !this.#isClosed) {
      const started = performance.now();
      const worker = await this.#context.startWorker(file, this.#number);
      this.#context.profiler.countStart(performance.now() - started);
      this.#running = { worker, history: new Set(), isBloated: false };
    }
    if (!this.#isClosed) return this.#running!;
    this.retire();
    throw new Interrupted();
  }
}
