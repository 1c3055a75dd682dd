import fs from 'node:fs';
import path from 'node:path';
import { FlipmutError } from '../model/errors.ts';
import { applyEdit } from '../model/mutant.ts';
import type { Recording, RunRequest } from '../model/run.ts';
import type { Runner } from '../model/runner.ts';
import type { TestFile } from '../model/test-file.ts';
import type { InstrumentedFile, Numbering } from '../mutate/instrument.ts';
import { BadBaseline } from './bad-baseline.ts';
import type { Baseline, BaselineSettings } from './baseline.ts';
import type { FileKeeper } from './file-keeper.ts';
import { climbDown, type Retry } from './ladder.ts';
import type { PlainSettings } from './plain-run.ts';
import { laterGroupsOf } from './plain-baseline.ts';
import { PlainWorker } from './plain-worker.ts';
import { Pool } from './pool.ts';
import { Processes } from './processes.ts';
import { Profiler } from './profiler.ts';
import { keyOf, type SlotContext } from './slot.ts';
import { Turns } from './turns.ts';
import { Interrupted } from './worker.ts';

export interface Code {
  sources: InstrumentedFile[];
  numbering: Numbering;
  /** Files without mutants that cannot even take fuel, by absolute path. */
  unfuelled?: string[];
}

export interface LoadOptions {
  /** Files other than the sources that have changed on disk, by absolute path. */
  edited?: string[];
  /** Other text for some test files, by absolute path. */
  overlays?: Map<string, string>;
  profiler: Profiler;
}

type Texts = Map<string, { source: string; code: string }>;

const withOthers = (texts: Texts, others: Iterable<[file: string, code: string]>): Texts =>
  new Map([
    ...texts,
    ...[...others].map(
      ([file, code]) =>
        [file, { source: texts.get(file)?.source ?? fs.readFileSync(file, 'utf8'), code }] as const,
    ),
  ]);

/** The workers of every tier, with the code that they have loaded. */
export class Engine {
  readonly pool: Pool;
  /** Set where no warm worker can be had at all. */
  whyNotWarm: string | undefined;
  prepareError: FlipmutError | undefined;
  readonly #runner: Runner;
  /** The suites that the test script runs after the runner's own. */
  readonly laterGroups: TestFile[];
  readonly #concurrency: number;
  readonly #files: FileKeeper;
  readonly #processes: Processes | undefined;
  readonly #turns: Turns;
  readonly #context: SlotContext;
  readonly #plain: PlainWorker;
  #texts: Texts = new Map();
  /** What the workers have now, which for a while may be other text. */
  #served: Texts | undefined;
  #hasOverlays = false;
  #baselines = 0;

  constructor(
    runner: Runner,
    concurrency: number,
    files: FileKeeper,
    plain: PlainSettings,
    reset?: string,
  ) {
    const { warm, root } = runner;
    const nothing = { mutantCount: 0, probeCount: 0, sourceFiles: [], runnerData: undefined };
    this.#runner = runner;
    this.#concurrency = concurrency;
    this.#files = files;
    this.#plain = new PlainWorker(plain);
    this.laterGroups = laterGroupsOf(root, plain.invocation.laterSuites);
    this.#processes =
      warm && new Processes(warm, { ...nothing, root, scratchDirectory: plain.scratch });
    this.#turns = new Turns({ root, isSingle: concurrency === 1, reset });
    this.#context = {
      turns: this.#turns,
      warm: warm ?? { tiers: [], startsSlowly: false, ignoresUnhandled: () => false },
      plain: this.#plain,
      files,
      profiler: new Profiler(),
      startWorker: (file, slot) => this.#processes!.start(file, slot),
      stageFor: (request) => this.#stageFor(request),
    };
    this.pool = new Pool(concurrency, this.#context);
  }

  /** Hands code to the workers, which stay warm unless overlays come or go. */
  async load(
    { sources, numbering, unfuelled = [] }: Code,
    { edited = [], overlays, profiler }: LoadOptions,
  ): Promise<void> {
    await this.pool.halt();
    const texts: Texts = new Map(
      sources.map((source) => [path.join(this.#runner.root, source.file), source]),
    );
    const untouched = unfuelled.map((file): [string, string] => [
      file,
      fs.readFileSync(file, 'utf8'),
    ]);
    this.#texts = withOthers(texts, [...untouched, ...(overlays ?? [])]);
    if (overlays || this.#hasOverlays) await this.pool.retireWorkers();
    this.#hasOverlays = overlays !== undefined;
    this.#plain.load(sources);
    const { mutants: mutantCount, probes: probeCount } = numbering;
    const setup = {
      mutantCount,
      probeCount,
      sourceFiles: [...texts.keys()],
      ignoresNameFilter: this.#hasOverlays,
    };
    await this.#serve(this.#texts, edited, setup).catch((error: unknown) => {
      // A global set-up that fails here may still work in the runner's own command.
      if (!(error instanceof FlipmutError) || overlays) throw error;
      this.prepareError = error;
      this.whyNotWarm = `warm workers could not be prepared (${error.message.split('\n')[0]})`;
    });
    Object.assign(this.#context, { profiler, onInputs: undefined });
    this.pool.resume();
  }

  /** Runs the tests without a mutant. It also shows which files each of them writes. */
  async baseline(settings: BaselineSettings, mayBisect = true): Promise<Baseline | Retry> {
    this.#context.onInputs = (file, inputs) => settings.recall?.keepInputs(file, inputs);
    this.#context.isolate = settings.isolate;
    await this.#turns.begin();
    const mayBeSpoilt = this.#baselines++ > 0;
    const take = (): Promise<Baseline | Retry> =>
      climbDown(this, this.#runner.testFiles, settings, mayBisect);
    const baseline = await take().catch((error: unknown) => {
      // What an earlier mutant left in a worker looks just like flakiness.
      if (!mayBeSpoilt || !(error instanceof BadBaseline) || error.failures.length > 0) throw error;
      return this.pool.retireWorkers().then(take);
    });
    if ('files' in baseline) baseline.warnings.push(...this.#turns.warnings);
    if ('files' in baseline)
      for (const { file, recordings } of baseline.files) this.protect(file, recordings);
    else await this.pool.retireWorkers();
    return baseline;
  }

  /** The runs of this work see each other's files, as in a plain run, and are undone together. */
  async inBaseline<T>(work: () => Promise<T>): Promise<T> {
    this.#context.isBaseline = true;
    const result = await work().finally(() => (this.#context.isBaseline = false));
    this.#files.endBaseline();
    return result;
  }

  /** Keeps a test file from running beside what it would disturb. */
  protect(file: TestFile, recordings: Recording[]): void {
    this.#files.grant(
      keyOf(file),
      recordings.flatMap(({ writes }) => writes),
    );
    if (recordings.some(({ exclusive }) => exclusive)) this.pool.exclusive.add(file);
  }

  /** Lends workers that see other text in some files. No other run may be under way. */
  async withTexts<T>(texts: Map<string, string>, work: (pool: Pool) => Promise<T>): Promise<T> {
    const { onInputs } = this.#context;
    this.#context.onInputs = undefined;
    await this.pool.retireWorkers();
    await this.#serve(withOthers(this.#texts, texts));
    try {
      return await this.inBaseline(() => work(this.pool));
    } finally {
      await this.pool.retireWorkers();
      await this.#serve(this.#texts);
      this.#context.onInputs = onInputs;
    }
  }

  unlessInterrupted(error: unknown): undefined {
    if (error instanceof Interrupted) throw error;
  }

  /** On the signal the work rejects with `Interrupted`, and the workers stay for a `load`. */
  async until<T>(signal: AbortSignal | undefined, work: () => Promise<T>): Promise<T> {
    const halt = (): void => void this.pool.halt();
    signal?.addEventListener('abort', halt);
    if (signal?.aborted) halt();
    try {
      return await work();
    } catch (error) {
      await this.pool.halt();
      throw error;
    } finally {
      signal?.removeEventListener('abort', halt);
    }
  }

  /** Ends all work at once, and settles when the workers have torn down. */
  async close(pace?: 'in a hurry'): Promise<void> {
    this.pool.close();
    this.#turns.close();
    await this.#processes?.close(pace);
  }

  async #serve(texts: Texts, edited: string[] = [], setup = {}): Promise<void> {
    if (!this.#processes || this.whyNotWarm) return;
    const before = this.#served;
    const differs = (file: string): boolean => before!.get(file) !== texts.get(file);
    const changedFiles = before && [
      ...edited,
      ...[...new Set([...before.keys(), ...texts.keys()])].filter(differs),
    ];
    this.#served = texts;
    const runnerData = await this.#runner.warm!.prepare(texts, changedFiles, this.#concurrency);
    this.#processes.update({ ...setup, runnerData, changedFiles });
  }

  /** For a run that needs the workers or the global set-up changed, and so must go on alone. */
  #stageFor({ tier, mutant }: RunRequest): ReturnType<NonNullable<SlotContext['stageFor']>> {
    const tearDown = !this.whyNotWarm && this.#runner.warm?.tearDown;
    if (tier === 'plain' ? !tearDown : !mutant?.isEdit) return undefined;
    return async (run) => {
      if (tier === 'plain') {
        // The command has a global set-up of its own, which may want the same ports and files.
        await this.pool.retireWorkers();
        await this.#runner.warm!.tearDown!();
      } else {
        const text = applyEdit(this.#texts.get(mutant!.path)!.source, mutant!.edit);
        await this.#serve(withOthers(this.#texts, [[mutant!.path, text]]));
      }
      const outcome = await run();
      await this.#serve(this.#texts);
      return outcome;
    };
  }
}
