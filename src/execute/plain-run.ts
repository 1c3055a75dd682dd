// One run of the project's own test command, in a new process.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { loadPlugins } from '../config/plugins.ts';
import { FlipmutError, messageOf } from '../model/errors.ts';
import type { GuardOrder } from '../model/journal.ts';
import type { PlainSelection, RunnerPlugin } from '../model/plugin.ts';
import type { Invocation } from '../model/result.ts';
import { readEvents, withOrder, writeOrder, type PlainEvent } from '../worker/plain-order.ts';

const OUTPUT_READ = 50_000;
const OUTPUT_KEPT = 3000;
/** A frame of a stack that lies in a dependency or in Node. Enough of them push the cause out of sight. */
const FOREIGN_FRAME = /^ *(?:at|❯) .*(?:node_modules[\\/]|\bnode:).*\n/gm;
const MAX_TIMER = 2 ** 31 - 1;

export interface PlainSettings {
  plugin: RunnerPlugin;
  root: string;
  invocation: Invocation;
  scratch: string;
  environment: NodeJS.ProcessEnv;
}

export interface PlainRequest {
  /** Other text for some files, by absolute path. */
  texts?: Record<string, string>;
  /** More files whose reading is reported. */
  watched?: string[];
  only?: PlainSelection;
  /** One of the script's later suites, from 1. With neither this nor `only`, all suites run. */
  suite?: number;
  /** `inputs` reports what is read, and `coverage` what instrumented texts reach. */
  reports?: 'inputs' | 'coverage';
  limitMilliseconds?: number;
}

export interface PlainRun {
  result: 'passed' | 'failed' | 'timed out';
  milliseconds: number;
  /** The end of what the command printed. */
  output: string;
  events: PlainEvent[];
}

let runs = 0;

/** The chosen suites in turn, up to the first that does not pass. */
export async function runPlain(
  settings: PlainSettings,
  request: PlainRequest,
  guard: GuardOrder,
  signal: AbortSignal,
): Promise<PlainRun> {
  const { laterSuites = [], timeout } = settings.invocation;
  const { only, suite, limitMilliseconds = MAX_TIMER } = request;
  const suites = [settings];
  for (const later of laterSuites) {
    const plugin = (await loadPlugins()).find(({ name }) => name === later.runner)!;
    const invocation = { ...later, filters: [], runnerArgs: [], timeout };
    suites.push({ ...settings, plugin, invocation });
  }
  let all: PlainRun = { result: 'passed', milliseconds: 0, output: '', events: [] };
  for (const each of suite || only ? [suites[suite ?? 0]!] : suites) {
    const left = { ...request, limitMilliseconds: limitMilliseconds - all.milliseconds };
    const run = await runCommand(each, left, guard, signal);
    const milliseconds = all.milliseconds + run.milliseconds;
    all = { ...run, milliseconds, events: [...all.events, ...run.events] };
    if (run.result !== 'passed') break;
  }
  return all;
}

async function runCommand(
  { plugin, root, invocation, scratch, environment }: PlainSettings,
  { texts = {}, watched = [], only, reports, limitMilliseconds = MAX_TIMER }: PlainRequest,
  guard: GuardOrder,
  signal: AbortSignal,
): Promise<PlainRun> {
  const command = plugin.plainCommand({ ...invocation, root }, scratch, only);
  const orderFile = path.join(scratch, `order-${runs++}`);
  writeOrder(orderFile, {
    guard,
    owner: process.pid,
    watched: [...watched, ...Object.keys(texts)],
    texts,
    isRunner: true,
    reportsInputs: reports === 'inputs',
    coverage: reports === 'coverage' ? { testFileProbe: command.testFileProbe } : undefined,
  });
  const env = withOrder({ ...environment, ...command.env, FLIPMUT: '' }, orderFile);
  const started = performance.now();
  // In a group of its own, so that it can be ended with all its workers.
  const detached = process.platform !== 'win32';
  const child = spawn(command.file, command.args, {
    cwd: command.cwd ?? root,
    env,
    detached,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  let output = '';
  for (const stream of [child.stdout, child.stderr])
    stream
      .setEncoding('utf8')
      .on('data', (chunk: string) => (output = (output + chunk).slice(-OUTPUT_READ)));
  const kill = (): void => {
    try {
      process.kill(detached ? -child.pid! : child.pid!, 'SIGKILL');
    } catch {
      // Nothing of it is left.
    }
  };
  let wasStopped = false;
  const stop = (): void => ((wasStopped = true), kill());
  const timer = setTimeout(stop, Math.min(limitMilliseconds, MAX_TIMER));
  signal.addEventListener('abort', stop);
  if (signal.aborted) stop();
  try {
    const closed = new Promise((resolve) => child.on('close', resolve));
    const [code] = (await once(child, 'exit')) as [number | null];
    const milliseconds = performance.now() - started;
    const result = wasStopped ? 'timed out' : code === 0 ? 'passed' : 'failed';
    // What it has left running must not meet the next run, nor hold its output open.
    kill();
    await Promise.race([closed, once(AbortSignal.timeout(1000), 'abort')]);
    output = stripVTControlCharacters(output).replace(FOREIGN_FRAME, '').slice(-OUTPUT_KEPT);
    return { result, milliseconds, output, events: readEvents(orderFile) };
  } catch (error) {
    throw new FlipmutError(`The test command could not be started: ${messageOf(error)}`);
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', stop);
  }
}
