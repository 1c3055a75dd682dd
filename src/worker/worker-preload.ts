// Runs first in every worker process, so that neither the runner nor the tests can get hold of an
// unwatched timer, clock or file system.
import { isMainThread } from 'node:worker_threads';
import type { WorkerStart } from '../model/run.ts';
import { useCodeCache } from './code-cache.ts';

if (isMainThread) {
  useCodeCache();
  const [{ dieWith }, { startRuntime }] = await Promise.all([
    import('./watchdog.ts'),
    import('./worker.ts'),
  ]);
  const start = JSON.parse(new URL(import.meta.url).searchParams.get('start') ?? '') as WorkerStart;
  // A test that forks passes these options on, and its child is no worker.
  process.execArgv = process.execArgv.filter((option) => !option.includes(import.meta.url));
  // Ctrl-C reaches the whole process group, and the host decides when its workers end.
  process.on('SIGINT', () => {});
  dieWith(start.host);
  for (const stream of [process.stdout, process.stderr]) {
    stream.write = (...args: unknown[]): boolean => {
      const done = args.at(-1);
      if (typeof done === 'function') queueMicrotask(done as () => void);
      return true;
    };
  }
  startRuntime(start);
} else {
  await import('./plain-preload.ts');
}
