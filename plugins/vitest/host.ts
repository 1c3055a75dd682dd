// The main-process side: the user's own Vitest loads their config, transforms files and starts
// workers, while flipmut's engine decides what those workers run.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { Writable } from 'node:stream';
import { pathToFileURL } from 'node:url';
import picomatch from 'picomatch';
import { coverageFromGlobs } from '../../src/config/coverage-globs.ts';
import { findRunnerPackage } from '../../src/config/plugins.ts';
import { FlipmutError, messageOf, OldRunner } from '../../src/model/errors.ts';
import type { Runner } from '../../src/model/runner.ts';
import type { TestFile } from '../../src/model/test-file.ts';
import { guardSetup, observeSetup, setupInputs } from '../../src/store/setup-inputs.ts';
import { Switch } from '../../src/worker/switch.ts';
import type { RunnerRequest } from '../../src/model/plugin.ts';
import { failuresFrom, wantedBy } from './config-hooks.ts';
import type { Project, Specification, Vitest, VitestNode } from './host-types.ts';
import { importsOf } from './imports.ts';
import { ACTIVE, PLUGIN_NAME } from './constants.ts';
import type { RunnerData } from './internals.ts';
import { stepDownOf } from './step-down.ts';
import { fromOldVersion } from './old-versions.ts';
import { plugin } from './plugin.ts';
import { applyRules, type Configured } from './rules.ts';
import { modulesOutsideRunsOf, setupFilesOf, supportFilesOf } from './support-files.ts';
import { instrumentOnLoad, runnerModuleFor } from './transform.ts';
import { isAtLeast } from './version.ts';
import { workerLimitOf } from './worker-limit.ts';
import { Workers } from './workers.ts';

const ENVIRONMENT_COMMENT = /@(?:vitest|jest)-environment(?:-options)?\s+.+/g;
const MODULE_TAG = /(?:\/\/|\*)\s*@module-tag\s+([\w\-/]+)/g;
const PROCESS_EVENTS = ['SIGINT', 'SIGTERM', 'exit', 'unhandledRejection'];

interface GlobalSetupOwner {
  _globalSetups: unknown;
  _teardownGlobalSetup(): Promise<void>;
  /** Vitest 4 has `clearCache`, and earlier versions `moduleCache`. */
  runner: { clearCache?(): void; moduleCache?: Map<string, unknown> };
}

let isSwitchInstalled = false;

/** Sets up the process as Vitest's CLI would find it. Call the result once the config is loaded. */
function prepareProcess(folder: string): () => void {
  const emitter: NodeJS.EventEmitter = process;
  const listeners = new Set(PROCESS_EVENTS.flatMap((event) => emitter.listeners(event)));
  // A `root` option would override the config's own.
  const cwd = process.cwd();
  if (cwd !== folder) process.chdir(folder);
  Object.assign(process.env, {
    TEST: 'true',
    VITEST: 'true',
    NODE_ENV: process.env['NODE_ENV'] ?? 'test',
  });
  return () => {
    if (cwd !== folder) process.chdir(cwd);
    for (const event of PROCESS_EVENTS) {
      for (const listener of emitter.listeners(event))
        if (!listeners.has(listener)) emitter.off(event, listener as () => void);
    }
  };
}

async function createVitest(
  folder: string,
  major: number,
  request: RunnerRequest,
): Promise<{ vitest: Vitest; filters: string[] }> {
  const entry = createRequire(path.join(folder, 'package.json')).resolve('vitest/node');
  const node = (await import(pathToFileURL(entry).href)) as VitestNode;
  const {
    filter,
    options: { exclude, ...given },
  } = node.parseCLI(['vitest', 'run', ...request.runnerArgs]);
  const options = {
    ...given,
    ...(exclude ? { cliExclude: [exclude].flat() } : {}),
    ...(request.config ? { config: request.config } : {}),
    watch: false,
    ui: false,
    api: false,
    cache: false,
    reporters: [{}],
    coverage: { enabled: false },
    // Instrumented code must never reach the cache that ordinary runs read.
    ...(major >= 5 ? { fsModuleCache: false } : {}),
  };
  const silence = (): Writable => new Writable({ write: (_chunk, _encoding, done) => done() });
  // Vitest 5 starts a browser ahead for each project in which these filters find a test file.
  const extras = { stdout: silence(), stderr: silence(), cliFilters: ['<no file>'] };
  const vite = { logLevel: 'silent' };
  const created = await observeSetup('compiling', () =>
    major >= 5
      ? node.createVitest(options, vite, extras)
      : node.createVitest('test', options, vite, extras),
  );
  applyRules(created as Configured);
  const vitest = major < 3 ? fromOldVersion(created) : created;
  return { vitest, filters: [...request.filters, ...filter] };
}

function describeFile(specification: Specification, root: Project): TestFile {
  const { moduleId, project } = specification;
  const source = fs.readFileSync(moduleId, 'utf8');
  const byGlob = project.config.environmentMatchGlobs?.find(([glob]) =>
    picomatch.isMatch(moduleId, glob),
  );
  return {
    path: path.normalize(moduleId),
    project: project.name,
    environment: JSON.stringify([project.name, source.match(ENVIRONMENT_COMMENT), byGlob?.[1]]),
    setupFiles: setupFilesOf(project),
    details: {
      filepath: moduleId,
      fileTags: [...source.matchAll(MODULE_TAG)].map(([, tag]) => tag),
    },
    stepDown: stepDownOf(specification, root),
    hasGlobalSetup: [project, root].some(({ config }) => config.globalSetup?.length),
  };
}

export async function openVitest(request: RunnerRequest): Promise<Runner> {
  const { folder, version } = findRunnerPackage(plugin, request.root);
  if (!isAtLeast(version, 1, 6))
    throw new OldRunner(`warm workers need Vitest 1.6 or later, and this is ${version}`);
  const major = parseInt(version);
  guardSetup(request.root);
  const endStartUp = prepareProcess(request.root);
  Reflect.set(globalThis, ACTIVE, true);
  const { vitest, filters } = await createVitest(folder, major, request)
    .catch((error: unknown) => {
      throw new FlipmutError(`Vitest ${version} could not start: ${messageOf(error)}`);
    })
    .finally(endStartUp);
  const workers = new Workers(vitest, major, request.root);
  const close = async (): Promise<void> => {
    workers.close();
    await vitest.close();
  };

  try {
    const selected: Specification[] = await vitest.globTestSpecifications(filters);
    const root = vitest.getRootProject();
    const specifications = selected.filter((each) => !stepDownOf(each, root));
    const projects = [...new Set(specifications.map(({ project }) => project))];
    const byFile = new Map(
      selected.map((specification) => [describeFile(specification, root), specification]),
    );
    const plugins = [vitest, ...vitest.projects].flatMap(({ vite }) => vite.config.plugins);
    const supportFiles = supportFilesOf(vitest, await vitest.globTestSpecifications());
    const withGlobalSetup = [...new Set([...projects, root])].filter(
      ({ config }) => config.globalSetup?.length,
    );
    const bypassed = new Set<string>();
    const instrumentedSources = new Map<string, { source: string; code: string }>();
    const instrument = (): void => {
      // Global set-up files run in this process, and may import instrumented code.
      if (!isSwitchInstalled) new Switch().installIn();
      isSwitchInstalled = true;
      for (const project of projects) {
        instrumentOnLoad(
          project,
          runnerModuleFor(project, version),
          instrumentedSources,
          supportFiles,
          bypassed,
        );
      }
    };
    const tearDown = async (): Promise<void> => {
      for (const project of withGlobalSetup.toReversed() as unknown as GlobalSetupOwner[]) {
        await project._teardownGlobalSetup();
        project._globalSetups = undefined;
        // The next set-up's modules must not remember what is gone, such as a closed database.
        project.runner.clearCache?.();
        project.runner.moduleCache?.clear();
      }
    };
    const maxWorkers = Math.min(...[vitest, ...projects].map(workerLimitOf));
    return {
      plugin,
      root: request.root,
      testFiles: [...byFile.keys()],
      supportFiles,
      coverage: coverageFromGlobs(
        "Vitest's coverage settings",
        vitest.config.root,
        vitest.config.coverage.include,
        vitest.config.coverage.exclude,
      ),
      embeddedOptions: plugins.find(({ name }) => name === PLUGIN_NAME)?.api?.options,
      maxWorkers,
      importsOf: async (module, text, file) =>
        file.stepDown ? undefined : importsOf(byFile.get(file)!.project, module, text),
      setup: {
        // A native bundler reads these.
        files: () =>
          [vitest, ...new Set(selected.map(({ project }) => project))].flatMap(
            ({ vite: { config } }) =>
              [config.configFile ?? [], config.configFileDependencies].flat(),
          ),
        // Vite expands `.env` files from a copy of the variables.
        facts: [version, projects.map(({ vite }) => vite.config.env)],
        inputs: setupInputs,
      },
      warm: {
        tiers: ['flip', 'reload'],
        startsSlowly: false,
        cacheDirectories: [],
        async prepare(sources, changedFiles, concurrency): Promise<RunnerData> {
          // A file that was saved during a run only seemed to get past the instrumenter.
          for (const file of bypassed)
            if (sources.get(file)?.source !== instrumentedSources.get(file)?.source)
              bypassed.delete(file);
          instrumentedSources.clear();
          for (const [file, instrumented] of sources) instrumentedSources.set(file, instrumented);
          for (const file of changedFiles ?? [])
            vitest.invalidateFile(file.replaceAll(path.sep, '/'));
          if (!changedFiles) instrument();
          for (const project of new Set([...projects, ...withGlobalSetup])) {
            for (const file of await modulesOutsideRunsOf(project))
              if (sources.has(file)) bypassed.add(file);
          }
          workers.setMaxWorkers(
            maxWorkers < Infinity ? Math.max(maxWorkers, concurrency) : concurrency,
          );
          // Vitest does nothing for a project that is set up already.
          await observeSetup('running', () => vitest.initializeGlobalSetup(specifications)).catch(
            (error: unknown) => {
              throw new FlipmutError(`Vitest's global set-up failed: ${messageOf(error)}`);
            },
          );
          // A worker instruments these itself when a test loads them with `require`.
          const requirable = [...sources].filter(([file]) => /\.[cm]?js$/.test(file));
          return {
            requirable: Object.fromEntries(requirable.map(([file, { code }]) => [file, code])),
            wanted: wantedBy(vitest),
          };
        },
        tearDown: withGlobalSetup.length > 0 ? tearDown : undefined,
        launch: (file, preload, slot) => workers.launch(byFile.get(file)!, preload, slot),
        bypassedSources: () => [...bypassed],
        failuresOf: async (_file, { forHost, unhandled }) => [
          ...(forHost ? failuresFrom(vitest, forHost) : []),
          ...(vitest.config.dangerouslyIgnoreUnhandledErrors ? [] : unhandled),
        ],
      },
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}
