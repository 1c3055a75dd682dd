import { createRequire } from 'node:module';
import { intercept, type AnyFunction } from '../../src/worker/patch.ts';
import { Sandbox } from '../../src/worker/sandbox.ts';
import type { WorkerRuntime } from '../../src/worker/worker.ts';
import { Circus, expectGlobalOf, type CircusEvent, type CircusState } from './circus.ts';
import type { Environment, Runtime, RuntimeArguments, RuntimeClass } from './internals.ts';
import { Modules } from './modules.ts';

const JEST_SNAPSHOT = /[\\/]jest-snapshot[\\/]build[\\/]index\.js$/;

/**
 * A Jest environment that is kept after the run that jest-runner made it for. Each reload gets a
 * new Runtime, and so clean mocks, and a new jest-circus, within the same context.
 */
export class WarmEnvironment {
  runtime: Runtime;
  readonly #RuntimeClass: RuntimeClass;
  readonly #arguments: RuntimeArguments;
  readonly #environment: Environment;
  readonly #worker: WorkerRuntime;
  readonly #sandbox: Sandbox;
  readonly #modules: Modules;
  readonly #tearDown: () => Promise<void>;
  #testPath: string;
  #circus: Circus;
  #runLoadedTests: AnyFunction | undefined;
  #resetExpect: (() => void) | undefined;

  constructor(RuntimeClass: RuntimeClass, args: RuntimeArguments, worker: WorkerRuntime) {
    const [environment, testPath] = [args[1] as Environment, args[6]];
    const realm = environment.global;
    this.#RuntimeClass = RuntimeClass;
    this.#arguments = args;
    this.#environment = environment;
    this.#worker = worker;
    this.#testPath = testPath;
    this.#circus = new Circus(realm);

    worker.switch.installIn(environment.getVmContext()!);
    worker.clock.steerDateOf(realm);
    worker.watchFunctionText(realm);
    worker.inputs.watchEnvironment(realm.process);
    realm.process.exit = (code): never => {
      const error = new Error(`process.exit was called with "${code}"`);
      worker.log?.fileFailed(error);
      throw error;
    };
    this.#sandbox = new Sandbox(realm);
    this.#modules = new Modules(this.#sandbox, worker.packages, realm);
    this.#tearDown = environment.teardown.bind(environment);
    // jest-runner tears the environment down after one file; `close` does so instead.
    environment.teardown = async () => {};
    intercept(environment, 'setup', async (setUp) => {
      const keepChanges = this.#sandbox.beginDependency('for good');
      await setUp();
      keepChanges();
    });
    const handleOwn = environment.handleTestEvent?.bind(environment) as AnyFunction | undefined;
    environment.handleTestEvent = (event: CircusEvent, state: CircusState) => {
      if (event.name === 'add_hook') this.#modules.noteHookRegistered();
      if (worker.log) this.#circus.handle(event, state, worker.log);
      return handleOwn?.(event, state);
    };
    this.runtime = this.#createRuntime();
  }

  async flip(): Promise<void> {
    if (!this.#circus.hasTests) return;
    const [config, , , , , , , globalConfig] = this.#arguments;
    this.runtime.enterTestCode?.();
    await this.#runLoadedTests!({ config, globalConfig, testPath: this.#testPath });
  }

  async reload(testPath: string): Promise<void> {
    this.#reset(testPath === this.#testPath);
    this.#testPath = testPath;
    this.#circus = new Circus(this.#environment.global);
    const runtime = (this.runtime = this.#createRuntime());
    const [config, environment, , , , , , globalConfig] = this.#arguments;
    for (const file of config.setupFiles) {
      const exported = runtime.unstable_shouldLoadAsEsm(file)
        ? void (await runtime.unstable_importModule(file))
        : runtime.requireModule(file);
      if (typeof exported === 'function') await exported();
    }
    const circus = createRequire(import.meta.url)(config.testRunner) as AnyFunction & {
      default?: AnyFunction;
    };
    await (circus.default ?? circus)(globalConfig, config, environment, runtime, testPath);
  }

  forgetSources(files: string[]): void {
    for (const file of files) this.#modules.fileCache.delete(file);
  }

  async close(): Promise<void> {
    this.#reset(false);
    await this.#tearDown();
  }

  #reset(isSameTestFile: boolean): void {
    // Kept modules still `require` through the old runtime, which refuses that between tests.
    this.runtime.enterTestCode?.();
    this.#environment.fakeTimersModern?.useRealTimers();
    this.runtime.restoreAllMocks();
    const dependencies = this.#modules.unload(isSameTestFile);
    if (dependencies === 'reloaded') this.#resetExpect?.();
    this.#sandbox.reset(dependencies);
    this.#worker.dropLeftovers();
  }

  #createRuntime(): Runtime {
    const [config, environment, resolver, transformer, , coverage, , globalConfig] =
      this.#arguments;
    const runtime: Runtime = new this.#RuntimeClass(
      config,
      environment,
      resolver,
      transformer,
      this.#modules.fileCache,
      coverage,
      this.#testPath,
      globalConfig,
    );
    // Jest's teardown would empty the registries that outlive this runtime.
    runtime.teardown = () => {};
    this.#modules.attach(runtime);
    intercept(runtime, 'requireInternalModule', (load, args) => {
      // Jest's own modules look at dozens of variables, some of which change with each CI job.
      const loaded = this.#worker.inputs.paused(() => load(...args)) as
        { runAndTransformResultsToJestFormat?: AnyFunction } | undefined;
      if (args[1] === undefined && loaded?.runAndTransformResultsToJestFormat) {
        this.#runLoadedTests = loaded.runAndTransformResultsToJestFormat;
        this.#resetExpect ??= this.#rememberExpect();
      }
      return loaded;
    });
    return runtime;
  }

  /** `expect` is kept across test files, but the matchers and serializers that they add are not. */
  #rememberExpect(): () => void {
    const { matchers, customEqualityTesters } = expectGlobalOf(this.#environment.global)!;
    const builtIn = { ...matchers };
    const snapshot = [...this.#modules.internal].find(([file]) => JEST_SNAPSHOT.test(file))?.[1];
    const { getSerializers } = snapshot!.exports as { getSerializers(): unknown[] };
    const serializers = [...getSerializers()];
    return () => {
      for (const name of Object.keys(matchers)) delete matchers[name];
      Object.assign(matchers, builtIn);
      customEqualityTesters.length = 0;
      getSerializers().splice(0, Infinity, ...serializers);
    };
  }
}
