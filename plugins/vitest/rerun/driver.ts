// Runs test files again and again in the Vitest that the project's command has started.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import type { RunnerTask } from 'vitest';
import type { ProcessPool, TestProject, TestSpecification, Vitest } from 'vitest/node';
import { messageOf } from '../../../src/model/errors.ts';
import type { TestError } from '../../../src/model/run.ts';
import {
  namePatternOf,
  serveReruns,
  type Rendezvous,
  type RerunOrder,
  type RerunResult,
} from '../../../src/worker/rerun/driver.ts';
import type { RealmReport } from '../../../src/worker/rerun/realm.ts';
import type { VitestNode } from '../host-types.ts';
import { groupingOf } from '../step-down.ts';
import { isAtLeast } from '../version.ts';
import { keepModules } from './page-cache.ts';
import { KEY } from './setup.ts';

/** Before Vitest 3, these two did the work of `globTestSpecifications` and `runTestSpecifications`. */
interface OldVitest {
  globTestFiles(filters: string[]): Promise<TestSpecification[]>;
  runFiles(specifications: TestSpecification[]): Promise<unknown>;
}

/** Before Vitest 2.1 a specification is a pair. */
function partsOf(specification: TestSpecification): { project: TestProject; file: string } {
  const [project, file] = Array.isArray(specification)
    ? (specification as unknown as [TestProject, string])
    : [specification.project, specification.moduleId];
  return { project, file: path.normalize(file) };
}

function describeError(thrown: unknown): TestError {
  const { name, stack } = Object(thrown) as Partial<TestError>;
  return { name, message: messageOf(thrown), stack };
}

const reportOf = ({ meta }: RunnerTask): RealmReport | undefined => Reflect.get(meta, KEY);

function addTasks(result: RerunResult, task: RunnerTask, file: string, names: string[]): void {
  const { state, errors = [], duration: milliseconds = 0 } = task.result ?? {};
  const [error] = state === 'fail' ? errors.map(describeError) : [];
  if (task.type === 'suite') {
    for (const child of task.tasks) addTasks(result, child, file, [...names, child.name]);
    if (error) result.errors.push(error);
  } else if (!reportOf(task)) {
    const own = state === 'pass' ? 'passed' : state === 'fail' ? 'failed' : 'skipped';
    const name = names.join(' > ');
    result.tests.push({ id: task.id, file, name, state: own, milliseconds, error });
  }
}

/** In the project's folder, since Vite serves a page nothing that the project does not import. */
function writeSetupFile(folder: string, version: string): string {
  const file = path.join(folder, '.flipmut-setup.mjs').replaceAll(path.sep, '/');
  const own = path.join(import.meta.dirname, 'setup.js').replaceAll(path.sep, '/');
  const lines = [
    "import * as api from 'vitest';",
    `import { follow } from ${JSON.stringify(own)};`,
    isAtLeast(version, 4, 1)
      ? 'const { getCurrentSuite } = api.TestRunner;'
      : "import { getCurrentSuite } from 'vitest/suite';",
    'follow(api, getCurrentSuite);',
  ];
  fs.writeFileSync(file, lines.join('\n'));
  return file;
}

/** Since Vitest 4 a run ends before its workers have cleaned up. Only closing the pool waits. */
async function awaitTeardowns(vitest: Vitest): Promise<void> {
  const pool = Reflect.get(vitest, 'pool') as ProcessPool | undefined;
  Reflect.set(vitest, 'pool', undefined);
  await pool?.close?.();
}

/** Takes the place of the command's own run, and ends the process. */
export async function rerunVitest(vitest: Vitest, at: Rendezvous): Promise<never> {
  // A program that starts Vitest through its API has arguments and packages of its own.
  const [, program = '', ...args] = process.argv;
  const isOwn = args[0] === 'run';
  const require = createRequire(isOwn ? fs.realpathSync(program) : path.resolve('package.json'));
  const { version } = require('vitest/package.json') as { version: string };
  const node = (await import(pathToFileURL(require.resolve('vitest/node')).href)) as VitestNode;
  const { filter } = node.parseCLI(['vitest', ...(isOwn ? args : [])]);
  const old = isAtLeast(version, 3) ? undefined : (vitest as unknown as OldVitest);
  const all = await (old?.globTestFiles(filter) ?? vitest.globTestSpecifications(filter));
  const runFiles = (chosen: TestSpecification[]): Promise<unknown> =>
    old?.runFiles(chosen) ?? vitest.runTestSpecifications(chosen);
  const ownPattern = vitest.config.testNamePattern?.source;
  vitest.config.shard = undefined;
  const projects = new Set(all.map((each) => partsOf(each).project));
  const nameOf = ({ config }: TestProject): string => (projects.size > 1 && config.name) || '';
  for (const { config } of projects) {
    // The switch must be there before the project's own set-up files load a source.
    config.setupFiles = [writeSetupFile(config.root, version), ...config.setupFiles];
    config.sequence.setupFiles = vitest.config.sequence.setupFiles = 'list';
  }
  let hasBrowser = false;

  const run = async (order: RerunOrder): Promise<RerunResult> => {
    const chosen = all.filter((specification) => {
      const { project, file } = partsOf(specification);
      return nameOf(project) === order.project && order.files.includes(file);
    });
    const [first] = chosen;
    if (!first) throw new Error(`Vitest does not run ${order.files.join(', ')}`);
    const { project } = partsOf(first);
    const pattern = namePatternOf(order, ownPattern);
    for (const { config } of [vitest, project]) {
      config.testNamePattern = pattern ? new RegExp(pattern) : undefined;
      config.env = { ...at.testVariables, ...config.env };
      config.browser.screenshotFailures = false;
      config.bail = Number(order.bails);
    }
    project.provide(KEY as never, order as never);
    process.exitCode = undefined;
    await runFiles(chosen);
    const inBrowser = project.config.browser.enabled;
    const closesPool = !inBrowser && isAtLeast(version, 4) && !project.config.pool.startsWith('vm');
    if (closesPool) await awaitTeardowns(vitest);
    hasBrowser ||= inBrowser;
    // The engine takes this for a crash, and makes the run again.
    if (inBrowser && !keepModules(project)) process.exit(0);

    // A browser closes with the pool, and cannot be opened again.
    const isUsedUp = closesPool && hasBrowser;
    const result: RerunResult = { tests: [], errors: [], reports: [], inBrowser, isUsedUp };
    for (const file of vitest.state.getFiles()) {
      const own = path.normalize(file.filepath);
      if ((file.projectName ?? '') !== (project.config.name ?? '') || !order.files.includes(own))
        continue;
      addTasks(result, file, own, []);
      result.reports.push(...[file, ...file.tasks].flatMap((it) => reportOf(it) ?? []).slice(0, 1));
    }
    if (!vitest.config.dangerouslyIgnoreUnhandledErrors)
      result.errors.push(...vitest.state.getUnhandledErrors().map(describeError));
    if (process.exitCode && result.errors.length === 0 && !result.tests.some((it) => it.error))
      result.errors.push({ message: `Vitest ends with exit code ${process.exitCode}` });
    return result;
  };
  const files = all.map(partsOf).map(({ project, file }) => ({
    path: file,
    project: nameOf(project),
    environment: '',
    stepDown: groupingOf(project, vitest, project.config.pool ?? ''),
    hasGlobalSetup: [project, vitest].some(({ config }) => config.globalSetup.length > 0),
  }));
  // A run of no files does the global set-up.
  if (vitest.config.globalSetup.length > 0) await runFiles([]);
  await serveReruns(at, { files }, run);
  await vitest.close();
  process.exit(0);
}
