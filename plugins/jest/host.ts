import { spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { findRunnerPackage } from '../../src/config/plugins.ts';
import { findUp, nodeFlagsOf } from '../../src/config/project.ts';
import { FlipmutError, messageOf } from '../../src/model/errors.ts';
import type { Runner, TestFile, WarmWorkers } from '../../src/model/runner.ts';
import type { AnyFunction } from '../../src/worker/patch.ts';
import type { RunnerRequest } from '../../src/model/plugin.ts';
import { observeSetup } from '../../src/store/setup-inputs.ts';
import { importsOf } from './imports.ts';
import { requireJest, type ProjectConfig, type TestContext, type WorkerData } from './internals.ts';
import { plugin } from './plugin.ts';
import { loadProject, runsSerially, type JestProject } from './project.ts';
import { setupOf, usesTypeScriptCompiler } from './setup.ts';

const ENVIRONMENT_PRAGMA = /@jest-environment(?:-options)?\s+.+/g;
/** Jest's own environments can serve many test files. A custom one may depend on its file. */
const SHAREABLE_ENVIRONMENT =
  /(?:^|[\\/]jest-environment-|@jest-environment\s+)(?:node|jsdom)\b(?!-)/;
const CACHE_FOLDER = 'node_modules/.cache/flipmut';
const REPORTER = path.join(import.meta.dirname, 'index.js');

function refuseUnsupported({ testRunner, runner }: ProjectConfig): void {
  if (!/[\\/]jest-circus[\\/]/.test(testRunner)) {
    throw new FlipmutError(
      `flipmut needs jest-circus, but "testRunner" is ${testRunner}. Remove that option to use Jest's default.`,
    );
  }
  if (!/[\\/]jest-runner[\\/]/.test(runner)) {
    throw new FlipmutError(
      `flipmut needs Jest's own runner, but "runner" is ${runner}. Choose other projects with --project.`,
    );
  }
}

function describeFile(file: string, project: string, { testEnvironment }: ProjectConfig): TestFile {
  const docblock = /^\s*\/\*[^]*?\*\//.exec(fs.readFileSync(file, 'utf8'))?.[0] ?? '';
  const pragmas = docblock.match(ENVIRONMENT_PRAGMA) ?? [];
  const chosen = pragmas.find((pragma) => !pragma.includes('-options')) ?? testEnvironment;
  return {
    path: file,
    project,
    environment: JSON.stringify([project, pragmas, SHAREABLE_ENVIRONMENT.test(chosen) || file]),
  };
}

function setupFilesOf(config: ProjectConfig): string[] {
  const { setupFiles, setupFilesAfterEnv, snapshotSerializers, testEnvironment } = config;
  return [...setupFiles, ...setupFilesAfterEnv, ...snapshotSerializers, testEnvironment];
}

function supportFilesOf(context: TestContext, jestFolder: string): string[] {
  const { config, hasteFS } = context;
  const search = new (requireJest('@jest/core', jestFolder).SearchSource)(context);
  return [
    ...hasteFS.getAllFiles().filter((file) => search.isTestFilePath(file)),
    ...setupFilesOf(config),
    ...[config.globalSetup ?? [], config.globalTeardown ?? []].flat(),
    ...config.transform.map(([, transformer]) => transformer),
  ];
}

async function runGlobalHooks(
  hook: 'globalSetup' | 'globalTeardown',
  { globalConfig, tests }: JestProject,
  jestFolder: string,
): Promise<void> {
  const configs = [...new Set(tests.map(({ context }) => context.config))];
  for (const file of new Set([...configs, globalConfig].flatMap((config) => config[hook] ?? []))) {
    const config = configs.find((candidate) => candidate[hook] === file) ?? configs[0]!;
    const { createScriptTransformer } = requireJest('@jest/transform', jestFolder);
    try {
      await observeSetup('compiling', async () => {
        const transformer = await createScriptTransformer(config);
        await transformer.requireAndTranspileModule(file, (run: AnyFunction) =>
          observeSetup('running', () => run(globalConfig, config)),
        );
      });
    } catch (error) {
      throw new FlipmutError(`Jest's ${hook} in ${file} failed: ${messageOf(error)}`);
    }
  }
}

/** Each project needs a name of its own. A lone one needs none. */
function namesOf(contexts: TestContext[]): Map<TestContext, string> {
  const names = contexts.map(({ config }) => config.displayName?.name);
  const nameAt = (index: number): string =>
    names[index] && names.indexOf(names[index]) === index ? names[index] : `project ${index + 1}`;
  return new Map(
    contexts.map((context, index) => [context, contexts.length === 1 ? '' : nameAt(index)]),
  );
}

export async function openJest(request: RunnerRequest, running?: JestProject): Promise<Runner> {
  const { root } = request;
  const { folder: jestFolder, version } = findRunnerPackage(plugin, root);
  const hadNodeEnv = 'NODE_ENV' in process.env;
  process.env['NODE_ENV'] ??= 'test';
  const project =
    running ??
    (await loadProject(request, jestFolder).catch((error: unknown) => {
      throw new FlipmutError(
        `Jest ${version} could not start: ${stripVTControlCharacters(messageOf(error)).trim()}`,
      );
    }));
  const { globalConfig, contexts, tests } = project;
  for (const { context } of tests) refuseUnsupported(context.config);
  const names = namesOf(contexts);
  const supportFiles = [
    ...contexts.flatMap((context) => supportFilesOf(context, jestFolder)),
    ...[globalConfig.globalSetup ?? [], globalConfig.globalTeardown ?? []].flat(),
  ];
  // Apart from Jest's own cache, which must never hold instrumented code.
  const cacheDirectory = path.join(findUp(root, 'node_modules') ?? root, CACHE_FOLDER);
  const contextOf = ({ project: name }: TestFile): TestContext =>
    contexts.find((context) => names.get(context) === name)!;
  let mustTearDown = false;
  const tearDown = async (): Promise<void> => {
    if (!mustTearDown) return;
    mustTearDown = false;
    await runGlobalHooks('globalTeardown', project, jestFolder);
  };
  const hasGlobalSetup = [globalConfig, ...contexts.map(({ config }) => config)].some(
    ({ globalSetup }) => globalSetup,
  );

  const warm: WarmWorkers = {
    tiers: ['flip', 'reload', 'fresh'],
    startsSlowly: usesTypeScriptCompiler(project),
    cacheDirectories: [cacheDirectory],
    async prepare(sources): Promise<WorkerData> {
      if (!project.isSetUp && !mustTearDown)
        await runGlobalHooks('globalSetup', project, jestFolder);
      mustTearDown = !project.isSetUp;
      const forWorkers = ({ config, moduleMap }: TestContext): WorkerData['projects'][string] => {
        // Jest 30's cleanup of globals can overflow the stack when one process makes many environments.
        const testEnvironmentOptions = { ...config.testEnvironmentOptions, globalsCleanup: 'off' };
        const quiet = { silent: true, detectLeaks: false, testLocationInResults: false };
        return {
          config: { ...config, ...quiet, cacheDirectory, testEnvironmentOptions },
          moduleMap: moduleMap.toJSON(),
        };
      };
      const quiet = { silent: true, collectCoverage: false, logHeapUsage: false };
      const updateSnapshot =
        globalConfig.updateSnapshot === 'all' ? 'new' : globalConfig.updateSnapshot;
      return {
        jestFolder,
        globalConfig: { ...globalConfig, ...quiet, updateSnapshot },
        projects: Object.fromEntries(
          contexts.map((context) => [names.get(context), forWorkers(context)]),
        ),
        instrumented: Object.fromEntries([...sources].map(([file, { code }]) => [file, code])),
        supportFiles,
      };
    },
    tearDown: hasGlobalSetup ? tearDown : undefined,
    launch: (file, preload) =>
      new Promise((resolve, reject) => {
        const args = [
          ...nodeFlagsOf(root),
          preload,
          path.join(import.meta.dirname, 'worker.js'),
          file.path,
          file.project,
        ];
        const child = spawn(process.execPath, args, {
          cwd: root,
          stdio: ['ignore', 'ignore', 'pipe'],
        });
        let errors = '';
        child.stderr.on(
          'data',
          (chunk: Buffer) => (errors = (errors + chunk.toString()).slice(-2000)),
        );
        child
          .on('error', reject)
          .on('exit', () => (errors ? reject(new Error(errors)) : resolve()));
      }),
    bypassedSources: () => [],
    ignoresUnhandled: () => false,
  };
  return {
    plugin,
    root,
    testFiles: tests
      .map(({ path: file, context }) => describeFile(file, names.get(context)!, context.config))
      .toSorted((a, b) => (a.path < b.path ? -1 : 1)),
    supportFiles: new Set(supportFiles),
    embeddedOptions: globalConfig.reporters?.find(([file]) => file === REPORTER)?.[1],
    serial: await runsSerially(request, globalConfig, jestFolder),
    setup: setupOf(project, root, version),
    graph: {
      setupFilesOf: (file) => setupFilesOf(contextOf(file).config),
      importsOf: async (module, _text, file) => importsOf(contextOf(file), module),
    },
    warm,
    async close() {
      await tearDown();
      if (!hadNodeEnv) delete process.env['NODE_ENV'];
    },
  };
}
