// How many test files the project lets run at once.
import type { RunnerRequest } from '../../src/model/plugin.ts';
import { requireJest } from './internals.ts';
import type { JestProject } from './load.ts';

/**
 * A number that the project gives may stand for as many databases. A share of the cores, as Jest's
 * default is, sets no limit.
 */
export async function workerLimitOf(
  { runnerArgs, config, root }: RunnerRequest,
  { globalConfig }: JestProject,
  jestFolder: string,
): Promise<number | undefined> {
  const words = runnerArgs.join(' ');
  // Jest looks for open handles only in its main process, and so runs everything there.
  const isInBand = globalConfig.runInBand || globalConfig.detectOpenHandles;
  if (isInBand || /(?:^| )(?:--runInBand|-i)(?: |$)/.test(words)) return 1;
  const given = /(?:^| )(?:--max-?[wW]orkers|-w)[= ]?(\d+%?)(?: |$)/.exec(words)?.[1];
  // The resolved config does not tell a setting from the default. This reader came with Jest 29.3.
  const initial = await requireJest('jest-config', jestFolder)
    .readInitialOptions?.(config ?? root, { skipMultipleConfigError: true })
    .catch(() => undefined);
  return Number(given ?? initial?.config.maxWorkers) || undefined;
}
