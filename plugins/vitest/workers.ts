import childProcess, { type ChildProcess, type ForkOptions } from 'node:child_process';
import { syncBuiltinESMExports } from 'node:module';
import { intercept } from '../../src/worker/patch.ts';
import type { Specification, Vitest } from './host-types.ts';

/** Vitest's own limit would make one of our workers wait for another. */
const UNLIMITED_WORKERS = 1024;

/** The processes that Vitest has forked for us, by the preload option that marks them. */
const forksByPreload = new Map<string, Set<ChildProcess>>();
let isWatchingForks = false;

/** flipmut ends workers without asking Vitest, whose pool would crash on writing to a dead one. */
function watchForks(): void {
  if (isWatchingForks) return;
  isWatchingForks = true;
  intercept(childProcess, 'fork', (fork, args) => {
    const child = fork(...args) as ChildProcess;
    const { execArgv = [] } = (args.at(-1) ?? {}) as ForkOptions;
    const forks = execArgv.map((option) => forksByPreload.get(option)).find(Boolean);
    if (!forks) return child;
    forks.add(child);
    child.once('exit', () => forks.delete(child));
    intercept(child, 'send', (send, [message]) => child.connected && send(message, () => {}));
    for (const stream of [child.stdout, child.stderr])
      if (stream) intercept(stream, 'pipe', (_pipe, [target]) => stream.resume() && target);
    return child;
  });
  syncBuiltinESMExports();
}

function rootCauseOf(error: unknown): unknown {
  const { errors, cause } = (error ?? {}) as { errors?: unknown[]; cause?: unknown };
  const inner = errors?.[0] ?? cause;
  return inner ? rootCauseOf(inner) : error;
}

/** Has Vitest start one forked process per request, whatever pool the project has chosen. */
export class Workers {
  readonly #vitest: Vitest;
  readonly #major: number;
  #preload = '';
  #poolIsReady: Promise<void> | undefined;

  constructor(vitest: Vitest, major: number) {
    this.#vitest = vitest;
    this.#major = major;
  }

  async launch({ project, moduleId }: Specification, preload: string): Promise<void> {
    await (this.#poolIsReady ??= this.#startPool(preload));
    const { state, pool } = this.#vitest;
    const errorsBefore = state.getUnhandledErrors().length;
    try {
      await pool?.runTests([project.createSpecification(moduleId, undefined, 'forks')], []);
    } catch (error) {
      throw rootCauseOf(error);
    }
    const error = state.getUnhandledErrors()[errorsBefore];
    if (error) throw error;
  }

  close(): void {
    for (const child of forksByPreload.get(this.#preload) ?? []) child.kill('SIGKILL');
    forksByPreload.delete(this.#preload);
    // Otherwise Vitest would wait for the dead workers to confirm that they have stopped.
    this.#vitest.pool = undefined;
  }

  async #startPool(preload: string): Promise<void> {
    const vitest = this.#vitest;
    forksByPreload.set((this.#preload = preload), new Set());
    watchForks();
    // A worker that we have killed never answers a request to tear down, so none is awaited for long.
    const teardownTimeout = 100;
    for (const config of new Set([vitest, ...vitest.projects].map((project) => project.config))) {
      Object.assign(config, {
        isolate: true,
        fileParallelism: true,
        maxWorkers: UNLIMITED_WORKERS,
        shard: undefined,
        disableConsoleIntercept: true,
        teardownTimeout,
      });
      if (this.#major >= 4) config.execArgv = [...(config.execArgv ?? []), preload];
      else {
        const execArgv = [...(config.poolOptions?.forks?.execArgv ?? []), preload];
        config.poolOptions = { forks: { execArgv, minForks: 0, maxForks: UNLIMITED_WORKERS } };
      }
    }
    // Vitest makes its pool on the first run, so it is given a run with no files.
    const { exitCode } = process;
    await vitest.runTestSpecifications([]);
    process.exitCode = exitCode;
    if (!vitest.pool)
      throw new Error('This version of Vitest lacks an internal that flipmut needs: the pool');
  }
}
