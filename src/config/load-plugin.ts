import type { RunnerName, RunnerPlugin } from '../model/plugin.ts';

/** Plugins are found by name, so that no folder of `src` depends on them. */
export const loadPlugin = async (name: RunnerName): Promise<RunnerPlugin> =>
  (await import(`../../plugins/${name}/plugin.ts`)).plugin;
