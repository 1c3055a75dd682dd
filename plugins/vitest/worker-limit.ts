import os from 'node:os';
import type { Project } from './host-types.ts';

/** How many workers the config allows, where it says. */
export function workerLimitOf({ config }: Pick<Project, 'config'>): number {
  const { forks, threads } = config.poolOptions ?? {};
  if (forks?.singleFork || threads?.singleThread || config.fileParallelism === false) return 1;
  // Vitest 5 fills in its default of one less than the cores, and 1 where files must take turns.
  const isDefault =
    config.providedOptions?.maxWorkers === false &&
    config.maxWorkers === Math.max(os.availableParallelism() - 1, 1);
  const ofPool = config.pool === 'threads' ? threads?.maxThreads : forks?.maxForks;
  return Number(ofPool ?? (isDefault ? undefined : config.maxWorkers)) || Infinity;
}
