// Where warm workers run: in the user's tree for as long as the tests only read, and from then on in
// a copy. Only this file knows both sets of paths; the rest of flipmut sees the user's.
import fs from 'node:fs';
import path from 'node:path';
import { makeStateFolder, STATE_FOLDER } from '../config/project.ts';
import { ProjectCopy } from '../copy/project-copy.ts';
import { messageOf } from '../model/errors.ts';
import { COPY_REQUEST } from '../model/guard.ts';
import type { Input } from '../model/inputs.ts';
import { tempVariables } from '../model/paths.ts';
import type { Finished, WorkerSetup } from '../model/run.ts';
import type { Build, Runner, WarmWorkers } from '../model/runner.ts';
import type { TestFile } from '../model/test-file.ts';
import { runInCopy } from './plain-run.ts';
import { Processes } from './processes.ts';
import type { RunSettings } from './run-settings.ts';
import { Surroundings } from './surroundings.ts';
import { WorkerUnusable, type Worker } from './worker.ts';

export type Texts = Map<string, { source: string; code: string }>;

export class Site {
  copy: ProjectCopy | undefined;
  /** Why the tests need the copy, as a clause about them. */
  reason: string | undefined;
  warm: WarmWorkers;
  readonly #userRunner: Runner;
  readonly #settings: RunSettings;
  readonly #processes: Processes;
  #inCopy: { runner: Runner; files: Map<string, TestFile>; surroundings: Surroundings } | undefined;
  /** The runner did not open in the copy. */
  #failure: Error | undefined;
  #served: Texts | undefined;
  readonly #closing = new AbortController();
  #isSetUp = false;
  #setup: Partial<WorkerSetup> = {};

  constructor(runner: Runner, warm: WarmWorkers, settings: RunSettings) {
    this.#userRunner = runner;
    this.warm = warm;
    this.#settings = settings;
    const nothing = { mutantCount: 0, probeCount: 0, sourceFiles: [], runnerData: undefined };
    this.#processes = new Processes(
      {
        launch: (...args) => this.warm.launch(...args),
        workerData: (file) => this.warm.workerData?.(file),
        // A global set-up may hand things to the tests through the temp folder.
        describe: () => ({ guard: settings.guardFor(this.copy), sharesTemp: !!this.warm.tearDown }),
      },
      { ...nothing, root: runner.root, scratchDirectory: settings.scratch },
    );
  }

  get #memory(): string {
    return path.join(this.#userRunner.root, STATE_FOLDER, COPY_REQUEST);
  }

  /** Why an earlier run's tests needed the copy, if they did. */
  rememberedReason(): string | undefined {
    return fs.existsSync(this.#memory) ? fs.readFileSync(this.#memory, 'utf8') : undefined;
  }

  remember(reason: string | undefined): void {
    if (reason === undefined) return fs.rmSync(this.#memory, { force: true });
    makeStateFolder(this.#userRunner.root);
    fs.writeFileSync(this.#memory, reason);
  }

  /** No worker may be running. Throws `CannotCopy`, or `WorkerUnusable` if the runner fails there. */
  async moveToCopy(reason: string): Promise<void> {
    if (this.#failure) throw this.#failure;
    if (this.copy) return;
    const { root, setup, plugin, build } = this.#userRunner;
    const copy = new ProjectCopy(root, this.#settings.copyExclude);
    const surroundings = new Surroundings(copy);
    try {
      for (const cache of this.warm.cacheDirectories) linkCache(cache, copy.toCopy(cache));
      if (build?.isStale) await this.#build(build, copy);
      const open = async () => plugin.open?.({ ...this.#settings.invocation, root: copy.root });
      // What the runner keeps in the temp folder for itself must outlast a restore.
      const runner = await surroundings.inside(open, tempVariables(this.#settings.scratch));
      if (!runner?.warm) throw new Error('it has no warm workers there');
      const files = new Map(runner.testFiles.map((file) => [`${file.project} ${file.path}`, file]));
      this.#inCopy = { runner, files, surroundings };
      this.warm = runner.warm;
      // What the config and the global set-up read in the copy decides on reuse too.
      const { inputs } = setup;
      const unseen: Input[] = build?.isStale ? ['unknown:files'] : [];
      setup.inputs = () => this.#inputsOf([...inputs(), ...runner.setup.inputs(), ...unseen], copy);
    } catch (error) {
      copy.remove();
      const cause = copy.toUser(messageOf(error));
      throw (this.#failure = new WorkerUnusable(`The runner does not open in a copy: ${cause}`));
    }
    [this.copy, this.reason] = [copy, reason];
    const served = this.#served;
    [this.#served, this.#isSetUp] = [undefined, false];
    if (served) await this.serve(served);
  }

  /** Hands the workers this text for these files. `edited` are other files that have changed. */
  async serve(
    texts: Texts,
    edited: string[] = [],
    setup: Partial<WorkerSetup> = {},
  ): Promise<void> {
    const before = this.#served;
    const differs = (file: string): boolean => before?.get(file) !== texts.get(file);
    const changedFiles =
      before &&
      [...edited, ...[...before.keys(), ...texts.keys()].filter(differs)].map(this.toCopy);
    this.#served = texts;
    const moved = new Map([...texts].map(([file, text]) => [this.toCopy(file), text]));
    const runnerData = await this.#inside(() =>
      this.warm.prepare(moved, changedFiles, this.#settings.concurrency),
    );
    // Each run starts from the files as the global set-up has left them.
    if (!this.#isSetUp) this.copy?.checkpoint();
    this.#isSetUp = true;
    const { sourceFiles = [] } = Object.assign(this.#setup, setup);
    this.#processes.update({
      ...this.#setup,
      root: this.toCopy(this.#userRunner.root),
      sourceFiles: sourceFiles.map(this.toCopy),
      runnerData,
      changedFiles,
    });
  }

  /** Undoes the global set-up. The next `serve` does it again. */
  async tearDown(): Promise<void> {
    await this.#inside(async () => this.warm.tearDown?.());
    this.#isSetUp &&= !this.warm.tearDown;
  }

  bypassedSources(): string[] {
    return this.warm.bypassedSources().map((file) => this.copy?.toUser(file) ?? file);
  }

  readonly toCopy = (file: string): string => this.copy?.toCopy(file) ?? file;

  async startWorker(file: TestFile, slot: number): Promise<Worker> {
    const worker = await this.#inside(() => this.#processes.start(this.#fileInCopy(file), slot));
    const { copy } = this;
    return {
      run: async (request, limitMilliseconds) => {
        const own = this.#fileInCopy(request.file);
        const mutant = request.mutant && {
          ...request.mutant,
          path: this.toCopy(request.mutant.path),
        };
        const outcome = await worker.run({ ...request, file: own, mutant }, limitMilliseconds);
        if (outcome.kind !== 'finished') return outcome;
        for (const error of await this.warm.failuresOf(own, outcome))
          outcome.failures.push({ error, timedOut: false });
        return this.#forUser(outcome, copy);
      },
      stop: () => worker.stop(),
    };
  }

  closeWorkers(pace?: 'in a hurry'): Promise<void> {
    this.#closing.abort();
    return this.#processes.close(pace);
  }

  /** The workers must have ended. */
  async leaveCopy(): Promise<void> {
    const inCopy = this.#inCopy;
    this.#inCopy = undefined;
    await inCopy?.surroundings
      .inside(() => inCopy.runner.close())
      .finally(() => this.copy?.remove());
  }

  #inside<T>(work: () => Promise<T>): Promise<T> {
    return this.#inCopy?.surroundings.inside(work) ?? work();
  }

  async #build(build: Build, copy: ProjectCopy): Promise<void> {
    const command = build.commandIn(copy.root, this.#settings.scratch);
    const { result, output } = await runInCopy(
      this.#settings,
      copy,
      command,
      {},
      this.#closing.signal,
    );
    if (result !== 'passed') throw new Error(`the build fails: ${output.trim()}`);
  }

  #fileInCopy(file: TestFile): TestFile {
    if (!this.#inCopy) return file;
    const found = this.#inCopy.files.get(`${file.project} ${this.toCopy(file.path)}`);
    if (!found) throw new WorkerUnusable(`The runner does not find ${file.path} in a copy`);
    return found;
  }

  #forUser(outcome: Finished, copy: ProjectCopy | undefined): Finished {
    const translate = (_key: string, value: unknown): unknown =>
      typeof value === 'string' ? copy?.toUser(value) : value;
    const own = copy ? (JSON.parse(JSON.stringify(outcome), translate) as typeof outcome) : outcome;
    return { ...own, inputs: own.inputs && this.#inputsOf(own.inputs, copy) };
  }

  /** Files in flipmut's own temp folders were made by the run that read them. */
  #inputsOf(inputs: Input[], copy: ProjectCopy | undefined): Input[] {
    const folders = [this.#settings.scratch, copy?.folder ?? []].flat();
    return inputs
      .map((input) => (copy?.toUser(input) ?? input) as Input)
      .filter((input) => !folders.some((folder) => input.includes(folder)));
  }
}

/** The runner's cache of compiled code outlives the copy. */
function linkCache(cache: string, inCopy: string): void {
  if (cache === inCopy || fs.existsSync(inCopy)) return;
  for (const folder of [cache, path.dirname(inCopy)]) fs.mkdirSync(folder, { recursive: true });
  if (!fs.existsSync(inCopy)) fs.symlinkSync(cache, inCopy, 'junction');
}
