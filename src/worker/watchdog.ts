import { Worker } from 'node:worker_threads';

/** Runs on its own thread, as text, so it must use nothing from this module. */
function watch(owner: number): void {
  const wasOwnersChild = process.ppid === owner;
  setInterval(() => {
    try {
      process.kill(owner, 0);
      if (!wasOwnersChild || process.ppid === owner) return;
    } catch {
      // The owner is gone.
    }
    process.kill(process.pid, 'SIGKILL');
  }, 200);
}

/** Ends this process soon after another one ends, even if the main thread is stuck in a loop. */
export function dieWith(owner: number): void {
  new Worker(`(${watch.toString()})(${owner})`, { eval: true, execArgv: [], env: {} }).unref();
}
