import { getHeapStatistics } from 'node:v8';
import type { FuelBudget } from '../model/run.ts';

const { cpuUsage } = process;
const { abs, min } = Math;

const MAX_GRANT = 2 ** 30;
const STEPS_BETWEEN_CHECKS = 10_000;
/** Shares of the timeout: how long a suspect may work without getting nearer to an end. */
const PATIENCE = { loop: 1 / 60, recursion: 1 / 10 };
const MAX_HEAP_GROWTH = 128 * 2 ** 20;
/** A gap that widens this often belongs to an inner loop, and says nothing about the outer one. */
const MAX_RESTARTS = 3;
const MAX_STEPS_TO_GO = 1e11;

function cpuSeconds(): number {
  const { user, system } = cpuUsage();
  return (user + system) / 1e6;
}

/**
 * Tells an endless run from a long one. Loop rounds and function calls burn fuel. Past its budget
 * a run is a suspect: it goes on for as long as the two sides of some loop's exit condition keep
 * approaching each other, and is stopped once it has worked for a while with no such progress.
 * CPU time is the measure, so a busy machine makes no difference.
 */
export class Fuel {
  left = MAX_GRANT;
  looped = false;
  suspect = false;
  /** Stays set, so that a `catch` in the code under test cannot hide it. */
  empty = false;
  #granted = MAX_GRANT;
  #budget: FuelBudget | undefined;
  #gaps = new Map<number, { width: number; restarts: number }>();
  #progressed = false;
  #lastProgress = { cpu: 0, heap: 0 };

  get steps(): number {
    return this.#granted - this.left;
  }

  fill(budget: FuelBudget | undefined): void {
    this.#budget = budget;
    this.#granted = this.left = min(budget?.steps ?? MAX_GRANT, MAX_GRANT);
    this.suspect = this.empty = false;
    this.#gaps.clear();
  }

  observe(site: number, from: unknown, to: unknown): void {
    if (!isNumeric(from) || !isNumeric(to)) return;
    const width = abs(Number(to) - Number(from));
    const gap = this.#gaps.get(site);
    if (!gap) return void this.#gaps.set(site, { width, restarts: 0 });
    if (width > gap.width) gap.restarts++;
    else if (gap.restarts <= MAX_RESTARTS && width / (gap.width - width) < MAX_STEPS_TO_GO) {
      this.#progressed = true;
    }
    gap.width = width;
  }

  /** Called when `left` runs out. Grants more, or throws. */
  refill(): void {
    const budget = this.#budget;
    const isOverBudget = budget !== undefined && this.steps >= budget.steps;
    if (isOverBudget) this.empty ||= this.#isHanging(budget);
    if (this.empty) {
      this.left = 0;
      throw new Error('flipmut stopped this run: it does not end');
    }
    const grant = isOverBudget ? STEPS_BETWEEN_CHECKS : MAX_GRANT;
    this.#granted += grant;
    this.left += grant;
  }

  #isHanging({ timeoutSeconds }: FuelBudget): boolean {
    const now = { cpu: cpuSeconds(), heap: getHeapStatistics().used_heap_size };
    if (!this.suspect || this.#progressed) this.#lastProgress = now;
    const patience = timeoutSeconds * (this.looped ? PATIENCE.loop : PATIENCE.recursion);
    const hoards = this.looped && now.heap - this.#lastProgress.heap > MAX_HEAP_GROWTH;
    this.suspect = true;
    this.#progressed = this.looped = false;
    return hoards || now.cpu - this.#lastProgress.cpu > patience;
  }
}

const isNumeric = (value: unknown): boolean =>
  typeof value === 'number' || typeof value === 'bigint';
