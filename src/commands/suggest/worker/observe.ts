import timers from 'node:timers';
import { types } from 'node:util';
import type { AnyFunction } from '../../../worker/patch.ts';
import { setImmediate } from '../../../worker/timers.ts';
import type { WorkerRuntime } from '../../../worker/worker.ts';
import type { ProgramOutcome } from './differences.ts';
import type { Receiver } from './protocol.ts';
import { UNDEFINED, type Snapshotter } from './snapshot.ts';
import { mock } from './spy.ts';

// The worker's own timer, which skips ahead when nothing else is left to wait for.
const { setTimeout } = timers;

/** A negative timeout stops a run as soon as its steps are used up. */
const FUEL = { steps: 50_000, timeoutSeconds: -1 };
/** An accepted test would really wait this long. */
const MAX_WAIT_MILLISECONDS = 2000;
const CONSOLE_METHODS = ['log', 'info', 'warn', 'error', 'debug'] as const;
const PROCESS_EVENTS = ['uncaughtException', 'unhandledRejection'];

/** The program fills this in as it goes. */
interface Run {
  variables?: () => Record<string, unknown>;
}

export interface Observed extends ProgramOutcome {
  receivers(): Receiver[];
}

/** Keeps unhandled errors from the test runner, until the function that it returns is called. */
export function divertUnhandled(onError: () => void): () => void {
  const emitter: NodeJS.EventEmitter = process;
  const listeners = PROCESS_EVENTS.map((event) => emitter.listeners(event) as AnyFunction[]);
  for (const event of PROCESS_EVENTS) emitter.removeAllListeners(event).on(event, onError);
  return () => {
    for (const [position, event] of PROCESS_EVENTS.entries()) {
      emitter.removeAllListeners(event);
      for (const listener of listeners[position]!) emitter.on(event, listener);
    }
  };
}

/** Runs programs, and keeps what they log and leave unhandled away from the test runner. */
export class Observer {
  readonly #runtime: WorkerRuntime;
  readonly #undo: (() => void)[] = [];
  #logs = new Map<string, unknown[][]>();
  #hasUnhandled = false;

  constructor(runtime: WorkerRuntime, realm: typeof globalThis) {
    this.#runtime = runtime;
    for (const name of CONSOLE_METHODS) {
      this.#replace(realm.console, name, (...args: unknown[]) => {
        this.#logs.set(name, [...(this.#logs.get(name) ?? []).slice(0, 20), args]);
      });
    }
    this.#replace(realm.Error, 'stackTraceLimit', 0);
    this.#undo.push(divertUnhandled(() => (this.#hasUnhandled = true)));
  }

  close(): void {
    for (const undo of this.#undo) undo();
    this.#runtime.switch.fuel.fill(undefined);
  }

  async observe(
    program: AnyFunction,
    modules: unknown[],
    snapshotter: Snapshotter,
  ): Promise<Observed> {
    const { fuel } = this.#runtime.switch;
    fuel.fill(FUEL);
    this.#logs = new Map();
    this.#hasUnhandled = false;
    const run: Run = {};
    let seen: Observed | undefined;
    const look = (ending: ProgramOutcome['ending'], value: unknown): void => {
      const variables = Object.entries(run.variables?.() ?? {});
      seen ??= {
        ending,
        value: snapshotter.take(value),
        variables: new Map(variables.map(([name, held]) => [name, snapshotter.take(held)])),
        logs: new Map([...this.#logs].map(([name, calls]) => [name, snapshotter.take(calls)])),
        receivers: () => [
          ...snapshotter.receiversIn(value, undefined),
          ...variables.flatMap(([name, held]) => snapshotter.receiversIn(held, name)),
        ],
      };
    };
    await new Promise<void>((resolve) => {
      setTimeout(resolve, MAX_WAIT_MILLISECONDS);
      // Called by the program itself, so that no microtask runs between its last call and the look.
      const end = (ending: 'returns' | 'throws', value: unknown): Promise<void> | void =>
        ending === 'returns' && types.isPromise(value)
          ? value.then(
              (settled) => look('resolves', settled),
              (error: unknown) => look('rejects', error),
            )
          : look(ending, value);
      (program(modules, mock, Object.assign(run, { end })) as Promise<void>).then(resolve, () => {
        seen = failed('breaks');
        resolve();
      });
    });
    // Node reports an unhandled rejection only once the turn is over.
    await new Promise((resolve) => setImmediate(resolve));
    this.#runtime.timers.cancelAll();
    const isOutOfFuel = fuel.empty;
    fuel.fill(FUEL);
    if (isOutOfFuel || !seen) return (seen = failed('hangs'));
    return this.#hasUnhandled ? failed('breaks') : seen;
  }

  #replace<Holder, Key extends keyof Holder>(holder: Holder, key: Key, value: Holder[Key]): void {
    const original = holder[key];
    holder[key] = value;
    this.#undo.push(() => (holder[key] = original));
  }
}

export const failed = (ending: 'hangs' | 'breaks'): Observed => ({
  ending,
  value: UNDEFINED,
  variables: new Map(),
  logs: new Map(),
  receivers: () => [],
});
