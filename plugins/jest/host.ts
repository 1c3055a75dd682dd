import { spawn } from 'node:child_process';
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { findRunnerPackage } from '../../src/config/plugins.ts';
import { findUp } from '../../src/config/project.ts';
import { FlipmutError, messageOf, OldRunner } from '../../src/model/errors.ts';
import { namesOf } from '../../src/model/inputs.ts';
import { cached } from '../../src/model/memoized.ts';
import type { Runner, WarmWorkers } from '../../src/model/runner.ts';
import type { TestFile } from '../../src/model/test-file.ts';
import type { RunnerRequest } from '../../src/model/plugin.ts';
import { guardSetup, setupInputs } from '../../src/store/setup-inputs.ts';
import { colourVariables } from './colour.ts';
import { coverageScopeOf } from './coverage-scope.ts';
import { setUp } from './global-hooks.ts';
import { compiledImports, importsOf } from './imports.ts';
import { inBandOf } from './in-band.ts';
import {
  type FileDetails,
  type ProjectConfig,
  type TestContext,
  type WorkerData,
} from './internals.ts';
import { plugin } from './plugin.ts';
import { loadProject } from './load.ts';
import { hasStockRunner, isStockEnvironment } from './projects.ts';
import {
  environmentFileOf,
  environmentPragmasOf,
  setupFilesOf,
  supportFilesOf,
} from './support-files.ts';
import { setupOf, usesTypeScriptCompiler } from './setup.ts';
import { workerLimitOf } from './workers.ts';

const OLDEST_WARM = 28;
const NEWEST_KNOWN = 30;
const CACHE_FOLDER = 'node_modules/.cache/flipmut';
const REPORTER = path.join(import.meta.dirname, 'index.js');

function stepDownOf(config: ProjectConfig): TestFile['stepDown'] {
  if (!hasStockRunner(config))
    return { tier: 'plain', reason: `its project has a "runner" of its own` };
  const isCircus =
    /[\\/]jest-circus[\\/]/.test(config.testRunner) && process.env['JEST_JASMINE'] !== '1';
  return isCircus ? undefined : { tier: 'rerun', reason: `its "testRunner" is not jest-circus` };
}

function describeFile(file: string, project: string, config: ProjectConfig): TestFile {
  const pragmas = environmentPragmasOf(file);
  // Jest's own environments can serve many test files. A custom one may depend on its file.
  const name = pragmas.name ?? config.testEnvironment;
  const isShared = isStockEnvironment(name);
  const details: FileDetails & { project: string } = {
    project,
    customEnvironment: isShared ? undefined : (environmentFileOf(config, file)[0] ?? name),
  };
  return {
    path: file,
    project,
    environment: JSON.stringify([project, pragmas, isShared || file]),
    setupFiles: setupFilesOf(config, file),
    details,
    stepDown: stepDownOf(config),
    hasGlobalSetup: Boolean(config.globalSetup || config.globalTeardown),
  };
}

export async function openJest(request: RunnerRequest): Promise<Runner> {
  const { root, launcher } = request;
  if (launcher)
    throw new OldRunner(`${path.parse(launcher[0] ?? '').name} makes Jest's config as it runs`);
  const { folder: jestFolder, version } = findRunnerPackage(plugin, root);
  if (parseInt(version) < OLDEST_WARM)
    throw new OldRunner(`warm workers need Jest ${OLDEST_WARM} or later, and this is ${version}`);
  guardSetup(root);
  process.env['NODE_ENV'] ??= 'test';
  const project = await loadProject(request, jestFolder).catch((error: unknown) => {
    throw new FlipmutError(
      `Jest ${version} could not start: ${stripVTControlCharacters(messageOf(error)).trim()}`,
    );
  });
  const { contexts, tests, names } = project;
  const supportFiles = supportFilesOf(project, jestFolder);
  // Apart from Jest's own cache, which must never hold instrumented code.
  const cacheDirectory = path.join(findUp(root, 'node_modules') ?? root, CACHE_FOLDER);
  const contextOf = ({ project: name }: TestFile): TestContext =>
    contexts.find((context) => names.get(context) === name)!;
  const testFiles = tests
    .map(({ path: file, context }) => describeFile(file, names.get(context)!, context.config))
    .toSorted((a, b) => (a.path < b.path ? -1 : 1));
  let { globalConfig } = project;
  let undoSetup: (() => Promise<void>) | undefined;
  /** No worker can switch a mutant on in a source that the global set-up loads. */
  const readBySetup = new Set<string>();
  let served = new Map<string, unknown>();
  const tearDown = async (): Promise<void> => {
    const undo = undoSetup;
    undoSetup = undefined;
    await undo?.();
  };
  const hasGlobalSetup = [globalConfig, ...contexts.map(({ config }) => config)].some(
    ({ globalSetup }) => globalSetup,
  );
  // As in Jest, only the projects with a test to run get their hooks.
  const configs = [...new Set(tests.map(({ context }) => context.config))];
  const hasGlobalHooks = [globalConfig, ...configs].some(
    (it) => it.globalSetup ?? it.globalTeardown,
  );

  const warm: WarmWorkers = {
    tiers: ['flip', 'reload', 'fresh'],
    startsSlowly: usesTypeScriptCompiler(project),
    inlinesEnums: usesTypeScriptCompiler(project),
    cacheDirectories: [cacheDirectory],
    async prepare(sources, _changedFiles, concurrency): Promise<WorkerData> {
      // A global set-up often makes one database for each worker id up to this number.
      globalConfig = {
        ...globalConfig,
        maxWorkers: Math.max(globalConfig.maxWorkers, concurrency),
      };
      const before = new Set(setupInputs());
      if (hasGlobalHooks)
        undoSetup ??= await setUp({ root, jestFolder, globalConfig, configs }, request.nodeFlags);
      const added = setupInputs().filter((input) => !before.has(input));
      for (const file of namesOf('file', added)) readBySetup.add(file);
      served = sources;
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
        hasTeardown: testFiles.some(({ details }) => (details as FileDetails).customEnvironment),
        inBand: inBandOf(
          project.globalConfig,
          request.filters.length > 0 ? Infinity : tests.length,
        ),
        needsSelfTest: parseInt(version) > NEWEST_KNOWN,
      };
    },
    tearDown: hasGlobalSetup ? tearDown : undefined,
    launch: (file, preload) =>
      new Promise((resolve, reject) => {
        const args = [
          ...(request.nodeFlags ?? []),
          preload,
          path.join(import.meta.dirname, 'worker.js'),
          file.path,
          file.project,
        ];
        const child = spawn(process.execPath, args, {
          cwd: root,
          env: { ...process.env, ...colourVariables(request) },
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
    bypassedSources: () => [...readBySetup].filter((file) => served.has(file)),
    failuresOf: async (_file, { unhandled }) => unhandled,
  };
  const compiled = cached((context: TestContext) =>
    compiledImports(context, jestFolder, cacheDirectory),
  );
  return {
    plugin,
    root,
    testFiles,
    supportFiles: new Set(supportFiles),
    coverage: coverageScopeOf(project),
    embeddedOptions: globalConfig.reporters?.find(([file]) => file === REPORTER)?.[1],
    maxWorkers: await workerLimitOf(request, project, jestFolder),
    setup: setupOf(project, root, version),
    importsOf: async (module, text, file, isThorough) =>
      isThorough ? compiled(contextOf(file))(module, text) : importsOf(contextOf(file), module),
    warm,
    close: tearDown,
  };
}
