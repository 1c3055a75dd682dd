// The rerun tier behind the contract of a worker: the project's own command, started once in a copy
// whose sources are instrumented. Every run is fresh, in the runner's own pool and isolation.
import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { isComponent } from '../analysis/components.ts';
import { endTree, mergeVariables, startTree } from '../config/process-tree.ts';
import type { ProjectCopy } from '../copy/project-copy.ts';
import { tempVariables } from '../model/paths.ts';
import type { PlainCommand } from '../model/plugin.ts';
import type { Outcome, RunRequest } from '../model/run.ts';
import type { TestFile } from '../model/test-file.ts';
import { onMessage, send } from '../worker/messages.ts';
import {
  RERUN_VARIABLE,
  type DriverMessage,
  type Listing,
  type Rendezvous,
  type RerunOrder,
} from '../worker/rerun/driver.ts';
import { NOTES_VARIABLE, turnFileOf, type Notes } from '../worker/rerun/notes.ts';
import { nameOfKey, outcomeOf } from './rerun-outcome.ts';
import { WorkerUnusable, type Worker } from './worker.ts';

const PRELOAD = path.join(import.meta.dirname, '../worker/rerun/preload.js');
const MAX_TIMER = 2 ** 31 - 1;
const TEARDOWN_MILLISECONDS = 30_000;
const OUTPUT_KEPT = 3000;

export interface RerunCode {
  texts: Map<string, { code: string }>;
  counts: { mutants: number; probes: number };
}

export interface RerunSettings {
  root: string;
  environment: NodeJS.ProcessEnv;
  makeCopy(): ProjectCopy;
  /** The plain command for the whole suite that a test file belongs to. */
  commandFor(file: TestFile): PlainCommand;
  /** The code that runs are to see now. A runner with other code is started again. */
  code(): RerunCode;
}

type Ended = { exitCode: number | null };

/** Instrumented text names a switch that no type checker in a build step knows. */
const withoutTypeCheck = (file: string, code: string): string =>
  isComponent(file) ? code : code.replace(/^\uFEFF?(#!.*\n)?/, '$1// @ts-nocheck\n');

/** One process of the runner, with its copy. */
class RunnerProcess {
  readonly copy: ProjectCopy;
  readonly notesFile: string;
  readonly ended: Promise<Ended>;
  /** Notes from before the first run, which hold for every run. */
  lasting: Notes = {};
  readonly #settings: RerunSettings;
  readonly #scratch: string;
  #child: ChildProcess | undefined;
  #output = '';
  #socket: net.Socket | undefined;
  #receive = (_message: DriverMessage): void => {};

  constructor(settings: RerunSettings, file: TestFile, { texts }: RerunCode) {
    const command = settings.commandFor(file);
    this.#settings = settings;
    this.copy = settings.makeCopy();
    this.#scratch = path.dirname(this.copy.folder);
    this.notesFile = path.join(this.#scratch, 'notes');
    for (const [source, { code }] of texts)
      this.copy.write(source, command.before?.length ? withoutTypeCheck(source, code) : code);
    const server = net.createServer((socket) => {
      this.#socket = socket.on('error', () => {});
      onMessage<DriverMessage>(socket, (message) => this.#receive(message));
    });
    const rendezvous: Rendezvous = {
      address: path.join(
        process.platform === 'win32' ? '\\\\?\\pipe' : '',
        this.#scratch,
        'socket',
      ),
      owner: process.pid,
      scratchDirectory: this.#scratch,
      testVariables: tempVariables(this.copy.temp),
    };
    server.listen(rendezvous.address);
    this.ended = this.#runAll(command, rendezvous).finally(() => server.close());
  }

  async #runAll(command: PlainCommand, rendezvous: Rendezvous): Promise<Ended> {
    for (const build of command.before ?? []) {
      const ended = await this.#run(build);
      if (ended.exitCode !== 0) return ended;
    }
    return this.#run(command, { [RERUN_VARIABLE]: JSON.stringify(rendezvous) });
  }

  async #run(command: PlainCommand, variables = {}): Promise<Ended> {
    const { copy } = this;
    const { root, environment } = this.#settings;
    const given = copy.environmentFrom(mergeVariables(environment, command.env));
    // The runner keeps compiled code in its temp folder, so only the tests get the restored one.
    const env = mergeVariables(given, tempVariables(this.#scratch), variables, {
      NODE_OPTIONS: `${given['NODE_OPTIONS'] ?? ''} --require ${JSON.stringify(PRELOAD)}`,
      FLIPMUT: '',
      [NOTES_VARIABLE]: this.notesFile,
    });
    const moved = (word: string): string => copy.environmentFrom({ word })['word'] ?? word;
    const child = (this.#child = startTree(
      { ...command, file: moved(command.file), args: command.args.map(moved) },
      { cwd: copy.toCopy(command.cwd ?? root), stdio: ['ignore', 'pipe', 'pipe'], env },
    ));
    for (const stream of [child.stdout, child.stderr])
      stream?.on('data', (chunk) => (this.#output = (this.#output + chunk).slice(-OUTPUT_KEPT)));
    const [exitCode] = await once(child, 'exit').catch(() => [1]);
    this.kill();
    return { exitCode };
  }

  kill(): void {
    if (this.#child) endTree(this.#child);
  }

  /** The driver's next message, with the user's paths in it. */
  async answer<Message>(order?: RerunOrder): Promise<Message | Ended> {
    const next = new Promise((resolve) => (this.#receive = resolve));
    if (order && this.#socket) send(this.#socket, order);
    return JSON.parse(this.copy.toUser(JSON.stringify(await Promise.race([next, this.ended]))));
  }

  get lastWords(): string {
    return this.copy.toUser(stripVTControlCharacters(this.#output)).trim();
  }

  takeNotes(): Notes {
    const text = fs.readFileSync(this.notesFile, { encoding: 'utf8', flag: 'a+' });
    fs.truncateSync(this.notesFile);
    return Object.assign(
      { ...this.lasting },
      ...JSON.parse(`[${text.split('\n').slice(0, -1).join()}]`),
    );
  }

  /** An idle runner is given time for the project's global teardown. */
  async close(isIdle: boolean): Promise<void> {
    const timer = setTimeout(() => this.kill(), isIdle ? TEARDOWN_MILLISECONDS : 0);
    this.#socket?.end();
    await this.ended;
    clearTimeout(timer);
    this.copy.remove();
  }
}

export class RerunWorker implements Worker {
  readonly #settings: RerunSettings;
  #started: { runner: RunnerProcess; code: RerunCode; listing: Promise<Listing> } | undefined;
  #closing: Promise<unknown> | undefined;
  #isIdle = false;
  #isStopped = false;
  #serial = 0;

  constructor(settings: RerunSettings) {
    this.#settings = settings;
  }

  /** Starts the runner unless it is up with the present code. */
  async start(file: TestFile): Promise<{ runner: RunnerProcess; listing: Listing }> {
    const code = this.#settings.code();
    if (this.#started?.code.texts !== code.texts) await this.#close();
    if (this.#isStopped) throw new WorkerUnusable('The runner has been stopped');
    if (!this.#started) {
      const runner = new RunnerProcess(this.#settings, file, code);
      const listing = runner.answer<Listing>().then((first) => {
        if ('exitCode' in first) throw new WorkerUnusable(`The runner ended: ${runner.lastWords}`);
        // What the global set-up has made belongs to every run.
        runner.copy.checkpoint();
        runner.lasting = { ranElsewhere: runner.takeNotes().ranElsewhere };
        this.#isIdle = true;
        return first;
      });
      this.#started = { runner, code, listing };
    }
    const { runner, listing } = this.#started;
    return { runner, listing: await listing };
  }

  async run(request: RunRequest, limitMilliseconds = MAX_TIMER): Promise<Outcome> {
    const { root, code } = this.#settings;
    const { file, mutant, fuel, record, only, skip = [] } = request;
    const started = await this.start(file).catch((error: unknown) => {
      if (!request.afterMutants) throw error;
    });
    if (!started) return { kind: 'crashed' };
    const { runner } = started;
    const turnFile = turnFileOf(runner.notesFile);
    if (request.hasTurn) fs.writeFileSync(turnFile, '');
    else fs.rmSync(turnFile, { force: true });
    const files = file.members?.map((member) => path.join(root, member)) ?? [file.path];
    let isOverdue = false;
    const giveUp = (): void => ((isOverdue = true), runner.kill());
    const timer = setTimeout(giveUp, Math.min(limitMilliseconds, MAX_TIMER));
    const startedAt = performance.now();
    this.#isIdle = false;
    const answer = await runner.answer<Exclude<DriverMessage, Listing>>({
      serial: this.#serial++,
      mutant: mutant?.index ?? -1,
      counts: record && code().counts,
      fuel,
      files: files.map((each) => runner.copy.toCopy(each)),
      project: file.project,
      only: only?.map((key) => nameOfKey(key, file)),
      skip: skip.map((key) => nameOfKey(key, file)),
      bails: !record && !request.runsOn,
    });
    clearTimeout(timer);
    if (isOverdue) return { kind: 'overdue' };
    const hasEnded = 'exitCode' in answer;
    if (this.#isStopped || (hasEnded && !answer.exitCode)) return { kind: 'crashed' };
    const milliseconds = performance.now() - startedAt;
    const notes = runner.takeNotes();
    const leftFiles = runner.copy.restore() !== undefined;
    this.#isIdle = true;
    if (hasEnded) await this.#close();
    // An error that ends the runner, as an unhandled rejection ends Jest, fails the user's run too.
    const result = hasEnded
      ? { tests: [], errors: [{ message: runner.lastWords }], reports: [], residentBytes: 0 }
      : answer;
    return outcomeOf(request, result, {
      root,
      notes,
      milliseconds,
      leftFiles,
    });
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    await this.#close();
  }

  async #close(): Promise<void> {
    this.#closing = Promise.all([this.#closing, this.#started?.runner.close(this.#isIdle)]);
    this.#started = undefined;
    this.#isIdle = false;
    await this.#closing;
  }
}
