// One start of the project's own command for the rerun tier, in a copy with instrumented sources.
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { ProjectCopy } from '../copy/project-copy.ts';
import { removeTree } from '../copy/scratch.ts';
import { messageOf } from '../model/errors.ts';
import { tempVariables } from '../model/paths.ts';
import type { PlainCommand } from '../model/plugin.ts';
import { onMessage, send } from '../worker/messages.ts';
import { EventLog, writeOrder } from '../worker/plain-order.ts';
import { RERUN_VARIABLE, type Rendezvous, type RerunOrder } from '../worker/rerun/driver.ts';
import { runCommand, type Ended, type PlainRuns } from './plain-run.ts';
import type { RunSettings } from './run-settings.ts';
import { instrumentedText } from './source-texts.ts';

const PIPES = process.platform === 'win32' ? '\\\\?\\pipe' : '';
const TEARDOWN_MILLISECONDS = 30_000;

export type ProcessSettings = RunSettings & Pick<PlainRuns, 'usesBuild'>;

const selectionOf = (project: string) => (project ? { files: [], project } : undefined);

/** The command of the suite that a runner's project belongs to. */
export const commandOf = (
  { plugin, invocation, scratch }: RunSettings,
  root: string,
  project: string,
): PlainCommand => plugin.plainCommand({ ...invocation, root }, scratch, selectionOf(project));

export class RunnerProcess {
  readonly copy: ProjectCopy;
  readonly log: EventLog;
  readonly #settings: ProcessSettings;
  readonly #scratch: string;
  readonly #orderFile: string;
  readonly #ended: Promise<Ended>;
  readonly #killing = new AbortController();
  #socket: net.Socket | undefined;
  #receive = (_message: unknown): void => {};

  constructor(settings: ProcessSettings, project: string, texts: Map<string, { code: string }>) {
    this.#settings = settings;
    this.copy = new ProjectCopy(settings.root, settings.copyExclude);
    this.#scratch = fs.mkdtempSync(path.join(settings.scratch, 'r'));
    this.#orderFile = path.join(this.#scratch, 'order');
    this.log = new EventLog(this.#orderFile);
    this.order(true, undefined);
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
    this.#ended = this.#runAll(command, project, rendezvous)
      .catch((error): Ended => ({
        result: 'failed',
        exitCode: 1,
        milliseconds: 0,
        output: messageOf(error),
      }))
      .finally(() => server.close());
  }

  /** Tells all of the runner's processes what the next run may do. */
  order(hasTurn: boolean, permits: string[] | undefined): void {
    const guard = { ...this.#settings.guardFor(this.copy), permits };
    writeOrder(this.#orderFile, { guard, owner: process.pid, watched: [], rerun: { hasTurn } });
  }

  /** The driver's next message, with the user's paths in it. */
  async answer<Message>(order?: RerunOrder): Promise<Message | Ended> {
    const next = new Promise((resolve) => (this.#receive = resolve));
    if (order && this.#socket) send(this.#socket, order);
    return JSON.parse(this.copy.toUser(JSON.stringify(await Promise.race([next, this.#ended]))));
  }

  kill(): void {
    this.#killing.abort();
  }

  /** An idle runner is given time for the project's global teardown. */
  async close(isIdle: boolean): Promise<void> {
    const timer = setTimeout(() => this.kill(), isIdle ? TEARDOWN_MILLISECONDS : 0);
    this.order(true, undefined);
    this.#socket?.end();
    await this.#ended;
    clearTimeout(timer);
    this.copy.remove();
    removeTree(this.#scratch);
  }

  async #runAll(command: PlainCommand, project: string, rendezvous: Rendezvous): Promise<Ended> {
    const surroundings = {
      settings: this.#settings,
      copy: this.copy,
      orderFile: this.#orderFile,
      signal: this.#killing.signal,
    };
    const usesBuild = await this.#settings.usesBuild(selectionOf(project), surroundings.signal);
    for (const build of command.before ?? []) {
      if (build.isBuild && !usesBuild) continue;
      const ended = await runCommand(build, surroundings);
      if (ended.result !== 'passed') return ended;
    }
    // The runner keeps compiled code in its temp folder, so only the tests get the restored one.
    const variables = {
      ...tempVariables(this.#scratch),
      [RERUN_VARIABLE]: JSON.stringify(rendezvous),
    };
    return runCommand(command, { ...surroundings, variables });
  }
}
