import path from 'node:path';
import type { ExpectStatic } from 'vitest';
import { isDependencyPath } from '../../src/model/paths.ts';
import type { WorkerSetup } from '../../src/model/run.ts';
import { RealmState } from '../../src/worker/realm-state.ts';
import type { RunLog } from '../../src/worker/run-log.ts';
import { TestTree } from '../../src/worker/test-tree.ts';
import { setTimeout } from '../../src/worker/timers.ts';
import type { Adapter, WorkerRuntime } from '../../src/worker/worker.ts';
import { ImportEffects } from './dependencies.ts';
import {
  moduleSystemOf,
  snapshotsOf,
  specificationOf,
  workerState,
  type File,
  type Internals,
  type ModuleSystem,
  type RunnerData,
  type Suite,
  type Task,
  type Test,
  type TestRunner,
} from './internals.ts';
import { cacheCompiledModules, RequiredModules } from './loading.ts';
import { Renewal } from './renewal.ts';
import { cacheRpc } from './rpc.ts';
import { RunnerState } from './runner-state.ts';

/** Vitest throws a plain `Error` at its time limit, so only the message tells. */
const TIMED_OUT = /^(?:Test|Hook) timed out in \d+ms/;

const isSuite = (task: Task): task is Suite => task.type === 'suite';
const timedOut = (error: { message?: string } | undefined): boolean =>
  TIMED_OUT.test(error?.message ?? '');

/** Vitest counts the global `expect` and a test's own apart, and resets the former for each test. */
function assertionsOf({ concurrent, context }: Test): number | undefined {
  const own = context?._local ? context.expect.getState().assertionCalls : 0;
  const shared = Reflect.get(globalThis, Symbol.for('expect-global')) as ExpectStatic | undefined;
  // Concurrent tests reset each other's share of the global count.
  if (concurrent || !shared) return own || undefined;
  return own + shared.getState().assertionCalls;
}

export class VitestAdapter implements Adapter {
  readonly close: Adapter['close'];
  readonly #runner: TestRunner;
  readonly #internals: Internals;
  readonly #runtime: WorkerRuntime;
  readonly #modules: ModuleSystem;
  readonly #realm: RealmState;
  readonly #required: RequiredModules;
  readonly #forgetRpcAnswers: (file: string) => void;
  readonly #effects = new ImportEffects();
  readonly #renewal: Renewal;
  readonly #wanted: RunnerData['wanted'];
  readonly #state: RunnerState;
  #loaded: TestTree<Task> | undefined;

  constructor(
    runner: TestRunner,
    internals: Internals,
    runtime: WorkerRuntime,
    setup: WorkerSetup,
    tearDown: (() => Promise<void>) | undefined,
  ) {
    this.#runner = runner;
    this.#internals = internals;
    this.#runtime = runtime;
    this.#modules = moduleSystemOf(runner, internals);
    runner.config.bail = 0;
    if (setup.ignoresNameFilter) runner.config.testNamePattern = undefined;
    // Vitest ends worker fixtures with the file in a vm pool, and that is when a plain worker ends.
    Object.assign(runner, { pool: 'vmForks', getWorkerContext: undefined });
    this.#wanted = (setup.runnerData as RunnerData).wanted;
    this.#forgetRpcAnswers = cacheRpc(runtime, this.#wanted);
    cacheCompiledModules(runtime.inputs, this.#modules);
    this.#required = new RequiredModules(runtime.inputs);
    this.update(setup);
    this.#state = new RunnerState(internals, this.#effects);
    this.#realm = new RealmState(globalThis, this.#state.tables);
    this.#renewal = new Renewal(this.#realm, runtime);
    this.#effects.watch(this.#modules, internals, this.#realm, runtime.packages, (file) => {
      if (isDependencyPath(file)) runtime.inputs.notePackage(file);
      // What Node imports for a file of the project is out of sight.
      else if (path.isAbsolute(file)) runtime.inputs.note('unknown:files');
      if (setup.sourceFiles.includes(file)) runtime.log?.bypassed.add(file);
    });
    this.close =
      tearDown &&
      (async () => {
        try {
          this.#unload();
        } finally {
          await tearDown();
        }
      });
  }

  async run({ request: { tier, file } }: RunLog): Promise<void> {
    if (tier !== 'flip') {
      this.#unload();
      await this.#runtime.inputs.paused(() =>
        this.#renewal.renew((isDropped) => this.#effects.forget(isDropped)),
      );
    }
    workerState().filepath = file.path;
    const toCollect = tier === 'flip' ? [] : [specificationOf(file)];
    await this.#internals.startTests(toCollect as string[], this.#runner);
    // Vitest 2 passes logs on after a timer.
    if (this.#wanted.logs) await new Promise((resolve) => setTimeout(resolve));
  }

  update({ runnerData, changedFiles = [] }: WorkerSetup): void {
    this.#required.use((runnerData as RunnerData).requirable);
    for (const file of changedFiles) {
      this.#forgetRpcAnswers(file);
      this.#modules.forgetCode(file);
    }
  }

  #unload(): void {
    this.#state.reset();
    this.#runtime.inputs.paused(() => this.#realm.reset());
    this.#runtime.dropLeftovers();
    this.#modules.forgetMocks();
    this.#internals.api.vi.resetModules();
    this.#required.forget();
    this.#effects.forgetImports();
    this.#loaded = undefined;
  }

  /** Called with the collected file, or in a flip with none, in which case it adds the loaded one. */
  chooseTests(files: File[]): void {
    if (this.#loaded) {
      files.push(this.#loaded.root as File);
      for (const task of this.#loaded.restore()) task.result = undefined;
    } else {
      files[0]!.pool = 'forks';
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
    else if (!isSuite(task) && task.mode === 'run')
      log.started(this.#loaded!.positionOf(task), task.timeout);
  }

  afterTest(test: Test): void {
    const log = this.#runtime.log!;
    const position = this.#loaded!.positionOf(test);
    const error = test.result?.errors?.[0];
    if (test.result?.state === 'fail') log.failed(position, error, timedOut(error));
    else if (test.result?.state === 'pass') log.passed(position, () => assertionsOf(test));
    else log.skipped(position);
  }

  afterSuite(suite: Suite): void {
    this.#reportOwnErrors(suite);
    if (!('filepath' in suite)) return;
    const snapshots = snapshotsOf(this.#runner, (suite as File).filepath);
    snapshots.save = async () => ({ saved: false, deleted: false });
    // The snapshots of tests that were left out are not obsolete.
    const { tests, request } = this.#runtime.log!;
    const only = request.only && new Set(request.only);
    for (const { key, name } of tests)
      if (only?.has(key) === false) snapshots.markSnapshotsAsCheckedForTest(name);
  }

  /** Where snapshots may not be written, as in CI, Vitest has now failed a file with obsolete ones. */
  afterFile(file: Suite): void {
    const log = this.#runtime.log!;
    if (!log.isDecided && log.failures.length === 0) this.#reportOwnErrors(file);
  }

  #reportOwnErrors({ result }: Task): void {
    const error = result?.errors?.[0];
    if (result?.state === 'fail' && error) this.#runtime.log!.fileFailed(error, timedOut(error));
  }
}
