// How many test files the project lets run at once.
import type { RunnerRequest } from '../../src/model/plugin.ts';
import { requireJest } from './internals.ts';
import type { JestProject } from './load.ts';

const FLAG = /(?:^| )(?:--max-?[wW]orkers|-w)[= ]?(\d+%?)(?: |$)/;

/**
 * A number that the project gives may stand for as many databases. A share of the cores, as Jest's
 * default is, sets no limit, unless a global set-up has already gone by it.
 */
export async function workerLimitOf(
  request: RunnerRequest,
  { globalConfig, contexts, isSetUp }: JestProject,
  jestFolder: string,
): Promise<number | undefined> {
  const words = request.runnerArgs.join(' ');
  // Jest looks for open handles only in its main process, and so runs everything there.
  const isInBand = globalConfig.runInBand || globalConfig.detectOpenHandles;
  if (isInBand || /(?:^| )(?:--runInBand|-i)(?: |$)/.test(words)) return 1;
  const configs = [globalConfig, ...contexts.map(({ config }) => config)];
  if (isSetUp && configs.some(({ globalSetup }) => globalSetup)) return globalConfig.maxWorkers;
  const given = FLAG.exec(words)?.[1] ?? (await configuredWorkers(request, jestFolder));
  return Number(given) || undefined;
}

/** The resolved config does not tell a setting from the default. */
async function configuredWorkers(request: RunnerRequest, jestFolder: string): Promise<unknown> {
  const { readInitialOptions } = requireJest('jest-config', jestFolder);
  // Since Jest 29.3.
  const initial = await readInitialOptions?.(request.config ?? request.root, {
    skipMultipleConfigError: true,
  }).catch(() => undefined);
  return initial?.config.maxWorkers;
}
