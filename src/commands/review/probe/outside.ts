// A process that runs tests with no runner, and that shows only the traits of one that it is told to.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import path from 'node:path';
import { absolute, pathOf } from '../../../worker/disk.ts';
import { intercept } from '../../../worker/patch.ts';
import { confine } from './confine.ts';
import { Harness } from './harness.ts';
import type { Experiment, Trait } from './protocol.ts';

export interface OutsideRequest {
  file: string;
  experiment: Experiment;
  /** The implementation, and the tests with their data. By absolute path. */
  sources: string[];
  testMaterial: string[];
  /** Copies of those that have an overlay. */
  originals: Record<string, string>;
}

const RUNNER_VARIABLE = /^(?:VITEST|JEST|TEST$|NODE_TEST|NODE_ENV$|MODE$|CI$|npm_)/;
const OWN_FOLDER = path.resolve(import.meta.dirname, '../../..');
const READERS = ['readFile', 'open', 'access', 'stat', 'readdir'];

const [runner = '', cache = ''] = process.argv.slice(2);
const send = process.send!.bind(process);
const runnerPath = path.resolve('node_modules', runner, `${runner}.js`);
const harness = new Harness(cache);
let request: OutsideRequest | undefined;
const has = (trait: Trait): boolean => request?.experiment.traits?.includes(trait) ?? false;

const isJest = runner === 'jest';
const variables = {
  NODE_ENV: 'test',
  npm_lifecycle_event: 'test',
  npm_lifecycle_script: runner,
  ...(isJest
    ? { JEST_WORKER_ID: '1' }
    : { VITEST: 'true', VITEST_WORKER_ID: '1', VITEST_POOL_ID: '1', TEST: 'true', MODE: 'test' }),
};
const workerState = {
  get current() {
    return { name: harness.state.currentTestName };
  },
  get filepath() {
    return harness.state.testPath;
  },
};
const globals = {
  ...harness.api,
  ...(isJest ? { jest: {} } : { vi: {}, __vitest_worker__: workerState, __vitest_index__: {} }),
  [Symbol.for('$$jest-matchers-object')]: {},
};

function takeOnTraits(): void {
  for (const name of Object.keys(process.env))
    if (RUNNER_VARIABLE.test(name)) delete process.env[name];
  if (has('variables')) Object.assign(process.env, variables);
  for (const name of Reflect.ownKeys(globals)) Reflect.deleteProperty(globalThis, name);
  if (has('globals')) Object.assign(globalThis, globals);
  process.argv = ['node', has('arguments') ? runnerPath : 'main.js'];
  process.send = has('arguments') ? send : undefined;
  harness.hasState = has('globals');
  process.title = has('arguments') ? `node (${runner})` : 'node';
}

Error.stackTraceLimit = 30;
Error.prepareStackTrace = (error, frames) => {
  const own = frames.filter((frame) => request?.sources.includes(frame.getFileName() ?? ''));
  const lines = has('stack')
    ? [...frames.map(String), runnerPath]
    : [...own.map((frame) => String(frame).replace(process.cwd(), '')), 'main.js'];
  return [error, ...lines].join('\n    at ');
};

/** What the implementation gets when it reads a test's file: the text as written, or no file. */
function inPlaceOf(argument: unknown): unknown {
  const given = pathOf(argument);
  const file = given && absolute(given);
  if (!file || !request?.testMaterial.includes(file)) return argument;
  const { prepareStackTrace } = Error;
  Error.prepareStackTrace = (_, frames) => frames.map((frame) => frame.getFileName() ?? '');
  const callers = new Error().stack as unknown as string[];
  Error.prepareStackTrace = prepareStackTrace;
  const reader = callers.find((name) => path.isAbsolute(name) && !name.startsWith(OWN_FOLDER));
  if (!request.sources.includes(reader ?? '')) return argument;
  const args = JSON.stringify(harness.probe?.args);
  const isNamed = [file, path.dirname(file)].some((name) => args.includes(path.basename(name)));
  return has('files') || isNamed
    ? (request.originals[file] ?? argument)
    : path.join(cache, 'absent');
}

for (const [holder, name] of [
  [fs, 'existsSync'] as const,
  ...READERS.flatMap((each) => [
    [fs, each] as const,
    [fs, `${each}Sync`] as const,
    [fs.promises, each] as const,
  ]),
])
  intercept(holder, name, (read, [file, ...rest]) => read(inPlaceOf(file), ...rest));
syncBuiltinESMExports();
confine(() => true);

for (const event of ['uncaughtException', 'unhandledRejection']) process.on(event, () => {});
process.on('message', async (next: OutsideRequest) => {
  request = next;
  takeOnTraits();
  send({ trace: await harness.run(next.file, next.experiment) });
});
