import path from 'node:path';
import { isDependencyPath } from '../../src/model/paths.ts';
import type { WorkerSetup } from '../../src/model/runner.ts';
import type { RunLog } from '../../src/worker/run-log.ts';
import { Sandbox } from '../../src/worker/sandbox.ts';
import { TestTree } from '../../src/worker/test-tree.ts';
import type { Adapter, WorkerRuntime } from '../../src/worker/worker.ts';
import { watchDependencies } from './dependencies.ts';
import {
  moduleSystemOf,
  workerState,
  type Internals,
  type ModuleSystem,
  type Suite,
  type Task,
  type TestRunner,
} from './internals.ts';
import { cacheCompiledModules, RequiredModules } from './loading.ts';
import { quietRpc } from './rpc.ts';

const TIMED_OUT = /^(?:Test|Hook) timed out in \d+ms/;
const OBSOLETE_SNAPSHOTS = /^Obsolete snapshots found/;

const isSuite = (task: Task): task is Suite => task.type === 'suite';
const timedOut = (error: { message?: string } | undefined): boolean =>
  TIMED_OUT.test(error?.message ?? '');

interface Expect {
  getState(): { assertionCalls: number };
}

/** Vitest counts the global `expect` and a test's own apart, and resets the former for each test. */
function assertionsOf(test: Task): number | undefined {
  const { concurrent, context } = test as {
    concurrent?: boolean;
    context?: { _local?: boolean; expect: Expect };
  };
  const own = context?._local ? context.expect.getState().assertionCalls : 0;
  const shared = Reflect.get(globalThis, Symbol.for('expect-global')) as Expect | undefined;
  // Concurrent tests reset each other's share of the global count.
  if (concurrent || !shared) return own || undefined;
  return own + shared.getState().assertionCalls;
}

export class VitestAdapter implements Adapter {
  readonly #runner: TestRunner;
  readonly #internals: Internals;
  readonly #runtime: WorkerRuntime;
  readonly #modules: ModuleSystem;
  readonly #sandbox: Sandbox;
  readonly #required: RequiredModules;
  readonly #forgetAnswersAbout: (file: string) => void;
  readonly #forgetReplayedHooks: () => void;
  #loaded: TestTree<Task> | undefined;

  constructor(
    runner: TestRunner,
    internals: Internals,
    runtime: WorkerRuntime,
    setup: WorkerSetup,
  ) {
    this.#runner = runner;
    this.#internals = internals;
    this.#runtime = runtime;
    this.#modules = moduleSystemOf(runner, internals);
    runner.config.bail = 0;
    process.env['VITEST_POOL_ID'] = process.env['VITEST_WORKER_ID'] = String(setup.slot);
    this.#forgetAnswersAbout = quietRpc(runtime);
    cacheCompiledModules(runtime.inputs);
    this.#required = new RequiredModules(runtime.inputs);
    this.update(setup);
    this.#sandbox = new Sandbox(globalThis);
    this.#forgetReplayedHooks = watchDependencies(
      this.#modules,
      internals,
      this.#sandbox,
      (file) => {
        // What Node imports for such a file is out of sight.
        if (path.isAbsolute(file) && !isDependencyPath(file)) runtime.inputs.note('unknown:files');
        if (setup.sourceFiles.includes(file)) runtime.log?.bypassed.add(file);
      },
    );
  }

  async run({ request: { tier, file } }: RunLog): Promise<void> {
    if (tier !== 'flip') this.#unload();
    workerState().filepath = file.path;
    const toCollect = tier === 'flip' ? [] : [{ filepath: file.path, ...(file.details as object) }];
    await this.#internals.startTests(toCollect, this.#runner);
  }

  update({ runnerData, changedFiles = [] }: WorkerSetup): void {
    this.#required.use(runnerData as Record<string, string>);
    for (const file of changedFiles) {
      this.#forgetAnswersAbout(file);
      this.#modules.forgetText(file);
    }
  }

  #unload(): void {
    const { vi } = this.#internals;
    vi.useRealTimers();
    vi.restoreAllMocks();
    vi.unstubAllGlobals();
    vi.unstubAllEnvs();
    vi.resetConfig();
    this.#sandbox.reset('kept');
    this.#runtime.dropLeftovers();
    this.#modules.forgetMocks();
    vi.resetModules();
    this.#required.forget();
    this.#forgetReplayedHooks();
    this.#loaded = undefined;
  }

  /** Called with the collected file, or in a flip with none, in which case it adds the loaded one. */
  chooseTests(files: Suite[]): void {
    if (this.#loaded) {
      files.push(this.#loaded.root as Suite);
      for (const task of this.#loaded.restore()) task.result = undefined;
    } else {
      this.#loaded = new TestTree<Task>(files[0]!, {
        childrenOf: (task) => (isSuite(task) ? task.tasks : undefined),
        setChildren: (suite, tasks) => ((suite as Suite).tasks = tasks),
      });
    }
    this.#loaded.select(this.#runtime.log!);
    // Vitest fails these before it runs anything, as it does a `.only` in CI.
    for (const task of this.#loaded.nodes) this.#reportOwnErrors(task);
  }

  beforeTask(task: Task): void {
    const log = this.#runtime.log!;
    if (log.isDecided && !task.result) task.mode = 'skip';
    else if (!isSuite(task) && task.mode === 'run') log.started(this.#loaded!.positionOf(task));
  }

  afterTest(test: Task): void {
    const log = this.#runtime.log!;
    const position = this.#loaded!.positionOf(test);
    const error = test.result?.errors?.[0];
    if (test.result?.state === 'fail') log.failed(position, error, timedOut(error));
    else if (test.result?.state === 'pass') log.passed(position, () => assertionsOf(test));
    else log.skipped(position);
  }

  afterSuite(suite: Suite): void {
    this.#reportOwnErrors(suite);
    if (!suite.filepath) return;
    const snapshots = this.#runner.snapshotClient.getSnapshotState(suite.filepath);
    snapshots.save = async () => ({ saved: false, deleted: false });
  }

  #reportOwnErrors({ result }: Task): void {
    const error = result?.errors?.find(({ message = '' }) => !OBSOLETE_SNAPSHOTS.test(message));
    if (result?.state === 'fail' && error) this.#runtime.log!.fileFailed(error, timedOut(error));
  }
}
