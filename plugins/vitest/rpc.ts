import path from 'node:path';
import type { AnyFunction } from '../../src/worker/patch.ts';
import type { WorkerRuntime } from '../../src/worker/worker.ts';
import { encoded, type Wanted } from './config-hooks.ts';
import { workerState } from './internals.ts';

/** Calls whose answers hold until a file is edited. */
const LOOKUPS = new Set(['fetch', 'resolve', 'resolveId', 'transform', 'resolveSnapshotPath']);
/** Calls meant for Vitest's reporters, which flipmut has turned off. */
const NOTIFICATION = /^(?:on[A-Z]|snapshotSaved$)/;

/** The data in what Vitest's main process passes to `onConsoleLog` as the log's origin. */
function currentEntity(): object {
  const { current, filepath: moduleId, config } = workerState();
  const names: string[] = [];
  for (let task = current; task && task !== task.file; task = task.suite) names.unshift(task.name);
  const project = { name: config.name ?? '' };
  const module = { type: 'module', moduleId, project };
  if (names.length === 0) return module;
  return { type: current!.type, name: names.at(-1), fullName: names.join(' > '), module, project };
}

/**
 * Keeps a warm worker from talking to Vitest's main process once its modules are fetched. Returns a
 * function that makes it ask about one file again.
 */
export function cacheRpc(runtime: WorkerRuntime, wanted: Wanted): (file: string) => void {
  const state = workerState();
  const real = state.rpc;
  const answers = new Map<string, Promise<unknown>>();
  const { timers } = runtime;
  if (process.channel) timers.ownHandles.add(process.channel);

  const ask = async (method: string, args: unknown[]): Promise<unknown> => {
    timers.pendingRequests++;
    try {
      return await real[method]!(...args);
    } finally {
      timers.pendingRequests--;
    }
  };
  const lookUp = async (method: string, args: unknown[]): Promise<unknown> => {
    const key = method + JSON.stringify(args);
    if (!answers.has(key)) answers.set(key, ask(method, args));
    const answer = await answers.get(key);
    // Vitest 4 hands a module's code over in a temp file, which it reads on each reload.
    const { tmp } = Object(answer) as { tmp?: string };
    if (tmp) runtime.inputs.ignore(tmp);
    // Vitest writes on the answers it gets, and an old one must not invalidate a module again.
    if (typeof answer !== 'object' || !answer) return answer;
    return 'invalidate' in answer ? { ...answer, invalidate: false } : { ...answer };
  };
  const methodNamed = (method: string): AnyFunction => {
    if (method === 'onUnhandledError') {
      return async (error, type) =>
        wanted.errors
          ? runtime.log?.leaveForHost(encoded({ hook: 'error', error, type }))
          : runtime.log?.unhandledError(error);
    }
    if (method === 'onUserConsoleLog' && wanted.logs) {
      return async ({ content, type }) =>
        runtime.log?.leaveForHost(encoded({ hook: 'log', content, type, entity: currentEntity() }));
    }
    if (method === 'onTaskAnnotate' || method === 'onTaskArtifactRecord')
      return async (_id, record) => record;
    if (NOTIFICATION.test(method)) return async () => {};
    return (...args) => (LOOKUPS.has(method) ? lookUp : ask)(method, args);
  };
  state.rpc = new Proxy<typeof real>(
    {},
    {
      get: (methods, name) =>
        typeof name === 'string' && name !== 'then'
          ? (methods[name] ??= methodNamed(name))
          : undefined,
    },
  );
  return (file) => {
    // Only a file's stem is sure to be in a call's arguments, which may leave out its extension or `index`.
    const { name } = path.parse(file);
    const stem = name === 'index' ? '' : name;
    for (const key of answers.keys()) if (key.includes(stem)) answers.delete(key);
  };
}
