import { fork, type ChildProcess } from 'node:child_process';
import path from 'node:path';
import type { SessionRequest } from '../../config/session.ts';
import { FlipmutError } from '../../model/errors.ts';
import type { HostOrder, HostMessage } from './host.ts';
import type { MutantsByFile, Method, Params } from './protocol.ts';

const ENTRY = path.join(import.meta.dirname, '../../cli/serve-host.js');

export interface HostCall {
  method: Method;
  params: Params;
  onProgress(part: MutantsByFile): void;
  /** Aborts when the client has gone. */
  signal: AbortSignal;
}

/** Passes calls, one at a time, to the project's host, and starts a new one whenever that is needed. */
export class HostProcess {
  readonly #request: SessionRequest;
  #configFile: string | undefined;
  #running: { child: ChildProcess; ended: Promise<string> } | undefined;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(request: SessionRequest) {
    this.#request = request;
  }

  call(call: HostCall): Promise<MutantsByFile | undefined> {
    const result = this.#queue.then(() =>
      call.method === 'configure' ? this.#configure(call) : this.#ask(call),
    );
    this.#queue = result.catch(() => {});
    return result;
  }

  /** Settles once the host has put back what the tests changed, and has ended. */
  async stop(): Promise<void> {
    const running = this.#running;
    if (running?.child.connected) running.child.disconnect();
    await running?.ended;
  }

  /** A config that cannot be used leaves the one before in place. */
  async #configure(call: HostCall): Promise<undefined> {
    const [before, given] = [this.#configFile, call.params.configFilePath];
    this.#configFile = given ? path.resolve(this.#request.cwd, given) : undefined;
    if (this.#configFile === before) return;
    await this.stop();
    await this.#ask(call).catch((error: unknown) => {
      this.#configFile = before;
      throw error;
    });
  }

  async #ask(call: HostCall, restarts = 0): Promise<MutantsByFile | undefined> {
    const { method, params, signal } = call;
    const gone = new FlipmutError('The request was given up, since its client has gone.');
    if (signal.aborted) throw gone;
    const { child, ended } = this.#running ?? this.#start();
    const stop = (): void => void this.stop();
    signal.addEventListener('abort', stop);
    const replied = new Promise<HostMessage>((resolve) =>
      // The project's code may send messages of its own.
      child.on('message', (reply: HostMessage | null) => {
        if (reply?.flipmut === 'progress') call.onProgress(reply.part);
        else if (reply?.flipmut) resolve(reply);
      }),
    );
    const order: HostOrder = {
      request: this.#request,
      configFile: this.#configFile,
      method,
      params,
      restarts,
    };
    child.send(order, () => {});
    const reply = await Promise.race([replied, ended]);
    child.removeAllListeners('message');
    signal.removeEventListener('abort', stop);
    if (typeof reply === 'string')
      throw signal.aborted
        ? gone
        : new FlipmutError(
            `The process that loads the project's config and set-up ended ${reply}. Its output is in the server's log.`,
          );
    if (reply.flipmut === 'result') return reply.result;
    // The old host's teardown may have ports and files to give back.
    if (reply.flipmut !== 'error' || reply.isLast) await ended;
    if (reply.flipmut === 'error') throw new FlipmutError(reply.message);
    return this.#ask(call, restarts + 1);
  }

  #start(): { child: ChildProcess; ended: Promise<string> } {
    const child = fork(ENTRY, { stdio: ['ignore', 2, 2, 'ipc'] });
    const ended = new Promise<string>((resolve) => {
      child.on('error', (error) => resolve(`with "${error.message}"`));
      // Waits a turn, since the host's last message may still be on its way.
      child.on('exit', (code, signal) =>
        setImmediate(resolve, signal ? `by ${signal}` : `with exit code ${code}`),
      );
    }).finally(() => (this.#running = undefined));
    return (this.#running = { child, ended });
  }
}
