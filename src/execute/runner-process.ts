// One start of the project's own command for the rerun tier, in a copy with instrumented sources.
import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { endTree, mergeVariables, startTree } from '../config/process-tree.ts';
import { ProjectCopy } from '../copy/project-copy.ts';
import { removeTree } from '../copy/scratch.ts';
import { tempVariables } from '../model/paths.ts';
import type { PlainCommand } from '../model/plugin.ts';
import { onMessage, send } from '../worker/messages.ts';
import { RERUN_VARIABLE, type Rendezvous, type RerunOrder } from '../worker/rerun/driver.ts';
import { notesFileOf, RULES_VARIABLE, type Note, type Rules } from '../worker/rerun/notes.ts';
import type { RunSettings } from './run-settings.ts';
import { instrumentedText } from './source-texts.ts';

const PRELOAD = path.join(import.meta.dirname, '../worker/rerun/preload.cjs');
const PIPES = process.platform === 'win32' ? '\\\\?\\pipe' : '';
const TEARDOWN_MILLISECONDS = 30_000;
const OUTPUT_KEPT = 3000;

export interface Ended {
  exitCode: number | null;
}

/** The command of the suite that a runner's project belongs to. */
export const commandOf = (
  { plugin, invocation, scratch }: RunSettings,
  root: string,
  project: string,
): PlainCommand =>
  plugin.plainCommand(
    { ...invocation, root },
    scratch,
    project ? { files: [], project } : undefined,
  );

export class RunnerProcess {
  readonly copy: ProjectCopy;
  readonly #settings: RunSettings;
  readonly #scratch: string;
  readonly #rulesFile: string;
  readonly #ended: Promise<Ended>;
  #child: ChildProcess | undefined;
  #output = '';
  #socket: net.Socket | undefined;
  #receive = (_message: unknown): void => {};

  constructor(settings: RunSettings, project: string, texts: Map<string, { code: string }>) {
    this.#settings = settings;
    this.copy = new ProjectCopy(settings.root, settings.copyExclude);
    this.#scratch = fs.mkdtempSync(path.join(settings.scratch, 'r'));
    this.#rulesFile = path.join(this.#scratch, 'rules');
    this.setRules(true, undefined);
    const command = commandOf(settings, this.copy.root, project);
    for (const [file, { code }] of texts)
      this.copy.write(file, command.before?.length ? instrumentedText({ file, code }) : code);
    const server = net.createServer((socket) => {
      this.#socket = socket.on('error', () => {});
      onMessage(socket, (message) => this.#receive(message));
    });
    const rendezvous: Rendezvous = {
      address: path.join(PIPES, this.#scratch, 's'),
      owner: process.pid,
      scratchDirectory: this.#scratch,
      testVariables: tempVariables(this.copy.temp),
    };
    server.listen(rendezvous.address);
    this.#ended = this.#runAll(command, rendezvous).finally(() => server.close());
  }

  get lastWords(): string {
    return this.copy.toUser(stripVTControlCharacters(this.#output)).trim();
  }

  /** Replaces the file in one step, since a process may read it at any time. */
  setRules(hasTurn: boolean, permits: string[] | undefined): void {
    const rules: Rules = { guard: { ...this.#settings.guardFor(this.copy), permits }, hasTurn };
    fs.writeFileSync(`${this.#rulesFile}.next`, JSON.stringify(rules));
    fs.renameSync(`${this.#rulesFile}.next`, this.#rulesFile);
  }

  /** The driver's next message, with the user's paths in it. */
  async answer<Message>(order?: RerunOrder): Promise<Message | Ended> {
    const next = new Promise((resolve) => (this.#receive = resolve));
    if (order && this.#socket) send(this.#socket, order);
    return JSON.parse(this.copy.toUser(JSON.stringify(await Promise.race([next, this.#ended]))));
  }

  takeNotes(): Note[] {
    const file = notesFileOf(this.#rulesFile);
    const text = fs.readFileSync(file, { encoding: 'utf8', flag: 'a+' });
    fs.truncateSync(file);
    return [...new Set(text.split('\n').slice(0, -1))].map((line) => JSON.parse(line) as Note);
  }

  kill(): void {
    if (this.#child) endTree(this.#child);
  }

  /** An idle runner is given time for the project's global teardown. */
  async close(isIdle: boolean): Promise<void> {
    const timer = setTimeout(() => this.kill(), isIdle ? TEARDOWN_MILLISECONDS : 0);
    this.setRules(true, undefined);
    this.#socket?.end();
    await this.#ended;
    clearTimeout(timer);
    this.copy.remove();
    removeTree(this.#scratch);
  }

  async #runAll(command: PlainCommand, rendezvous: Rendezvous): Promise<Ended> {
    for (const build of command.before ?? []) {
      const ended = await this.#run(build);
      if (ended.exitCode !== 0) return ended;
    }
    return this.#run(command, { [RERUN_VARIABLE]: JSON.stringify(rendezvous) });
  }

  async #run(command: PlainCommand, variables = {}): Promise<Ended> {
    const given = this.copy.environmentFrom(
      mergeVariables(this.#settings.environment, command.env),
    );
    // The runner keeps compiled code in its temp folder, so only the tests get the restored one.
    const env = mergeVariables(given, tempVariables(this.#scratch), variables, {
      NODE_OPTIONS: `${given['NODE_OPTIONS'] ?? ''} --require ${JSON.stringify(PRELOAD)}`,
      FLIPMUT: '',
      [RULES_VARIABLE]: this.#rulesFile,
    });
    const cwd = command.cwd ?? this.copy.root;
    const child = (this.#child = startTree(command, {
      cwd,
      env,
      stdio: ['ignore', 'pipe', 'pipe'],
    }));
    for (const stream of [child.stdout, child.stderr])
      stream?.on('data', (chunk) => (this.#output = (this.#output + chunk).slice(-OUTPUT_KEPT)));
    const [exitCode] = await once(child, 'exit').catch(() => [1]);
    this.kill();
    return { exitCode };
  }
}
