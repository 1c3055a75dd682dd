// Inputs on which a warm process is tempted to give another verdict than a plain run.
import { expect, test } from 'vitest';
import { ageCheck, createProject, onEveryVersion } from '../support/project.js';

onEveryVersion((toolchain) => {
  const mutate = (files, operators, config, args = []) =>
    createProject(toolchain, files, config).mutate([`--operators=${operators}`, ...args]);

  test('kills, survivors and uncovered code, with their tests and coverage', async () => {
    const result = await mutate(
      { ...ageCheck, 'src/unloaded.js': 'export const same = (a) => a === 1;' },
      'comparison',
    );
    expect(result.verdicts).toEqual({
      '>= → >': 'Survived',
      '>= → <': 'Killed',
      '< → <=': 'NoCoverage',
      '< → >=': 'NoCoverage',
      '=== → !==': 'NoCoverage',
    });
    const namesOf = (ids) => ids.map((id) => result.tests.find((it) => it.id === id).name);
    expect(namesOf(result.mutants['>= → >'].coveredBy)).toEqual(['an adult', 'a minor']);
    expect(namesOf(result.mutants['>= → <'].killedBy)).toEqual(['an adult']);
    expect(result.coverage).toEqual({
      statements: { covered: 3, total: 6 },
      functions: { covered: 1, total: 3 },
    });
    expect(result.score).toBe(20);
  });

  test('code that runs outside tests: constants, describe bodies, imports and hooks', async () => {
    const { verdicts } = await mutate(
      {
        'src/a.js': `export const UNIT = "kg"; export const UNUSED = "lb";
          export const label = () => "label"; export const mode = () => "on";
          const table = { key: 1 }; export const size = table["key"].toFixed();`,
        'a.test.js': `import { UNIT, label, mode } from './src/a.js';
          describe('early', () => {
            const computed = label();
            beforeAll(() => { if (!mode()) throw new Error('off'); });
            test('chosen', () => { expect([UNIT, computed]).toEqual(['kg', 'label']); });
          });
          test('filtered out', () => { throw new Error('ran'); });`,
      },
      'string-literal',
      {},
      ['-t', 'chosen'],
    );
    expect(verdicts).toEqual({
      '"kg" → ""': 'Killed',
      '"lb" → ""': 'Survived',
      '"label" → ""': 'Killed',
      '"on" → ""': 'Killed',
      '"key" → ""': 'Killed',
    });
  });

  test('an unhandled rejection fails the run, as it does the plain one', async () => {
    const { verdicts } = await mutate(
      {
        'src/a.js': `export function fire() { const task = Promise.reject(new Error()); task.catch(() => {}); }
          export function last() { const late = Promise.reject(new Error()); late.catch(() => {}); }`,
        'a.test.js': `import { fire, last } from './src/a.js';
          test('fires', async () => { fire(); await new Promise((resolve) => setTimeout(resolve, 5)); });
          test('ends at once', () => { last(); });`,
      },
      'remove-statement',
    );
    expect(verdicts).toEqual({
      'task.catch(() => {}); → ;': 'Killed',
      'late.catch(() => {}); → ;': 'Killed',
    });
  });

  test('tests that depend on each other', async () => {
    const { verdicts } = await mutate(
      {
        'src/memo.js': 'let cache; export const greeting = () => (cache ??= "hello");',
        'memo.test.js': `import { greeting } from './src/memo.js';
          test('fills the cache', () => { greeting(); });
          test('asserts on it', () => { expect(greeting()).toBe('hello'); });`,
        'src/clock.js': 'export const note = () => "harmless";',
        'clock.test.js': `import { note } from './src/clock.js';
          test('freezes', () => { $mock.useFakeTimers({ now: 0 }); note(); });
          test('restores', () => { $mock.useRealTimers(); });
          test('needs real time', () => { note(); expect(Date.now()).toBeGreaterThan(1e12); });`,
        'src/lazy.js': `let isReady; export let setUps = 0; const wants = () => false;
          export function use() { if (wants() && !isReady) { isReady = 1; setUps++; } }`,
        'lazy.test.js': `import { use, setUps } from './src/lazy.js';
          test('first use', () => { use(); });
          test('later uses set nothing up', () => { const before = setUps; use(); expect(setUps).toBe(before); });`,
      },
      'string-literal,boolean-literal',
    );
    expect(verdicts).toEqual({
      '"hello" → ""': 'Killed',
      '"harmless" → ""': 'Survived',
      'false → true': 'Survived',
    });
  });

  test('state in globals, prototypes, the environment, the directory, listeners and timers', async () => {
    const { verdicts, profile } = await mutate(
      {
        'src/a.js': `globalThis.registry ??= { name: "first" };
          Array.prototype.tag ??= "tag";
          process.env.SHOP_MODE ??= "mode";
          Error.stackTraceLimit += 1;
          process.on('ping', () => {});
          process.chdir('src');
          const timer = setInterval(() => { globalThis.ticks?.add(timer); }, 1).unref();
          export const harmless = "harmless";`,
        'a.test.js': `import './src/a.js';
          test('sees one load', async () => {
            expect([registry.name, [].tag, process.env.SHOP_MODE]).toEqual(['first', 'tag', 'mode']);
            globalThis.ticks = new Set(); await new Promise((resolve) => setTimeout(resolve, 20));
            expect(ticks.size).toBe(1);
            expect(process.listenerCount('ping')).toBe(1);
            expect(process.cwd()).toMatch(/(?<!src).src$/);
            expect(Error.stackTraceLimit).toBeLessThan(102);
          });`,
      },
      'string-literal',
    );
    expect(verdicts).toMatchObject({
      '"first" → ""': 'Killed',
      '"tag" → ""': 'Killed',
      '"mode" → ""': 'Killed',
      '"harmless" → ""': 'Survived',
    });
    expect(profile.freshFiles).toEqual([]);
  });

  test('the DOM starts clean for each mutant, and a custom element takes fresh runs', async () => {
    const { verdicts, profile } = await mutate(
      {
        'src/page.js': `export function mount(seen) {
            document.body.append("text"); localStorage.visits ??= "one";
            window.addEventListener('resize', () => seen.push(globalThis.loads = (globalThis.loads ?? 0) + 1));
            return "harmless";
          }`,
        'page.test.js': `import { mount } from './src/page.js';
          test('mounts', () => {
            const seen = []; mount(seen); window.dispatchEvent(new Event('resize'));
            expect([document.body.textContent, localStorage.visits, seen, innerWidth]).toEqual(['text', 'one', [1], 1024]);
            window.innerWidth = 1;
          });`,
        'src/element.js': `customElements.define('x-a', class extends HTMLElement { kind = "kind"; other = "other"; });`,
        'element.test.js': `import './src/element.js';
          test('upgrades', () => { expect(document.createElement('x-a').kind).toBe('kind'); });`,
      },
      'string-literal',
      { dom: true },
    );
    expect(verdicts).toMatchObject({
      '"text" → ""': 'Killed',
      '"one" → ""': 'Killed',
      '"harmless" → ""': 'Survived',
      '"kind" → ""': 'Killed',
      '"other" → ""': 'Survived',
    });
    expect(profile.freshFiles.map(({ file }) => file)).toEqual(['element.test.js']);
  });

  test('state that a dependency keeps', async () => {
    const { verdicts } = await mutate(
      {
        'node_modules/store/package.json': '{}',
        'node_modules/store/index.js': `const items = new Set(); globalThis.installedOnce = true;
          exports.add = (item) => items.add(item); exports.has = (item) => items.has(item);`,
        'src/a.js': `import { add } from 'store';
          add('plugin');
          export function save(isBad) { if (isBad) { return add('poison'); } return "harmless"; }`,
        'a.test.js': `import { has } from 'store'; import { save } from './src/a.js';
          test('is set up', () => { expect([has('plugin'), has('poison'), installedOnce]).toEqual([true, false, true]); });
          test('saves', () => { save(false); });`,
      },
      'remove-statement,force-condition,string-literal',
    );
    // The first poisons the dependency without failing a test, and the second must not pay for it.
    expect(verdicts).toMatchObject({
      'isBad → true': 'Survived',
      '"harmless" → ""': 'Survived',
      "add('plugin'); → ;": 'Killed',
    });
  });

  test('a test that can run only once per collection is neither flaky nor a false kill', async () => {
    const { verdicts, flakyTests } = await mutate(
      {
        'src/a.js': 'export const pair = () => ["checked", "harmless"];',
        'a.test.js': `import { pair } from './src/a.js';
          describe('once', () => {
            let runs = 0; const spy = $mock.fn();
            test('counts', () => { spy(); expect([++runs, spy.mock.calls.length, pair()[0]]).toEqual([1, 1, 'checked']); });
          });`,
      },
      'string-literal',
    );
    expect([verdicts, flakyTests]).toEqual([
      { '"checked" → ""': 'Killed', '"harmless" → ""': 'Survived' },
      [],
    ]);
  });

  test('twin names, table rows, concurrent tests, expected failures and retries', async () => {
    const isJest = toolchain.runner === 'jest';
    const { mutants, tests } = await mutate(
      {
        'src/a.js': `export const one = () => "one", two = () => "two", row = () => "row", both = () => "both",
          wrong = () => "wrong", retried = () => "retried", lenient = () => "lenient";`,
        'a.test.js': `import * as a from './src/a.js';
          test('twin', () => { expect(a.one()).toMatchSnapshot(); });
          test('twin', () => { expect(a.two()).toMatchSnapshot(); });
          test.each([0, 1])('row %i', (n) => { expect(n ? a.row() : 'row').toBe('row'); });
          test.${isJest ? 'failing' : 'fails'}('known bug', () => { expect(a.wrong()).toBe(''); });`,
        'concurrent.test.js': `import * as a from './src/a.js';
          test.concurrent('slow', async () => { await new Promise((resolve) => setTimeout(resolve, 5)); if (!a.both()) throw new Error(); });
          test.concurrent('quick', async () => {});`,
        'retry.test.js': `import * as a from './src/a.js';
          ${isJest ? 'jest.retryTimes(1);' : ''} let tries = 0;
          test('second try', ${isJest ? '' : '{ retry: 1 },'} () => { expect([a.lenient() || tries++, a.retried()]).toEqual([expect.not.stringMatching(/^$/), 'retried']); expect(tries).not.toBe(1); });`,
        '__snapshots__/a.test.js.snap': `// ${isJest ? `Jest Snapshot v1, ${toolchain.title.endsWith('29') ? 'https://goo.gl/fbAQLP' : 'https://jestjs.io/docs/snapshot-testing'}` : 'Vitest Snapshot v1'}\n\nexports[\`twin 1\`] = \`"one"\`;\n\nexports[\`twin 2\`] = \`"two"\`;\n`,
      },
      'string-literal',
    );
    const outcomes = Object.values(mutants).map(
      ({ status, killedBy }) => tests.find(({ id }) => id === killedBy?.[0])?.name ?? status,
    );
    expect(outcomes).toEqual([
      'twin',
      'twin [#2]',
      'row 1',
      'slow',
      'known bug',
      'second try',
      'Survived',
    ]);
  });

  test('module mocks stay with the file that made them', async () => {
    const { verdicts, profile } = await mutate(
      {
        'src/db.js': 'export const load = () => "real";',
        'src/mail.js': 'export const send = () => "sent";',
        'src/app.js': `import { load } from './db.js'; import { send } from './mail.js';
          export const run = () => ["run", load(), send()];`,
        'src/count.js': 'let n = 0; export const next = () => "n" + ++n;',
        'a-mocked.test.js': `import { run } from './src/app.js';
          $mock.mock('./src/db.js', () => ({ load: () => 'fake' }));
          $mock.mock('./src/mail.js');
          test('mocked', () => { expect(run()).toEqual(['run', 'fake', undefined]); });`,
        'b-real.test.js': `import { run } from './src/app.js';
          test('real', () => { expect(run()[1]).toBe('real'); });`,
        'c-reset.test.js': `test.each([1, 2])('starts anew %i', async () => {
            $mock.resetModules();
            const { next } = ${toolchain.runner === 'jest' ? 'require' : 'await import'}('./src/count.js');
            expect(next()).toBe('n1');
          });`,
      },
      'string-literal',
    );
    expect(verdicts).toEqual({
      '"run" → ""': 'Killed',
      '"n" → ""': 'Killed',
      '"real" → ""': 'Killed',
      '"sent" → ""': 'Survived',
    });
    expect(profile.freshFiles).toEqual([]);
  });

  test('hooks that a dependency registers as it loads run after every reload', async () => {
    const { verdicts, profile } = await mutate(
      {
        'node_modules/renderer/package.json': '{}',
        'node_modules/renderer/index.js':
          'exports.mounted = []; afterEach(() => { exports.mounted.length = 0; });',
        'src/a.js': 'export const view = () => "view";',
        'a.test.js': `import { mounted } from 'renderer'; import { view } from './src/a.js';
          test.each([1, 2])('renders %i', () => { mounted.push(view()); expect(mounted).toEqual(['view']); });`,
      },
      'string-literal',
    );
    expect([verdicts, profile.freshFiles]).toEqual([{ '"view" → ""': 'Killed' }, []]);
  });

  test('sources that are required, run in a child process, run in a thread or read as text', async () => {
    const { verdicts } = await mutate(
      {
        'src/old.cjs': 'module.exports = ["required", "spare"];',
        'src/cli.mjs': 'process.stdout.write(["child", "unused"][0]);',
        'src/thread.cjs': `require('node:worker_threads').parentPort.postMessage("thread");`,
        'a.test.js': `import { execFileSync } from 'node:child_process'; import fs from 'node:fs'; import { Worker } from 'node:worker_threads';
          test('requires', () => { expect(require('./src/old.cjs')[0]).toBe('required'); });
          test('spawns', () => { expect(execFileSync(process.execPath, ['src/cli.mjs'], { encoding: 'utf8' })).toBe('child'); });
          test('threads', async () => { expect(await new Promise((resolve) => new Worker('./src/thread.cjs').on('message', resolve))).toBe('thread'); });
          test('reads', () => { expect(fs.readFileSync('src/old.cjs', 'utf8')).toMatch(/^module.exports = \\["/); });`,
      },
      'string-literal',
    );
    expect(verdicts).toEqual({
      '"required" → ""': 'Killed',
      '"spare" → ""': 'Survived',
      '"child" → ""': 'Killed',
      '"unused" → ""': 'Survived',
      '"thread" → ""': 'Killed',
    });
  });

  test('hangs are timeouts, and a loop that is only far longer is not', async () => {
    const { verdicts } = await mutate(
      {
        'src/spin.js': `export function spin() { let isDone = false; while (!isDone) { try { isDone = true; } catch { continue; } } }`,
        'src/wait.js':
          'export const wait = () => new Promise((resolve) => { if (!false) resolve(); });',
        'src/long.js':
          'export function long() { let sum = 0; for (let i = 0; i < (true ? 10 : 6e7); i++) sum += i; return sum; }',
        'src/deep.js': 'export const deep = (isLast = true) => isLast || deep();',
        'a.test.js': `import { spin } from './src/spin.js'; import { wait } from './src/wait.js';
          import { long } from './src/long.js'; import { deep } from './src/deep.js';
          test('spins', () => { try { spin(); } catch {} });
          test('waits', () => wait(), 600_000);
          test('is long', () => { long(); }, 600_000);
          test('recurses', () => { deep(); });`,
      },
      'boolean-literal',
    );
    expect(Object.values(verdicts)).toEqual([
      'Killed',
      'Survived',
      'Survived',
      'Timeout',
      'Timeout',
    ]);
  });

  test('a run leaves every file as it was, and no instrumented code for the next plain run', async () => {
    const project = createProject(toolchain, {
      'src/a.js': 'export const text = () => "text";',
      'a.test.js': `import { text } from './src/a.js';
        test('has no snapshot yet', () => { expect(text()).toMatchSnapshot(); expect(1).toMatchInlineSnapshot(); });`,
      'plain.test.js': `import { text } from './src/a.js';
        test('is plain', () => { expect(String(text)).not.toContain('flipmut'); });`,
    });
    const before = project.snapshot();
    await project.mutate(['a.test']);
    expect(await project.flipmut(['verify', '--sample=1'])).toMatchObject({ code: 0 });
    expect(project.snapshot()).toEqual(before);
    expect(
      await project.runner(toolchain.runner === 'jest' ? ['plain'] : ['run', 'plain']),
    ).toMatchObject({ code: 0 });
  });
});
