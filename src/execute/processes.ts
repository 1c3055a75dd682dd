import net from 'node:net';
import path from 'node:path';
import { messageOf } from '../model/errors.ts';
import type { WorkerMessage, WorkerSetup, WorkerStart } from '../model/run.ts';
import type { WarmWorkers } from '../model/runner.ts';
import type { TestFile } from '../model/test-file.ts';
import { onMessage } from '../worker/messages.ts';
import { WorkerProcess } from './worker-process.ts';
import { Interrupted, WorkerUnusable, type Worker } from './worker.ts';

const MAX_SOCKET_PATH = 100;
const START_ATTEMPTS = 3;
/** After Ctrl-C the copy must still be removed within the grace period. */
const HURRIED_TEARDOWN_MILLISECONDS = 800;

interface Arrival {
  file: TestFile;
  slot: number;
  welcome(worker: WorkerProcess): void;
}

interface Launcher extends Pick<WarmWorkers, 'launch' | 'workerData'> {
  describe(): Pick<WorkerStart, 'guard' | 'sharesTemp'>;
}

function addressIn(directory: string): string {
  const name = path.basename(directory);
  if (process.platform === 'win32') return `\\\\.\\pipe\\${name}`;
  const address = path.join(directory, 'socket');
  return Buffer.byteLength(address) <= MAX_SOCKET_PATH ? address : `/tmp/${name}.socket`;
}

/** Has the runner start worker processes, and talks to them over a local socket. */
export class Processes {
  readonly #warm: Launcher;
  #setup: Omit<WorkerSetup, 'slot'>;
  readonly #address: string;
  readonly #server = net.createServer((socket) => this.#accept(socket));
  readonly #listening: Promise<void>;
  readonly #expected = new Set<Arrival>();
  readonly #workers = new Set<WorkerProcess>();
  #isClosed = false;

  constructor(warm: Launcher, setup: Omit<WorkerSetup, 'slot'>) {
    this.#warm = warm;
    this.#setup = setup;
    this.#address = addressIn(setup.scratchDirectory);
    this.#listening = new Promise((resolve, reject) => {
      this.#server.once('error', reject).listen(this.#address, resolve);
    });
  }

  async start(file: TestFile, slot: number): Promise<Worker> {
    await this.#listening;
    // More than one try, because a worker can be killed from outside while it starts.
    for (let attempt = 1; ; attempt++) {
      if (this.#isClosed) throw new Interrupted();
      try {
        return await this.#launch(file, slot);
      } catch (error) {
        if (attempt < START_ATTEMPTS) continue;
        const name = path.relative(this.#setup.root, file.path);
        throw new WorkerUnusable(`No worker could be started for ${name}: ${messageOf(error)}`);
      }
    }
  }

  /** Tells the running workers, and those to come, of edits. */
  update(changes: Partial<WorkerSetup>): void {
    this.#setup = { ...this.#setup, ...changes };
    for (const worker of this.#workers) this.#setUp(worker);
  }

  /** Settles once every worker has ended. A call in a hurry also cuts an earlier one short. */
  async close(pace?: 'in a hurry'): Promise<void> {
    this.#isClosed = true;
    this.#server.close();
    const workers = [...this.#workers];
    const killAll = (): void => workers.forEach((worker) => worker.kill());
    const timer = pace && setTimeout(killAll, HURRIED_TEARDOWN_MILLISECONDS);
    await Promise.all(workers.map((worker) => worker.stop()));
    clearTimeout(timer);
  }

  #setUp(worker: WorkerProcess): void {
    const own = worker.file && this.#warm.workerData?.(worker.file);
    worker.setUp({ ...this.#setup, runnerData: own ?? this.#setup.runnerData });
  }

  #launch(file: TestFile, slot: number): Promise<Worker> {
    const preload = new URL('../worker/worker-preload.js', import.meta.url);
    const start: WorkerStart = {
      ...this.#warm.describe(),
      address: this.#address,
      host: process.pid,
    };
    preload.searchParams.set('start', JSON.stringify(start));
    return new Promise((resolve, reject) => {
      const arrival: Arrival = {
        file,
        slot,
        welcome: (worker) => {
          worker.slot = slot;
          worker.file = file;
          this.#setUp(worker);
          resolve(worker);
        },
      };
      this.#expected.add(arrival);
      const ended = (error: unknown): void => {
        if (this.#expected.delete(arrival)) reject(error ?? new Error('it ended at once'));
      };
      this.#warm.launch(file, `--import=${preload.href}`, slot).then(ended, ended);
    });
  }

  #accept(socket: net.Socket): void {
    let worker: WorkerProcess | undefined;
    socket.on('error', () => {}); // `close` follows, and is handled.
    socket.on('close', () => worker && this.#workers.delete(worker));
    onMessage<WorkerMessage>(socket, (message) => {
      if (message.type !== 'hello') return worker?.receive(message);
      worker = new WorkerProcess(socket, message.pid);
      this.#workers.add(worker);
      const arrival = [...this.#expected].find(
        ({ file, slot }) =>
          (message.slot ?? slot) === slot &&
          path.relative(file.path, message.path) === '' &&
          // In a workspace, the suite's name comes first.
          file.project.endsWith(message.project),
      );
      if (!arrival || this.#isClosed) return worker.kill();
      this.#expected.delete(arrival);
      arrival.welcome(worker);
    });
  }
}
