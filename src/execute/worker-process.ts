import type net from 'node:net';
import type { HostMessage, Outcome, RunRequest, WorkerMessage, WorkerSetup } from '../model/run.ts';
import type { TestFile } from '../model/test-file.ts';
import { send } from '../worker/messages.ts';
import { WorkerUnusable, type Worker } from './worker.ts';

const MAX_TIMER = 2 ** 31 - 1;
/** A worker in mid-run that is silent for this long is stuck in a loop, and cannot tear down. */
const ANSWER_MILLISECONDS = 1000;
/** Stopping a container can take ten seconds. */
const TEARDOWN_MILLISECONDS = 30_000;

/** The host's end of one worker. */
export class WorkerProcess implements Worker {
  slot = 0;
  /** The test file that the worker was started for. */
  file: TestFile | undefined;
  readonly #socket: net.Socket;
  readonly #pid: number;
  readonly #ended: Promise<void>;
  #markEnded!: () => void;
  #settle: ((outcome: Outcome | Error) => void) | undefined;
  #state: 'serving' | 'closing' | 'ended' = 'serving';
  /** How a run that is under way ends when the process does. */
  #cutShortAs: 'crashed' | 'overdue' = 'crashed';
  /** A worker tells at its first run. */
  #hasTeardown: boolean | undefined;
  #deadline: NodeJS.Timeout | undefined;

  constructor(socket: net.Socket, pid: number) {
    this.#socket = socket;
    this.#pid = pid;
    this.#ended = new Promise((resolve) => (this.#markEnded = resolve));
    socket.on('close', () => this.#end());
  }

  setUp(setup: Omit<WorkerSetup, 'slot'>): void {
    if (this.#state === 'serving')
      send<HostMessage>(this.#socket, { type: 'setup', setup: { ...setup, slot: this.slot } });
  }

  receive(message: WorkerMessage): void {
    if (message.type === 'closing') this.#killAfter(TEARDOWN_MILLISECONDS);
    if (this.#state !== 'serving') return;
    if (message.type === 'hasTeardown') this.#hasTeardown = true;
    else if (message.type === 'outcome') this.#finish(message.outcome);
    else if (message.type === 'broken')
      this.#finish(new WorkerUnusable(`A worker failed: ${message.message}`));
  }

  run(request: RunRequest, limitMilliseconds = MAX_TIMER): Promise<Outcome> {
    if (this.#state !== 'serving') return Promise.resolve({ kind: 'crashed' });
    this.#hasTeardown ??= false;
    send<HostMessage>(this.#socket, { type: 'run', request });
    return new Promise((resolve, reject) => {
      const timer = setTimeout(
        () => void this.stop('overdue'),
        Math.min(limitMilliseconds, MAX_TIMER),
      );
      this.#settle = (outcome) => {
        clearTimeout(timer);
        if (!(outcome instanceof Error)) resolve(outcome);
        else if (request.afterMutants) void this.stop().then(() => resolve({ kind: 'crashed' }));
        else reject(outcome);
      };
    });
  }

  /** A run under way ends only with the process, so that nothing is written after the copy is restored. */
  stop(kind: 'crashed' | 'overdue' = 'crashed'): Promise<void> {
    if (this.#state !== 'serving') return this.#ended;
    this.#state = 'closing';
    this.#cutShortAs = kind;
    if (this.#hasTeardown === false) this.kill();
    else {
      send<HostMessage>(this.#socket, { type: 'close' });
      this.#killAfter(this.#settle ? ANSWER_MILLISECONDS : TEARDOWN_MILLISECONDS);
    }
    return this.#ended;
  }

  kill(): void {
    try {
      if (this.#state !== 'ended') process.kill(this.#pid, 'SIGKILL');
    } catch {
      // The process has just ended by itself.
    }
    this.#end();
  }

  #killAfter(milliseconds: number): void {
    clearTimeout(this.#deadline);
    if (this.#state !== 'ended') this.#deadline = setTimeout(() => this.kill(), milliseconds);
  }

  #end(): void {
    this.#state = 'ended';
    clearTimeout(this.#deadline);
    this.#finish({ kind: this.#cutShortAs });
    this.#markEnded();
  }

  #finish(outcome: Outcome | Error): void {
    const settle = this.#settle;
    this.#settle = undefined;
    settle?.(outcome);
  }
}
