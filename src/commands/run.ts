import { findRoot } from '../config/project.ts';
import { recoverFiles } from '../execute/journals.ts';
import { Profiler } from '../execute/profiler.ts';
import type { RunResult } from '../model/result.ts';
import { openSession, type SessionRequest } from '../config/session.ts';
import { Stages, type RunHooks } from './stages.ts';

export type { RunHooks };

/** Under `watch` it goes on until the signal, and resolves to the last result. */
export async function runMutation(
  request: SessionRequest,
  signal?: AbortSignal,
  hooks?: RunHooks,
): Promise<RunResult> {
  const profiler = new Profiler();
  const notices = recoverFiles(findRoot(request.cwd));
  const session = await profiler.phase('load the runner', () => openSession(request));
  // A runner that is already running, and a caller with hooks, both expect one run.
  if (session.settings.watch && !request.openRunner && !hooks) {
    const { watch } = await import('./watch/watch.ts');
    return watch(session, () => openSession(request), signal);
  }
  const stages = new Stages(session);
  try {
    return await stages.run({ profiler, signal, hooks, notices });
  } catch (error) {
    if (error instanceof Error) error.message = [error.message, ...notices].join('\n\n');
    throw error;
  } finally {
    await stages.close();
  }
}
