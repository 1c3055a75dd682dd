// Scheduling and the verdict policy, against scripted workers instead of processes.
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Pool } from '../../src/execute/pool.ts';
import { Profiler } from '../../src/execute/profiler.ts';
import { Trial } from '../../src/verdict/policy.ts';
import { Interrupted } from '../../src/execute/worker.ts';
import { unguarded } from '../support/simulation.js';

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

function poolOf(size, run, traits) {
  const warm = { tiers: ['flip', 'reload'], ignoresUnhandled: () => false, ...traits };
  return new Pool(size, {
    warm,
    files: unguarded,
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
      recordings: [],
      slowestMilliseconds: 1,
      steps: 0,
    };
    const result = await pool.use([baseline.file], (slot) =>
      slot.follow(new Trial(slot, { baseline, tests, isStatic: false }, { index: 1 }, 30).decide()),
    );
    expect([asked.join(', '), result.kind]).toEqual([script, kind]);
  });
});

describe('a trial', () => {
  const [quick, slow] = [10, 90].map((milliseconds) => ({
    key: `${milliseconds} ms`,
    state: 'passed',
    milliseconds,
    trace: 7,
  }));
  const file = fileNamed('a');

  /** Resolves to the result, and to each run after the one that loads the file. */
  async function trial(method, answer, { baseline: own, ...encounter } = {}) {
    const runs = [];
    const pool = poolOf(1, async (request, limit) => {
      const { tier, mutant, only } = request;
      if (!request.fuel) return finished();
      runs.push(`${tier} ${mutant ? 'on' : 'off'} ${only ?? 'all'} ${limit}`);
      return answer(request, limit);
    });
    const baseline = {
      file,
      recording: { tests: [quick, slow] },
      recordings: [],
      slowestMilliseconds: 100,
      quickestMilliseconds: 100,
      isRepeatable: true,
      steps: 0,
      ...own,
    };
    const result = await pool.use([file], async (slot) => {
      await slot.run({ file, tier: 'reload' });
      return slot.follow(
        new Trial(slot, { baseline, tests: [quick], ...encounter }, { index: 1 }, 1)[method](),
      );
    });
    return [result, runs];
  }

  test('is put off if the few tests that are concerned pass in a flip', async () => {
    expect(await trial('search', OUTCOMES.pass)).toEqual([undefined, ['flip on 10 ms 1200']]);
  });

  describe('that a single test fails', () => {
    const later = { key: 'later', state: 'passed', milliseconds: 1, trace: 7 };
    const failing = (test, more) => finished({ failures: [{ test, error: {}, ...more }] });
    /** `differs` answers in place of a worker in which the test fails with the mutant, and only then. */
    const runsWhen = async (killer, differs = () => {}, encounter = {}) => {
      let count = 0;
      const answer = (request) =>
        differs(request, ++count) ?? (request.mutant ? failing(killer) : finished({ trace: 7 }));
      const [, runs] = await trial('search', answer, {
        tests: [quick, later],
        baseline: { recording: { tests: [quick, later, slow] }, ...encounter },
      });
      const whole = runs.findIndex((run) => run.includes(' all '));
      const short = runs.map((run) => run.split(' ', 2).join(' '));
      return (whole < 0 ? short : [...short.slice(0, whole), 'whole file']).join(', ');
    };
    const at = (run, outcome) => (_request, count) => (count === run ? outcome : undefined);
    const otherPath = finished({ trace: 8 });

    test.each([
      ['the first that the mutant touches decides', quick.key, undefined, 'flip off, flip on'],
      ['a later one must stand alone', 'later', undefined, 'reload off, flip off, flip on'],
      ['not if it takes another path alone', 'later', at(2, otherPath), 'reload off, whole file'],
      ['or in a flip', quick.key, at(2, otherPath), 'flip off, whole file'],
      ['or fails anyway', quick.key, at(2, failing(quick.key)), 'flip off, whole file'],
      ['or fails only once', quick.key, at(3, finished()), 'flip off, flip on, whole file'],
      ['no test is named', undefined, undefined, 'whole file'],
      ['the fuel runs out', quick.key, at(1, finished({ outOfFuel: true })), 'whole file'],
    ])('%s', async (_name, killer, differs, runs) => {
      expect(await runsWhen(killer, differs)).toBe(`flip on, ${runs}`);
    });

    test('takes the tests before it along, where that is quicker than a reload', async () => {
      const slowToLoad = { quickestMilliseconds: 200 };
      const tracing = (trace) => (request) => (request.mutant ? undefined : finished({ trace }));
      expect([
        await runsWhen('later', tracing(14), slowToLoad),
        await runsWhen('later', tracing(7), slowToLoad),
      ]).toEqual(['flip on, flip off, flip on', 'flip on, flip off, whole file']);
    });

    test('must stand alone in a file whose runs differ', async () => {
      expect(await runsWhen(quick.key, undefined, { isRepeatable: false })).toBe(
        'flip on, reload off, flip off, flip on',
      );
    });
  });

  test.each([
    { tests: [slow] },
    { tests: [] },
    { isStatic: true, tests: [] },
    { baseline: { leak: 'yes' } },
    { baseline: { quickestMilliseconds: 2 } },
    { baseline: { file: fileNamed('b'), quickestMilliseconds: 150 } },
    { tests: [{ ...quick, trace: undefined }] },
  ])('does not flip first with %j', async (encounter) => {
    expect(await trial('search', OUTCOMES.pass, encounter)).toEqual([
      { kind: 'passed' },
      [expect.stringMatching(/^(?:reload|fresh) on all/)],
    ]);
  });

  test('takes only a short glance, fresh where the file leaks', async () => {
    expect((await trial('glance', OUTCOMES.fail))[1].slice(0, 2)).toEqual([
      'reload on all 2200',
      'reload on all 1200',
    ]);
    expect(await trial('glance', OUTCOMES.overdue, { baseline: { leak: 'yes' } })).toEqual([
      undefined,
      ['fresh on all 2200'],
    ]);
  });

  test('allows more time once the control shows a slow machine', async () => {
    const answer = ({ mutant }, limit) =>
      mutant && limit < 2000 ? OUTCOMES.overdue() : finished({ milliseconds: 1000 });
    expect(await trial('decideFresh', answer)).toEqual([
      { kind: 'passed' },
      ['fresh on all 1200', 'fresh on all 1200', 'fresh off all 12000', 'fresh on all 3000'],
    ]);
  });

  test('gives up on tests that give another result each time', async () => {
    const outcomes = ['fail', 'crash', 'pass', 'unreached'];
    const [result] = await trial('decideFresh', () => OUTCOMES[outcomes.shift()]());
    expect([result, outcomes]).toEqual([
      { kind: 'unmeasured', reason: 'Its tests gave another result on every run' },
      [],
    ]);
  });
});

describe('the pool', () => {
  const [a, b] = ['a', 'b'].map(fileNamed);
  const turn = () => new Promise((resolve) => setImmediate(resolve));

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

  test('prefers a file that needs no new environment, and one that no other worker has', async () => {
    const dom = { ...fileNamed('dom'), environment: 'dom' };
    const take = (pool, ...lists) =>
      Promise.all(
        lists.map((files) =>
          pool.use(files, (slot, file) => slot.run({ file, tier: 'reload' }).then(() => file.path)),
        ),
      );
    expect(await take(poolOf(1, OUTCOMES.pass), [a], [dom, b])).toEqual(['a', 'b']);
    expect(await take(poolOf(2, OUTCOMES.pass), [a], [a, b])).toEqual(['a', 'b']);
  });

  test('opens a second worker that starts slowly only once the run has gone on', async () => {
    vi.useFakeTimers({ toFake: ['setTimeout', 'performance'] });
    onTestFinished(() => vi.useRealTimers());
    const pool = poolOf(2, undefined, { startsSlowly: true });
    const slotsUsed = async (work) =>
      new Set(
        await Promise.all(
          [a, b].map((file) => pool.use([file], async (slot) => (await work(), slot))),
        ),
      ).size;
    await pool.use([a], async () => void vi.advanceTimersByTime(100));
    await turn();
    vi.advanceTimersByTime(199);
    expect(await slotsUsed(turn)).toBe(1);
    vi.advanceTimersByTime(1);
    expect(await slotsUsed(turn)).toBe(2);
  });

  describe('that expects some work', () => {
    const slotsUsed = async (pool) => {
      const work = (slot, file) => slot.run({ file, tier: 'reload' }).then(() => slot);
      return new Set(await Promise.all([a, b, a, b].map((file) => pool.use([file], work)))).size;
    };
    const slowPool = () => poolOf(4, () => turn().then(OUTCOMES.pass));
    const expecting = (pool, workMilliseconds, work = () => slotsUsed(pool)) =>
      pool.expecting({ workMilliseconds, startMilliseconds: 60_000 }, work);

    test.each([
      [0, 1],
      [60_000, 1],
      [150_000, 3],
      [Infinity, 4],
    ])('of %d ms starts %i workers, and all of them afterwards', async (milliseconds, count) => {
      const pool = slowPool();
      expect([await expecting(pool, milliseconds), await slotsUsed(pool)]).toEqual([count, 4]);
    });

    test('uses every worker that is already running', async () => {
      const pool = slowPool();
      await slotsUsed(pool);
      expect(await expecting(pool, 0)).toBe(4);
    });

    test('starts the others once the work takes longer after all', async () => {
      vi.useFakeTimers({ toFake: ['setTimeout'] });
      onTestFinished(() => vi.useRealTimers());
      const pool = slowPool();
      const used = await expecting(pool, 0, async () => {
        const first = await slotsUsed(pool);
        vi.advanceTimersByTime(120_000);
        return [first, await slotsUsed(pool)];
      });
      expect(used).toEqual([1, 4]);
    });
  });

  test('halts waiting work and the next run of work under way, until it resumes', async () => {
    const pool = poolOf(1, OUTCOMES.pass);
    let halted;
    const running = pool.use([a], async (slot, file) => {
      await slot.run({ file, tier: 'reload' });
      halted = pool.halt();
      await slot.run({ file, tier: 'reload' });
    });
    const outcomes = await Promise.allSettled([running, pool.use([b], async () => {})]);
    await halted;
    expect(outcomes.map(({ reason }) => reason)).toEqual([
      expect.any(Interrupted),
      expect.any(Interrupted),
    ]);
    pool.resume();
    expect(await pool.use([b], async (slot) => slot.loaded)).toBe(a);
    pool.retireWorkers();
    expect(await pool.use([b], async (slot) => slot.loaded)).toBeUndefined();
  });

  test.each([
    ['grows by 400 MB', {}, [{}, { grows: 400 }, {}], ['a', 'b', 'c']],
    ['grows by more', {}, [{}, { grows: 401 }, {}], ['c']],
    ['meets another environment', {}, [{}, {}, { environment: 'dom' }], ['c']],
    ['is asked for a fresh run', {}, [{}, {}, { tier: 'fresh' }], ['c']],
    [
      'can be fresh in place',
      { tiers: ['flip', 'reload', 'fresh'] },
      [{}, {}, { tier: 'fresh' }],
      ['a', 'b', 'c'],
    ],
  ])('which files a worker has run after it %s', async (_name, traits, runs, history) => {
    const pool = poolOf(
      1,
      async ({ grows = 0 }) => finished({ residentBytes: (100 + grows) * 2 ** 20 }),
      traits,
    );
    const paths = await pool.use([a], async (slot) => {
      for (const [index, { environment = 'node', ...own }] of runs.entries())
        await slot.run({ tier: 'reload', file: { path: 'abc'[index], environment }, ...own });
      return slot.history.map(({ path }) => path);
    });
    expect(paths).toEqual(history);
  });

  test('rejects waiting work when it is closed', async () => {
    const pool = poolOf(1);
    const waiting = pool.use([a], async () => {});
    pool.close();
    await expect(waiting).rejects.toBeInstanceOf(Interrupted);
  });
});
