import { AsyncLocalStorage } from 'node:async_hooks';
import childProcess, { type ChildProcess, type ForkOptions } from 'node:child_process';
import { syncBuiltinESMExports } from 'node:module';
import { intercept } from '../../src/worker/patch.ts';
import type { Specification, Vitest } from './host-types.ts';

/** Vitest's own limit would make one of our workers wait for another. */
const UNLIMITED_WORKERS = 1024;
const OWN_PRELOAD = `--import=${new URL('preload.js', import.meta.url).href}`;

interface Launch {
  specification: Specification;
  slot: number;
  fail(error: unknown): void;
}

/** The messages that give a worker its ids: `start` and `run` since Vitest 4, a task before. */
interface PoolMessage {
  type?: string;
  poolId?: number;
  workerId?: number;
  context?: { workerId?: number };
  task?: { workerId: number; projectName: string; files?: (string | { filepath: string })[] };
}

/** Who looks after a process that Vitest forks, by the preload option that marks it. */
const ownersByPreload = new Map<string, { cwd: string; adopt(child: ChildProcess): void }>();
let isWatchingForks = false;

function watchForks(): void {
  if (isWatchingForks) return;
  isWatchingForks = true;
  intercept(childProcess, 'fork', (fork, args) => {
    const options = (args.at(-1) ?? {}) as ForkOptions;
    const owner = options.execArgv?.map((option) => ownersByPreload.get(option)).find(Boolean);
    if (!owner) return fork(...args);
    const child = fork(...args.with(-1, { ...options, cwd: owner.cwd })) as ChildProcess;
    owner.adopt(child);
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
  readonly #cwd: string;
  readonly #children = new Set<ChildProcess>();
  readonly #currentLaunch = new AsyncLocalStorage<Launch>();
  /** The launches whose file Vitest 2 or 3 has not yet given to a process. */
  readonly #waiting = new Set<Launch>();
  #preload = '';
  #poolIsReady: Promise<void> | undefined;

  constructor(vitest: Vitest, major: number, cwd: string) {
    this.#cwd = cwd;
    this.#vitest = vitest;
    this.#major = major;
  }

  /** Sets the limit that a global set-up reads, to make a database for each worker. */
  setMaxWorkers(count: number): void {
    for (const { config } of [this.#vitest, ...this.#vitest.projects]) config.maxWorkers = count;
  }

  async launch(specification: Specification, preload: string, slot: number): Promise<void> {
    await (this.#poolIsReady ??= this.#startPool(preload));
    this.setMaxWorkers(UNLIMITED_WORKERS);
    const { state, pool } = this.#vitest;
    const errorsBefore = state.getUnhandledErrors().length;
    const forked = specification.project.createSpecification(
      specification.moduleId,
      undefined,
      'forks',
    );
    await new Promise((resolve, fail) => {
      const launch = { specification, slot, fail };
      if (this.#major < 4) this.#waiting.add(launch);
      void Promise.resolve(this.#currentLaunch.run(launch, () => pool?.runTests([forked], [])))
        .then(resolve, (error: unknown) => fail(rootCauseOf(error)))
        .finally(() => this.#waiting.delete(launch));
    });
    const error = state.getUnhandledErrors()[errorsBefore];
    if (error) throw error;
  }

  close(): void {
    for (const child of this.#children) child.kill('SIGKILL');
    ownersByPreload.delete(this.#preload);
    this.#currentLaunch.disable();
    // Otherwise Vitest would wait for the dead workers to confirm that they have stopped.
    this.#vitest.pool = undefined;
  }

  /** flipmut ends workers without asking Vitest, whose pool would crash on writing to a dead one. */
  #adopt(child: ChildProcess): void {
    const slot = this.#currentLaunch.getStore()?.slot;
    this.#children.add(child);
    child.once('exit', () => this.#children.delete(child));
    intercept(child, 'send', (send, [message]) => {
      this.#setIds(message as PoolMessage, slot);
      return child.connected && send(message, () => {});
    });
    // Vitest 3's pool throws where a process ends before it has a file, as on a bad Node option.
    intercept(child, 'emit', (emit, args) => {
      try {
        return emit(...args);
      } catch (error) {
        for (const launch of this.#waiting) launch.fail(error);
        return true;
      }
    });
    for (const stream of [child.stdout, child.stderr])
      if (stream) intercept(stream, 'pipe', (_pipe, [target]) => stream.resume() && target);
  }

  /** The environment reads the ids as it sets up, long before the worker hears from flipmut. */
  #setIds(message: PoolMessage, slot: number | undefined): void {
    const { type, task, context } = message;
    if (type === 'start') message.poolId = message.workerId = slot;
    else if (type === 'run' && context) context.workerId = slot;
    else if (task?.files) {
      const [file] = task.files;
      const filepath = typeof file === 'object' ? file.filepath : file;
      const launch = [...this.#waiting].find(
        ({ specification: { moduleId, project } }) =>
          moduleId === filepath && project.name === task.projectName,
      );
      if (launch && this.#waiting.delete(launch)) task.workerId = launch.slot;
    }
  }

  async #startPool(preload: string): Promise<void> {
    const vitest = this.#vitest;
    ownersByPreload.set((this.#preload = preload), {
      cwd: this.#cwd,
      adopt: (child) => this.#adopt(child),
    });
    watchForks();
    // A worker that we have killed never answers a request to tear down, so none is awaited for long.
    const teardownTimeout = 100;
    const usesThreads = vitest.projects.some(({ config }) => config.pool === 'threads');
    for (const config of new Set([vitest, ...vitest.projects].map((project) => project.config))) {
      Object.assign(config, {
        isolate: true,
        fileParallelism: true,
        shard: undefined,
        teardownTimeout,
      });
      if (this.#major >= 4) config.execArgv = [...(config.execArgv ?? []), preload, OWN_PRELOAD];
      else {
        const { forks, threads } = config.poolOptions ?? {};
        const own = (usesThreads ? threads?.execArgv : undefined) ?? forks?.execArgv ?? [];
        const execArgv = [...own, preload, OWN_PRELOAD];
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
