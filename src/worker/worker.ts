import { AsyncLocalStorage } from 'node:async_hooks';
import net from 'node:net';
import v8 from 'node:v8';
import { messageOf } from '../model/errors.ts';
import { CONNECT, type GuardEvent } from '../model/guard.ts';
import type {
  Finished,
  HostMessage,
  Recording,
  RunRequest,
  WorkerMessage,
  WorkerSetup,
  WorkerStart,
} from '../model/run.ts';
import { SWITCH } from '../model/switch-name.ts';
import { ChildProcessHooks } from './child-processes.ts';
import { Clock, realNow } from './clock.ts';
import { saveCodeCache } from './code-cache.ts';
import { Guard } from './guard.ts';
import { InputWatch } from './input-watch.ts';
import { onMessage, send } from './messages.ts';
import { Packages } from './packages/packages.ts';
import { intercept, type AnyFunction } from './patch.ts';
import { Recorder } from './recorder.ts';
import { watchRegex } from './regex-variants.ts';
import { RunLog } from './run-log.ts';
import { SharedThings } from './shared-things.ts';
import { callers } from './inputs/callers.ts';
import { SourceReads } from './inputs/source-reads.ts';
import { Switch } from './switch.ts';
import { TempFolder } from './temp-folder.ts';
import { namedIn } from './plain-order.ts';
import { setImmediate, Timers } from './timers.ts';

const { rss } = process.memoryUsage;
const kill = process.kill.bind(process);

/** Asking for the process's size takes longer than a small test does. */
const SIZE_EVERY_MILLISECONDS = 250;
/** V8 would let garbage grow to several times the live heap, and the worker be replaced for its size. */
const HEAP_GROWTH_PERCENT = 50;

const isRunnersCall = (): boolean =>
  callers().find(({ role }) => role !== 'own')?.role === 'runner';

/** A runner's worker side. */
export interface Adapter {
  /** Resets as much as the request's tier asks, runs the tests, and tells the log about them. */
  run(log: RunLog): Promise<void>;
  /** Takes in new instrumented code, and forgets the text of the files that have changed. */
  update(setup: WorkerSetup): void;
  /**
   * Tears down what outlives a run, before the process ends. A run may be stuck or under way.
   * A worker whose adapter has none is killed at once.
   */
  close?(): Promise<void>;
  /** For a runner whose fresh runs keep the process: whether a new one would now differ. */
  isUsedUp?(): boolean;
}

/** The part of a worker process that all runners share, which exists before the runner loads. */
export class WorkerRuntime {
  readonly switch = new Switch();
  readonly clock = new Clock(() => this.switch.fuel.noteOutsideInfluence());
  readonly timers = new Timers(this.clock);
  readonly packages = new Packages();
  readonly inputs: InputWatch;
  /** The run under way. */
  log: RunLog | undefined;
  readonly #address: string;
  readonly #guard: Guard;
  readonly #temp: TempFolder | undefined;
  /** What the guards of this process and its children have reported since the last outcome. */
  readonly #events = new Map<string, GuardEvent>();
  readonly #children = new ChildProcessHooks((event) => this.#note(event));
  /** Holds true for all that the teardown starts, but not for what a run has left going. */
  readonly #inTeardown = new AsyncLocalStorage<true>();
  #socket: net.Socket | undefined;
  /** The number of the timers' jumps when the run began, and whether the outside has seen a later one. */
  #jumps = { before: 0, areSeen: false };
  readonly #shared: SharedThings;
  readonly #sourceReads: SourceReads;
  readonly #stringified = new Set<number>();
  #size = { bytes: 0, until: 0 };

  constructor({ address, guard, sharesTemp }: WorkerStart) {
    this.#address = address;
    this.#temp = sharesTemp ? undefined : new TempFolder(guard.scratch);
    const report = (event: GuardEvent): void => this.#note(event);
    this.#guard = new Guard(guard, report, () => this.#onOutsideUse());
    // Vitest's pool asks a shell for the number of cores as a worker starts.
    this.#guard.isRunnersProgram = () => !this.#socket && isRunnersCall();
    this.inputs = new InputWatch();
    // Only in recorded runs, since each read takes a stack.
    this.clock.onDateRead = () => void (this.log?.request.record && this.inputs.noteDateRead());
    this.switch.onFirstEntry = (probe) => this.inputs.note(`function:${probe}`);
    this.#watchRegexes();
    this.#shared = new SharedThings(
      this.#guard,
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
    // Connecting to the host is no doing of the tests'.
    this.#events.delete(`took ${CONNECT}${this.#address}`);
    this.timers.ownHandles.add(socket);
    for (const event of ['close', 'error']) socket.on(event, () => kill(process.pid, 'SIGKILL'));
    this.#send({ type: 'hello', pid: process.pid, ...identity });
    let setup: WorkerSetup;
    let adapter: Adapter | undefined;
    onMessage<HostMessage>(socket, async (message) => {
      try {
        if (message.type === 'setup') {
          ({ setup } = message);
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
          if (isFirstRun) v8.setFlagsFromString(`--heap-growing-percent=${HEAP_GROWTH_PERCENT}`);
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
    this.#guard.order = { ...this.#guard.order, permits: undefined };
    try {
      await this.#inTeardown.run(true, () => adapter().close?.());
    } finally {
      kill(process.pid, 'SIGKILL');
    }
  }

  #watchRegexes(): void {
    this.switch.watchRegex = (...regex) => watchRegex(...regex, () => this.switch.recorder);
    const cloning: Parameters<typeof intercept>[2] = (clone, args) => {
      const { recorder } = this.switch;
      // Runners clone their own messages all the time.
      if (recorder?.lasting.size && !isRunnersCall()) recorder.doubtAllLasting();
      return clone(...args);
    };
    intercept(globalThis, 'structuredClone', cloning);
    intercept(v8.Serializer.prototype, 'writeValue', cloning);
  }

  #note(event: GuardEvent): void {
    this.#events.set(event.join(' '), event);
  }

  /** Files, sockets and programs go by the real clock, so waits are skipped only while a run uses none. */
  #onOutsideUse(): void {
    this.#temp?.noteUse();
    if (!this.log) return;
    this.timers.skipWaits(false);
    this.#jumps.areSeen ||= this.timers.jumps > this.#jumps.before;
  }

  #send(message: WorkerMessage): void {
    send(this.#socket!, message);
  }

  async #run(adapter: Adapter, setup: WorkerSetup, request: RunRequest): Promise<Finished> {
    const { mutant, guard } = request;
    if (guard) this.#guard.order = guard;
    if (request.tier !== 'flip') this.#temp?.empty();
    const givenUp = this.#shared.begin(request.hasTurn === true);
    this.#sourceReads.begin(setup, mutant);
    this.#stringified.clear();
    this.packages.begin(request);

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
    const recorder = request.record && new Recorder(setup.mutantCount, setup.probeCount);
    this.#children.begin(setup, request, recorder);
    const log = (this.log = new RunLog(request, recorder, () => fuel.empty));
    Object.assign(this.switch, { active: mutant?.index ?? -1, reached: false, recorder });
    if (recorder) log.beforeHarvest = () => this.#children.collect();
    this.switch.entered = this.inputs.begin(
      `${request.file.project} ${request.file.path}`,
      setup.probeCount,
    );
    fuel.fill(request.fuel);
    this.timers.skipWaits(request.skipWaits && !this.inputs.hasAddon);
    this.#jumps = { before: this.timers.jumps, areSeen: false };
    const started = realNow();
    await Promise.race([adapter.run(log), givenUp]);
    // Node reports an unhandled rejection only once the turn is over.
    await new Promise((resolve) => setImmediate(resolve));
    this.timers.skipWaits(false);
    if (this.#children.hasAny) recorder?.doubtAllLasting();
    log.harvest();

    if (this.inputs.hasAddon) this.#guard.requireCopy('they load native code');
    const readByChildren = this.#children.end();
    const events = [...this.#events.values()];
    this.#events.clear();
    const hasTimedOut = log.failures[0]?.timedOut === true;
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
      // Instrumented code may overrun a time limit that the real edit would keep.
      outOfFuel: fuel.overrun || (fuel.suspect && hasTimedOut && 'long'),
      testLimit: log.testLimit,
      steps: fuel.steps,
      milliseconds: realNow() - started,
      testMilliseconds: log.testMilliseconds,
      skippedWaits: this.timers.jumps > this.#jumps.before,
      needsRealTime: this.#jumps.areSeen,
      taken: namedIn(events, 'took'),
      wrote: namedIn(events, 'wrote').length > 0,
      blocked: namedIn(events, 'blocked')[0],
      hadChildren: readByChildren !== undefined,
      hasAddon: this.inputs.hasAddon,
      shared,
      isUsedUp: adapter.isUsedUp?.(),
      residentBytes: this.#residentBytes(),
      recording: recorder && this.#recordingOf(log, recorder, readAsFiles, isExclusive),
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

export function startRuntime(start: WorkerStart): void {
  Object.defineProperty(holder, RUNTIME, { value: new WorkerRuntime(start) });
}

/** The runtime that the preload started in this process. */
export function currentRuntime(): WorkerRuntime {
  const runtime = holder[RUNTIME];
  if (!runtime) throw new Error("flipmut's preload did not run in this worker");
  return runtime;
}
