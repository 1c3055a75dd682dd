import { namedIn } from '../worker/plain-order.ts';
import { PlainRuns, type PlainRequest, type PlainRun } from './plain-run.ts';
import type { RunSettings } from './run-settings.ts';
import { Secrets } from './secrets.ts';

/** Plain runs for a command that judges by their exit code alone. */
export class PlainSuite {
  readonly #runs: PlainRuns;
  readonly #secrets: Secrets;
  readonly #signal: AbortSignal;
  readonly #permits = new Set<string>();

  constructor(settings: RunSettings, signal: AbortSignal) {
    this.#runs = new PlainRuns(settings);
    this.#secrets = new Secrets(settings.root, settings.environment);
    this.#signal = signal;
  }

  /** What such a run takes outside the copy, later runs with a mutant may take too. */
  async runUnmutated(request: PlainRequest = {}): Promise<PlainRun> {
    const run = await this.#run(request);
    for (const permit of namedIn(run.events, 'took')) this.#permits.add(permit);
    return run;
  }

  runMutated(request: PlainRequest): Promise<PlainRun> {
    return this.#run({ ...request, permits: [...this.#permits] });
  }

  close(): void {
    this.#runs.close();
  }

  async #run(request: PlainRequest): Promise<PlainRun> {
    const run = await this.#runs.run(request, this.#signal);
    return { ...run, output: this.#secrets.removeFrom(run.output) };
  }
}
