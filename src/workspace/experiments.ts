// The kernel's one way for a command to run test files with other text in them.
import path from 'node:path';
import type { Pool } from '../execute/pool.ts';
import type { Slot } from '../execute/slot.ts';
import type { PlacedMutant } from '../model/mutant.ts';
import type { Finished, Outcome, RunRequest } from '../model/run.ts';
import type { TestFile } from '../model/test-file.ts';
import { summarize } from '../verdict/calibration.ts';
import { detects } from '../verdict/trial-result.ts';
import { Trial } from '../verdict/trial.ts';
import type { Workspace } from './workspace.ts';

const DEFAULT_LIMIT_MILLISECONDS = 120_000;
const TIMEOUT_SECONDS = 5;

/** A run of a test file that goes on after a failure, so that every test has its turn. */
export interface Experiment {
  file: TestFile;
  /** The keys of the tests to run; all by default. */
  only?: string[];
  skip?: string[];
  /** A module that runs in the worker, and its input. What it returns is the outcome's `reply`. */
  task?: { url: string; input: unknown };
  /** The mutant is on from the moment that the file loads. */
  mutant?: PlacedMutant;
  /** Asks for the outcome's `recording`. */
  records?: boolean;
  /** A worker that has the file loaded may run its tests again without loading it anew. */
  mayReuseLoad?: boolean;
  limitMilliseconds?: number;
  /** Asked when a worker is free. An experiment that is no longer wanted is not made. */
  isWanted?(): boolean;
}

export class Experiments {
  readonly #pool: Pool;
  readonly #root: string;
  readonly #signal: AbortSignal;
  /** A worker that cannot start in an environment would fail for each of its files in turn. */
  readonly #unusable = new Set<string>();

  constructor(pool: Pool, root: string, signal: AbortSignal) {
    this.#pool = pool;
    this.#root = root;
    this.#signal = signal;
  }

  /** Undefined if the experiment was no longer wanted, or no worker could make it. */
  run(experiment: Experiment): Promise<Outcome | undefined> {
    const { file, only, skip, task, mutant, records, mayReuseLoad, isWanted } = experiment;
    return this.#pool.use([file], async (slot) => {
      if (this.#unusable.has(file.environment) || isWanted?.() === false) return undefined;
      const request: RunRequest = {
        file,
        only,
        skip,
        task,
        tier: mayReuseLoad && slot.loaded === file ? 'flip' : 'reload',
        mutant: mutant && this.#requestFor(mutant),
        record: records ? 'file' : undefined,
        runsOn: true,
        skipStacks: true,
        skipWaits: true,
        afterMutants: true,
      };
      return slot
        .run(request, experiment.limitMilliseconds ?? DEFAULT_LIMIT_MILLISECONDS)
        .catch((error: unknown) => this.#giveUp(slot, file, error));
    });
  }

  /**
   * The mutants that an experiment's tests detect, by the policy that gives verdicts. `passed` is
   * the outcome of that experiment, recorded and without a mutant.
   */
  async detectedBy(
    { file, only }: Experiment,
    passed: Finished,
    mutants: PlacedMutant[],
  ): Promise<PlacedMutant[]> {
    const { recording } = passed;
    if (!recording) return [];
    const runs = [{ ...passed, recording }];
    const baseline = { ...summarize(file, { kind: 'sound', runs, skipWaits: true }, []), only };
    return this.#pool.use([file], async (slot) => {
      const detected: PlacedMutant[] = [];
      for (const mutant of mutants) {
        if (!mutant.isEdit && !recording.reached.includes(mutant.index)) continue;
        const isStatic = recording.reachedOutsideTests.includes(mutant.index);
        const encounter = { baseline, tests: [], isStatic };
        const trial = new Trial(slot, encounter, this.#requestFor(mutant), TIMEOUT_SECONDS);
        if (detects(await slot.follow(trial.decide()))) detected.push(mutant);
      }
      return detected;
    });
  }

  #requestFor({ index, edit, isEdit, file }: PlacedMutant): NonNullable<RunRequest['mutant']> {
    return { index, edit, isEdit, path: path.join(this.#root, file) };
  }

  #giveUp(slot: Slot, file: TestFile, error: unknown): undefined {
    if (this.#signal.aborted) throw error;
    this.#unusable.add(file.environment);
    slot.retire();
  }
}

/**
 * Lends warm workers that see other text in some files, which are named from the root. Nothing is
 * written to disk. Throws a `FlipmutError` before the work begins if there are no such workers.
 */
export async function withExperiments<Result>(
  workspace: Workspace,
  texts: Map<string, string>,
  work: (experiments: Experiments) => Promise<Result>,
): Promise<Result> {
  const { root } = (await workspace.open()).runner;
  const overlays = new Map([...texts].map(([file, text]) => [path.join(root, file), text]));
  return workspace.withOverlays(overlays, (pool) =>
    work(new Experiments(pool, root, workspace.signal)),
  );
}
