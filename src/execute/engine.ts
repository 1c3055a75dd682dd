import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { warmOf } from '../config/plugins.ts';
import type { InstrumentedFile, Numbering } from '../mutate/instrument.ts';
import type { PlacedMutant } from '../model/mutant.ts';
import type { Runner, WorkerSetup } from '../model/runner.ts';
import { BadBaseline } from './bad-baseline.ts';
import { takeBaseline, type Baseline, type BaselineSettings } from './baseline.ts';
import { FileKeeper } from './file-keeper.ts';
import { Judge } from './judge.ts';
import { Pool } from './pool.ts';
import { Processes } from './processes.ts';
import type { Profiler } from './profiler.ts';
import { ReachIndex } from './reach.ts';
import type { Recall } from './recall.ts';
import { keyOf, type SlotContext } from './slot.ts';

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
    runnerData: await warmOf(runner).prepare(byPath, changedFiles),
    changedFiles,
  };
}

/** The workers, and the two things that they are used for: the baseline, and judging mutants. */
export class Engine {
  readonly #runner: Runner;
  readonly #scratchDirectory = fs.mkdtempSync(path.join(os.tmpdir(), 'flipmut-'));
  readonly files: FileKeeper;
  readonly #processes: Processes;
  readonly #context: SlotContext;
  readonly #pool: Pool;
  /** What to tell the user of their files. */
  readonly notices: string[] = [];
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
    const { root } = runner;
    const warm = warmOf(runner);
    this.#runner = runner;
    this.files = new FileKeeper({
      root,
      exempt: [this.#scratchDirectory, ...warm.cacheDirectories],
    });
    this.files.spared = [...setup.sourceFiles, ...runner.supportFiles];
    this.#processes = new Processes(warm, {
      ...setup,
      root,
      scratchDirectory: this.#scratchDirectory,
    });
    this.#context = {
      warm,
      profiler,
      files: this.files,
      startWorker: (file, slot) => this.#processes.start(file, slot),
    };
    this.#pool = new Pool(concurrency, this.#context);
  }

  /** Hands edited code to the warm workers, for another baseline and more mutants. */
  async update(code: Code, changedFiles: string[], profiler: Profiler): Promise<void> {
    await this.halt();
    this.#processes.update(await prepare(this.#runner, code, changedFiles));
    Object.assign(this.#context, { profiler });
    this.#pool.resume();
  }

  /** Runs the tests without a mutant. It also shows which files each of them writes. */
  async baseline(settings: BaselineSettings): Promise<Baseline> {
    this.#context.onInputs = (file, inputs) => settings.recall?.keepInputs(file, inputs);
    this.#context.isBaseline = true;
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
    this.#context.isBaseline = false;
    this.files.endBaseline();
    for (const { file, recordings } of baseline.files) {
      this.files.grant(
        keyOf(file),
        recordings.flatMap(({ writes }) => writes),
      );
      if (recordings.some(({ exclusive }) => exclusive)) this.#pool.exclusive.add(file);
    }
    return baseline;
  }

  reachOf(baseline: Baseline, mutants: PlacedMutant[]): ReachIndex {
    const reach = new ReachIndex(this.#runner.root, baseline.files, mutants);
    reach.markBypassed(warmOf(this.#runner).bypassedSources());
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
    this.notices.push(...this.files.close());
    fs.rmSync(this.#scratchDirectory, { recursive: true, force: true, maxRetries: 2 });
  }
}
