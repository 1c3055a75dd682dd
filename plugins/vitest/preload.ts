// Runs in a worker after flipmut's general preload, and before Vitest loads the environment.
import { isMainThread } from 'node:worker_threads';

if (isMainThread) {
  const [{ currentRuntime }, { watchPoolReplies }] = await Promise.all([
    import('../../src/worker/worker.ts'),
    import('./environment.ts'),
  ]);
  process.execArgv = process.execArgv.filter((option) => !option.includes(import.meta.url));
  // A custom environment may import instrumented code.
  currentRuntime().switch.installIn();
  watchPoolReplies();
}
