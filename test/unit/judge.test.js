import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { Scheduler } from '../../src/execute/scheduler.ts';
import { KillerGuess } from '../../src/verdict/killer-guess.ts';
import { ReachIndex } from '../../src/verdict/reach.ts';
import { ResultBuilder } from '../../src/workspace/result-builder.ts';
import { fails, simulate } from '../support/simulation.js';

const withMutant = (outcome) => (run) => (run.mutant ? outcome : {});
const recorded = (recording) => () => ({ recording });

/** Judges the mutant with index 1. */
async function judge(suite, traits, { known, isReused } = {}) {
  const { root, sources, pool, profiler, requests, baseline: pending } = simulate(suite);
  const baseline = await pending;
  const mutant = Object.assign(
    sources[0].mutants.find(({ index }) => index === 1),
    traits,
  );
  for (const file of baseline.files) file.isReused = isReused;
  const kept = [];
  const recall = known && {
    resultOf: (_mutant, file, depth) => known[`${path.basename(file.path)} ${depth}`],
    lastKillerOf: () => known.killer && { path: path.join(root, known.killer), name: 'a' },
    keepResult: (_mutant, file, depth, { kind }) =>
      kept.push(`${path.basename(file.path)} ${depth} ${kind}`),
  };
  const reach = new ReachIndex(root, baseline.files, [mutant]);
  const builder = new ResultBuilder(root, sources);
  builder.setBaseline(baseline, reach);
  requests.length = 0;
  let judged;
  await new Scheduler(pool, reach, { root, timeoutSeconds: 30, recall }).judgeAll(
    [mutant],
    (_mutant, { verdict }) => {
      judged = builder.add(mutant, verdict);
    },
  );
  const runs = requests.map((run) => `${run.name} ${run.tier} ${run.mutant ? 'on' : 'off'}`);
  const build = (facts) => builder.build({ profile: profiler.profile, ...facts });
  return { judged, kept: kept.join(', '), runs: runs.join(', '), requests, root, sources, build };
}

describe('a verdict', () => {
  const hung = { failures: [{ test: 'a', error: { message: 'Too slow\nmore' }, timedOut: true }] };
  test.each([
    ['nothing fails', () => {}, 'Survived', undefined],
    ['a test fails', withMutant(fails('\u001B[31mred')), 'Killed', /^red$/],
    ['it fails at length', withMutant(fails('x'.repeat(999))), 'Killed', /^x{300}$/],
    [
      'the file fails',
      withMutant({ failures: [{ error: { message: 'late' } }] }),
      'Killed',
      /^a: late$/,
    ],
    ['a test times out', withMutant(hung), 'Timeout', /^Too slow$/],
    ['the fuel runs out', withMutant({ outOfFuel: 'endless' }), 'Timeout', /^It runs on and on/],
    ['the clock runs out', withMutant({ kind: 'overdue' }), 'Timeout', /more than 30 s/],
    ['workers die', ({ fuel }) => fuel && { kind: 'crashed' }, 'RuntimeError', /died each time/],
    ['all runs now fail', ({ fuel }) => fuel && fails(), 'RuntimeError', /fail without any/],
    ['no test reaches it', recorded({ reached: [2] }), 'NoCoverage', undefined],
    ['it changes no value', recorded({ infected: [] }), 'Survived', /the same value/],
    [
      'its file is loaded past the instrumenter',
      ({ root }) => ({ recording: { reached: [], bypassed: [path.join(root, 'src/pick.js')] } }),
      'RuntimeError',
      /^Out of reach/,
    ],
    [
      'only a child process runs it',
      ({ root, mutant }) => ({
        ...(mutant && fails()),
        recording: { reached: [], loadedElsewhere: [path.join(root, 'src/pick.js')] },
      }),
      'Killed',
      /^no$/,
    ],
    [
      'a write is blocked',
      withMutant({ blocked: '../out' }),
      'Survived',
      /^flipmut's guard refused access to \.\.\/out$/,
    ],
    [
      'a blocked write fails a test',
      withMutant({ ...fails(), blocked: 'db:5432' }),
      'Killed',
      /access to db:5432\. no$/,
    ],
  ])('when %s', async (_name, a, status, reason) => {
    const { judged } = await judge({ a });
    expect([judged.status, judged.statusReason]).toEqual([
      status,
      reason && expect.stringMatching(reason),
    ]);
  });

  test('names the tests that reach the mutant, and the one that killed it', async () => {
    const { judged, build, requests } = await judge({
      a: ({ mutant }) => ({
        steps: 7,
        tests: { off: 'skipped', calm: 'passed', alert: mutant ? { message: 'no' } : 'passed' },
      }),
    });
    expect(judged).toMatchObject({ coveredBy: ['0', '1'], killedBy: ['1'], static: false });
    expect(build().tests).toEqual([
      { id: '0', file: 'a', name: 'calm' },
      { id: '1', file: 'a', name: 'alert' },
    ]);
    expect(requests.map(({ only }) => only)).toEqual([undefined, ['alert'], ['alert']]);
    expect(requests[0].fuel).toEqual({ steps: 100_070 });
  });
});

describe('the runs that a verdict takes', () => {
  const quiet = () => {};
  const kills = withMutant(fails());
  test.each([
    ['a survivor runs each file once', { a: quiet, b: quiet }, {}, 'a reload on, b reload on'],
    ['a kill ends the search', { a: kills, b: quiet }, {}, 'a reload on, a flip off, a flip on'],
    [
      'code that runs on import is controlled in a reload',
      { a: (run) => ({ ...kills(run), recording: { reachedOutsideTests: [1] } }) },
      {},
      'a reload on, a flip on, a reload off',
    ],
    [
      'a leaking file runs fresh',
      { a: ({ before }) => before.length > 0 && fails(), b: quiet },
      {},
      /^(?=.*a fresh on)(?=.*b reload on)(?!.*a reload)/,
    ],
    [
      'a change to a dependency survives only a fresh run',
      { a: quiet },
      { setsUp: ['lib'] },
      'a reload on, a fresh on',
    ],
    [
      'a file that varies is run though the mutant changed no value',
      { a: ({ run }) => ({ recording: { reached: run === 2 ? [1, 2] : [1], infected: [] } }) },
      {},
      'a reload on',
    ],
    [
      'a file that a flip finds harmless is confirmed after the others',
      { a: () => ({ milliseconds: 50 }), b: quiet, c: quiet },
      {},
      /^a reload on, (?=.*b reload on)(?=.*c reload on)/,
    ],
  ])('%s', async (_name, suite, traits, runs) => {
    expect((await judge(suite, traits)).runs).toEqual(
      typeof runs === 'string' ? runs : expect.stringMatching(runs),
    );
  });
});

describe('a hang', () => {
  const hangs = withMutant({ outOfFuel: 'endless' });

  test('gives way to a failure in another file', async () => {
    const { judged, runs } = await judge({ a: hangs, b: withMutant(fails()) });
    expect([judged.status, runs]).toEqual([
      'Killed',
      'a reload on, a flip off, b reload on, b reload on, b flip off, b flip on',
    ]);
  });

  test('is waited for only once', async () => {
    const { judged, requests } = await judge({ a: hangs, b: hangs, c: () => {} });
    const waits = requests
      .filter(({ mutant }) => mutant)
      .map(({ name, fuel }) => `${name} ${fuel.stopsAtOnce ? 'stops' : 'waits'}`);
    expect([judged.status, waits]).toEqual(['Timeout', ['a waits', 'b stops', 'c stops']]);
  });
});

describe('with results from an earlier run', () => {
  const [passed, hung] = [{ kind: 'passed' }, { kind: 'hung', reason: 'Slow' }];
  const failed = { kind: 'failed', failure: { test: 'a', error: { message: 'no' } } };

  test.each([
    ['a known kill stands', { 'a usual': hung, 'b usual': failed }, false, 'Killed, reused', ''],
    [
      'a known survivor stands',
      { 'a usual': passed, 'b usual': passed },
      false,
      'Survived, reused',
      '',
    ],
    ['a known hang stands', { 'a usual': hung }, true, 'Timeout, reused', ''],
    ['a known hang meets new tests', { 'a usual': hung }, false, 'Killed', 'b usual failed'],
    ['only the other files run', { 'a usual': passed }, true, 'Killed', 'b usual failed'],
    ['each new result is kept', {}, true, 'Killed', 'a usual passed, b usual failed'],
    ['the last killer goes first', { killer: 'b' }, true, 'Killed', 'b usual failed'],
  ])('%s', async (_name, known, isReused, verdict, results) => {
    const { judged, kept } = await judge(
      { a: () => {}, b: withMutant(fails()) },
      {},
      { known, isReused },
    );
    expect([judged.status + (judged.reused ? ', reused' : ''), kept]).toEqual([verdict, results]);
  });

  test('a fresh run is kept apart, and one that measured nothing is not kept', async () => {
    const known = { 'a usual': passed };
    expect((await judge({ a: () => {} }, { setsUp: ['lib'] }, { known })).kept).toBe(
      'a fresh passed',
    );
    expect(
      (await judge({ a: ({ fuel }) => fuel && { kind: 'crashed' } }, {}, { known: {} })).kept,
    ).toBe('');
  });

  test.each([[[1]], [[2]]])(
    'a verdict without a run is reused if its baseline is, reaching %j',
    async (reached) => {
      const reusedIf = async (isReused) =>
        (await judge({ a: recorded({ reached, infected: [] }) }, {}, { isReused })).judged.reused;
      expect([await reusedIf(true), await reusedIf(false)]).toEqual([true, undefined]);
    },
  );
});

test('the likeliest killer is quick, has many tests, shares the name or has killed before', () => {
  const mutant = { file: 'src/Cart.ts', functionName: 'total' };
  const encounter = (name, { tests = 1, milliseconds = 10 } = {}) => ({
    baseline: { file: { path: name }, quickestMilliseconds: milliseconds },
    tests: Array(tests),
  });
  const all = [
    encounter('slow', { milliseconds: 30 }),
    encounter('plain'),
    encounter('many', { tests: 4 }),
    encounter('test/cart.test.ts'),
  ];
  const guess = new KillerGuess();
  const order = (chosen) => guess.rank(chosen, all).map((item) => all.indexOf(item));
  expect(order(mutant)).toEqual([3, 2, 1, 0]);
  for (let kills = 0; kills < 4; kills++) guess.learn(mutant, all[1].baseline.file);
  expect(order(mutant)).toEqual([1, 3, 2, 0]);
  expect(order({ ...mutant, functionName: 'other' })).toEqual([3, 1, 2, 0]);
});

describe('the result', () => {
  test('has the score, the coverage and where the time went', async () => {
    const tests = Object.fromEntries([...'abcdef'].map((name) => [name, 'passed']));
    const covers = () => ({ tests, testMilliseconds: 2, recording: { probes: [[1, 2]] } });
    const { build, sources } = await judge({ a: covers, b: recorded({ probes: [[1, 3]] }) });
    sources[0].mutants.at(-1).ignored = 'Disabled';
    const result = build({ threshold: 1 });
    expect(result).toMatchObject({
      score: 0,
      counts: { Survived: 1, Ignored: 1, Pending: sources[0].mutants.length - 2 },
      coverage: { statements: { covered: 0, total: 1 }, functions: { covered: 1, total: 1 } },
      warnings: [],
      profile: {
        workerStarts: { count: 1 },
        baseline: { count: 6 },
        tiers: { reload: { count: 2 }, fresh: { count: 0 } },
        testMilliseconds: 8,
        freshFiles: [],
      },
    });
    expect(result.profile.slowestTests.map(({ name }) => name).join('')).toBe('fedcb');
    expect(Object.values(result.istanbul)[0].f).toEqual({ 0: 5 });
  });

  test.each([
    ['edited', (file) => fs.appendFileSync(file, '\n')],
    ['removed', (file) => fs.rmSync(file)],
  ])('keeps no verdict of a file that was %s meanwhile', async (_name, change) => {
    const { build, root } = await judge({ a: withMutant(fails()) });
    change(path.join(root, 'src/pick.js'));
    expect(build({ threshold: 50 })).toMatchObject({
      score: null,
      warnings: [expect.stringContaining('src/pick.js changed on disk')],
    });
  });
});
