import path from 'node:path';

const folderOf = (name) => path.resolve(import.meta.dirname, '../toolchains', name);
const hasNode22 = parseInt(process.versions.node) >= 22;

export const toolchains = {
  vitest3: { title: 'Vitest 3', runner: 'vitest', folder: folderOf('oldest'), canRun: true },
  vitest4: { title: 'Vitest 4', runner: 'vitest', folder: folderOf('current'), canRun: true },
  vitest5: { title: 'Vitest 5', runner: 'vitest', folder: folderOf('newest'), canRun: hasNode22 },
  jest29: { title: 'Jest 29', runner: 'jest', folder: folderOf('oldest'), canRun: true },
  jest30: { title: 'Jest 30', runner: 'jest', folder: folderOf('current'), canRun: true },
};

/** These two are only for the scenarios of Vitest's worker. */
export const vitest1 = {
  title: 'Vitest 1',
  runner: 'vitest',
  folder: folderOf('first'),
  canRun: true,
};
export const vitest2 = {
  title: 'Vitest 2',
  runner: 'vitest',
  folder: folderOf('legacy'),
  canRun: true,
};

/** Only for the scenarios of the rerun tier. */
export const jest27 = {
  title: 'Jest 27',
  runner: 'jest',
  folder: folderOf('outdated'),
  canRun: true,
};
