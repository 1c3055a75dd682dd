// Where Jest runs the tests in its own process, what they leave behind can still fail the command.
import { realNow } from '../../src/worker/clock.ts';
import type { Realm } from '../../src/worker/realm-state.ts';
import type { RunLog } from '../../src/worker/run-log.ts';
import { clearTimeout, setImmediate, setTimeout } from '../../src/worker/timers.ts';
import { currentRuntime } from '../../src/worker/worker.ts';
import { countHandles } from './node-realm.ts';

/** A timer that has fired this often is taken to go on for ever. */
const MAX_FIRINGS = 10_000;
/** How long a server, socket or program gets to end by itself. */
const MAX_WAIT_MILLISECONDS = 5000;

const { timers, clock } = currentRuntime();

/** Fires the timers that keep the process alive, without waiting. Returns whether they came to an end. */
async function fireTimers(isOver: () => boolean): Promise<boolean> {
  const dueTimes = new Map<NodeJS.Timeout, number>();
  for (let now = 0, firings = 0; firings < MAX_FIRINGS; firings++) {
    const left = timers.live().filter((timer) => timer.hasRef());
    for (const timer of left)
      if (!dueTimes.has(timer)) dueTimes.set(timer, now + timer._idleTimeout);
    const dueAt = (timer: NodeJS.Timeout): number => dueTimes.get(timer) ?? now;
    const [next] = left.toSorted((a, b) => dueAt(a) - dueAt(b));
    if (!next || isOver()) return true;
    const { _onTimeout: callback, _timerArgs: args = [], _repeat: isInterval } = next;
    clock.advance(Math.ceil(dueAt(next) - now));
    now = dueAt(next);
    dueTimes.delete(next);
    if (!isInterval) clearTimeout(next);
    Reflect.apply(callback, next, args);
    await new Promise((resolve) => setImmediate(resolve));
  }
  return false;
}

/**
 * Lets what a test file has left run to its end, and fails the file as the user's command would fail.
 * `frozenMethods` are those of the console that Jest forbids after the tests. `handles` were open before.
 */
export async function checkExit(
  log: RunLog,
  realm: Realm,
  frozenMethods: string[],
  handles: number,
): Promise<void> {
  // Skipping waits lets go of the timers now and then.
  timers.skipWaits(false);
  const { console: own } = realm;
  const methods = frozenMethods.map((name) => [name, Reflect.get(own, name)] as const);
  for (const [name] of methods)
    Reflect.set(own, name, () => log.fileFailed('Cannot log after tests are done'));
  const hasFailed = (): boolean => log.failures.length + log.unhandled.length > 0;
  try {
    for (const deadline = realNow() + MAX_WAIT_MILLISECONDS; ;) {
      // Closing a page clears its timers.
      const hasEnded = 'document' in realm || (await fireTimers(hasFailed));
      if (hasFailed() || (hasEnded && countHandles() <= handles)) break;
      if (!hasEnded || realNow() > deadline)
        return log.fileFailed(
          `Jest does not exit: ${hasEnded ? 'a handle' : 'a timer'} keeps it alive`,
          true,
        );
      await new Promise((resolve) => setTimeout(resolve, 2));
    }
    const code = realm.process.exitCode;
    if (Number(code) && !hasFailed())
      log.fileFailed(`The tests pass, but Jest exits with code ${code}`);
  } finally {
    for (const [name, method] of methods) Reflect.set(own, name, method);
  }
}
