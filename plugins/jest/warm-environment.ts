import { intercept, type AnyFunction } from '../../src/worker/patch.ts';
import { RealmState } from '../../src/worker/realm-state.ts';
import type { WorkerRuntime } from '../../src/worker/worker.ts';
import { Circus, type CircusEvent, type CircusState } from './circus.ts';
import { ExpectState } from './expect-state.ts';
import {
  requireDefault,
  resetMocks,
  type Environment,
  type GlobalConfig,
  type Runtime,
  type RuntimeArguments,
  type RuntimeClass,
  type TestResult,
} from './internals.ts';
import { Modules } from './modules.ts';
import { countErrorListeners, onCustomElement } from './page.ts';
import { spareStacks } from './stackless.ts';

export interface EnvironmentSettings {
  RuntimeClass: RuntimeClass;
  globalConfig: GlobalConfig;
  worker: WorkerRuntime;
  /** The environment holds state of its own, so it is torn down after each run, as under Jest. */
  isSingleUse: boolean;
}

/**
 * A Jest environment that is kept after the run that jest-runner made it for. Each reload gets a
 * new Runtime, and so clean mocks, and a new jest-circus, within the same context.
 */
export class WarmEnvironment {
  runtime: Runtime;
  readonly isSingleUse: boolean;
  /** Why the environment can serve no further load, if so. */
  leak: string | undefined;
  readonly #globalConfig: GlobalConfig;
  readonly realm: Environment['global'];
  readonly #RuntimeClass: RuntimeClass;
  readonly #arguments: RuntimeArguments;
  readonly #environment: Environment;
  readonly #worker: WorkerRuntime;
  readonly #state: RealmState;
  readonly #modules: Modules;
  readonly #expect: ExpectState;
  readonly #balanceErrorListeners: ReturnType<typeof countErrorListeners>;
  readonly #tearDown: () => Promise<void>;
  #testPath: string;
  #circus: Circus;
  #runLoadedTests: AnyFunction | undefined;
  #setUpGlobals: Set<PropertyKey> | undefined;
  #hasDependencyElements = false;

  constructor(args: RuntimeArguments, settings: EnvironmentSettings) {
    const { RuntimeClass, globalConfig, worker, isSingleUse } = settings;
    const [environment, testPath] = [args[1] as Environment, args[6]];
    const realm = (this.realm = environment.global);
    this.isSingleUse = isSingleUse;
    if (isSingleUse) this.leak = 'its custom environment holds state or has steps of its own';
    this.#globalConfig = globalConfig;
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
    this.#balanceErrorListeners = countErrorListeners(realm, () => this.#state.isLoadingDependency);
    onCustomElement(realm, () => {
      if (this.#state.isLoadingDependency) this.#hasDependencyElements = true;
      else this.leak ??= 'it defines a custom element, which a page cannot forget';
    });
    this.#state = new RealmState(realm);
    this.#expect = new ExpectState(realm);
    this.#modules = new Modules(this.#state, this.#expect, worker.packages, realm);
    this.#modules.fileCache.inputs = worker.inputs;
    const tearDown = environment.teardown.bind(environment);
    let isSetUp = false;
    // What the environment's own steps change is no test's doing, so no reset undoes it.
    const keepingChanges = async (step: () => unknown): Promise<void> => {
      const keepChanges = this.#state.beginDependency({ forGood: true });
      try {
        await step();
      } finally {
        keepChanges();
      }
    };
    intercept(environment, 'setup', (setUp) => {
      isSetUp = true;
      return keepingChanges(setUp);
    });
    this.#tearDown = async () => {
      if (!isSetUp) return;
      isSetUp = false;
      await keepingChanges(tearDown);
    };
    // jest-runner tears the environment down after one file. For one that is kept, `close` does.
    environment.teardown = isSingleUse ? this.#tearDown : async () => {};
    const handleOwn = environment.handleTestEvent?.bind(environment) as AnyFunction | undefined;
    environment.handleTestEvent = (event: CircusEvent, state: CircusState) => {
      if (event.name === 'add_hook') this.#modules.noteHookRegistered();
      const follow = (): void => worker.log && this.#circus.handle(event, state, worker.log);
      // The environment may skip or fail a test, so it goes first.
      const handled = handleOwn?.(event, state) as Promise<void> | undefined;
      return handled?.then ? handled.then(follow) : follow();
    };
    this.runtime = this.#createRuntime();
  }

  async flip(): Promise<void> {
    if (!this.#circus.hasTests) return;
    const [[config], globalConfig] = [this.#arguments, this.#globalConfig];
    this.runtime.enterTestCode?.();
    this.realm.process.exitCode = undefined;
    await this.#runLoadedTests!({ config, globalConfig, testPath: this.#testPath });
  }

  /** A page cannot forget a custom element, nor a realm a global that is not configurable. */
  canLoad(testPath: string): boolean {
    if (this.leak) return false;
    return (
      testPath === this.#testPath || !(this.#hasDependencyElements || this.#hasPermanentGlobals())
    );
  }

  async reload(testPath: string): Promise<TestResult> {
    this.#reset(testPath === this.#testPath);
    spareStacks(this.#modules.internal, () => this.#worker.log?.request.skipStacks === true);
    this.#testPath = testPath;
    this.#circus = new Circus(this.realm);
    const runtime = (this.runtime = this.#createRuntime());
    const [config, environment] = this.#arguments;
    for (const file of config.setupFiles) {
      const exported = runtime.unstable_shouldLoadAsEsm(file)
        ? void (await runtime.unstable_importModule(file))
        : runtime.requireModule(file);
      if (typeof exported === 'function') await exported();
    }
    const circus = requireDefault<AnyFunction>(config.testRunner);
    return circus(this.#globalConfig, config, environment, runtime, testPath);
  }

  forgetSources(files: string[]): void {
    for (const file of files) this.#modules.fileCache.delete(file);
  }

  async close(): Promise<void> {
    if (this.isSingleUse) {
      this.#state.forgetDependencies();
      this.#resetProcess();
    } else this.#reset(false);
    // A failure here belongs to a run that is over or was given up, not to the next.
    await this.#tearDown().catch(() => {});
  }

  #reset(isSameTestFile: boolean): void {
    // Kept modules still `require` through the old runtime, which refuses that between tests.
    this.runtime.enterTestCode?.();
    resetMocks(this.#environment);
    this.#expect.reset();
    this.#resetProcess();
    const dependencies = this.#worker.inputs.paused(() => this.#modules.unload(isSameTestFile));
    this.#balanceErrorListeners(dependencies);
  }

  #resetProcess(): void {
    this.#worker.inputs.paused(() => this.#state.reset());
    this.#worker.dropLeftovers();
    // An environment's copy of `process` writes this through to the real one.
    this.realm.process.exitCode = process.exitCode = undefined;
  }

  #createRuntime(): Runtime {
    const [config, environment, resolver, transformer, , coverage] = this.#arguments;
    const runtime: Runtime = new this.#RuntimeClass(
      config,
      environment,
      resolver,
      transformer,
      this.#modules.fileCache,
      coverage,
      this.#testPath,
      this.#globalConfig,
    );
    // Jest's teardown would empty the registries that outlive this runtime.
    if (!this.isSingleUse) runtime.teardown = () => {};
    this.#modules.attach(runtime);
    for (const method of ['requireModule', 'unstable_importModule']) {
      intercept(runtime, method, (load, args) => {
        if (args[0] === this.#testPath) this.#setUpGlobals ??= new Set(Reflect.ownKeys(this.realm));
        return load(...args);
      });
    }
    intercept(runtime, 'requireInternalModule', (load, args) => {
      // Jest's own modules look at dozens of variables, some of which change with each CI job.
      const loaded = this.#worker.inputs.paused(() => load(...args)) as
        { runAndTransformResultsToJestFormat?: AnyFunction } | undefined;
      if (args[1] === undefined && loaded?.runAndTransformResultsToJestFormat) {
        this.#runLoadedTests = loaded.runAndTransformResultsToJestFormat;
        this.#expect.remember(this.#modules.internal);
      }
      return loaded;
    });
    return runtime;
  }

  /** The globals of set-up files do not count, since they are the same for every test file. */
  #hasPermanentGlobals(): boolean {
    const realm = this.realm;
    return Reflect.ownKeys(realm).some(
      (key) =>
        !this.#setUpGlobals?.has(key) &&
        Object.getOwnPropertyDescriptor(realm, key)?.configurable === false,
    );
  }
}
