import { AsyncLocalStorage } from 'node:async_hooks';
import fs from 'node:fs';
import net from 'node:net';
import { setFlagsFromString } from 'node:v8';
import { messageOf } from '../model/errors.ts';
import { applyEdit } from '../model/mutant.ts';
import type {
  Finished,
  HostMessage,
  Recording,
  RunRequest,
  WorkerMessage,
  WorkerSetup,
} from '../model/run.ts';
import { SWITCH } from '../model/switch-name.ts';
import { Clock, realNow } from './clock.ts';
import { saveCodeCache } from './code-cache.ts';
import { installFileGuard } from './file-guard.ts';
import { InputWatch } from './input-watch.ts';
import { onMessage, send } from './messages.ts';
import { Offspring } from './offspring.ts';
import { Packages } from './packages/packages.ts';
import { intercept, type AnyFunction } from './patch.ts';
import { Recorder } from './recorder.ts';
import { RunLog } from './run-log.ts';
import { SharedRun } from './shared-run.ts';
import { SharedThings } from './shared-things.ts';
import { SourceReads } from './inputs/source-reads.ts';
import { Switch } from './switch.ts';
import { setImmediate, Timers } from './timers.ts';
import { WritePolicy } from './write-policy.ts';

const { readFileSync } = fs;
const { rss } = process.memoryUsage;
const kill = process.kill.bind(process);

/** Asking for the process's size takes longer than a small test does. */
const SIZE_EVERY_MILLISECONDS = 25;
/** V8 would let garbage grow to several times the live heap, and the worker be replaced for its size. */
const HEAP_GROWTH_PERCENT = 50;

/** A runner's worker side. */
export interface Adapter {
  /** Resets as much as the request's tier asks, runs the tests, and tells the log about them. */
  run(log: RunLog): Promise<void>;
  /** Takes in new instrumented code, and forgets the text of the files that have changed. */
  update(setup: WorkerSetup): void;
  /**
   * Tears down what outlives a run, before the process ends. A run may be stuck or under way. Its
   * writes are not guarded, so it must first undo what a mutant may have left for it to see. A
   * worker whose adapter has none is killed at once.
   */
  close?(): Promise<void>;
  /** For a runner whose fresh runs keep the process: whether a new one would now differ. */
  isUsedUp?(): boolean;
}

/** The part of a worker process that all runners share. It exists before the runner loads. */
export class WorkerRuntime {
  readonly switch = new Switch();
  readonly clock = new Clock();
  readonly timers = new Timers(this.clock);
  readonly packages = new Packages();
  readonly inputs: InputWatch;
  /** The run under way. */
  log: RunLog | undefined;
  readonly #address: string;
  readonly #offspring = new Offspring();
  /** Holds true for all that the teardown starts, but not for what a run has left going. */
  readonly #inTeardown = new AsyncLocalStorage<true>();
  #socket: net.Socket | undefined;
  #policy: WritePolicy | undefined;
  readonly #shared: SharedThings;
  readonly #sourceReads: SourceReads;
  readonly #stringified = new Set<number>();
  #size = { bytes: 0, until: 0 };

  constructor(address: string) {
    this.#address = address;
    installFileGuard(() => (this.#inTeardown.getStore() ? undefined : this.#policy));
    this.inputs = new InputWatch();
    this.switch.onFirstEntry = (probe) => this.inputs.note(`function:${probe}`);
    this.#shared = new SharedThings(
      () => this.inputs.note('unknown:files'),
      () => this.#inTeardown.getStore() === true,
    );
    this.#sourceReads = new SourceReads(() => this.inputs.isRunningTests);
  }

  /** Notes each instrumented function whose text is taken, since it cannot run elsewhere. */
  watchFunctionText(realm: { Function: FunctionConstructor }): void {
    intercept(realm.Function.prototype, 'toString', (toString) => {
      const text = toString() as string;
      const probe = this.log?.request.record && text.split(`${SWITCH}.enter(`, 2)[1];
      if (probe) {
        this.#stringified.add(parseInt(probe));
        this.inputs.note(`function:${parseInt(probe)}`);
      }
      return text;
    });
  }

  /** Clears away what earlier runs left running. An adapter calls this before it reloads. */
  dropLeftovers(): void {
    this.timers.cancelAll();
    this.clock.resetDate();
  }

  /** Connects to the host and runs what it asks for, until the host ends the process. */
  serve(
    identity: { path: string; project: string; slot?: number },
    createAdapter: (setup: WorkerSetup) => Adapter,
  ): Promise<never> {
    const socket = (this.#socket = net.connect(this.#address));
    this.timers.ownHandles.add(socket);
    for (const event of ['close', 'error']) socket.on(event, () => kill(process.pid, 'SIGKILL'));
    this.#send({ type: 'hello', pid: process.pid, ...identity });
    let setup: WorkerSetup;
    let adapter: Adapter | undefined;
    onMessage<HostMessage>(socket, async (message) => {
      try {
        if (message.type === 'setup') {
          ({ setup } = message);
          process.chdir(setup.root);
          this.inputs.forget();
          adapter?.update(setup);
        } else if (message.type === 'close') {
          await this.#close(() => adapter ?? createAdapter(setup));
        } else {
          const isFirstRun = !adapter;
          if (!adapter) {
            adapter = createAdapter(setup);
            if (adapter.close) this.#send({ type: 'hasTeardown' });
          }
          this.#send({
            type: 'outcome',
            outcome: await this.#run(adapter, setup, message.request),
          });
          if (isFirstRun && setup.slot === 1) saveCodeCache();
          // Not sooner, since V8 rejects cached code once a flag has changed.
          if (isFirstRun) setFlagsFromString(`--heap-growing-percent=${HEAP_GROWTH_PERCENT}`);
        }
      } catch (error) {
        this.#send({ type: 'broken', message: (error as Error)?.stack ?? messageOf(error) });
      }
    });
    return new Promise(() => {});
  }

  async #close(adapter: () => Adapter): Promise<void> {
    this.#send({ type: 'closing' });
    Object.assign(this.switch, { active: -1, recorder: undefined });
    this.switch.fuel.fill(undefined);
    this.timers.skipWaits(false);
    try {
      await this.#inTeardown.run(true, () => adapter().close?.());
    } finally {
      kill(process.pid, 'SIGKILL');
    }
  }

  #send(message: WorkerMessage): void {
    send(this.#socket!, message);
  }

  async #run(adapter: Adapter, setup: WorkerSetup, request: RunRequest): Promise<Finished> {
    const { mutant, guard } = request;
    this.#policy = new WritePolicy(guard!);
    const givenUp = this.#shared.begin(this.#policy, request.hasTurn === true);
    this.#sourceReads.begin(setup, mutant);
    this.#stringified.clear();
    this.packages.begin(request);
    this.#offspring.begin(setup.scratchDirectory, () => ({
      guard: guard!,
      owner: process.pid,
      watched: mutant ? [mutant.path] : setup.sourceFiles,
      texts: mutant
        ? { [mutant.path]: applyEdit(readFileSync(mutant.path, 'utf8'), mutant.edit) }
        : {},
    }));

    let reply: unknown;
    if (request.task) {
      const { url, input } = request.task;
      const { perform, start } = (await import(url)) as {
        perform: AnyFunction;
        start?: AnyFunction;
      };
      reply = start?.(this, input);
      this.switch.task = async (offer) => void (reply = await perform(this, setup, input, offer));
    }

    const { fuel } = this.switch;
    const recorder =
      request.record || request.isTraced || request.mutantByTest
        ? new Recorder(setup.mutantCount, setup.probeCount)
        : undefined;
    const log = (this.log = new RunLog(request, recorder, () => fuel.empty));
    Object.assign(this.switch, { active: mutant?.index ?? -1, reached: false, recorder });
    const sharedRun = request.mutantByTest && new SharedRun(this.switch, request.mutantByTest);
    log.onStart = sharedRun?.beforeTest.bind(sharedRun);
    this.switch.entered = this.inputs.begin(
      `${request.file.project} ${request.file.path}`,
      setup.probeCount,
    );
    fuel.fill(request.fuel);
    this.timers.skipWaits(request.skipWaits);
    const [started, jumpsBefore] = [realNow(), this.timers.jumps];
    await Promise.race([adapter.run(log), givenUp]);
    // Node reports an unhandled rejection only once the turn is over.
    await new Promise((resolve) => setImmediate(resolve));
    this.timers.skipWaits(false);
    log.harvest();

    const readByChildren = this.#offspring.end();
    const readAsFiles = [...(readByChildren ?? []), ...this.#sourceReads.end()];
    if (readByChildren || readAsFiles.length > 0) this.inputs.note('unknown:files');
    const { use: shared, listensOnPath = false } = this.#shared.end();
    const isExclusive = readByChildren !== undefined || listensOnPath;
    const outcome: Finished = {
      kind: 'finished',
      testsRun: log.tests.filter(({ state }) => state !== 'skipped').length,
      failures: log.failures,
      unhandled: log.unhandled,
      forHost: log.forHost.size > 0 ? [...log.forHost] : undefined,
      mutantReached: this.switch.reached || readAsFiles.length > 0,
      cleared: sharedRun?.cleared(log.infected),
      outOfFuel: fuel.empty,
      trace: log.tests.reduce((sum, { trace = 0 }) => sum + trace, 0),
      steps: fuel.steps,
      milliseconds: realNow() - started,
      testMilliseconds: log.testMilliseconds,
      skippedWaits: this.timers.jumps > jumpsBefore,
      hadChildren: readByChildren !== undefined,
      hasAddon: this.inputs.hasAddon,
      shared,
      isUsedUp: adapter.isUsedUp?.(),
      residentBytes: this.#residentBytes(),
      recording: request.record && this.#recordingOf(log, recorder!, readAsFiles, isExclusive),
      inputs: this.inputs.end(),
      reply,
    };
    Object.assign(this.switch, { active: -1, recorder: undefined });
    this.log = undefined;
    return outcome;
  }

  #residentBytes(): number {
    if (realNow() > this.#size.until)
      this.#size = { bytes: rss(), until: realNow() + SIZE_EVERY_MILLISECONDS };
    return this.#size.bytes;
  }

  #recordingOf(
    log: RunLog,
    recorder: Recorder,
    loadedElsewhere: string[],
    exclusive: boolean,
  ): Recording {
    return {
      tests: log.tests,
      reached: [...log.reached],
      infected: [...log.infected],
      reachedOutsideTests: [...log.reachedOutsideTests],
      infectedOutsideTests: [...log.infectedOutsideTests],
      differing: [...log.reached].filter((mutant) => recorder.differs[mutant]),
      probes: recorder.probes(),
      writes: [],
      exclusive,
      loadedElsewhere,
      bypassed: [...log.bypassed],
      leak: log.leak,
      stringified: [...this.#stringified],
      statefulPackages: this.packages.end(),
    };
  }
}

const RUNTIME = Symbol.for('flipmut.runtime');
const holder = process as { [RUNTIME]?: WorkerRuntime };

export function startRuntime(address: string): void {
  Object.defineProperty(holder, RUNTIME, { value: new WorkerRuntime(address) });
}

/** The runtime that the preload started in this process. */
export function currentRuntime(): WorkerRuntime {
  const runtime = holder[RUNTIME];
  if (!runtime) throw new Error("flipmut's preload did not run in this worker");
  return runtime;
}
