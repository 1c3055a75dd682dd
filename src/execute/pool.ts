import { setTimeout as sleep } from 'node:timers/promises';
import type { TestFile } from '../model/test-file.ts';
import { Slot, type SlotContext } from './slot.ts';
import { Interrupted } from './worker.ts';

interface Job {
  /** Any one of these will do; the first is preferred. */
  files: ReadonlySet<TestFile>;
  canWait: boolean;
  start(slot: Slot, file: TestFile): Promise<void>;
  cancel(): void;
}

export interface JobOptions {
  /** The job starts after the others for its file. */
  canWait?: boolean;
}

export interface Expectation {
  /** For one warm worker. */
  workMilliseconds: number;
  startMilliseconds: number;
}

/** How long a run that is under way may take to end before its worker is given up. */
const HALT_MILLISECONDS = 500;

/** Hands slots to jobs, keeping each worker on the file that it has loaded for as long as it can. */
export class Pool {
  /** Files that must not run in two workers at once. */
  readonly exclusive = new Set<TestFile>();
  readonly #slots: Slot[];
  readonly #busy = new Map<Slot, TestFile>();
  readonly #queue = new Set<Job>();
  /** How many slots may be used so far. */
  #open: number;
  #opening: NodeJS.Timeout | undefined;
  /** No worker is started while so many are running. */
  #enough = Infinity;
  #isClosed = false;

  constructor(size: number, context: SlotContext) {
    this.#slots = Array.from({ length: size }, (_, index) => new Slot(index + 1, context));
    this.#open = context.warm.startsSlowly ? 1 : size;
  }

  use<T>(
    files: Iterable<TestFile>,
    work: (slot: Slot, file: TestFile) => Promise<T>,
    { canWait = false }: JobOptions = {},
  ): Promise<T> {
    return new Promise((resolve, reject) => {
      const cancel = (): void => reject(new Interrupted());
      if (this.#isClosed || this.#slots[0]!.isHalted) return cancel();
      const start = (slot: Slot, file: TestFile): Promise<void> =>
        work(slot, file).then(resolve, reject);
      this.#queue.add({ files: new Set(files), canWait, start, cancel });
      this.#dispatchSoon();
    });
  }

  /** Starts no more workers than the expected work can keep busy, unless it takes longer after all. */
  async expecting<T>(
    { workMilliseconds, startMilliseconds }: Expectation,
    work: () => Promise<T>,
  ): Promise<T> {
    const lift = (): void => {
      this.#enough = Infinity;
      this.#dispatchSoon();
    };
    this.#enough = Math.max(1, workMilliseconds / startMilliseconds);
    const timer = setTimeout(lift, 2 * startMilliseconds);
    try {
      return await work();
    } finally {
      clearTimeout(timer);
      lift();
    }
  }

  /** Ends all work with `Interrupted` and refuses more until `resume`, but keeps the workers warm. */
  async halt(): Promise<void> {
    for (const slot of this.#slots) slot.isHalted = true;
    for (const job of this.#queue) job.cancel();
    this.#queue.clear();
    const deadline = performance.now() + HALT_MILLISECONDS;
    while (this.#busy.size > 0) {
      if (performance.now() > deadline) for (const slot of this.#busy.keys()) slot.retire();
      await sleep(5);
    }
  }

  resume(): void {
    for (const slot of this.#slots) {
      slot.isHalted = false;
      slot.forgetLoad();
    }
  }

  /** Settles once they have torn down. */
  async retireWorkers(): Promise<void> {
    for (const slot of this.#slots) slot.retire();
    await Promise.all(this.#slots.map((slot) => slot.retired()));
  }

  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#opening);
    for (const job of this.#queue) job.cancel();
    this.#queue.clear();
    for (const slot of this.#slots) slot.close();
  }

  /** A turn later, so that a finished job's owner has queued its next one. */
  #dispatchSoon(): void {
    setImmediate(() => {
      const hasWorker = (slot: Slot): boolean => slot.loaded !== undefined || this.#busy.has(slot);
      for (const slot of this.#slots.slice(0, this.#open)) {
        const mayRun = hasWorker(slot) || this.#slots.filter(hasWorker).length < this.#enough;
        if (mayRun && !this.#busy.has(slot)) this.#dispatch(slot);
      }
    });
  }

  #dispatch(slot: Slot): void {
    const [job, file] = this.#choose(slot) ?? [];
    if (!job || !file) return;
    this.#queue.delete(job);
    this.#busy.set(slot, file);
    const started = performance.now();
    void job.start(slot, file).then(() => {
      this.#busy.delete(slot);
      this.#openAllAfter(2 * (performance.now() - started));
      this.#dispatchSoon();
    });
  }

  /** A costly start is paid again only once the run has gone on for twice as long as the first. */
  #openAllAfter(milliseconds: number): void {
    if (this.#open === this.#slots.length || this.#isClosed) return;
    this.#opening ??= setTimeout(() => {
      this.#open = this.#slots.length;
      this.#dispatchSoon();
    }, milliseconds);
  }

  #choose({ loaded }: Slot): [Job, TestFile] | undefined {
    const inUse = new Set(this.#busy.values());
    const isFree = (file: TestFile): boolean => !(inUse.has(file) && this.exclusive.has(file));
    const jobs = [...this.#queue].toSorted((a, b) => Number(a.canWait) - Number(b.canWait));
    if (loaded && isFree(loaded)) {
      for (const job of jobs) if (job.files.has(loaded)) return [job, loaded];
    }
    let best: [Job, TestFile] | undefined;
    let bestMerit = -1;
    for (const job of jobs) {
      for (const file of job.files) {
        if (!isFree(file)) continue;
        const merit =
          (!loaded || file.environment === loaded.environment ? 2 : 0) + (inUse.has(file) ? 0 : 1);
        if (merit === 3) return [job, file];
        if (merit > bestMerit) [best, bestMerit] = [[job, file], merit];
      }
    }
    return best;
  }
}
