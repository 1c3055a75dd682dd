// Runs test files again and again in the Jest that the project's command has started. Jest hands
// its test files to a custom runner, which keeps them, and then waits for a custom reporter.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { Test, TestResult } from '@jest/test-result';
import { messageOf } from '../../../src/model/errors.ts';
import type { TestError } from '../../../src/model/run.ts';
import { SWITCH } from '../../../src/model/switch-name.ts';
import type { AnyFunction } from '../../../src/worker/patch.ts';
import { onNewContext } from '../../../src/worker/plain-coverage.ts';
import {
  namePatternOf,
  serveReruns,
  type Rendezvous,
  type RerunOrder,
  type RerunResult,
} from '../../../src/worker/rerun/driver.ts';
import { takeTurns } from '../../../src/worker/rerun/process.ts';
import { RealmSwitch } from '../../../src/worker/rerun/realm.ts';
import { inBandOf } from '../in-band.ts';
import type { GlobalConfig, ProjectConfig } from '../internals.ts';
import type { Configs } from '../plain/configs.ts';
import { hasStockRunner } from '../projects.ts';

const DRIVER = 'flipmut.jest.driver';

/** Jest loads this inside each test's sandbox. Jasmine tells a runner nothing of single tests. */
const HOOKS = `
const api = typeof beforeEach === 'function' ? global : require('@jest/globals');
api.beforeEach(() => ${SWITCH}.testStarted(api.expect.getState().currentTestName));
if (typeof jasmine === 'object') api.afterEach(() => ${SWITCH}.testEnded());`;

interface JestRunner {
  runTests: AnyFunction;
  /** Since Jest 26. */
  on?(event: string, listener: AnyFunction): void;
}

/** Jest has no way to stop within a file, so after a failure each later test fails at once. */
class BailingSwitch extends RealmSwitch {
  isDecided = false;

  override testStarted(id: string): void {
    if (this.isDecided) throw new Error('An earlier test has failed');
    this.testEnded();
    super.testStarted(id);
  }
}

/** How long what a test file has left running gets to end, after a pass and after a failure. */
const PATIENCE_MILLISECONDS = { passed: 5000, failed: 1000 };

/** Waits as Node would before it exits. Returns whether no more than `idle` resources are left. */
async function settles(idle: number, milliseconds: number): Promise<boolean> {
  for (const deadline = performance.now() + milliseconds; performance.now() < deadline;) {
    await setTimeout(5);
    if (process.getActiveResourcesInfo().length <= idle) return true;
  }
  return false;
}

const errorFrom = (stack: string): TestError => ({
  message: stack.split(/\n\s+at /)[0] ?? '',
  stack,
});

function resultOf({ testResults, testExecError, snapshot, testFilePath }: TestResult): RerunResult {
  const errors = testExecError
    ? [errorFrom(testExecError.message || `${testExecError.stack}`)]
    : [];
  const tests = testResults.map(({ status, failureMessages: [failure = ''], ...test }) => ({
    id: test.fullName,
    file: testFilePath,
    name: [...test.ancestorTitles, test.title].join(' > '),
    state: status === 'passed' || status === 'failed' ? status : ('skipped' as const),
    milliseconds: test.duration ?? 0,
    error: status === 'failed' ? errorFrom(failure) : undefined,
  }));
  if (testResults.length + errors.length === 0)
    errors.push({ message: 'Your test suite must contain at least one test.' });
  if (snapshot.unchecked + snapshot.unmatched > 0 && !tests.some(({ error }) => error))
    errors.push({ message: 'A snapshot is obsolete or does not match, though no test failed' });
  return { tests, errors, reports: [] };
}

async function runFile(runner: JestRunner, test: Test): Promise<RerunResult> {
  let result: RerunResult = { tests: [], errors: [], reports: [] };
  const onResult = (_test: Test, own: TestResult): void => void (result = resultOf(own));
  const onFailure = (_test: Test, error: unknown): void =>
    void result.errors.push({ message: messageOf(error) });
  runner.on?.('test-file-success', (args: [Test, TestResult]) => onResult(...args));
  runner.on?.('test-file-failure', (args: [Test, unknown]) => onFailure(...args));
  // Up to Jest 27 three callbacks come before the options. Without them a runner sends events.
  const callbacks = runner.on ? Array<undefined>(3) : [() => {}, onResult, onFailure];
  const watcher = { isInterrupted: () => false };
  const between = runner.runTests.length > 3 ? callbacks : [];
  await runner.runTests([test], watcher, ...between, { serial: true });
  return result;
}

/** The configs with which Jest serves the engine. `nameOf` gives the name of a project. */
export function rerunConfigs(
  read: Configs,
  nameOf: (config: ProjectConfig) => string,
  at: Rendezvous,
): Configs {
  // In `node_modules`, so that Jest does not compile them.
  const folder = path.join(at.scratchDirectory, 'node_modules');
  const [driver, hooks] = [path.join(folder, 'driver.cjs'), path.join(folder, 'hooks.cjs')];
  fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(driver, `module.exports = globalThis[Symbol.for('${DRIVER}')];`);
  fs.writeFileSync(hooks, HOOKS);
  const originals = new Map(
    read.configs.map((config): [ProjectConfig, ProjectConfig] => {
      const setupFilesAfterEnv = [hooks, ...config.setupFilesAfterEnv];
      // Jest 30's cleanup of globals can overflow the stack when one process makes many environments.
      const testEnvironmentOptions = { ...config.testEnvironmentOptions, globalsCleanup: 'off' };
      return [{ ...config, runner: driver, setupFilesAfterEnv, testEnvironmentOptions }, config];
    }),
  );
  const tests: { test: Test; project: string; own: ProjectConfig }[] = [];
  let realm: BailingSwitch | undefined;

  const run = async (order: RerunOrder): Promise<RerunResult> => {
    const found = tests.find(
      (it) => it.project === order.project && order.files[0] === it.test.path,
    );
    if (!found) throw new Error(`Jest does not run ${order.files.join(', ')}`);
    const loaded = createRequire(process.argv[1] ?? driver)(found.own.runner);
    const testNamePattern = namePatternOf(order, read.globalConfig.testNamePattern);
    // A late log, an open handle or an exit code fails the user's command only where it runs in band.
    const isInBand = inBandOf(read.globalConfig, tests.length) !== undefined;
    const { silent, verbose = tests.length === 1 } = read.globalConfig;
    const logging = isInBand ? { silent, verbose } : { silent: true, verbose: false };
    const config = { ...read.globalConfig, ...logging, collectCoverage: false, testNamePattern };
    const runner: JestRunner = new (loaded.default ?? loaded)(config, {});
    const own = (realm = new BailingSwitch(order));
    runner.on?.('test-case-result', ([, { status }]: [string, { status: string }]) => {
      own.testEnded();
      own.isDecided ||= order.bails && status === 'failed';
    });
    // A request under way is Jest's own, and will end by itself.
    const idle = process.getActiveResourcesInfo().filter((type) => !type.includes('Req')).length;
    process.exitCode = undefined;
    const result = await runFile(runner, found.test);
    const hasFailed = result.errors.length > 0 || result.tests.some(({ error }) => error);
    const patience = PATIENCE_MILLISECONDS[hasFailed ? 'failed' : 'passed'];
    const hasLeftovers = isInBand && !(await settles(idle, patience));
    if (isInBand && process.exitCode && !hasFailed)
      result.errors.push({
        message: `The tests pass, but Jest exits with code ${process.exitCode}`,
      });
    return { ...result, hasLeftovers, reports: [own.report()] };
  };

  class Driver {
    async runTests(given: Test[]): Promise<void> {
      for (const test of given) {
        const own = originals.get(test.context.config) ?? test.context.config;
        tests.push({ test, own, project: nameOf(own) });
      }
    }

    async onRunComplete(): Promise<void> {
      onNewContext((context) => realm?.installIn(context));
      Object.assign(process.env, at.testVariables);
      const plain = { tier: 'plain', reason: 'its project has a "runner" of its own' } as const;
      const files = tests.map(({ test, project, own }) => ({
        path: test.path,
        project,
        environment: '',
        hasGlobalSetup: [read.globalConfig, own].some((it) => it.globalSetup || it.globalTeardown),
        stepDown: hasStockRunner(own) ? undefined : plain,
      }));
      const served = serveReruns(at, { files }, run);
      // Not sooner, since the connection to the engine is no test's.
      takeTurns();
      await served;
    }
  }
  Reflect.set(globalThis, Symbol.for(DRIVER), Driver);
  const globalConfig = {
    ...read.globalConfig,
    bail: 0,
    forceExit: true,
    reporters: [[driver, {}]],
  };
  return { ...read, configs: [...originals.keys()], globalConfig: globalConfig as GlobalConfig };
}
