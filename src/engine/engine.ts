import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { InstrumentedFile, Numbering } from '../instrument/instrument.ts';
import type { PlacedMutant } from '../model/mutant.ts';
import type { Runner } from '../model/runner.ts';
import type { Verdict } from '../model/verdict.ts';
import { takeBaseline, type Baseline, type BaselineSettings } from './baseline.ts';
import { Judge } from './judge.ts';
import { Pool } from './pool.ts';
import { Processes } from './processes.ts';
import type { Profiler } from './profiler.ts';
import { ReachIndex } from './reach.ts';
import type { SlotContext } from './slot.ts';

/** The workers of one run, and the two things that they are used for. */
export class Engine {
  readonly #runner: Runner;
  readonly #scratchDirectory: string;
  readonly #processes: Processes;
  readonly #context: SlotContext;
  readonly #pool: Pool;

  static async start(
    runner: Runner,
    sources: InstrumentedFile[],
    numbering: Numbering,
    concurrency: number,
    profiler: Profiler,
  ): Promise<Engine> {
    const byPath = new Map(sources.map((source) => [path.join(runner.root, source.file), source]));
    const runnerData = await runner.prepare(byPath);
    const scratchDirectory = fs.mkdtempSync(path.join(os.tmpdir(), 'flipmut-'));
    const processes = new Processes(runner, {
      root: runner.root,
      scratchDirectory,
      cacheDirectories: runner.cacheDirectories,
      mutantCount: numbering.mutants,
      probeCount: numbering.probes,
      sourceFiles: [...byPath.keys()],
      runnerData,
    });
    return new Engine(runner, scratchDirectory, processes, concurrency, profiler);
  }

  private constructor(
    runner: Runner,
    scratchDirectory: string,
    processes: Processes,
    concurrency: number,
    profiler: Profiler,
  ) {
    this.#runner = runner;
    this.#scratchDirectory = scratchDirectory;
    this.#processes = processes;
    this.#context = { runner, profiler, startWorker: (file, slot) => processes.start(file, slot) };
    this.#pool = new Pool(concurrency, this.#context);
  }

  /** Runs the tests without a mutant. From then on they may change only the files they did here. */
  async baseline(settings: BaselineSettings): Promise<Baseline> {
    const baseline = await takeBaseline(this.#pool, this.#runner.testFiles, settings);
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

  judge(
    mutants: PlacedMutant[],
    reach: ReachIndex,
    timeoutSeconds: number,
    onVerdict: (mutant: PlacedMutant, verdict: Verdict) => void,
  ): Promise<void> {
    return new Judge(this.#pool, reach, this.#runner.root, timeoutSeconds).judgeAll(
      mutants,
      onVerdict,
    );
  }

  /** Ends all workers at once. Work under way rejects with `Interrupted`. */
  close(): void {
    this.#pool.close();
    this.#processes.close();
    fs.rmSync(this.#scratchDirectory, { recursive: true, force: true, maxRetries: 2 });
  }
}
