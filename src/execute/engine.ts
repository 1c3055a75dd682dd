import fs from 'node:fs';
import path from 'node:path';
import { CannotCopy } from '../copy/entries.ts';
import { FlipmutError } from '../model/errors.ts';
import { namesOf } from '../model/inputs.ts';
import { applyEdit } from '../model/mutant.ts';
import type { Recording, RunRequest, WorkerSetup } from '../model/run.ts';
import type { Runner } from '../model/runner.ts';
import type { TestFile } from '../model/test-file.ts';
import type { InstrumentedFile, Numbering } from '../mutate/instrument.ts';
import type { Baseline, BaselineSettings } from './baseline.ts';
import { climbDown, type Retry } from './ladder.ts';
import { PlainRuns } from './plain-run.ts';
import { PlainWorker } from './plain-worker.ts';
import { Pool } from './pool.ts';
import { Profiler } from './profiler.ts';
import { Programs } from './programs.ts';
import { RerunWorker, type RerunSettings } from './rerun-worker.ts';
import { RunGuard } from './run-guard.ts';
import type { RunSettings } from './run-settings.ts';
import { Site, type Texts } from './site.ts';
import type { SlotContext } from './slot.ts';
import { Turns } from './turns.ts';
import { Interrupted, WorkerUnusable } from './worker.ts';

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

export interface EngineSettings extends RunSettings {
  /** The user's command that restores the servers. */
  reset?: string;
  /** Where the tests last needed a copy is not taken from earlier runs. */
  force?: boolean;
}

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
  readonly reruns: RerunSettings;
  readonly #settings: EngineSettings;
  readonly #site: Site | undefined;
  readonly #turns: Turns;
  readonly #context: SlotContext;
  readonly #plainRuns: PlainRuns;
  readonly #plain: PlainWorker;
  #programs: Programs | undefined;
  #texts: Texts = new Map();
  /** What the workers have now, which for a while may be other text. */
  #served: Texts = new Map();
  #counts = { mutants: 0, probes: 0 };
  #hasOverlays = false;

  constructor(runner: Runner, settings: EngineSettings) {
    const { root, concurrency, reset, invocation } = settings;
    const site = (this.#site = runner.warm && new Site(runner, runner.warm, settings));
    this.#runner = runner;
    this.#settings = settings;
    this.#plainRuns = new PlainRuns(settings);
    const isListed =
      !invocation.chosenTests && runner.testFiles.every((file) => file.path !== root);
    this.#plain = new PlainWorker(this.#plainRuns, isListed ? runner.testFiles.length : undefined);
    this.#turns = new Turns({ root, isSingle: concurrency === 1, reset });
    this.reruns = {
      ...settings,
      usesBuild: (only, signal) => this.#plainRuns.usesBuild(only, signal),
      code: () => ({ texts: this.#served, counts: this.#counts }),
    };
    const noWorkers = { tiers: [], startsSlowly: false };
    this.#context = {
      get warm() {
        return site?.warm ?? noWorkers;
      },
      turns: this.#turns,
      plain: this.#plain,
      guard: new RunGuard(settings, site, () => this.pool.retireWorkers()),
      inRealTime: new Set(),
      profiler: new Profiler(),
      equip: (request, permits) => ({
        ...request,
        guard: { ...settings.guardFor(site?.copy), permits },
        forChildren: this.#programs?.textsFor(request),
      }),
      startWorker: async (file, slot) => {
        if (file.stepDown?.tier === 'rerun') return new RerunWorker(this.reruns);
        if (!site) throw new WorkerUnusable('The runner has no warm workers');
        return site.startWorker(file, slot);
      },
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
    const texts = new Map(
      sources.map((source) => [path.join(this.#runner.root, source.file), source]),
    );
    const untouched = unfuelled.map((file): [string, string] => [
      file,
      fs.readFileSync(file, 'utf8'),
    ]);
    this.#counts = numbering;
    this.#served = this.#texts = withOthers(texts, [...untouched, ...(overlays ?? [])]);
    if (overlays || this.#hasOverlays) await this.pool.retireWorkers();
    this.#hasOverlays = overlays !== undefined;
    this.#plain.load(texts, overlays);
    const site = this.#site;
    this.#context.programs = this.#programs =
      site && new Programs(site, this.#settings.scratch, texts);
    const { mutants: mutantCount, probes: probeCount } = numbering;
    const setup = {
      mutantCount,
      probeCount,
      sourceFiles: [...texts.keys()],
      ignoresNameFilter: this.#hasOverlays,
    };
    await this.#prepare(edited, setup).catch((error: unknown) => {
      // A global set-up that fails here may still work in the runner's own command.
      const isOfRunner = error instanceof FlipmutError || error instanceof WorkerUnusable;
      if (!isOfRunner || error instanceof CannotCopy || overlays) throw error;
      this.prepareError = new FlipmutError(error.message);
      this.whyNotWarm = `warm workers could not be prepared (${error.message.split('\n')[0]})`;
    });
    Object.assign(this.#context, { profiler, onInputs: undefined });
    this.pool.resume();
  }

  /** Runs the tests without a mutant. */
  async baseline(settings: BaselineSettings, mayBisect = true): Promise<Baseline | Retry> {
    this.#context.onInputs = (file, inputs) => settings.recall?.keepInputs(file, inputs);
    this.#context.isolate = settings.isolate;
    await this.#turns.begin();
    const baseline = await climbDown(this, this.#runner.testFiles, settings, mayBisect);
    if (!('files' in baseline)) return this.pool.retireWorkers().then(() => baseline);
    baseline.warnings.push(...this.#turns.warnings);
    if (this.#site?.reason)
      baseline.stepDowns.push(
        `The tests run in a disposable copy of the project, because ${this.#site.reason}.`,
      );
    for (const { file, recordings } of baseline.files) this.protect(file, recordings);
    return baseline;
  }

  /** What the runs of this work take outside the copy is granted to mutants. */
  async inBaseline<T>(work: () => Promise<T>): Promise<T> {
    const was = this.#context.isBaseline;
    this.#context.isBaseline = true;
    return work().finally(() => (this.#context.isBaseline = was));
  }

  /** Keeps a test file from running beside itself, if it would disturb itself. */
  protect(file: TestFile, recordings: Recording[]): void {
    if (recordings.some(({ exclusive }) => exclusive)) this.pool.exclusive.add(file);
  }

  /** Sources that reached the tests in a form that could not be instrumented. */
  bypassedSources(): string[] {
    return this.#site?.bypassedSources() ?? [];
  }

  /** The project's own command has a global set-up too, which may want the same ports and files. */
  async makeWayForCommand(): Promise<void> {
    await this.pool.retireWorkers();
    await this.#site?.tearDown();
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
    await Promise.all([this.#site?.closeWorkers(pace), this.pool.retireWorkers()]);
    if (pace) return;
    this.#plainRuns.close();
    await this.#site?.leaveCopy();
  }

  async #prepare(edited: string[], setup: Partial<WorkerSetup>): Promise<void> {
    const site = this.#site;
    if (!site || this.whyNotWarm) return;
    const { force } = this.#settings;
    if (force && !site.copy) site.remember(undefined);
    const hasWritten = namesOf('written', this.#runner.setup.inputs()).length > 0;
    const reason =
      (this.#runner.build?.isStale && 'they need a build') ||
      // A global set-up runs in this process, where no guard is.
      (site.warm.tearDown && 'they have a global set-up') ||
      (hasWritten && 'their config writes into the project') ||
      site.rememberedReason();
    if (site.copy) site.copy.sync();
    else if (reason) await site.moveToCopy(reason);
    await site.serve(this.#texts, edited, setup);
  }

  async #serve(texts: Texts): Promise<void> {
    this.#served = texts;
    if (!this.whyNotWarm) await this.#site?.serve(texts);
  }

  /** For a run that needs the workers, the copy or the global set-up changed, and so must go on alone. */
  #stageFor(request: RunRequest): ReturnType<NonNullable<SlotContext['stageFor']>> {
    const { tier, mutant, breaksSources } = request;
    if (breaksSources) return (run) => (this.#programs?.breakSources(), run());
    const edit = mutant?.isEdit && tier !== 'plain' ? mutant : undefined;
    if (!edit && !(tier === 'plain' && !this.whyNotWarm && this.#site?.warm.tearDown))
      return undefined;
    return async (run) => {
      const source = edit && this.#texts.get(edit.path)?.source;
      if (edit && source !== undefined)
        await this.#serve(withOthers(this.#texts, [[edit.path, applyEdit(source, edit.edit)]]));
      else await this.makeWayForCommand();
      return run().finally(() => this.#serve(this.#texts));
    };
  }
}
