// Scheduling and the verdict policy, against scripted workers instead of processes.
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Pool } from '../../src/execute/pool.ts';
import { Profiler } from '../../src/execute/profiler.ts';
import { checkForFailureAfterHang, screen } from '../../src/verdict/shortcuts.ts';
import { Trial } from '../../src/verdict/trial.ts';
import { Interrupted } from '../../src/execute/worker.ts';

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
  long: () => finished({ outOfFuel: 'long' }),
  endless: () => finished({ outOfFuel: 'endless' }),
  crash: () => ({ kind: 'crashed' }),
  overdue: () => ({ kind: 'overdue' }),
};

function poolOf(size, run, traits) {
  const warm = { tiers: ['flip', 'reload'], ...traits };
  return new Pool(size, {
    warm,
    plain: { run, answerTo() {} },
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
      'a mutant that is never reached is left to the real edit',
      'reload on unreached, fresh on unreached, plain off pass, plain on pass',
      'passed',
    ],
    [
      'so is one that always crashes',
      'reload on crash, fresh on crash, plain off pass, plain on fail, plain off pass, plain on fail',
      'failed',
    ],
    [
      'one whose tests now fail anyway has no verdict',
      'reload on crash, fresh on fail, flip off fail, fresh off fail, plain off fail',
      'unmeasured',
    ],
    ['an endless loop needs only a control', 'reload on endless, flip off pass', 'hung'],
    [
      'a long run that ends is no timeout',
      'reload on long, plain off pass, plain on pass',
      'passed',
    ],
    [
      'one that overruns its test is',
      'reload on long, plain off pass, plain on overdue, plain off pass',
      'hung',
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
      skip: [],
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
  }));
  const file = fileNamed('a');
  const decideFresh = (own) => own.decideFresh();

  /** Resolves to the result, and to each run after the one that loads the file. */
  async function trial(plan, answer, { baseline: own, ...encounter } = {}) {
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
      skip: [],
      slowestMilliseconds: 100,
      quickestMilliseconds: 100,
      isRepeatable: true,
      steps: 0,
      ...own,
    };
    const result = await pool.use([file], async (slot) => {
      await slot.run({ file, tier: 'reload' });
      return slot.follow(
        plan(new Trial(slot, { baseline, tests: [quick], ...encounter }, { index: 1 }, 1)),
      );
    });
    return [result, runs];
  }

  test('is put off if the few tests that are concerned pass in a flip', async () => {
    expect(await trial(screen, OUTCOMES.pass)).toEqual([undefined, ['flip on 10 ms 1200']]);
  });

  test('is decided by the whole file, even if a single test fails in a flip', async () => {
    const answer = ({ only }) => (only ? OUTCOMES.fail() : finished());
    expect(await trial(screen, answer)).toEqual([
      { kind: 'passed' },
      ['flip on 10 ms 1200', 'reload on all 1200'],
    ]);
  });

  test.each([
    { tests: [slow] },
    { tests: [] },
    { isStatic: true, tests: [] },
    { baseline: { stepDown: { tier: 'fresh' } } },
    { baseline: { quickestMilliseconds: 2 } },
    { baseline: { file: fileNamed('b'), quickestMilliseconds: 150 } },
  ])('does not flip first with %j', async (encounter) => {
    expect(await trial(screen, OUTCOMES.pass, encounter)).toEqual([
      { kind: 'passed' },
      [expect.stringMatching(/^(?:reload|fresh) on all/)],
    ]);
  });

  test('waits only briefly after a hang elsewhere, in a fresh run where the file leaks', async () => {
    expect((await trial(checkForFailureAfterHang, OUTCOMES.fail))[1].slice(0, 2)).toEqual([
      'reload on all 2200',
      'reload on all 1200',
    ]);
    expect(
      await trial(checkForFailureAfterHang, OUTCOMES.overdue, {
        baseline: { stepDown: { tier: 'fresh' } },
      }),
    ).toEqual([undefined, ['fresh on all 2200']]);
  });

  test('allows more time once the control shows a slow machine', async () => {
    const answer = ({ mutant }, limit) =>
      mutant && limit < 2000 ? OUTCOMES.overdue() : finished({ milliseconds: 1000 });
    expect(await trial(decideFresh, answer)).toEqual([
      { kind: 'passed' },
      ['fresh on all 1200', 'fresh on all 1200', 'fresh off all 12000', 'fresh on all 3000'],
    ]);
  });

  test('gives up on tests that give another result each time', async () => {
    const outcomes = ['fail', 'crash', 'pass', 'unreached', 'fail'];
    const [result] = await trial(decideFresh, () => OUTCOMES[outcomes.shift()]());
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
