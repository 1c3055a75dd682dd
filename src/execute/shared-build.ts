// Builds the instrumented sources once, so that a plain run only has to choose the mutant.
import type { InstrumentedFile } from '../mutate/instrument.ts';
import type { PlainRequest, PlainRun, PlainRuns } from './plain-run.ts';
import { instrumentedText } from './source-texts.ts';

interface Build {
  texts: Record<string, string>;
  /** The build checks types or names, and so may reject an edit that the tests would let pass. */
  isChecking: boolean;
}

export class SharedBuild {
  readonly #runs: PlainRuns;
  /** By absolute path. */
  readonly #sources: Map<string, InstrumentedFile>;
  /** The mutants whose real edits the build has accepted. */
  readonly #accepted = new Set<number>();
  #build: Promise<Build | undefined> | undefined;

  constructor(runs: PlainRuns, sources: Map<string, InstrumentedFile>) {
    this.#runs = runs;
    this.#sources = sources;
  }

  /** `real` is the run with the real edit. Gives what that run would, or undefined if it must be made. */
  async run(
    real: PlainRequest,
    mutant: number,
    signal: AbortSignal,
  ): Promise<PlainRun | undefined> {
    const build = await (this.#build ??= this.#make(signal));
    if (!build) return undefined;
    const run = await this.#runs.runBuilt({ ...real, texts: build.texts, mutant }, signal);
    if (mutant < 0) {
      if (run.result === 'passed') return run;
      if (!signal.aborted) this.#build = Promise.resolve(undefined);
      return undefined;
    }
    // Instrumented code is slower, and a program may run a source where no switch reaches.
    if (run.result === 'timed out' || !run.events.some(([type]) => type === 'mutant'))
      return undefined;
    if (run.result === 'failed' || !build.isChecking || this.#accepted.has(mutant)) return run;
    const check = await this.#runs.run({ ...real, part: 'build' }, signal);
    if (check.result !== 'passed') return check;
    this.#accepted.add(mutant);
    return run;
  }

  /** No checker knows the switch's name, so a build that takes the bare text checks nothing. */
  async #make(signal: AbortSignal): Promise<Build | undefined> {
    for (const isChecking of [false, true]) {
      const texts = Object.fromEntries(
        [...this.#sources].map(([file, it]) => [file, isChecking ? instrumentedText(it) : it.code]),
      );
      const { result } = await this.#runs.runBuilt({ texts, part: 'build' }, signal);
      if (result === 'passed') return { texts, isChecking };
    }
    if (signal.aborted) this.#build = undefined;
    return undefined;
  }
}
