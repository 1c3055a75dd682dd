// One run of the project's own test command, in a copy that has the real edits in it.
import { once } from 'node:events';
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { endTree, mergeVariables, startTree } from '../config/process-tree.ts';
import { ProjectCopy } from '../copy/project-copy.ts';
import { FlipmutError, messageOf } from '../model/errors.ts';
import type { PlainCommand, PlainSelection } from '../model/plugin.ts';
import { EventLog, withOrder, writeOrder, type PlainEvent } from '../worker/plain-order.ts';
import type { RunSettings } from './run-settings.ts';

const OUTPUT_READ = 50_000;
const OUTPUT_KEPT = 3000;
/** A frame of a stack that lies in a dependency or in Node. Enough of them push the cause out of sight. */
const FOREIGN_FRAME = /^ *(?:at|❯) .*(?:node_modules[\\/]|\bnode:).*\n/gm;
const MAX_TIMER = 2 ** 31 - 1;

export interface PlainRequest {
  /** Other text for some files, by absolute path. */
  texts?: Record<string, string>;
  /** The files whose reading is reported. */
  watched?: string[];
  only?: PlainSelection;
  /** `inputs` reports what is read, and `coverage` what instrumented texts reach. */
  reports?: 'inputs' | 'coverage';
  limitMilliseconds?: number;
  /** Absent for a run without a mutant. */
  permits?: string[];
}

export interface PlainRun {
  result: 'passed' | 'failed' | 'timed out';
  milliseconds: number;
  /** The end of what the command printed. */
  output: string;
  events: PlainEvent[];
}

let runs = 0;

/** Runs that go on side by side each get a copy of their own, which later runs use again. */
export class PlainRuns {
  readonly settings: RunSettings;
  readonly #copies = new Set<ProjectCopy>();
  readonly #idle: ProjectCopy[] = [];
  /** The copies that have yet to take over the user's latest edits. */
  #stale = new Set<ProjectCopy>();

  constructor(settings: RunSettings) {
    this.settings = settings;
  }

  noteEdits(): void {
    this.#stale = new Set(this.#copies);
  }

  async run(request: PlainRequest, signal: AbortSignal): Promise<PlainRun> {
    const { plugin, invocation, scratch } = this.settings;
    const copy = this.#idle.pop() ?? new ProjectCopy(this.settings.root, this.settings.copyExclude);
    this.#copies.add(copy);
    try {
      if (this.#stale.delete(copy) || copy.lacksPackages) copy.sync();
      for (const [file, text] of Object.entries(request.texts ?? {})) copy.write(file, text);
      const command = plugin.plainCommand(
        { ...invocation, root: copy.root },
        scratch,
        request.only,
      );
      return await runInCopy(this.settings, copy, command, request, signal);
    } finally {
      if (this.#copies.has(copy)) {
        copy.restore();
        this.#idle.push(copy);
      }
    }
  }

  close(): void {
    for (const copy of this.#copies) copy.remove();
    this.#copies.clear();
    this.#idle.length = 0;
  }
}

/** Runs what the command needs first and then the command, up to the first that does not pass. */
export async function runInCopy(
  settings: RunSettings,
  copy: ProjectCopy,
  command: PlainCommand,
  request: PlainRequest,
  signal: AbortSignal,
): Promise<PlainRun> {
  let all: PlainRun = { result: 'passed', milliseconds: 0, output: '', events: [] };
  for (const each of [...(command.before ?? []), command]) {
    const limitMilliseconds = (request.limitMilliseconds ?? MAX_TIMER) - all.milliseconds;
    const run = await runCommand(settings, copy, each, { ...request, limitMilliseconds }, signal);
    const milliseconds = all.milliseconds + run.milliseconds;
    all = { ...run, milliseconds, events: [...all.events, ...run.events] };
    if (run.result !== 'passed') break;
  }
  return all;
}

async function runCommand(
  { scratch, environment, guardFor }: RunSettings,
  copy: ProjectCopy,
  command: PlainCommand,
  { watched = [], reports, permits, limitMilliseconds = MAX_TIMER }: PlainRequest,
  signal: AbortSignal,
): Promise<PlainRun> {
  const orderFile = path.join(scratch, `order-${runs++}`);
  writeOrder(orderFile, {
    guard: { ...guardFor(copy), permits },
    owner: process.pid,
    watched: watched.map((file) => copy.toCopy(file)),
    isRunner: true,
    reportsInputs: reports === 'inputs',
    coverage: reports === 'coverage' ? { testFileProbe: command.testFileProbe } : undefined,
  });
  const variables = mergeVariables(environment, command.env, { FLIPMUT: '' });
  const started = performance.now();
  const child = startTree(command, {
    cwd: command.cwd ?? copy.root,
    env: withOrder(copy.environmentFrom(variables), orderFile),
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  let output = '';
  for (const stream of [child.stdout, child.stderr])
    stream
      ?.setEncoding('utf8')
      .on('data', (chunk: string) => (output = (output + chunk).slice(-OUTPUT_READ)));
  let wasStopped = false;
  const stop = (): void => ((wasStopped = true), endTree(child));
  const timer = setTimeout(stop, Math.min(limitMilliseconds, MAX_TIMER));
  signal.addEventListener('abort', stop);
  if (signal.aborted) stop();
  try {
    const closed = new Promise((resolve) => child.on('close', resolve));
    const [code] = (await once(child, 'exit')) as [number | null];
    const milliseconds = performance.now() - started;
    const result = wasStopped ? 'timed out' : code === 0 ? 'passed' : 'failed';
    // What the command has left running must not meet the next run, nor hold its output open.
    endTree(child);
    await Promise.race([closed, once(AbortSignal.timeout(1000), 'abort')]);
    output = stripVTControlCharacters(output).replace(FOREIGN_FRAME, '').slice(-OUTPUT_KEPT);
    const events = new EventLog(orderFile)
      .readNew()
      .map((event) => event.map((it) => (typeof it === 'string' ? copy.toUser(it) : it)));
    return { result, milliseconds, output: copy.toUser(output), events: events as PlainEvent[] };
  } catch (error) {
    throw new FlipmutError(`The test command could not be started: ${messageOf(error)}`);
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', stop);
  }
}
