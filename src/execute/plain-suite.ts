import type { FileKeeper } from './file-keeper.ts';
import { runPlain, type PlainRequest, type PlainRun, type PlainSettings } from './plain-run.ts';

/** Plain runs for a command that judges by their exit code alone, with the user's files protected. */
export class PlainSuite {
  readonly #settings: PlainSettings;
  readonly #files: FileKeeper;
  readonly #signal: AbortSignal;

  constructor(settings: PlainSettings, files: FileKeeper, signal: AbortSignal) {
    this.#settings = settings;
    this.#files = files;
    this.#signal = signal;
  }

  /** It also shows which files the suite writes. */
  async runUnmutated(request: PlainRequest = {}): Promise<PlainRun> {
    const [run, { writes }] = await this.#guard(request, true);
    this.#files.grant('', writes);
    this.#files.endBaseline();
    return run;
  }

  async runMutated(request: PlainRequest): Promise<PlainRun> {
    this.#files.spared.push(...Object.keys(request.texts ?? {}));
    return (await this.#guard(request, false))[0];
  }

  #guard(request: PlainRequest, isBaseline: boolean) {
    return this.#files.guard({
      owner: '',
      isBaseline,
      run: (guard) => runPlain(this.#settings, request, guard, this.#signal),
      isUnwatched: () => true,
    });
  }
}
