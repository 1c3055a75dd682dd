import type { Input } from '../model/inputs.ts';
import type { Outcome, RunRequest, TestFile, WarmWorkers } from '../model/runner.ts';
import type { FileKeeper } from './file-keeper.ts';
import type { Profiler } from './profiler.ts';
import { Interrupted, type StartWorker, type Worker } from './worker.ts';

/** A worker is replaced once it has grown by this much since its first run. */
const MAX_GROWTH_BYTES = 400 * 2 ** 20;

export interface SlotContext {
  startWorker: StartWorker;
  warm: Pick<WarmWorkers, 'tiers' | 'startsSlowly' | 'ignoresUnhandled'>;
  profiler: Profiler;
  files: Pick<FileKeeper, 'guard'>;
  isBaseline?: boolean;
  onInputs?(file: TestFile, inputs: Input[]): void;
}

export const keyOf = ({ project, path }: TestFile): string => `${project} ${path}`;

interface Tenant {
  worker: Worker;
  /** The files that it has loaded, in order of their first load. */
  history: Set<TestFile>;
  loaded?: TestFile;
  firstSize?: number;
  isBloated: boolean;
}

/** A place for one worker at a time. It starts and replaces workers as the runs need. */
export class Slot {
  readonly #number: number;
  readonly #context: SlotContext;
  #tenant: Tenant | undefined;
  #isClosed = false;
  /** While set, each run ends in `Interrupted`, but the worker stays. */
  isHalted = false;

  constructor(number: number, context: SlotContext) {
    this.#number = number;
    this.#context = context;
  }

  /** The file whose tests a flip would run. */
  get loaded(): TestFile | undefined {
    return this.#tenant?.loaded;
  }

  get history(): TestFile[] {
    return [...(this.#tenant?.history ?? [])];
  }

  async run(request: RunRequest, limitMilliseconds?: number): Promise<Outcome> {
    const { files, isBaseline = false, onInputs } = this.#context;
    const [outcome, { writes, overwrites, blocked }] = await files.guard({
      owner: keyOf(request.file),
      isBaseline,
      run: (guard) => this.#run({ ...request, guard }, limitMilliseconds),
      isUnwatched: (ran) => ran.kind !== 'finished' || ran.hadChildren,
    });
    onInputs?.(
      request.file,
      writes.map((file) => `written:${file}` as const),
    );
    if (outcome.kind !== 'finished') return outcome;
    if (outcome.recording) outcome.recording.writes = writes;
    return { ...outcome, overwrites, blocked };
  }

  async #run(request: RunRequest, limitMilliseconds?: number): Promise<Outcome> {
    const tenant = await this.#tenantFor(request);
    if (this.isHalted) throw new Interrupted();
    const { profiler, warm } = this.#context;
    const started = performance.now();
    const outcome = await tenant.worker.run(request, limitMilliseconds);
    if (this.#isClosed) throw new Interrupted();
    profiler.countRun(request, outcome, performance.now() - started);
    const inputs = outcome.kind === 'finished' ? outcome.inputs : ['unknown:functions' as const];
    this.#context.onInputs?.(request.file, inputs ?? []);
    if (outcome.kind !== 'finished') {
      this.retire();
      if (this.isHalted) throw new Interrupted();
      return outcome;
    }
    tenant.history.add(request.file);
    tenant.loaded = request.file;
    tenant.firstSize ??= outcome.residentBytes;
    tenant.isBloated ||= outcome.residentBytes > tenant.firstSize + MAX_GROWTH_BYTES;
    for (const error of outcome.unhandled) {
      if (!warm.ignoresUnhandled(error)) outcome.failures.push({ error, timedOut: false });
    }
    return outcome;
  }

  /** Ends the worker, so that nothing it has seen can touch a later run. */
  retire(): void {
    this.#tenant?.worker.stop();
    this.#tenant = undefined;
  }

  /** Rules out that what a fresh run left behind touches a later run. */
  forgetFreshRun(): void {
    if (!this.#context.warm.tiers.includes('fresh')) this.retire();
  }

  close(): void {
    this.#isClosed = true;
    this.retire();
  }

  async #tenantFor({ tier, file }: RunRequest): Promise<Tenant> {
    if (this.#tenant && tier !== 'flip') {
      const { loaded, isBloated } = this.#tenant;
      const needed = loaded?.environment === file.environment ? tier : 'fresh';
      if (isBloated || !this.#context.warm.tiers.includes(needed)) this.retire();
    }
    if (!this.#tenant && !this.#isClosed) {
      const started = performance.now();
      const worker = await this.#context.startWorker(file, this.#number);
      this.#context.profiler.countStart(performance.now() - started);
      this.#tenant = { worker, history: new Set(), isBloated: false };
    }
    if (!this.#isClosed) return this.#tenant!;
    this.retire();
    throw new Interrupted();
  }
}
