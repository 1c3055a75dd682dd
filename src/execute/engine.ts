import fs from 'node:fs';
import path from 'node:path';
import { warmOf } from '../config/plugins.ts';
import type { Runner } from '../model/runner.ts';
import type { InstrumentedFile, Numbering } from '../mutate/instrument.ts';
import { BadBaseline } from './bad-baseline.ts';
import { takeBaseline, type Baseline, type BaselineSettings } from './baseline.ts';
import type { FileKeeper } from './file-keeper.ts';
import { Pool } from './pool.ts';
import { Processes } from './processes.ts';
import { Profiler } from './profiler.ts';
import { keyOf, type SlotContext } from './slot.ts';

export interface Code {
  sources: InstrumentedFile[];
  numbering: Numbering;
}

export interface LoadOptions {
  /** Files other than the sources that have changed on disk, by absolute path. */
  edited?: string[];
  /** Other text for some test files, by absolute path. */
  overlays?: Map<string, string>;
  profiler: Profiler;
}

/** The workers, with the code that they have loaded. */
export class Engine {
  readonly pool: Pool;
  readonly #runner: Runner;
  readonly #files: FileKeeper;
  readonly #processes: Processes;
  readonly #context: SlotContext;
  #loaded: Map<string, { source: string; code: string }> | undefined;
  #hasOverlays = false;
  #baselines = 0;

  constructor(runner: Runner, concurrency: number, files: FileKeeper, scratchDirectory: string) {
    const warm = warmOf(runner);
    this.#runner = runner;
    this.#files = files;
    this.#processes = new Processes(warm, {
      root: runner.root,
      scratchDirectory,
      mutantCount: 0,
      probeCount: 0,
      sourceFiles: [],
      runnerData: undefined,
    });
    this.#context = {
      warm,
      files,
      profiler: new Profiler(),
      startWorker: (file, slot) => this.#processes.start(file, slot),
    };
    this.pool = new Pool(concurrency, this.#context);
  }

  /** Hands code to the workers, which stay warm unless overlays come or go. */
  async load(
    { sources, numbering }: Code,
    { edited = [], overlays, profiler }: LoadOptions,
  ): Promise<void> {
    await this.pool.halt();
    const texts: Map<string, { source: string; code: string }> = new Map(
      sources.map((source) => [path.join(this.#runner.root, source.file), source]),
    );
    const sourceFiles = [...texts.keys()];
    for (const [file, code] of overlays ?? [])
      texts.set(file, { source: fs.readFileSync(file, 'utf8'), code });
    const before = this.#loaded;
    const changedFiles = before && [
      ...edited,
      ...[...new Set([...before.keys(), ...texts.keys()])].filter(
        (file) => before.get(file) !== texts.get(file),
      ),
    ];
    if (overlays || this.#hasOverlays) await this.pool.retireWorkers();
    this.#hasOverlays = overlays !== undefined;
    this.#loaded = texts;
    this.#processes.update({
      mutantCount: numbering.mutants,
      probeCount: numbering.probes,
      sourceFiles,
      runnerData: await warmOf(this.#runner).prepare(texts, changedFiles),
      changedFiles,
      ignoresNameFilter: this.#hasOverlays,
    });
    Object.assign(this.#context, { profiler, onInputs: undefined });
    this.pool.resume();
  }

  /** Runs the tests without a mutant. It also shows which files each of them writes. */
  async baseline(settings: BaselineSettings): Promise<Baseline> {
    this.#context.onInputs = (file, inputs) => settings.recall?.keepInputs(file, inputs);
    this.#context.isBaseline = true;
    const mayBeSpoilt = this.#baselines++ > 0;
    const take = (): Promise<Baseline> => takeBaseline(this.pool, this.#runner.testFiles, settings);
    const baseline = await take()
      .catch((error: unknown) => {
        // What an earlier mutant left in a worker looks just like flakiness.
        if (!mayBeSpoilt || !(error instanceof BadBaseline) || error.failures.length > 0)
          throw error;
        return this.pool.retireWorkers().then(take);
      })
      .finally(() => (this.#context.isBaseline = false));
    this.#files.endBaseline();
    for (const { file, recordings } of baseline.files) {
      this.#files.grant(
        keyOf(file),
        recordings.flatMap(({ writes }) => writes),
      );
      if (recordings.some(({ exclusive }) => exclusive)) this.pool.exclusive.add(file);
    }
    return baseline;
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
  close(pace?: 'in a hurry'): Promise<void> {
    this.pool.close();
    return this.#processes.close(pace);
  }
}
