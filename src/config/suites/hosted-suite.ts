// A suite as flipmut's own process sees it. Its host starts only when something is asked of it.
import { fork, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { FlipmutError } from '../../model/errors.ts';
import type { RunnerRequest } from '../../model/plugin.ts';
import { mergeVariables } from '../process-tree.ts';
import type { Description, HostReply, Observed, Text } from './host-protocol.ts';
import type { HostMethods } from './host.ts';
import type { Suite } from './suite.ts';

const CLOSING_MILLISECONDS = 30_000;

type Result<Method extends keyof HostMethods> = Awaited<ReturnType<HostMethods[Method]>>;

export interface Code {
  texts: Map<string, Text>;
  concurrency: number;
}

export class HostedSuite {
  readonly suite: Suite;
  /** Undefined until the host has told of more than its description. */
  observed: Observed | undefined;
  /** What the runner last gave for its workers. */
  workerData: unknown;
  readonly #request: RunnerRequest;
  readonly #env: NodeJS.ProcessEnv;
  readonly #waiting = new Map<number, (reply: Omit<HostReply, 'id'>) => void>();
  #calls = 0;
  #child: ChildProcess | undefined;
  #opened: Promise<Description> | undefined;
  #code: Code | undefined;
  /** The texts that the host has, and the files that have changed since it got them. */
  #sent: Code['texts'] | undefined;
  readonly #changed = new Set<string>();
  #prepared: Promise<void> | undefined;

  constructor(suite: Suite, request: RunnerRequest) {
    this.suite = suite;
    this.#request = request;
    this.#env = mergeVariables(process.env, suite.variables);
  }

  open(): Promise<Description> {
    return (this.#opened ??= this.#call('open', this.suite.plugin.name, this.#request));
  }

  /** Workers that are running need the new code at once. Otherwise the global set-up waits for a use. */
  async take(code: Code, changedFiles: string[] = []): Promise<void> {
    const wasPrepared = await this.#prepared?.then(() => true).catch(() => false);
    this.#code = code;
    this.#prepared = undefined;
    for (const file of changedFiles) this.#changed.add(file);
    if (wasPrepared) await (this.#prepared = this.#prepare(code));
  }

  async ready(): Promise<void> {
    await this.open();
    if (this.#code) await (this.#prepared ??= this.#prepare(this.#code));
  }

  async ask<Method extends 'importsOf' | 'launch' | 'failuresOf'>(
    method: Method,
    ...args: Parameters<HostMethods[Method]>
  ): Promise<Result<Method>> {
    await this.ready();
    return this.#call(method, ...args);
  }

  async tearDown(): Promise<void> {
    if (!this.#prepared) return;
    this.#prepared = undefined;
    await this.#call('tearDown');
  }

  /** The next question starts a new host. */
  async close(): Promise<void> {
    const child = this.#child;
    if (!child?.connected) return;
    const timer = setTimeout(() => child.kill('SIGKILL'), CLOSING_MILLISECONDS);
    child.disconnect();
    await once(child, 'exit');
    clearTimeout(timer);
  }

  async #prepare({ texts, concurrency }: Code): Promise<void> {
    const sent = this.#sent;
    const news = [...new Set([...texts.keys(), ...(sent?.keys() ?? [])])]
      .filter((file) => texts.get(file) !== sent?.get(file))
      .map((file): [string, Text | null] => {
        const text = texts.get(file);
        return [file, text ? { source: text.source, code: text.code } : null];
      });
    const changedFiles = sent ? [...this.#changed] : null;
    this.#sent = texts;
    this.#changed.clear();
    this.workerData = await this.#call('prepare', news, changedFiles, concurrency);
  }

  #call<Method extends keyof HostMethods>(
    method: Method,
    ...args: Parameters<HostMethods[Method]>
  ): Promise<Result<Method>> {
    const id = this.#calls++;
    return new Promise((resolve, reject) => {
      this.#waiting.set(id, ({ result, error, observed }) => {
        this.#waiting.delete(id);
        this.observed = observed ?? this.observed;
        if (error === undefined) resolve(result as Result<Method>);
        else reject(new FlipmutError(error));
      });
      (this.#child ??= this.#start()).send({ id, method, args }, (error) => {
        if (error) this.#waiting.get(id)?.({ error: error.message });
      });
    });
  }

  #start(): ChildProcess {
    const { root: cwd, nodeFlags: execArgv } = this.#request;
    // What a config or a global set-up prints must not mix with a report on standard output.
    const child = fork(path.join(import.meta.dirname, 'host.js'), {
      cwd,
      execArgv,
      env: this.#env,
      stdio: ['ignore', 2, 2, 'ipc'],
    });
    const forget = (cause: unknown): void => {
      this.#child = this.#opened = this.#sent = this.#prepared = undefined;
      const error = `The process for the suite in ${cwd} has ended (${String(cause)}).`;
      for (const settle of this.#waiting.values()) settle({ error });
    };
    child.on('message', (reply: HostReply) => this.#waiting.get(reply.id)?.(reply));
    return child
      .on('error', forget)
      .on('exit', (code, signal) => forget(signal ?? `exit code ${code}`));
  }
}
