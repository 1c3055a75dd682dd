// Each global set-up gets a process of its own, which lives until the teardown. flipmut may run a
// set-up many times, and its modules must not remember what is gone, such as a closed database.
import { fork } from 'node:child_process';
import { changesBetween, setVariables } from '../../src/config/process-tree.ts';
import { FlipmutError } from '../../src/model/errors.ts';
import type { Input } from '../../src/model/inputs.ts';
import { noteSetupInput } from '../../src/store/setup-inputs.ts';
import type { ProjectConfig } from './internals.ts';
import type { JestProject } from './load.ts';

export interface HookOrder {
  hook: 'globalSetup' | 'globalTeardown';
  root: string;
  jestFolder: string;
  globalConfig: JestProject['globalConfig'];
  configs: ProjectConfig[];
}

export interface HookNews {
  /** What the hooks have read so far. */
  inputs: Input[];
  /** The environment, once a hook has ended. */
  variables?: NodeJS.ProcessEnv;
  error?: string;
}

/** Resolves to the function that tears down. The set-up's variables become this process's. */
export async function setUp(
  order: Omit<HookOrder, 'hook'>,
  nodeFlags: string[] = [],
): Promise<() => Promise<void>> {
  const child = fork(new URL('global-hooks-process.js', import.meta.url), {
    cwd: order.root,
    execArgv: nodeFlags,
    // Standard output is for flipmut's results.
    stdio: ['ignore', process.stderr.fd, process.stderr.fd, 'ipc'],
  });
  child.on('message', ({ inputs }: HookNews) => inputs.forEach(noteSetupInput));
  const ended = new Promise<void>((resolve) => child.on('exit', resolve).on('error', resolve));
  const run = async (hook: HookOrder['hook']): Promise<NodeJS.ProcessEnv> => {
    const { variables, error } = await new Promise<Partial<HookNews>>((resolve) => {
      child.on('message', (news: HookNews) => (news.variables ?? news.error) && resolve(news));
      void ended.then(() => resolve({ error: `Jest's ${hook} ended its process.` }));
      child.send({ ...order, hook }, () => {});
    });
    if (variables) return variables;
    throw new FlipmutError(error ?? '');
  };
  const end = async (): Promise<void> => {
    if (child.connected) child.disconnect();
    await ended;
  };
  const before = { ...process.env };
  const variables = await run('globalSetup').catch((error: unknown) =>
    end().then(() => Promise.reject(error)),
  );
  setVariables(changesBetween(before, variables));
  return async () => void (await run('globalTeardown').finally(end));
}
