// The entry point of a Jest worker process.
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import type { TestFile, WorkerSetup } from '../../src/model/runner.ts';
import type { RunLog } from '../../src/worker/run-log.ts';
import { currentRuntime, type Adapter } from '../../src/worker/worker.ts';
import { requireJest, type RuntimeClass, type TestContext, type WorkerData } from './internals.ts';
import { cacheCompiledModules, noteFailedImports, Transforms } from './loading.ts';
import { onCreateRuntime } from './runtime-hook.ts';
import { ignoreTypeErrors, skipDeclarations } from './ts-jest.ts';
import { WarmEnvironment } from './warm-environment.ts';

const worker = currentRuntime();

class JestAdapter implements Adapter {
  readonly #data: WorkerData;
  readonly #Runtime: RuntimeClass;
  readonly #transforms = new Transforms(worker.inputs);
  readonly #contexts = new Map<string, TestContext>();
  /** The project of the newest environment. */
  #project = '';
  #warm: WarmEnvironment | undefined;
  /** Files with this environment can be reloaded in the warm one. */
  #reusableFor: string | undefined;
  /** jest-runner loads the transformers and the environment before it makes a runtime. */
  #endCompiling: (() => void) | undefined;

  constructor({ runnerData, slot, ignoresNameFilter }: WorkerSetup) {
    this.#data = runnerData as WorkerData;
    if (ignoresNameFilter) Object.assign(this.#data.globalConfig, { testNamePattern: undefined });
    ignoreTypeErrors();
    skipDeclarations();
    cacheCompiledModules();
    this.#Runtime = requireJest('jest-runtime', this.#data.jestFolder).default;
    this.#transforms.use(this.#data);
    onCreateRuntime((args) => {
      this.#endCompiling?.();
      const [, environment, , transformer] = args;
      this.#transforms.attach(transformer, this.#project);
      environment.global.process.env['JEST_WORKER_ID'] = String(slot);
      const custom = this.#data.projects[this.#project]!.config.runtime;
      const Runtime = custom
        ? (createRequire(import.meta.url)(custom) as { default: RuntimeClass }).default
        : this.#Runtime;
      this.#warm = new WarmEnvironment(Runtime, args, worker);
      return this.#warm.runtime;
    });
  }

  async run(log: RunLog): Promise<void> {
    const { tier, file, mutant } = log.request;
    // Circus has its own handlers while it runs, and leaves them behind when a file fails to load.
    for (const event of ['uncaughtException', 'unhandledRejection']) {
      process.removeAllListeners(event).on(event, (error) => worker.log?.unhandledError(error));
    }
    // Circus adds its saved listeners back after each flip, so they would pile up and slow the runs.
    process.removeAllListeners('rejectionHandled');
    try {
      if (tier === 'flip') await this.#warm?.flip();
      else if (tier === 'reload' && this.#reusableFor === file.environment)
        await this.#warm!.reload(file.path);
      else {
        await this.#runFresh(file, log);
        // A mutant that needs a fresh run is one that may leave something behind.
        if (this.#warm && !(tier === 'fresh' && mutant)) this.#reusableFor = file.environment;
      }
    } catch (error) {
      log.fileFailed(error);
    }
    this.#endCompiling?.();
  }

  update({ runnerData, changedFiles = [] }: WorkerSetup): void {
    this.#transforms.use(runnerData as WorkerData, changedFiles);
    this.#warm?.forgetSources(changedFiles);
  }

  /** Runs the file exactly as Jest does, through jest-runner. */
  async #runFresh({ path, project }: TestFile, log: RunLog): Promise<void> {
    const previous = this.#warm;
    this.#warm = this.#reusableFor = undefined;
    this.#project = project;
    await previous?.close();
    this.#endCompiling = worker.inputs.beginCompiling();
    const Runner = requireJest('jest-runner', this.#data.jestFolder).default;
    const runner = new Runner(this.#data.globalConfig, {});
    runner.on('test-file-failure', ([, error]) => log.fileFailed(error));
    const watcher = { isInterrupted: () => false } as Parameters<typeof runner.runTests>[1];
    await runner.runTests([{ path, context: this.#contextOf(project) }], watcher, { serial: true });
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
      noteFailedImports(resolver, worker.inputs);
      // Running a file needs neither the index of files nor the module map.
      this.#contexts.set(project, { config, resolver } as TestContext);
    }
    return this.#contexts.get(project)!;
  }
}

const [path = '', project = ''] = process.argv.splice(2);
void worker.serve({ path, project }, (setup) => new JestAdapter(setup));
