// The worker side. Vitest starts a worker for a test file with our runner class, which then takes
// the process over and serves the engine instead of running that file once.
import { currentRuntime } from '../../src/worker/worker.ts';
import { VitestAdapter } from './adapter.ts';
import { environmentTeardown } from './environment.ts';
import {
  workerState,
  type File,
  type Internals,
  type Suite,
  type Test,
  type TestRunner,
} from './internals.ts';

type RunnerClass = new (config: unknown) => TestRunner;

export function createRunner(Base: RunnerClass, internals: Internals): RunnerClass {
  const runtime = currentRuntime();
  runtime.watchFunctionText(globalThis);
  let adapter: VitestAdapter | undefined;
  let leaveFile: (reason: Error) => void;
  const { ctx } = workerState();
  const slot = ctx.workerId;
  process.env['VITEST_POOL_ID'] = String(slot);
  // Vitest 2 and 3, which have this field, load the runner before they set up the environment.
  const tearDown = environmentTeardown(!('worker' in ctx), () => leaveFile(new Error('Closed')));

  return class extends Base {
    override async onBeforeCollect(paths: string[]): Promise<void> {
      if (adapter) return void (await super.onBeforeCollect?.(paths));
      const identity = { path: paths[0]!, project: this.config.name ?? '', slot };
      await new Promise((_resolve, reject) => {
        leaveFile = reject;
        void runtime.serve(
          identity,
          (setup) => (adapter = new VitestAdapter(this, internals, runtime, setup, tearDown)),
        );
      });
    }

    override async onBeforeRunFiles(files: File[]): Promise<void> {
      adapter?.chooseTests(files);
      await super.onBeforeRunFiles?.(files);
    }

    override async onBeforeRunSuite(suite: Suite): Promise<void> {
      adapter?.beforeTask(suite);
      await super.onBeforeRunSuite?.(suite);
    }

    override async onAfterRunSuite(suite: Suite): Promise<void> {
      adapter?.afterSuite(suite);
      await super.onAfterRunSuite?.(suite);
      if ('filepath' in suite) adapter?.afterFile(suite);
    }

    override async onBeforeRunTask(test: Test): Promise<void> {
      adapter?.beforeTask(test);
      await super.onBeforeRunTask?.(test);
    }

    override async onAfterRunTask(test: Test): Promise<void> {
      adapter?.afterTest(test);
      await super.onAfterRunTask?.(test);
    }
  };
}
