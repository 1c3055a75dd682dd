// Tries each tier on a test file of flipmut's own, for a Jest newer than those that it knows.
import fs from 'node:fs';
import path from 'node:path';
import { SWITCH } from '../../src/model/switch-name.ts';
import { RunLog } from '../../src/worker/run-log.ts';
import type { WorkerData } from './internals.ts';

const TESTS = `
const state = require('./state.js');
test('starts clean', () => {
  expect([++state.runs, globalThis.left, expect.toBeLeft]).toEqual([1, undefined, undefined]);
  globalThis.left = true;
  expect.extend({ toBeLeft() {} });
});
test('has the switch', () => { expect(typeof ${SWITCH}).toBe('object'); });
test('fails', () => { expect(1).toBe(2); });`;

const EXPECTED = [
  ['fresh', 'passed passed failed'],
  ['flip', 'failed passed failed'],
  ['reload', 'passed passed failed'],
] as const;

/** `start` returns the way to make a run with other data than the project's. */
export async function selfTest(
  data: WorkerData,
  scratchDirectory: string,
  start: (data: WorkerData) => (log: RunLog) => Promise<void>,
): Promise<void> {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(scratchDirectory, 'self-test-')));
  const testPath = path.join(folder, 'self.test.js');
  fs.writeFileSync(path.join(folder, 'package.json'), '{}');
  fs.writeFileSync(path.join(folder, 'state.js'), 'exports.runs = 0;');
  // The tests come in as instrumented code does.
  fs.writeFileSync(testPath, '/** @jest-environment node */');
  const { config, moduleMap } = Object.values(data.projects)[0]!;
  const bare = {
    ...config,
    automock: false,
    injectGlobals: true,
    moduleNameMapper: [],
    setupFiles: [],
    setupFilesAfterEnv: [],
    snapshotResolver: undefined,
    snapshotSerializers: [],
    transform: [],
  };
  const run = start({
    ...data,
    globalConfig: { ...data.globalConfig, testNamePattern: undefined },
    projects: { '': { config: bare, moduleMap } },
    instrumented: { [testPath]: TESTS },
  });
  const file = { path: testPath, project: '', environment: '', details: { project: '' } };
  for (const [tier, expected] of EXPECTED) {
    const log = new RunLog(
      { file, tier, record: 'file', skipWaits: false },
      undefined,
      () => false,
    );
    await run(log);
    const states = log.tests.map(({ state }) => state).join(' ');
    if (states === expected) continue;
    const cause = log.failures.find(({ test }) => test === undefined)?.error.message;
    throw new Error(
      `This version of Jest fails flipmut's self-test of the ${tier} tier: ${cause ?? `its tests gave "${states}"`}`,
    );
  }
}
