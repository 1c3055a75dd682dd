// Finds a Jest project's config and test files, with Jest's own code.
import { createRequire } from 'node:module';
import type { RunnerRequest } from '../../src/model/plugin.ts';
import { observeSetup } from '../../src/store/setup-inputs.ts';
import {
  argumentParserOf,
  programOf,
  requireJest,
  testPathsOf,
  type SequencerClass,
  type GlobalConfig,
  type ProjectConfig,
  type TestContext,
} from './internals.ts';
import { namesOf, runsTests, withTests } from './projects.ts';

export interface JestProject {
  globalConfig: GlobalConfig;
  tests: { path: string; context: TestContext }[];
  /** The projects that run tests. */
  contexts: TestContext[];
  names: Map<TestContext, string>;
}

async function filterOf({ filter, skipFilter }: GlobalConfig): Promise<unknown> {
  if (!filter || skipFilter) return undefined;
  const own = createRequire(import.meta.url)(filter) as { setup?(): unknown };
  await own.setup?.();
  return own;
}

/** The files that Jest would run: those that match, less what the filter or sequencer drops. */
async function findTests(
  globalConfig: GlobalConfig,
  contexts: TestContext[],
  jestFolder: string,
): Promise<JestProject['tests']> {
  const filter = await observeSetup('running', () => filterOf(globalConfig));
  const found = await Promise.all(
    contexts.map((context) =>
      testPathsOf(
        context,
        globalConfig,
        typeof filter === 'function'
          ? (paths: string[]) => observeSetup('running', async () => filter(paths))
          : undefined,
        jestFolder,
      ),
    ),
  );
  const tests = found.flat();
  const { testSequencer, shard } = globalConfig;
  if (!shard && /[\\/]@jest[\\/]test-sequencer[\\/]/.test(testSequencer)) return tests;
  return observeSetup('running', async () => {
    const { requireOrImportModule } = requireJest('jest-util', jestFolder);
    const Sequencer = await requireOrImportModule<SequencerClass>(testSequencer);
    const sequencer = new Sequencer({ contexts, globalConfig });
    return sequencer.sort(shard ? await sequencer.shard(tests, shard) : tests);
  });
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
  const contexts = await Promise.all(
    withTests(configs, (project) => runsTests(project, programOf(jestFolder))).map((project) =>
      Runtime.createContext(project, { maxWorkers: 1, watchman: globalConfig.watchman }),
    ),
  );
  const selected = contexts.filter(({ config: own }) => isSelected(own));
  const tests = await findTests(globalConfig, selected, jestFolder);
  // A project without a name is known by its place among all of them.
  const all = namesOf(configs);
  const names = new Map(contexts.map((each) => [each, all[configs.indexOf(each.config)] ?? '']));
  return { globalConfig, contexts, names, tests };
}
