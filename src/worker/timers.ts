import { AsyncResource } from 'node:async_hooks';
import { ChildProcess } from 'node:child_process';
import type { EventEmitter } from 'node:events';
import { syncBuiltinESMExports } from 'node:module';
import net from 'node:net';
import timersModule from 'node:timers';
import timerPromises from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import type { Clock } from './clock.ts';
import { OwnSockets } from './own-sockets.ts';
import { intercept } from './patch.ts';

// Captured before tests can fake them.
export const { setTimeout, clearTimeout, setImmediate } = globalThis;

const PRUNE_EVERY = 1000;
/** The delay of a timer that is about to be fired by hand. */
const HELD_BACK = 2 ** 31 - 2;

/** The fields by which Node schedules a timer. */
export interface Timer extends NodeJS.Timeout {
  _idleStart: number;
  _idleTimeout: number;
  _destroyed: boolean;
  /** The next younger timer of the same delay, or else their list. */
  _idlePrev: Partial<Timer> | null;
  _repeat: number | null;
  _onTimeout: (...args: unknown[]) => void;
  _timerArgs?: unknown[];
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
  /** With the async context that each was started in. */
  readonly #pending = new Map<Timer, AsyncResource>();
  /** Real timers that stand in for waits that cannot be moved. */
  readonly #holds = new Set<NodeJS.Timeout>();
  /** Processes and threads of this run that are at work though they do not hold the process. */
  readonly #background = new Set<EventEmitter>();
  readonly #sockets = new OwnSockets();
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
    this.#watchInternalTimers();
    this.#watchBackgroundWork();
    intercept(AbortSignal, 'timeout', (timeout, args) => {
      const signal = timeout(...args);
      this.#holds.add(setTimeout(() => {}, Math.min(args[0] as number, 2 ** 31 - 1)));
      return signal;
    });
    // Node says `beforeExit` exactly when nothing is left: no socket, file read or native job.
    intercept(process, 'emit', (emit, args) => {
      if (args[0] !== 'beforeExit' || !this.#released) return emit(...args);
      this.#reclaim();
      if (this.#sockets.areQuiet(this.ownHandles)) this.#jumpToNextTimer();
      return true;
    });
  }

  skipWaits(enabled: boolean): void {
    this.#skipping = enabled;
    this.#background.clear();
    this.#reclaim();
  }

  cancelAll(): void {
    for (const timer of [...this.#pending.keys(), ...this.#holds]) clearTimeout(timer);
    this.#pending.clear();
    this.#holds.clear();
  }

  /** Node makes these without `setTimeout`. */
  #watchInternalTimers(): void {
    const byDelay: Parameters<typeof intercept>[2] = (start, args) =>
      this.#adopt(args[0], () => start(...args));
    intercept(timerPromises, 'setTimeout', byDelay);
    intercept(Object.getPrototypeOf(timerPromises.scheduler), 'wait', byDelay);
    intercept(net.Socket.prototype, 'setTimeout', (start, args) =>
      args[0] ? byDelay(start, args) : start(...args),
    );
    intercept(timerPromises, 'setInterval', (start, args) => {
      const ticks = start(...args) as AsyncGenerator;
      // A generator starts its timer when it is first asked.
      intercept(ticks, 'next', (next, given) => this.#adopt(args[0], () => next(...given)));
      return ticks;
    });
    syncBuiltinESMExports();
  }

  /** Tracks the timer that `start` makes out of sight, which Node links to the last of its delay. */
  #adopt(delay: unknown, start: () => unknown): unknown {
    const isValid = typeof delay === 'number' && delay >= 1 && delay < 2 ** 31;
    const marker = setTimeout(() => {}, isValid ? delay : 1) as Timer;
    try {
      return start();
    } finally {
      if (marker._idlePrev?._onTimeout) this.#track(marker._idlePrev as Timer);
      clearTimeout(marker);
    }
  }

  #watchBackgroundWork(): void {
    const background = this.#background;
    for (const { prototype } of [ChildProcess, Worker]) {
      intercept<EventEmitter>(prototype, 'unref', function (unref) {
        if (!background.has(this)) background.add(this.once('exit', () => background.delete(this)));
        return unref();
      });
    }
  }

  #track(timer: Timer): Timer {
    if (++this.#started % PRUNE_EVERY === 0) this.live();
    const context = new AsyncResource('Timeout', { requireManualDestroy: true });
    const fullDelay = timer._idleTimeout;
    // Jumps shorten a timer, but `refresh` still means the full delay, and can revive a fired one.
    const refresh = (): Timer => {
      this.#pending.set(timer, context);
      return reschedule(timer, fullDelay);
    };
    Object.defineProperty(timer, 'refresh', { value: refresh, configurable: true, writable: true });
    this.#pending.set(timer, context);
    return timer;
  }

  live(): Timer[] {
    for (const timer of this.#pending.keys()) if (timer._destroyed) this.#pending.delete(timer);
    return [...this.#pending.keys()];
  }

  /** Lets go of all timers for a moment, to see whether anything else holds the process. */
  #probe(): void {
    if (!this.#skipping || this.#released) return;
    const isBusy = this.pendingRequests > 0 || this.#background.size > 0;
    if (isBusy || !this.#sockets.areQuiet(this.ownHandles)) return this.#reclaim();
    const timers = this.live().filter((timer) => timer.hasRef());
    this.#released = [...this.ownHandles, ...this.#sockets.holdingHandles(), ...timers];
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

  /** Fires the next timer now, as even Node's shortest wait would add up over thousands. */
  #jumpToNextTimer(): void {
    const now = (this.#nextProbe as Timer)._idleStart;
    const [next, ...later] = this.live()
      .map((timer) => ({ timer, left: timer._idleStart + timer._idleTimeout - now }))
      .toSorted((a, b) => a.left - b.left);
    // An overdue timer is Node's to fire, in its own order.
    if (!next || next.left <= 0) return;
    const jump = Math.ceil(next.left);
    this.jumps++;
    this.#clock.advance(jump);
    const due = [next, ...later.filter(({ left }) => left <= jump)].map(({ timer }) => timer);
    for (const { timer, left } of later) if (left > jump) reschedule(timer, left - jump);
    // Each in a turn of its own, so that promises settle in between as they do for real timers.
    for (const timer of due) {
      reschedule(timer, HELD_BACK);
      const context = this.#pending.get(timer)!;
      setImmediate(() => {
        // An earlier one may have cleared or refreshed it.
        if (timer._idleTimeout === HELD_BACK) context.runInAsyncScope(() => this.#fire(timer));
      });
    }
    setImmediate(() => setImmediate(() => this.#probe()));
  }

  #fire(timer: Timer): void {
    const { _onTimeout: callback, _timerArgs: args = [], _repeat: interval } = timer;
    if (interval) reschedule(timer, interval);
    else {
      clearTimeout(timer);
      // As after a real firing, `refresh` can start it again.
      Object.assign(timer, { _onTimeout: callback, _idleTimeout: 0 });
    }
    Reflect.apply(callback, timer, args);
  }
}

function reschedule(timer: Timer, milliseconds: number): Timer {
  // Node marks a cleared timer with -1, and never starts it again.
  if (timer._idleTimeout >= 0) timer._idleTimeout = milliseconds;
  return (Object.getPrototypeOf(timer) as Timer).refresh.call(timer) as Timer;
}
