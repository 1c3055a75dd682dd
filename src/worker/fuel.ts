// Also loaded in browsers, so Node's modules are looked up and not imported.
import type { FuelBudget, Overrun } from '../model/run.ts';
import { LoopWatch } from './loop-watch.ts';

const node = globalThis.process as Partial<NodeJS.Process> | undefined;
const cpuUsage = node?.cpuUsage;
const heapStatistics = node?.getBuiltinModule?.('node:v8').getHeapStatistics;
const elapsed = performance.now.bind(performance);
const { min } = Math;
const setTimeout = globalThis.setTimeout.bind(globalThis);

export const OUT_OF_FUEL = 'flipmut stopped this run: it does not end';
const MAX_GRANT = 2 ** 30;
const STEPS_BETWEEN_CHECKS = 10_000;
/** In CPU time, so that a busy machine makes no difference. */
const SECONDS = { ofEvidence: 0.2, untilGivenUp: 1 };
const MAX_HEAP_GROWTH = 128 * 2 ** 20;

function measure(): { seconds: number; heap: number } {
  const usage = cpuUsage?.();
  const seconds = usage ? (usage.user + usage.system) / 1e6 : elapsed() / 1000;
  return { seconds, heap: heapStatistics?.().used_heap_size ?? 0 };
}

/**
 * Stops a run that does far more work than it did without a mutant. Loop rounds and function calls
 * burn fuel. Past its budget a run is a suspect, and its loops are watched for a while.
 */
export class Fuel {
  left = MAX_GRANT;
  suspect = false;
  /** Stays set, so that a `catch` in the code under test cannot hide it. */
  overrun: Overrun | false = false;
  #granted = MAX_GRANT;
  #budget: FuelBudget | undefined;
  /** By site, each loop's execution under way. */
  readonly #loops = new Map<number, LoopWatch>();
  /** The sites that have been sampled since the last refill. */
  readonly #sampled = new Set<number>();
  #suspectSince = { seconds: 0, heap: 0 };
  #seconds = 0;
  #awaitsTurn = false;
  /** The run takes so much memory that it cannot be watched any longer. */
  #hoards = false;

  get empty(): boolean {
    return this.overrun !== false;
  }

  get steps(): number {
    return this.#granted - this.left;
  }

  fill(budget: FuelBudget | undefined): void {
    this.#budget = budget;
    this.#granted = this.left = min(budget?.steps ?? MAX_GRANT, MAX_GRANT);
    this.suspect = this.overrun = this.#hoards = false;
    this.#loops.clear();
  }

  /** A loop starts anew, so nothing that was seen of it counts. */
  restart(site: number): void {
    this.#loops.delete(site);
  }

  /** The clock, a timer or an event may end a loop whose own state shows no progress. */
  noteOutsideInfluence(): void {
    if (this.suspect) this.#loops.clear();
  }

  observe(site: number, exit: number, isCounted: boolean, left: unknown, right: unknown): void {
    this.#loops.get(site)?.observe(exit, isCounted, left, right);
  }

  isDueForSample(site: number): boolean {
    return !this.#sampled.has(site) && Boolean(this.#sampled.add(site));
  }

  sample(site: number, all: unknown[], uncounted: unknown[]): void {
    const loop = this.#loops.get(site);
    // An inner loop that ends before the next refill is not worth a fingerprint.
    if (!loop) return void this.#loops.set(site, new LoopWatch());
    const seconds = loop.sample(this.#seconds, all, uncounted);
    if (seconds >= (this.#hoards ? 0 : SECONDS.ofEvidence)) this.overrun = 'endless';
  }

  /** Called when `left` runs out. Grants more, or throws. */
  refill(): void {
    const budget = this.#budget;
    const isOverBudget = budget !== undefined && this.steps >= budget.steps;
    if (isOverBudget && !this.overrun && (budget.stopsAtOnce || this.#hasHadItsTime()))
      this.overrun = 'long';
    if (this.overrun) {
      this.left = 0;
      throw new Error(OUT_OF_FUEL);
    }
    const grant = isOverBudget ? STEPS_BETWEEN_CHECKS : MAX_GRANT;
    this.#granted += grant;
    this.left += grant;
  }

  #hasHadItsTime(): boolean {
    const now = measure();
    if (!this.suspect) this.#suspectSince = now;
    const wasHoarding = this.#hoards;
    this.#hoards = now.heap - this.#suspectSince.heap > MAX_HEAP_GROWTH;
    this.#seconds = now.seconds;
    this.suspect = true;
    this.#sampled.clear();
    if (!this.#awaitsTurn)
      setTimeout(() => ((this.#awaitsTurn = false), this.noteOutsideInfluence()));
    this.#awaitsTurn = true;
    return wasHoarding || now.seconds - this.#suspectSince.seconds > SECONDS.untilGivenUp;
  }
}
