// The engine's stages over simulated workers: no process starts, so every path can be steered.
import path from 'node:path';
import { takeBaseline } from '../../src/execute/baseline.ts';
import { Pool } from '../../src/execute/pool.ts';
import { Profiler } from '../../src/execute/profiler.ts';
import { instrumented } from './execute.js';
import { createFolder } from './project.js';

const SOURCE = 'export function pick() {\n  return Math.random() > 0.5;\n}\n';

/** `tests` maps each name to `passed`, `skipped` or the error that it fails with. */
export function outcomeOf({ only, skip = [] }, { tests = { a: 'passed' }, recording, ...rest }) {
  const { reached = [1], infected = reached } = recording ?? {};
  const records = Object.entries(tests).map(([key, result], index) => {
    const runs = !skip.includes(key) && (only?.includes(key) ?? true);
    const state = !runs ? 'skipped' : typeof result === 'string' ? result : 'failed';
    return { key, name: key, state, milliseconds: index + 1, reached, infected };
  });
  return {
    kind: 'finished',
    testsRun: records.filter(({ state }) => state !== 'skipped').length,
    failures: records
      .filter(({ state }) => state === 'failed')
      .map(({ key }) => ({ test: key, error: tests[key], timedOut: false })),
    unhandled: [],
    mutantReached: true,
    outOfFuel: false,
    steps: 0,
    milliseconds: 100,
    testMilliseconds: 0,
    skippedWaits: false,
    residentBytes: 0,
    recording: {
      tests: records,
      reached,
      infected,
      reachedOutsideTests: [],
      probes: [],
      loadedElsewhere: [],
      bypassed: [],
      stringified: [],
      ...recording,
    },
    ...rest,
  };
}

/**
 * `suite` maps test files to a function that says how a run goes. It gets the request, `root`,
 * `run` (which run of the file this is, from 1) and `before` (the files that the worker has run).
 */
export function simulate(suite, { texts, ...settings } = {}) {
  const names = Object.keys(suite);
  const root = createFolder({
    ...Object.fromEntries(names.map((name) => [name, ''])),
    'src/pick.js': SOURCE,
    ...texts,
  });
  const sources = [instrumented(SOURCE, { file: 'src/pick.js' })];
  const files = names.map((name) => ({
    path: path.join(root, name),
    project: '',
    environment: '',
  }));
  const requests = [];
  const profiler = new Profiler();
  const startWorker = async () => {
    const before = [];
    return {
      async run(request) {
        const name = path.basename(request.file.path);
        requests.push({ ...request, name });
        const run = requests.filter((earlier) => earlier.name === name).length;
        const outcome = outcomeOf(request, suite[name]({ ...request, root, run, before }) ?? {});
        before.push(name);
        // As a runner whose config lets one kind of error pass.
        for (const error of outcome.unhandled.filter(({ message }) => message !== 'allowed'))
          outcome.failures.push({ error, timedOut: false });
        return outcome;
      },
      stop() {},
    };
  };
  const plain = {
    answerTo() {},
    run: async (request) => (await startWorker()).run(request),
  };
  const pool = new Pool(1, { warm: { tiers: ['flip', 'reload'] }, profiler, startWorker, plain });
  const defaults = {
    root,
    sources,
    flakyRuns: 3,
    flaky: 'stop',
    isolate: false,
    isRelated: async () => true,
    onFileDone() {},
  };
  const baseline = takeBaseline(pool, files, { ...defaults, ...settings });
  return { root, sources, pool, profiler, requests, baseline };
}

export const fails = (message = 'no') => ({ tests: { a: { message } } });
