// Scheduling and the verdict policy, against scripted workers instead of processes.
import { describe, expect, test } from 'vitest';
import { Pool } from '../../src/engine/pool.ts';
import { Profiler } from '../../src/engine/profiler.ts';
import { Trial } from '../../src/engine/trial.ts';
import { Interrupted } from '../../src/engine/worker.ts';

const fileNamed = (path) => ({ path, project: '', environment: 'node' });
const finished = (extra) => ({
  kind: 'finished',
  testsRun: 1,
  failures: [],
  unhandled: [],
  mutantReached: true,
  milliseconds: 1,
  testMilliseconds: 0,
  residentBytes: 0,
  ...extra,
});
const OUTCOMES = {
  pass: () => finished(),
  fail: () => finished({ failures: [{ test: 'a', error: { message: 'no' }, timedOut: false }] }),
  unreached: () => finished({ mutantReached: false }),
  crash: () => ({ kind: 'crashed' }),
  overdue: () => ({ kind: 'overdue' }),
};

function poolOf(size, run) {
  const runner = { freshInPlace: false, ignoresUnhandled: () => false };
  return new Pool(size, {
    runner,
    profiler: new Profiler(),
    startWorker: async () => ({ run, stop() {} }),
  });
}

describe('the verdict policy', () => {
  test.each([
    ['a survivor needs one whole run', 'reload on pass', 'passed'],
    [
      'a kill needs a control and a repeat',
      'reload on fail, flip off pass, flip on fail',
      'failed',
    ],
    [
      'a test that cannot be flipped is controlled in a reload',
      'reload on fail, flip off fail, reload off pass, reload on fail',
      'failed',
    ],
    [
      'a spoilt worker is no kill',
      'reload on fail, flip off fail, reload off fail, reload off fail, fresh on pass',
      'passed',
    ],
    [
      'nor is a failure that does not repeat',
      'reload on fail, flip off pass, flip on pass, reload off pass, reload on pass, reload off pass, reload on pass, fresh on pass',
      'passed',
    ],
    [
      'a mutant that is never reached has no verdict',
      'reload on unreached, fresh on unreached',
      'unmeasured',
    ],
    [
      'nor has one that always crashes',
      'reload on crash, fresh on crash, fresh on crash',
      'unmeasured',
    ],
    [
      'nor one whose tests now fail anyway',
      'reload on crash, fresh on fail, flip off fail, fresh off fail',
      'unmeasured',
    ],
    ['one slow run is no timeout', 'reload on overdue, fresh on pass', 'passed'],
    [
      'two are, if the control is quick',
      'reload on overdue, fresh on overdue, fresh off pass',
      'hung',
    ],
  ])('%s', async (_name, script, kind) => {
    const steps = script.split(', ').map((step) => step.split(' '));
    const asked = [];
    const pool = poolOf(1, async ({ tier, mutant }) => {
      const outcome = steps[asked.length]?.[2] ?? 'crash';
      asked.push(`${tier} ${mutant ? 'on' : 'off'} ${outcome}`);
      return OUTCOMES[outcome]();
    });
    const tests = [{ key: 'a', state: 'passed' }];
    const baseline = {
      file: fileNamed('a'),
      recording: { tests },
      slowestMilliseconds: 1,
      steps: 0,
    };
    const result = await pool.use([baseline.file], (slot) =>
      new Trial(slot, { baseline, tests, isStatic: false }, { index: 1 }, 30).decide(),
    );
    expect([asked.join(', '), result.kind]).toEqual([script, kind]);
  });
});

describe('the pool', () => {
  const [a, b] = ['a', 'b'].map(fileNamed);

  test('keeps a worker on the file that it has loaded', async () => {
    const order = [];
    const pool = poolOf(1, async ({ file }) => order.push(file.path) && finished());
    await Promise.all(
      [[a], [b], [b, a], [a]].map((files) =>
        pool.use(files, (slot, file) => slot.run({ file, tier: 'reload' })),
      ),
    );
    expect(order).toEqual(['a', 'a', 'a', 'b']);
  });

  test.each([
    [false, 2],
    [true, 1],
  ])('with exclusive: %s, runs a file in %i workers at once', async (isExclusive, expected) => {
    const pool = poolOf(2);
    if (isExclusive) pool.exclusive.add(a);
    let [running, most] = [0, 0];
    const work = async () => {
      most = Math.max(most, ++running);
      await new Promise((resolve) => setImmediate(resolve));
      running--;
    };
    await Promise.all([pool.use([a], work), pool.use([a], work)]);
    expect(most).toBe(expected);
  });

  test('rejects waiting work when it is closed', async () => {
    const pool = poolOf(1);
    const waiting = pool.use([a], async () => {});
    pool.close();
    await expect(waiting).rejects.toBeInstanceOf(Interrupted);
  });
});
