// Finds a Jest project's config and test files, with Jest's own code.
import os from 'node:os';
import { readManifest } from '../../src/config/project.ts';
import type { RunnerRequest } from '../../src/model/plugin.ts';
import { observeSetup } from '../../src/store/setup-inputs.ts';
import {
  argumentParserOf,
  requireJest,
  type GlobalConfig,
  type ProjectConfig,
  type TestContext,
} from './internals.ts';

export interface JestProject {
  globalConfig: GlobalConfig;
  tests: { path: string; context: TestContext }[];
  contexts: TestContext[];
  /** A Jest that is already running has done the global set-up, and will undo it. */
  isSetUp: boolean;
}

export async function loadProject(
  { root, config, filters, runnerArgs }: RunnerRequest,
  jestFolder: string,
): Promise<JestProject> {
  // Jest's argument parser is slow to load, and bare filters need no parsing.
  const argv =
    runnerArgs.length > 0
      ? await argumentParserOf(jestFolder)([...filters, ...runnerArgs])
      : { _: filters, $0: 'jest' };
  if (config) argv.config = config;
  const { readConfigs } = requireJest('jest-config', jestFolder);
  const { globalConfig, configs } = await observeSetup('compiling', () =>
    readConfigs(argv, argv.projects ?? [root]),
  );
  const isSelected = ({ displayName }: ProjectConfig): boolean => {
    const name = displayName?.name ?? '';
    return (argv.selectProjects?.includes(name) ?? true) && !argv.ignoreProjects?.includes(name);
  };
  const Runtime = requireJest('jest-runtime', jestFolder).default;
  const { SearchSource } = requireJest('@jest/core', jestFolder);
  const contexts = await Promise.all(
    configs.map((project) =>
      Runtime.createContext(project, { maxWorkers: 1, watchman: globalConfig.watchman }),
    ),
  );
  const found = await Promise.all(
    contexts
      .filter(({ config: own }) => isSelected(own))
      .map((context) => new SearchSource(context).getTestPaths(globalConfig, context.config)),
  );
  return { globalConfig, contexts, tests: found.flatMap(({ tests }) => tests), isSetUp: false };
}

/** Whether the project asks for one test file at a time. */
export async function runsSerially(
  { root, config }: RunnerRequest,
  globalConfig: GlobalConfig,
  jestFolder: string,
): Promise<boolean> {
  const script = readManifest(root).scripts?.['test'] ?? '';
  if (
    globalConfig.runInBand ||
    /\s(?:--runInBand|-i|(?:--maxWorkers|-w)[= ]1)(?:\s|$)/.test(script)
  )
    return true;
  if (globalConfig.maxWorkers > 1) return false;
  if (os.availableParallelism() > 2) return true;
  // With two cores, one worker is also Jest's default.
  const { readInitialOptions } = requireJest('jest-config', jestFolder);
  const initial = await readInitialOptions?.(config ?? root, {
    skipMultipleConfigError: true,
  }).catch(() => undefined);
  return Number(initial?.config.maxWorkers) === 1;
}
