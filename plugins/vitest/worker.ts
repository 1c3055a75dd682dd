// The worker side. Vitest starts a worker for a test file with our runner class, which then takes
// the process over and serves the engine instead of running that file once.
import { currentRuntime } from '../../src/worker/worker.ts';
import { VitestAdapter } from './adapter.ts';
import type { File, Internals, Suite, Test, TestRunner } from './internals.ts';

type RunnerClass = new (config: unknown) => TestRunner;

export function createRunner(Base: RunnerClass, internals: Internals): RunnerClass {
  const runtime = currentRuntime();
  runtime.switch.installIn();
  runtime.watchFunctionText(globalThis);
  let adapter: VitestAdapter | undefined;

  return class extends Base {
    override async onBeforeCollect(paths: string[]): Promise<void> {
      if (adapter) return void (await super.onBeforeCollect?.(paths));
      const identity = { path: paths[0]!, project: this.config.name ?? '' };
      await runtime.serve(
        identity,
        (setup) => (adapter = new VitestAdapter(this, internals, runtime, setup)),
      );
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
      // First, since in CI Vitest then fails the file for the snapshots of tests that were left out.
      adapter?.afterSuite(suite);
      await super.onAfterRunSuite?.(suite);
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
