import { describe, expect, test } from 'vitest';
import { diagnose, excerptOfTest } from '../../src/execute/flaky-causes.ts';
import { Profiler } from '../../src/execute/profiler.ts';
import { fails, simulate } from '../support/simulation.js';

const reaches = (...reached) => ({ recording: { reached } });
const failsAsWhole = { tests: {}, failures: [{ error: { message: 'no import' } }], ...reaches() };
const tiersOf = (requests) => requests.map(({ tier }) => tier).join(' ');
const refusalOf = (suite, settings) => simulate(suite, settings).baseline.catch((error) => error);

describe('a file that can be trusted', () => {
  test('is run three times, the first in real time and with coverage per test', async () => {
    const { baseline, requests } = simulate({
      a: ({ run }) => ({ milliseconds: [5, 9, 2][run - 1], steps: run }),
    });
    expect(await baseline).toMatchObject({
      files: [{ slowestMilliseconds: 9, quickestMilliseconds: 2, steps: 3, skip: [] }],
      flakyTests: [],
      warnings: [],
    });
    expect(requests.map(({ tier, record, skipWaits }) => [tier, record, skipWaits])).toEqual([
      ['reload', 'tests', false],
      ['reload', 'file', true],
      ['reload', 'file', true],
    ]);
  });

  test.each([
    [{ flakyRuns: 1 }, 'reload reload', undefined],
    [{ isolate: true }, 'fresh fresh fresh', 'the isolate option is on'],
  ])('with %j takes: %s', async (settings, tiers, reason) => {
    const { baseline, requests } = simulate({ a() {} }, settings);
    expect([(await baseline).files[0].stepDown?.reason, tiersOf(requests)]).toEqual([
      reason,
      tiers,
    ]);
  });

  test.each([
    ['is steady', () => {}, { stepDown: undefined, isRepeatable: true, skipWaits: true }],
    ['crashes once', ({ run }) => (run === 1 ? { kind: 'crashed' } : {}), { stepDown: undefined }],
    [
      'has an allowed error',
      () => ({ unhandled: [{ message: 'allowed' }] }),
      { stepDown: undefined },
    ],
    [
      'fails in a used worker',
      ({ before }) => (before.length > 0 ? fails() : {}),
      {
        stepDown: { tier: 'fresh', reason: 'it fails when it is loaded a second time' },
        skipWaits: true,
      },
    ],
    [
      'skips its set-up in a used worker',
      ({ before }) => (before.length > 0 ? reaches(1) : reaches(1, 2)),
      {
        stepDown: {
          tier: 'fresh',
          reason: 'it reaches other code when it is loaded a second time',
        },
      },
    ],
    [
      'enters another function in a used worker',
      ({ before }) => ({ recording: { probes: before.length > 0 ? [[1, 1]] : [] } }),
      {
        stepDown: {
          tier: 'fresh',
          reason: 'it reaches other code when it is loaded a second time',
        },
      },
    ],
    [
      'takes another path by chance',
      ({ run }) => (run === 2 ? reaches(1, 2) : reaches(1)),
      { stepDown: undefined, isRepeatable: false },
    ],
    [
      'measures real time',
      ({ skipWaits }) => (skipWaits ? { ...fails(), skippedWaits: true } : {}),
      { stepDown: undefined, skipWaits: false },
    ],
  ])('and %s', async (_name, a, expected) => {
    expect((await simulate({ a }).baseline).files).toMatchObject([expected]);
  });

  test('and fails only behind another file, takes fresh runs', async () => {
    const b = ({ before }) => (before.includes('a') ? fails() : {});
    expect(
      (await simulate({ a() {}, b }).baseline).files.map(({ stepDown }) => stepDown?.reason),
    ).toEqual([undefined, 'it fails in a worker that has run other test files']);
  });
});

test('a file that runs none of the sources is run once, and warned of if it fails', async () => {
  const { baseline, requests } = simulate({
    a: () => ({ ...fails(), ...reaches() }),
    b: () => reaches(),
  });
  expect(await baseline).toMatchObject({
    files: [],
    warnings: ['a fails, but runs none of the mutated code and was left out.'],
  });
  expect(requests).toHaveLength(2);
});

describe('a run stops', () => {
  test("on a failing test, with its error and the user's own frame", async () => {
    const a = ({ root }) => {
      const frames = [
        `${root}/node_modules/x.js:1:1`,
        'node:fs:1:1',
        `f (${root}/src/pick.js:2:3)`,
      ];
      const stack = [`in ${root}`, ...frames].join('\n    at ');
      return { tests: { ok: 'passed', bad: { name: 'TypeError', message: 'no\n\nway\n', stack } } };
    };
    expect(await refusalOf({ a })).toMatchObject({
      exitCode: 3,
      message:
        '1 test fails without any mutant. Make the tests pass, then run flipmut again, or pass --failing exclude.\n\na > bad\n  TypeError: no\n\n  way\n  at src/pick.js:2',
    });
  });

  test('on many, with the first five', async () => {
    const tests = Object.fromEntries([...'1234567'].map((n) => [n, { name: 'Error', message: n }]));
    const { message } = await refusalOf({ a: () => ({ tests }) });
    expect(message).toMatch(/^7 tests fail [^]*a > 5\n {2}5\n\n… and 2 more\.$/);
  });

  test.each([
    ['a file that cannot load', () => failsAsWhole, 3, /\n\na\n {2}no import$/],
    ['a file that always crashes', () => ({ kind: 'crashed' }), 3, /ends its worker.*memory/],
    ['tests that are all skipped', () => ({ tests: { a: 'skipped' } }), 2, /^No test ran/],
  ])('on %s', async (_name, a, exitCode, message) => {
    expect(await refusalOf({ a })).toMatchObject({
      exitCode,
      message: expect.stringMatching(message),
    });
  });

  test('on a flaky test, with its outcomes and the likely cause in the code that it runs', async () => {
    const a = ({ run }) => ({ ...(run === 2 && fails()), recording: { probes: [[1, 1]] } });
    expect((await refusalOf({ a })).message).toBe(
      `1 flaky test: the outcome differs between runs without any mutant.

a > a
  Runs: passed, failed, passed, passed, passed, passed
  Likely cause: unseeded randomness (src/pick.js:2)
  no

Fix what varies, or go on without it by passing --flaky exclude.`,
    );
  });

  test.each([
    ['only the first run', {}, ({ run }) => run === 1],
    ['one of the fresh runs', {}, ({ run }) => run === 3 || run === 5],
    ['one isolated run', { isolate: true }, ({ run }) => run === 2],
  ])('when a test fails in %s', async (_name, settings, isFailing) => {
    const a = (run) => (isFailing(run) ? fails() : {});
    expect((await refusalOf({ a }, settings)).message).toMatch(/^1 flaky test[^]*passed\n {2}no\n/);
  });
});

describe('a test that passes in plain runs is not blamed:', () => {
  const passesPlainly = async () => true;

  test.each([1, 2, 3])('after one failure, in run %i, it is repeated', async (odd) => {
    const a = ({ run }) => (run === odd ? fails() : {});
    expect(await simulate({ a }, { passesPlainly }).baseline).toMatchObject({
      files: [{ skip: [], stepDown: undefined }],
      flakyTests: [],
      warnings: [expect.stringMatching(/^a > a failed without any mutant \(no\), but passed/)],
    });
  });

  test('if it goes on failing at times, it steps down', async () => {
    const a = ({ run }) => (run % 2 ? {} : fails());
    expect(await simulate({ a }, { passesPlainly }).baseline).toMatchObject({
      files: [],
      flakyTests: [],
      suspects: [{ kind: 'unfaithful' }],
    });
  });
});

test.each([
  ['no chosen mutant', {}, 1],
  ['one as it loads', { infected: [7] }, 2],
  ['one in a test', { tests: [{ key: 'a', state: 'passed', reached: [7] }] }, 3],
])('a file that meets %s takes its number of runs', async (_name, recording, runs) => {
  const { baseline, requests } = simulate({ a: () => ({ recording }) }, { wanted: new Set([7]) });
  await baseline;
  expect(requests).toHaveLength(runs);
});

test('excluding goes on without a flaky test, or without a file that is flaky as a whole', async () => {
  const { files, flakyTests } = await simulate(
    {
      a: ({ run }) => ({ tests: { ok: 'passed', odd: run % 2 ? { message: 'no' } : 'passed' } }),
      b: ({ run }) => (run === 2 ? { failures: failsAsWhole.failures } : {}),
    },
    { flaky: 'exclude' },
  ).baseline;
  expect(files.map(({ skip }) => skip)).toEqual([['odd']]);
  expect(flakyTests.map(({ file, name }) => [file, name])).toEqual([
    ['a', 'odd'],
    ['b', undefined],
  ]);
});

test.each([
  ['crypto.randomUUID()', ['unseeded randomness (t.js:4)']],
  ['setTimeout(f, Date.now())', ['the clock (t.js:4)', 'real timers (t.js:4)']],
  ['process.env.MODE ||= 1', ['shared state (t.js:4)']],
  ['fs.writeFile(a)', ['shared state (t.js:4)']],
  ['globalThis.count++', ['shared state (t.js:4)']],
  ['globalThis.count === 1', ['unseeded randomness (t.js:1)']],
])("the likely cause of %s is sought in the test's own lines first", (code, causes) => {
  const source = `Math.random() // mine\ndescribe('group', () => { test('other')\n  it('mine', () => {\n${code}\n}); test('last', new Date()) })`;
  const wholeFile = excerptOfTest('t.js', source);
  const { likelyCauses: found } = diagnose(
    [excerptOfTest('t.js', source, 'group > mine')],
    [wholeFile],
  );
  expect(found.filter((cause) => cause !== 'the clock (t.js:5)')).toEqual(causes);
});

test('the profile counts reruns apart, and a kept answer as no run', () => {
  const profiler = new Profiler();
  const kept = { kind: 'finished', testMilliseconds: 0 };
  for (const outcome of [kept, kept]) profiler.countRun({ file: {}, tier: 'plain' }, outcome, 1);
  profiler.countRun({ file: { stepDown: { tier: 'rerun' } }, tier: 'fresh' }, { ...kept }, 1);
  expect(profiler.profile.tiers).toMatchObject({
    plain: { count: 1 },
    rerun: { count: 1 },
    fresh: { count: 0 },
  });
});
