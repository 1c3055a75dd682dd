// The entry point of a Jest worker process.
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import type { TestFile, WorkerSetup } from '../../src/model/runner.ts';
import type { RunLog } from '../../src/worker/run-log.ts';
import { currentRuntime, type Adapter } from '../../src/worker/worker.ts';
import {
  requireJest,
  type GlobalConfig,
  type ProjectConfig,
  type WorkerData,
} from './internals.ts';
import { cacheCompiledModules, noteFailedImports, Transforms } from './loading.ts';
import { onCreateRuntime } from './runtime-hook.ts';
import { ignoreTypeErrors, skipDeclarations } from './ts-jest.ts';
import { WarmEnvironment, type RuntimeClass } from './warm-environment.ts';

interface JestRunner {
  on(event: string, listener: (details: unknown[]) => void): void;
  runTests(tests: unknown[], watcher: unknown, options: { serial: boolean }): Promise<void>;
}
type JestRuntime = RuntimeClass & {
  createResolver(config: ProjectConfig, moduleMap: unknown): object;
};
interface HasteMap {
  getStatic(config: ProjectConfig): { getModuleMapFromJSON(json: unknown): unknown };
}

const worker = currentRuntime();

class JestAdapter implements Adapter {
  readonly #data: WorkerData;
  readonly #Runtime: JestRuntime;
  readonly #transforms = new Transforms(worker.inputs);
  readonly #contexts = new Map<string, object>();
  /** The project of the newest environment. */
  #project = '';
  #warm: WarmEnvironment | undefined;
  /** Files with this environment can be reloaded in the warm one. */
  #reusableFor: string | undefined;
  /** jest-runner loads the transformers and the environment before it makes a runtime. */
  #endCompiling: (() => void) | undefined;

  constructor({ runnerData, slot }: WorkerSetup) {
    this.#data = runnerData as WorkerData;
    ignoreTypeErrors();
    skipDeclarations();
    cacheCompiledModules();
    this.#Runtime = this.#require<JestRuntime>('jest-runtime');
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
    // Each flip would add those that were left behind once more, until a run crawls.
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
    this.#warm?.forgetTexts(changedFiles);
  }

  /** Runs the file exactly as Jest does, through jest-runner. */
  async #runFresh({ path, project }: TestFile, log: RunLog): Promise<void> {
    const previous = this.#warm;
    this.#warm = this.#reusableFor = undefined;
    this.#project = project;
    await previous?.close();
    this.#endCompiling = worker.inputs.beginCompiling();
    const Runner =
      this.#require<new (config: GlobalConfig, context: object) => JestRunner>('jest-runner');
    const runner = new Runner(this.#data.globalConfig, {});
    runner.on('test-file-failure', ([, error]) => log.fileFailed(error));
    await runner.runTests(
      [{ path, context: this.#contextOf(project) }],
      { isInterrupted: () => false },
      { serial: true },
    );
  }

  #contextOf(project: string): object {
    if (!this.#contexts.has(project)) {
      const { config: given, moduleMap } = this.#data.projects[project]!;
      const config = {
        ...given,
        runtime: fileURLToPath(new URL('runtime-hook.js', import.meta.url)),
      };
      const modules = this.#require<HasteMap>('jest-haste-map')
        .getStatic(config)
        .getModuleMapFromJSON(moduleMap);
      const resolver = this.#Runtime.createResolver(config, modules);
      noteFailedImports(resolver, worker.inputs);
      this.#contexts.set(project, { config, resolver });
    }
    return this.#contexts.get(project)!;
  }

  #require<Default>(name: string): Default {
    return requireJest<{ default: Default }>(name, this.#data.jestFolder).default;
  }
}

const [path = '', project = ''] = process.argv.splice(2);
void worker.serve({ path, project }, (setup) => new JestAdapter(setup));
