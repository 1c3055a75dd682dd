import { isAbsolute } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isDependencyPath } from '../../src/model/paths.ts';
import type { WorkerSetup } from '../../src/model/run.ts';
import type { TestFile } from '../../src/model/test-file.ts';
import { intercept } from '../../src/worker/patch.ts';
import type { RunLog } from '../../src/worker/run-log.ts';
import { currentRuntime } from '../../src/worker/worker.ts';
import { checkSnapshots } from './circus.ts';
import { isStateless } from './custom-environment.ts';
import { checkExit } from './exit.ts';
import {
  requireDefault,
  requireJest,
  type Environment,
  type FileDetails,
  type Runtime,
  type RuntimeArguments,
  type RuntimeClass,
  type TestContext,
  type TestResult,
  type WorkerData,
} from './internals.ts';
import { noteFailedImports, Transforms, type ModuleInputs } from './loading.ts';
import {
  canBeForgotten,
  countHandles,
  filesLoadedByNode,
  forgetFilesLoadedByNode,
} from './node-realm.ts';
import { onCreateRuntime } from './runtime-hook.ts';
import { WarmEnvironment } from './warm-environment.ts';

const worker = currentRuntime();
const STRAY_ERRORS = ['uncaughtException', 'unhandledRejection'];

/** Runs test files, in the environment of the last run where it can. */
export class Session {
  /** The process holds a module whose state no new environment is free of. */
  isUsedUp = false;
  readonly #data: WorkerData;
  readonly #setup: WorkerSetup;
  readonly #inputs: ModuleInputs;
  readonly #Runtime: RuntimeClass;
  readonly #transforms: Transforms;
  readonly #contexts = new Map<string, TestContext>();
  #warm: WarmEnvironment | undefined;
  /** Files with this environment can be reloaded in the warm one. */
  #reusableFor: string | undefined;
  /** jest-runner loads the transformers and the environment before it makes a runtime. */
  #endCompiling: (() => void) | undefined;

  constructor(setup: WorkerSetup, inputs: ModuleInputs) {
    this.#data = setup.runnerData as WorkerData;
    this.#setup = setup;
    this.#inputs = inputs;
    if (setup.ignoresNameFilter)
      Object.assign(this.#data.globalConfig, { testNamePattern: undefined });
    this.#Runtime = requireJest('jest-runtime', this.#data.jestFolder).default;
    this.#transforms = new Transforms(inputs);
    this.#transforms.use(this.#data);
    // No listener would last: the circus of Jest 29 removes all as it starts, and puts none back.
    intercept(process, 'emit', function (emit, args) {
      if (emit(...args)) return true;
      if (this !== process || !STRAY_ERRORS.includes(args[0] as string)) return false;
      worker.log?.unhandledError(args[1]);
      return true;
    });
  }

  async run(log: RunLog): Promise<void> {
    const { tier, file, mutant } = log.request;
    // Circus has its own handlers while it runs, and leaves them behind when a file fails to load.
    for (const event of STRAY_ERRORS) process.removeAllListeners(event);
    // Circus adds its saved listeners back after each flip, so they would pile up and slow the runs.
    process.removeAllListeners('rejectionHandled');
    const { inBand } = this.#data;
    const handles = inBand ? countHandles() : 0;
    try {
      const warm = this.#warm;
      let result: TestResult | undefined;
      if (tier === 'flip' && !warm?.isSingleUse) await warm?.flip();
      else if (
        tier === 'reload' &&
        this.#reusableFor === file.environment &&
        warm!.canLoad(file.path)
      )
        result = await warm!.reload(file.path);
      else {
        result = await this.#runFresh(file, log);
        // A mutant that needs a fresh run is one that may leave something behind.
        if (this.#warm && !(tier === 'fresh' && mutant)) this.#reusableFor = file.environment;
      }
      // The text that stands in for a test file does not take that file's snapshots.
      if (result && !this.#setup.ignoresNameFilter) checkSnapshots(result, log);
      // A test that is left out may be the one that cleans up.
      if (
        inBand &&
        this.#warm &&
        !log.request.only &&
        !log.request.task &&
        log.failures.length === 0
      )
        await checkExit(log, this.#warm.realm, inBand.frozenConsoleMethods, handles);
    } catch (error) {
      log.fileFailed(error);
    }
    this.#endCompiling?.();
    if (!log.request.record) return;
    log.leak = this.#warm?.leak;
    for (const loaded of filesLoadedByNode())
      if (this.#transforms.isInstrumented(loaded)) log.bypassed.add(loaded);
    for (const source of this.#transforms.bypassed) log.bypassed.add(source);
  }

  update({ runnerData, changedFiles = [] }: WorkerSetup): void {
    this.#transforms.use(runnerData as WorkerData, changedFiles);
    this.#warm?.forgetSources(changedFiles);
  }

  async close(): Promise<void> {
    const previous = this.#warm;
    this.#warm = this.#reusableFor = undefined;
    await previous?.close();
    if (previous?.isSingleUse) forgetFilesLoadedByNode();
  }

  /** Runs the file exactly as Jest does, through jest-runner. */
  async #runFresh(file: TestFile, log: RunLog): Promise<TestResult | undefined> {
    await this.close();
    this.#endCompiling = this.#inputs.beginCompiling();
    onCreateRuntime((args) => this.#createRuntime(file, args));
    const Runner = requireJest('jest-runner', this.#data.jestFolder).default;
    const runner = new Runner(this.#data.globalConfig, {});
    let result: TestResult | undefined;
    // jest-runner has just set it to 1, and has yet to load the environment.
    runner.on('test-file-start', () => {
      process.env['JEST_WORKER_ID'] = String(this.#setup.slot);
    });
    runner.on('test-file-success', ([, given]) => void (result = given));
    runner.on('test-file-failure', ([, error]) => log.fileFailed(error));
    const watcher = { isInterrupted: () => false } as Parameters<typeof runner.runTests>[1];
    const test = {
      path: file.path,
      context: this.#contextOf((file.details as FileDetails).project),
    };
    await runner.runTests([test], watcher, { serial: true });
    return result;
  }

  #createRuntime({ details }: TestFile, args: RuntimeArguments): Runtime {
    const { project, customEnvironment: name } = details as FileDetails;
    this.#endCompiling?.();
    const [, environment, , transformer] = args;
    this.#transforms.attach(transformer, project);
    const { globalConfig, projects } = this.#data;
    const custom = projects[project]!.config.runtime;
    const RuntimeClass = custom ? requireDefault<RuntimeClass>(custom) : this.#Runtime;
    const isSingleUse = name !== undefined && !isStateless(environment as Environment);
    this.isUsedUp ||=
      isSingleUse && isAbsolute(name) && !isDependencyPath(name) && !canBeForgotten(name);
    this.#warm = new WarmEnvironment(args, { RuntimeClass, globalConfig, worker, isSingleUse });
    return this.#warm.runtime;
  }

  #contextOf(project: string): TestContext {
    if (!this.#contexts.has(project)) {
      const { config: given, moduleMap } = this.#data.projects[project]!;
      const config = {
        ...given,
        runtime: fileURLToPath(new URL('runtime-hook.js', import.meta.url)),
      };
      const modules = requireJest('jest-haste-map', this.#data.jestFolder)
        .default.getStatic(config)
        .getModuleMapFromJSON(moduleMap);
      const resolver = this.#Runtime.createResolver(config, modules);
      noteFailedImports(resolver, this.#inputs);
      // Running a file needs neither the index of files nor the module map.
      this.#contexts.set(project, { config, resolver } as TestContext);
    }
    return this.#contexts.get(project)!;
  }
}
