import { expect, test } from 'vitest';
import { ageCheck, createFolder, createProject, onEitherRunner } from '../support/project.js';

/** Fails on the runs that meet a condition. They are counted outside the project, where nothing is put back. */
const failingWhen = (condition, runs = JSON.stringify(`${createFolder()}/runs`)) => ({
  ...ageCheck,
  'flaky.test.js': `import fs from 'node:fs'; import { isChild } from './src/age.js';
    test('wobbles', () => {
      const jitter = Math.random();
      fs.appendFileSync(${runs}, 'x');
      const run = fs.readFileSync(${runs}).length;
      expect(isChild(5) && ${condition}).toBe(false);
    });`,
});

onEitherRunner((toolchain) => {
  test("a failing test stops the run with the test's own error", async () => {
    const project = createProject(toolchain, {
      ...ageCheck,
      'src/age.js': 'export const isAdult = () => { throw new Error("no birthday"); };',
    });
    const { code, stderr } = await project.flipmut();
    expect(code).toBe(3);
    expect(stderr).toMatch(
      /2 tests fail without any mutant[^]*age\.test\.js > an adult\n {2}no birthday\n {2}at src\/age\.js:1/,
    );
  });

  test('a test file that cannot load stops the run', async () => {
    const { code, stderr } = await createProject(toolchain, {
      ...ageCheck,
      'b.test.js': "import './missing.js';",
    }).flipmut();
    expect([code, stderr]).toEqual([3, expect.stringMatching(/b\.test\.js\n.*missing\.js/)]);
  });

  test('a test that fails in plain runs too is flaky, with its outcomes and likely cause', async () => {
    const { code, stderr } = await createProject(toolchain, failingWhen('run % 2 === 0')).flipmut();
    expect(code).toBe(3);
    expect(stderr).toMatch(/flaky\.test\.js > wobbles\n {2}Runs: .*passed, failed, passed/);
    expect(stderr).toContain('Likely cause: unseeded randomness (flaky.test.js:3)');
    expect(stderr).toContain('--flaky exclude');
  });

  test('a test that fails now and then, as under load, is repeated with a warning', async () => {
    const project = createProject(toolchain, failingWhen('run === 2 || run === 7'));
    const { warnings } = await project.mutate(['--operators=comparison', '--concurrency=1']);
    expect(warnings).toContainEqual(expect.stringMatching(/wobbles .* passed when repeated/));
  });

  test('--flaky exclude goes on without the flaky test', async () => {
    const { verdicts, flakyTests } = await createProject(
      toolchain,
      failingWhen('run % 2 === 0'),
    ).mutate(['--flaky=exclude', '--operators=comparison']);
    expect(flakyTests).toMatchObject([{ file: 'flaky.test.js', name: 'wobbles' }]);
    expect(verdicts).toMatchObject({ '>= → <': 'Killed', '< → >=': 'NoCoverage' });
  });

  test('a file that fails only after another one has run in its worker is not flaky', async () => {
    const testOf = (name) => `import store from 'store'; import { isAdult } from './src/age.js';
      test('owns the store', () => { expect(store.owner ??= '${name}').toBe('${name}'); expect(isAdult(30)).toBe(true); });`;
    const project = createProject(toolchain, {
      'node_modules/store/index.js': 'module.exports = {};',
      'src/age.js': ageCheck['src/age.js'],
      'a.test.js': testOf('a'),
      'b.test.js': testOf('b'),
    });
    expect((await project.mutate(['--operators=comparison'])).verdicts).toMatchObject({
      '>= → <': 'Killed',
      '>= → >': 'Survived',
    });
  });

  test('a test that measures real time keeps its waits', async () => {
    const { verdicts } = await createProject(toolchain, {
      'src/a.js':
        'export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms, "done"));',
      'a.test.js': `import os from 'node:os'; import { pause } from './src/a.js';
        test('waits by the system clock', async () => {
          const before = os.uptime();
          expect(await pause(1100)).toBe('done');
          expect(os.uptime()).toBeGreaterThanOrEqual(before + 1);
        });`,
    }).mutate(['--operators=string-literal', '--flaky-runs=2']);
    expect(verdicts).toEqual({ '"done" → ""': 'Killed' });
  });

  test('skipped waits keep the order of timers, the clocks, the async context and native work', async () => {
    const { verdicts, profile } = await createProject(toolchain, {
      'src/a.js': 'export const name = () => "harmless";',
      'a.test.js': `import { AsyncLocalStorage } from 'node:async_hooks'; import { pbkdf2 } from 'node:crypto'; import { name } from './src/a.js';
        const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
        test('keeps time', async () => {
          name();
          const [events, date, now, storage] = [[], Date.now(), performance.now(), new AsyncLocalStorage()];
          const debounced = setTimeout(() => events.push('debounced'), 300);
          const interval = setInterval(() => events.push('tick') > 3 && clearInterval(interval), 240);
          storage.run('context', () => setTimeout(() => events.push(storage.getStore()), 400));
          clearTimeout(setTimeout(() => events.push('cleared'), 1));
          await sleep(100); debounced.refresh(); debounced.refresh();
          await sleep(180); debounced.refresh();
          await sleep(700);
          expect(events).toEqual(['tick', 'context', 'tick', 'debounced', 'tick']);
          expect(Math.min(new Date() - date, performance.now() - now)).toBeGreaterThan(960);
          await new Promise((resolve) => pbkdf2('a', 'b', 50_000, 8, 'sha1', resolve));
        });`,
    }).mutate(['--operators=string-literal']);
    expect(verdicts).toEqual({ '"harmless" → ""': 'Survived' });
    // A file on which skipping changes anything takes extra baseline runs.
    expect(profile.baseline.count).toBe(3);
  });

  test('odd paths, CRLF and a byte order mark change no verdict', async () => {
    const { verdicts, files } = await createProject(toolchain, {
      'src/é [x]/a b.js':
        '\uFEFFconst face = 1; /* 😀 */\r\n\texport const text = () => "text";\r\n',
      'a.test.js': `import { text } from './src/é [x]/a b.js'; test('text', () => { expect(text()).toBe('text'); });`,
    }).mutate(['--operators=value', '--mutate=src/é [x]/a b.js']);
    expect([verdicts, files[0].mutants[0].location.start]).toEqual([
      { '"text" → ""': 'Killed' },
      { line: 2, column: 28 },
    ]);
  });

  test('--isolate, other concurrency and a sample give the same verdicts', async () => {
    const project = createProject(toolchain, ageCheck);
    const { verdicts } = await project.mutate();
    expect((await project.mutate(['--concurrency=3', '--force'])).verdicts).toEqual(verdicts);
    const isolated = await project.mutate([
      '--isolate',
      '--flaky-runs=1',
      '--operators=comparison',
    ]);
    expect(verdicts).toMatchObject(isolated.verdicts);
    expect(isolated.profile.tiers.reload.count).toBe(0);
    const sampled = Object.entries(
      (await project.mutate(['--sample=3', '--seed=7', '--force'])).verdicts,
    ).filter(([, status]) => status !== 'Pending');
    expect(sampled).toHaveLength(3);
    expect(verdicts).toMatchObject(Object.fromEntries(sampled));
  });
});
