// The rerun tier behind the contract of a worker. Every run is fresh, in the runner's own pool and
// isolation, while its process and its transforms stay.
import path from 'node:path';
import { memoized } from '../model/memoized.ts';
import type { Outcome, RunRequest } from '../model/run.ts';
import type { TestFile } from '../model/test-file.ts';
import type { PlainEvent } from '../worker/plain-order.ts';
import type { Listing, RerunAnswer } from '../worker/rerun/driver.ts';
import { nameOfKey, outcomeOf } from './rerun-outcome.ts';
import { commandOf, RunnerProcess, type ProcessSettings } from './runner-process.ts';
import { WorkerUnusable, type Worker } from './worker.ts';

const MAX_TIMER = 2 ** 31 - 1;

export interface RerunSettings extends ProcessSettings {
  /** The code that runs are to see now. A runner with other texts is started again. */
  code(): { texts: Map<string, { code: string }>; counts: { mutants: number; probes: number } };
}

interface Started extends Listing {
  runner: RunnerProcess;
  /** What a build or the global set-up did with the sources, which holds for every run. */
  lasting: PlainEvent[];
}

export class RerunWorker implements Worker {
  readonly #settings: RerunSettings;
  /** The projects of one suite have one command. */
  readonly #suiteOf = memoized((project) =>
    JSON.stringify(commandOf(this.#settings, this.#settings.root, project)),
  );
  #current:
    { runner: RunnerProcess; suite: string; texts: unknown; started: Promise<Started> } | undefined;
  #closing: Promise<unknown> | undefined;
  #isIdle = false;
  #isStopped = false;
  #serial = 0;

  constructor(settings: RerunSettings) {
    this.#settings = settings;
  }

  /** Starts the file's runner unless it is up with the present code. */
  async start({ project }: TestFile): Promise<Started> {
    const { texts } = this.#settings.code();
    const suite = this.#suiteOf(project);
    if (this.#current?.texts === texts && this.#current.suite === suite)
      return this.#current.started;
    await this.#close();
    if (this.#isStopped) throw new WorkerUnusable('The runner has been stopped');
    const runner = new RunnerProcess(this.#settings, project, texts);
    const started = runner.answer<Listing>().then((listing) => {
      if ('output' in listing) throw new WorkerUnusable(`The runner ended: ${listing.output}`);
      // What the global set-up has made belongs to every run.
      runner.copy.checkpoint();
      this.#isIdle = true;
      const lasting = runner.log.take().filter(([type]) => type === 'elsewhere');
      return { ...listing, runner, lasting };
    });
    this.#current = { runner, suite, texts, started };
    return started;
  }

  async run(request: RunRequest, limitMilliseconds = MAX_TIMER): Promise<Outcome> {
    const { root, code } = this.#settings;
    const { file, mutant, fuel, record, only, skip = [] } = request;
    const started = await this.start(file).catch((error: unknown) => {
      if (!request.afterMutants) throw error;
    });
    if (!started) return { kind: 'crashed' };
    const { runner, files: listed, lasting } = started;
    const files = file.members?.map((member) => path.join(root, member)) ?? [file.path];
    // In a workspace, the name of the suite comes before the runner's own name for the project.
    const own = listed.find(
      ({ path: each, project }) =>
        each === files[0] && (!project || `: ${file.project}`.endsWith(`: ${project}`)),
    );
    runner.order(request.hasTurn === true, request.guard?.permits);
    let isOverdue = false;
    const giveUp = (): void => ((isOverdue = true), runner.kill());
    const timer = setTimeout(giveUp, Math.min(limitMilliseconds, MAX_TIMER));
    const startedAt = performance.now();
    this.#isIdle = false;
    const answer = await runner.answer<RerunAnswer>({
      serial: this.#serial++,
      mutant: mutant?.index ?? -1,
      counts: record && code().counts,
      fuel,
      files: files.map((each) => runner.copy.toCopy(each)),
      project: own?.project ?? file.project,
      only: only?.map((key) => nameOfKey(key, file)),
      skip: skip.map((key) => nameOfKey(key, file)),
      bails: !record && !request.runsOn,
    });
    clearTimeout(timer);
    if (isOverdue) return { kind: 'overdue' };
    const hasEnded = 'output' in answer;
    if (this.#isStopped || (hasEnded && !answer.exitCode)) return { kind: 'crashed' };
    const milliseconds = performance.now() - startedAt;
    // An error that ends the runner, as an unhandled rejection ends Jest, fails the user's run too.
    const result: RerunAnswer = hasEnded
      ? { tests: [], errors: [{ message: answer.output }], reports: [], residentBytes: 0 }
      : answer;
    const events = [...lasting, ...runner.log.take()];
    const overwrites = runner.copy.restore();
    this.#isIdle = true;
    if (hasEnded || result.hasLeftovers || result.isUsedUp) await this.#close();
    return { ...outcomeOf(request, result, events, root), milliseconds, overwrites };
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    await this.#close();
  }

  async #close(): Promise<void> {
    this.#closing = Promise.all([this.#closing, this.#current?.runner.close(this.#isIdle)]);
    this.#current = undefined;
    this.#isIdle = false;
    await this.#closing;
  }
}
