// One run of the project's own test command, in a copy that has the real edits in it.
import { once } from 'node:events';
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { endTree, mergeVariables, startTree } from '../config/process-tree.ts';
import { ProjectCopy } from '../copy/project-copy.ts';
import { FlipmutError, messageOf } from '../model/errors.ts';
import type { PlainCommand, PlainSelection } from '../model/plugin.ts';
import { EventLog, withOrder, writeOrder, type PlainEvent } from '../worker/plain-order.ts';
import { BuildUse } from './build-use.ts';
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
  /** The index of the mutant that is on in instrumented texts, or -1. */
  mutant?: number;
  /** Runs a part of the command. */
  part?: 'build' | 'tests';
  limitMilliseconds?: number;
  /** Absent for a run without a mutant. */
  permits?: string[];
}

export interface Ended {
  result: 'passed' | 'failed' | 'timed out';
  /** Null where a signal has ended the command. */
  exitCode: number | null;
  milliseconds: number;
  /** The end of what the command printed. */
  output: string;
}

export interface PlainRun extends Omit<Ended, 'exitCode'> {
  events: PlainEvent[];
}

let runs = 0;

/** Runs that go on side by side each get a copy of their own, which later runs use again. */
export class PlainRuns {
  readonly settings: RunSettings;
  readonly #copies = new Set<ProjectCopy>();
  readonly #idle: ProjectCopy[] = [];
  /** The idle copies that keep a build of the instrumented sources. */
  readonly #built: ProjectCopy[] = [];
  /** The copies that have yet to take over the user's latest edits. */
  #stale = new Set<ProjectCopy>();
  #buildUse = new BuildUse();

  constructor(settings: RunSettings) {
    this.settings = settings;
  }

  usesBuild(only: PlainSelection | undefined, signal: AbortSignal): Promise<boolean> {
    const command = this.#commandIn(this.settings.root, { only });
    return this.#buildUse.isUsed(command, only, async (texts, limitMilliseconds) => {
      const run = await this.run({ only, part: 'tests', texts, limitMilliseconds }, signal);
      return run.result === 'passed';
    });
  }

  noteEdits(): void {
    for (const copy of this.#built.splice(0)) if (this.#copies.delete(copy)) copy.remove();
    this.#stale = new Set(this.#copies);
    this.#buildUse = new BuildUse();
  }

  async run(request: PlainRequest, signal: AbortSignal): Promise<PlainRun> {
    const part =
      request.part ?? ((await this.usesBuild(request.only, signal)) ? undefined : 'tests');
    return this.#runIn(this.#copyWith(request), { ...request, part }, signal, this.#idle);
  }

  /** Builds the texts only if no idle copy has that build. They must be the same until `noteEdits`. */
  async runBuilt(request: PlainRequest, signal: AbortSignal): Promise<PlainRun> {
    const built = this.#built.pop();
    if (built) return this.#runIn(built, { ...request, part: 'tests' }, signal, this.#built);
    const copy = this.#copyWith(request);
    const own = { part: 'build', reports: 'coverage' } as const;
    const build = await runInCopy(this.settings, copy, this.#commandIn(copy.root, {}), own, signal);
    // What a source computes during the build cannot be switched later.
    if (build.result !== 'passed' || build.events.some(([type]) => type === 'mutant')) {
      this.#release(copy, this.#idle);
      return { ...build, result: 'failed', events: [] };
    }
    copy.checkpoint();
    this.#built.push(copy);
    return request.part === 'build' ? build : this.runBuilt(request, signal);
  }

  close(): void {
    for (const copy of this.#copies) copy.remove();
    this.#copies.clear();
    this.#idle.length = this.#built.length = 0;
  }

  #commandIn(root: string, { only }: PlainRequest): PlainCommand {
    const { plugin, invocation, scratch } = this.settings;
    return plugin.plainCommand({ ...invocation, root }, scratch, only);
  }

  #copyWith({ texts = {} }: PlainRequest): ProjectCopy {
    const copy = this.#idle.pop() ?? new ProjectCopy(this.settings.root, this.settings.copyExclude);
    this.#copies.add(copy);
    if (this.#stale.delete(copy) || copy.lacksPackages) copy.sync();
    for (const [file, text] of Object.entries(texts)) copy.write(file, text);
    return copy;
  }

  async #runIn(
    copy: ProjectCopy,
    request: PlainRequest,
    signal: AbortSignal,
    home: ProjectCopy[],
  ): Promise<PlainRun> {
    const command = this.#commandIn(copy.root, request);
    return runInCopy(this.settings, copy, command, request, signal).finally(() =>
      this.#release(copy, home),
    );
  }

  #release(copy: ProjectCopy, home: ProjectCopy[]): void {
    if (!this.#copies.has(copy)) return;
    copy.restore();
    home.push(copy);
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
  const { watched = [], reports, mutant, part, permits } = request;
  let all: PlainRun = { result: 'passed', milliseconds: 0, output: '', events: [] };
  for (const each of [...(command.before ?? []), command]) {
    if (part === (each.isBuild ? 'tests' : 'build')) continue;
    const orderFile = path.join(settings.scratch, `order-${runs++}`);
    writeOrder(orderFile, {
      guard: { ...settings.guardFor(copy), permits },
      owner: process.pid,
      watched: watched.map((file) => copy.toCopy(file)),
      isRunner: true,
      reportsInputs: reports === 'inputs',
      coverage: reports === 'coverage' ? { testFileProbe: each.testFileProbe } : undefined,
      mutant,
    });
    const limit = (request.limitMilliseconds ?? MAX_TIMER) - all.milliseconds;
    const run = await runCommand(each, { settings, copy, orderFile, limit, signal });
    const events = new EventLog(orderFile)
      .take()
      .map((event) => event.map((it) => (typeof it === 'string' ? copy.toUser(it) : it)));
    const milliseconds = all.milliseconds + run.milliseconds;
    all = { ...run, milliseconds, events: [...all.events, ...(events as PlainEvent[])] };
    if (run.result !== 'passed') break;
  }
  return all;
}

interface Surroundings {
  settings: RunSettings;
  copy: ProjectCopy;
  orderFile: string;
  /** In milliseconds. */
  limit?: number;
  signal: AbortSignal;
  /** Laid over the copy's variables. */
  variables?: NodeJS.ProcessEnv;
}

export async function runCommand(
  command: PlainCommand,
  { settings, copy, orderFile, limit = MAX_TIMER, signal, variables }: Surroundings,
): Promise<Ended> {
  const given = mergeVariables(settings.environment, command.env, { FLIPMUT: '' });
  const started = performance.now();
  const child = startTree(command, {
    cwd: command.cwd ?? copy.root,
    env: withOrder(mergeVariables(copy.environmentFrom(given), variables), orderFile),
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  let output = '';
  for (const stream of [child.stdout, child.stderr])
    stream
      ?.setEncoding('utf8')
      .on('data', (chunk: string) => (output = (output + chunk).slice(-OUTPUT_READ)));
  let wasStopped = false;
  const stop = (): void => ((wasStopped = true), endTree(child));
  const timer = setTimeout(stop, Math.min(limit, MAX_TIMER));
  signal.addEventListener('abort', stop);
  if (signal.aborted) stop();
  try {
    const closed = new Promise((resolve) => child.on('close', resolve));
    const [exitCode] = (await once(child, 'exit')) as [number | null];
    const milliseconds = performance.now() - started;
    const result = wasStopped ? 'timed out' : exitCode === 0 ? 'passed' : 'failed';
    // What the command has left running must not meet the next run, nor hold its output open.
    endTree(child);
    await Promise.race([closed, once(AbortSignal.timeout(1000), 'abort')]);
    output = stripVTControlCharacters(output).replace(FOREIGN_FRAME, '').slice(-OUTPUT_KEPT);
    return { result, exitCode, milliseconds, output: copy.toUser(output) };
  } catch (error) {
    throw new FlipmutError(`The test command could not be started: ${messageOf(error)}`);
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', stop);
  }
}
