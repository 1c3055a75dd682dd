import timersModule from 'node:timers';
import type { Clock } from './clock.ts';
import { intercept } from './patch.ts';

// Captured before tests can fake them.
export const { setTimeout, clearTimeout, setImmediate } = globalThis;

const PRUNE_EVERY = 1000;

/** The fields by which Node schedules a timer. */
interface Timer extends NodeJS.Timeout {
  _idleStart: number;
  _idleTimeout: number;
  _destroyed: boolean;
}

export interface Handle {
  ref(): unknown;
  unref(): unknown;
}

/**
 * Knows every timer that tests start. That serves to cancel what a run leaves behind, and to skip
 * waiting: when timers are all that keeps the process alive, time jumps to the next one. A promise
 * that never settles then meets the runner's own test timeout at once.
 */
export class Timers {
  /** The worker's own connections, which are no reason for a test to wait. */
  readonly ownHandles = new Set<Handle>();
  /** Requests under way on those connections. */
  pendingRequests = 0;
  jumps = 0;
  readonly #clock: Clock;
  readonly #pending = new Set<Timer>();
  /** Real timers that stand in for waits that cannot be moved. */
  readonly #holds = new Set<NodeJS.Timeout>();
  #started = 0;
  #skipping = false;
  #nextProbe: NodeJS.Timeout | undefined;
  #released: Handle[] | undefined;

  constructor(clock: Clock) {
    this.#clock = clock;
    for (const name of ['setTimeout', 'setInterval'] as const) {
      intercept(globalThis, name, (start, args) => this.#track(start(...args) as Timer));
      Object.assign(timersModule, { [name]: globalThis[name] });
    }
    intercept(AbortSignal, 'timeout', (timeout, args) => {
      const signal = timeout(...args);
      this.#holds.add(setTimeout(() => {}, Math.min(args[0] as number, 2 ** 31 - 1)));
      return signal;
    });
    // Node says `beforeExit` exactly when nothing is left: no socket, file read or native job.
    intercept(process, 'emit', (emit, args) => {
      if (args[0] !== 'beforeExit' || !this.#released) return emit(...args);
      this.#reclaim();
      this.#jumpToNextTimer();
      return true;
    });
  }

  skipWaits(enabled: boolean): void {
    this.#skipping = enabled;
    this.#reclaim();
  }

  cancelAll(): void {
    for (const timer of [...this.#pending, ...this.#holds]) clearTimeout(timer);
    this.#pending.clear();
    this.#holds.clear();
  }

  #track(timer: Timer): Timer {
    if (++this.#started % PRUNE_EVERY === 0) this.#live();
    this.#pending.add(timer);
    return timer;
  }

  #live(): Timer[] {
    for (const timer of this.#pending) if (timer._destroyed) this.#pending.delete(timer);
    return [...this.#pending];
  }

  /** Lets go of all timers for a moment, to see whether anything else holds the process. */
  #probe(): void {
    if (!this.#skipping || this.#released) return;
    if (this.pendingRequests > 0) return this.#reclaim();
    this.#released = [...this.ownHandles, ...this.#live().filter((timer) => timer.hasRef())];
    for (const handle of this.#released) handle.unref();
    clearTimeout(this.#nextProbe);
    this.#nextProbe = setTimeout(() => this.#reclaim(), 1).unref();
  }

  #reclaim(): void {
    for (const handle of this.#released ?? []) handle.ref();
    this.#released = undefined;
    clearTimeout(this.#nextProbe);
    if (this.#skipping) this.#nextProbe = setTimeout(() => setImmediate(() => this.#probe()), 1);
  }

  #jumpToNextTimer(): void {
    const now = (this.#nextProbe as Timer)._idleStart;
    const waits = this.#live()
      .map((timer) => ({ timer, left: timer._idleStart + timer._idleTimeout - now }))
      .toSorted((a, b) => a.left - b.left);
    const jump = Math.floor((waits[0]?.left ?? 0) - 1);
    if (jump <= 0) return;
    this.jumps++;
    this.#clock.advance(jump);
    for (const { timer, left } of waits) shorten(timer, left - jump);
  }
}

/** Reschedules a timer. Its own `refresh` goes on to mean the full delay. */
function shorten(timer: Timer, milliseconds: number): void {
  const { refresh } = Object.getPrototypeOf(timer) as Timer;
  const restart = (delay: number): Timer => {
    if (timer._idleTimeout >= 0) timer._idleTimeout = delay;
    return refresh.call(timer) as Timer;
  };
  if (!Object.hasOwn(timer, 'refresh')) {
    const fullDelay = timer._idleTimeout;
    const value = (): Timer => restart(fullDelay);
    Object.defineProperty(timer, 'refresh', { value, configurable: true, writable: true });
  }
  restart(milliseconds);
}
