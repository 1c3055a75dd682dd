import { spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import type { GuardOrder } from '../model/journal.ts';
import type { RunnerPlugin } from '../model/plugin.ts';
import type { Invocation } from '../model/result.ts';
import { readSources, withOrder, type PlainOrder } from '../worker/plain-order.ts';
import type { FileKeeper } from './file-keeper.ts';

const OUTPUT_KEPT = 3000;

export interface PlainRun {
  result: 'passed' | 'failed' | 'timed out';
  milliseconds: number;
  /** The end of what the runner printed. */
  output: string;
  /** The edited files that were read. */
  read: string[];
}

export interface PlainRequest {
  edited?: PlainOrder['edited'];
  overlays?: PlainOrder['overlays'];
  /** Runs only this test file. */
  testFile?: string;
  limitMilliseconds?: number;
}

export interface PlainSettings {
  plugin: RunnerPlugin;
  root: string;
  invocation: Invocation;
  signal: AbortSignal;
  files: FileKeeper;
  scratch: string;
  environment: NodeJS.ProcessEnv;
}

let runs = 0;

/** Runs the project's suite with the runner's own command, in a new process each time. */
export class PlainSuite {
  readonly #settings: PlainSettings;

  constructor(settings: PlainSettings) {
    this.#settings = settings;
  }

  /** A run without an edit shows which files the suite writes. */
  async run(request: PlainRequest): Promise<PlainRun> {
    const { files } = this.#settings;
    const isBaseline = !request.edited;
    if (request.edited) files.spared.push(request.edited.path);
    const [run, { writes }] = await files.guard({
      owner: '',
      isBaseline,
      run: (guard) => this.#run(request, guard),
      isUnwatched: () => true,
    });
    if (isBaseline) {
      files.grant('', writes);
      files.endBaseline();
    }
    return run;
  }

  async #run(request: PlainRequest, guard: GuardOrder): Promise<PlainRun> {
    const { edited, overlays, testFile, limitMilliseconds } = request;
    const { plugin, root, invocation, signal, scratch, environment } = this.#settings;
    const orderFile = path.join(scratch, `order-${runs++}`);
    const log = `${orderFile}.log`;
    const order: PlainOrder = {
      guard,
      owner: process.pid,
      log,
      watched: [...(edited ? [edited.path] : []), ...Object.keys(overlays ?? {})],
      edited,
      overlays,
      isRunner: true,
    };
    fs.writeFileSync(orderFile, JSON.stringify(order));
    const selection = { ...invocation, root };
    const {
      file,
      args,
      env: own,
      cwd = root,
    } = plugin.plainCommand(selection, scratch, testFile ? { files: [testFile] } : undefined);
    const env = withOrder({ ...environment, ...own, FLIPMUT: '', NO_COLOR: '1' }, orderFile);
    const started = performance.now();
    // In a group of its own, so that a hung suite can be ended with all its workers.
    const detached = process.platform !== 'win32';
    const child = spawn(file, args, {
      cwd,
      env,
      detached,
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    let output = '';
    for (const stream of [child.stdout, child.stderr]) {
      stream.on(
        'data',
        (chunk: Buffer) => (output = (output + chunk.toString()).slice(-OUTPUT_KEPT)),
      );
    }
    let wasStopped = false;
    const stop = (): void => {
      wasStopped = true;
      try {
        process.kill(detached ? -child.pid! : child.pid!, 'SIGKILL');
      } catch {
        // It has just ended by itself.
      }
    };
    const timer = limitMilliseconds ? setTimeout(stop, limitMilliseconds) : undefined;
    signal.addEventListener('abort', stop);
    const code = await new Promise((resolve, reject) =>
      child.on('error', reject).on('close', resolve),
    );
    clearTimeout(timer);
    signal.removeEventListener('abort', stop);

    const result = wasStopped ? 'timed out' : code === 0 ? 'passed' : 'failed';
    return { result, milliseconds: performance.now() - started, output, read: readSources(log) };
  }
}
