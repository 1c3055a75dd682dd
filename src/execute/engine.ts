import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { InstrumentedFile, Numbering } from '../mutate/instrument.ts';
import type { PlacedMutant } from '../model/mutant.ts';
import type { Runner, WorkerSetup } from '../model/runner.ts';
import { BadBaseline } from './bad-baseline.ts';
import { takeBaseline, type Baseline, type BaselineSettings } from './baseline.ts';
import { Judge } from './judge.ts';
import { Pool } from './pool.ts';
import { Processes } from './processes.ts';
import type { Profiler } from './profiler.ts';
import { ReachIndex } from './reach.ts';
import type { Recall } from './recall.ts';
import type { SlotContext } from './slot.ts';

export interface Code {
  sources: InstrumentedFile[];
  numbering: Numbering;
}

type CodeSetup = Pick<
  WorkerSetup,
  'mutantCount' | 'probeCount' | 'sourceFiles' | 'runnerData' | 'changedFiles'
>;

async function prepare(
  runner: Runner,
  { sources, numbering }: Code,
  changedFiles?: string[],
): Promise<CodeSetup> {
  const byPath = new Map(sources.map((source) => [path.join(runner.root, source.file), source]));
  return {
    mutantCount: numbering.mutants,
    probeCount: numbering.probes,
    sourceFiles: [...byPath.keys()],
    runnerData: await runner.prepare(byPath, changedFiles),
    changedFiles,
  };
}

/** The workers, and the two things that they are used for: the baseline, and judging mutants. */
export class Engine {
  readonly #runner: Runner;
  readonly #scratchDirectory = fs.mkdtempSync(path.join(os.tmpdir(), 'flipmut-'));
  readonly #processes: Processes;
  readonly #context: SlotContext;
  readonly #pool: Pool;
  #hasRunMutants = false;

  static async start(
    runner: Runner,
    code: Code,
    concurrency: number,
    profiler: Profiler,
  ): Promise<Engine> {
    return new Engine(runner, await prepare(runner, code), concurrency, profiler);
  }

  private constructor(runner: Runner, setup: CodeSetup, concurrency: number, profiler: Profiler) {
    const { root, cacheDirectories } = runner;
    this.#runner = runner;
    this.#processes = new Processes(runner, {
      ...setup,
      root,
      cacheDirectories,
      scratchDirectory: this.#scratchDirectory,
    });
    this.#context = {
      runner,
      profiler,
      startWorker: (file, slot) => this.#processes.start(file, slot),
    };
    this.#pool = new Pool(concurrency, this.#context);
  }

  /** Hands edited code to the warm workers, for another baseline and more mutants. */
  async update(code: Code, changedFiles: string[], profiler: Profiler): Promise<void> {
    await this.halt();
    this.#processes.update(await prepare(this.#runner, code, changedFiles));
    Object.assign(this.#context, { profiler, permit: undefined });
    this.#pool.resume();
  }

  /** Runs the tests without a mutant. From then on they may change only the files they did here. */
  async baseline(settings: BaselineSettings): Promise<Baseline> {
    this.#context.onInputs = (file, inputs) => settings.recall?.keepInputs(file, inputs);
    const take = (): Promise<Baseline> =>
      takeBaseline(this.#pool, this.#runner.testFiles, settings);
    const baseline = await take().catch((error: unknown) => {
      // What an earlier mutant left in a worker looks just like flakiness.
      if (!this.#hasRunMutants || !(error instanceof BadBaseline) || error.failures.length > 0)
        throw error;
      this.#pool.retireWorkers();
      this.#hasRunMutants = false;
      return take();
    });
    const writes = baseline.files.flatMap(({ recordings }) => recordings.map((run) => run.writes));
    this.#context.permit = {
      files: [...new Set(writes.flatMap(({ files }) => files))],
      trees: [...new Set(writes.flatMap(({ trees }) => trees))],
    };
    for (const { file, recordings } of baseline.files) {
      if (recordings.some(({ exclusive }) => exclusive)) this.#pool.exclusive.add(file);
    }
    return baseline;
  }

  reachOf(baseline: Baseline, mutants: PlacedMutant[]): ReachIndex {
    const reach = new ReachIndex(this.#runner.root, baseline.files, mutants);
    reach.markBypassed(this.#runner.bypassedSources());
    return reach;
  }

  judgeFor(reach: ReachIndex, timeoutSeconds: number, recall: Recall): Judge {
    this.#hasRunMutants = true;
    return new Judge(this.#pool, reach, this.#runner.root, timeoutSeconds, recall);
  }

  /** Work under way rejects with `Interrupted`, and the workers stay for an `update`. */
  halt(): Promise<void> {
    return this.#pool.halt();
  }

  /** Ends all workers at once. Work under way rejects with `Interrupted`. */
  close(): void {
    this.#pool.close();
    this.#processes.close();
    fs.rmSync(this.#scratchDirectory, { recursive: true, force: true, maxRetries: 2 });
  }
}
