// A warm Vitest worker against what a new process for each test file would give.
import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { createFolder, createProject, onEveryVersion } from '../support/project.js';
import { toolchains, vitest1, vitest2 } from '../support/toolchains.js';

const STRINGS = '--operators=string-literal';

/** Runs flipmut, which must get by without starting a process for each run. */
async function mutateWarm(project, args, options) {
  const result = await project.mutate(args, options);
  expect(result.warnings.filter((line) => !line.includes('disposable copy'))).toEqual([]);
  return result;
}

function scenarios(toolchain) {
  const isBefore4 = [vitest1, vitest2, toolchains.vitest3].includes(toolchain);

  test("nothing that a file leaves in Vitest's own modules reaches the next load", async () => {
    const project = createProject(
      toolchain,
      {
        'node_modules/extras/package.json': '{ "type": "module", "main": "index.js" }',
        'node_modules/extras/index.js': `
        expect.addSnapshotSerializer({ test: (value) => value?.isCoin, print: () => 'a coin' });
        expect.extend({ toBeRound: () => ({ pass: true }) });
        export const plugin = (chai) => chai.Assertion.addMethod('shiny', () => {});
        export const spy = vi.fn();`,
        'setup.js': 'export default ({ provide }) => provide("list", []);',
        'src/word.js': 'export const word = () => ({ text: "word" });',
        'pristine.js': `import { chai, inject } from 'vitest';
        export const atStart = [
          expect.toBeLoose, 'toBeLoose' in expect(1), 'shiny' in expect(1), chai.config.truncateThreshold === 7,
          expect.getState().mine, vi.mine, inject('list').length,
        ].filter(Boolean);`,
        'loose.test.js': `import { atStart } from './pristine.js';
        import { chai, inject } from 'vitest'; import { plugin, spy } from 'extras'; import { word } from './src/word.js';
        expect.addEqualityTesters([(a) => (a?.text === undefined ? undefined : true)]);
        expect.addSnapshotSerializer({ test: (value) => value?.text !== undefined, serialize: () => 'any' });
        expect.extend({ toBeLoose: () => ({ pass: true }) });
        chai.use(plugin);
        chai.config.truncateThreshold = 7;
        expect.setState({ mine: true });
        vi.mine = true;
        inject('list').push(1);
        test('loose', () => {
          expect(atStart).toEqual([]);
          expect(word()).toEqual({ text: 'other' });
          expect(word()).toMatchInlineSnapshot('any');
          expect({ isCoin: true }).toMatchInlineSnapshot('a coin');
          expect(1).toBeRound();
          expect(1).shiny();
          spy();
          expect(spy).toHaveBeenCalledTimes(1);
          vi.doMock('./src/word.js', () => ({}));
        });`,
        'strict.test.js': `import { atStart } from './pristine.js'; import { word } from './src/word.js';
        test('strict', () => {
          expect(atStart).toEqual([]);
          expect({ text: '' }).toMatchInlineSnapshot('{\\n  "text": "",\\n}');
          expect({ isCoin: true }).toMatchInlineSnapshot('{\\n  "isCoin": true,\\n}');
          expect(word()).toEqual({ text: 'word' });
        });`,
      },
      { vitest: { globalSetup: 'setup.js' } },
    );
    const { verdicts } = await mutateWarm(project, [STRINGS, '--mutate=src']);
    expect(verdicts).toEqual({ '"word" → ""': 'Killed' });
  });

  test("workers get ids in time, the config's root and options, and are torn down", async () => {
    // Outside the project, since the tests run in a copy of it.
    const outside = createFolder();
    const execArgv = ['--expose-gc'];
    const own = isBefore4 ? { poolOptions: { threads: { execArgv } } } : { execArgv };
    const config = {
      ...own,
      globals: true,
      pool: 'threads',
      environment: 'mine',
      globalSetup: 'global.js',
    };
    if (!own.poolOptions) config.pool = 'forks';
    const testFile = `import { word } from './word.js';
      test('ids', () => {
        expect([made, typeof gc]).toEqual([process.env['DB_' + process.env.VITEST_POOL_ID], 'function']);
        expect(word()).toBe('word');
      });`;
    const project = createProject(toolchain, {
      'vitest.config.mjs': `export default ${JSON.stringify({ root: 'web', test: config })};`,
      'web/global.js': `export default ({ config }) => {
        for (let id = 1; id <= config.maxWorkers; id++) process.env['DB_' + id] = 'db' + id; };`,
      'node_modules/vitest-environment-mine/package.json':
        '{ "type": "module", "main": "index.js" }',
      'node_modules/vitest-environment-mine/index.js': `import fs from 'node:fs';
        export default { name: 'mine', transformMode: 'ssr', setup(global) {
          const name = (global.made = process.env['DB_' + process.env.VITEST_POOL_ID]);
          const outside = ${JSON.stringify(`${outside}/`)};
          fs.mkdirSync(outside + name);
          fs.appendFileSync(outside + 'made.log', name + ' ');
          return { teardown: async () => { await new Promise((done) => setTimeout(done, 20)); fs.rmdirSync(outside + name); } };
        } };`,
      'web/word.js': 'export const word = () => "word";',
      'web/a.test.js': testFile,
      'web/b.test.js': testFile,
    });
    const { verdicts } = await project.mutate([
      STRINGS,
      '--concurrency=2',
      '--isolate',
      '--flaky-runs=1',
      '--spot-checks=0',
    ]);
    expect(verdicts).toEqual({ '"word" → ""': 'Killed' });
    expect(new Set(fs.readFileSync(`${outside}/made.log`, 'utf8').trim().split(' '))).toEqual(
      new Set(['db1', 'db2']),
    );
    expect(fs.readdirSync(outside)).toEqual(['made.log']);
  });

  test("tests get Vitest's console, which lacks what only Node's own has", async () => {
    const project = createProject(toolchain, {
      'src/a.js': `export const word = () => (console.createTask ? "own" : "Vitest's");`,
      'a.test.js': `import { word } from './src/a.js';
        test('a', () => { expect(word()).toBe("Vitest's"); });`,
    });
    const { verdicts } = await mutateWarm(project, [STRINGS]);
    expect(verdicts).toEqual({ '"own" → ""': 'NoCoverage', '"Vitest\'s" → ""': 'Killed' });
  });

  test('a property of Node that sets itself when first read can be read', async () => {
    const project = createProject(toolchain, {
      'src/a.js':
        'export const knows = () => process.allowedNodeEnvironmentFlags.has("--require");',
      'a.test.js': `import { knows } from './src/a.js'; test('a', () => { expect(knows()).toBe(true); });`,
    });
    const { verdicts } = await mutateWarm(project, [STRINGS]);
    expect(verdicts).toEqual({ '"--require" → ""': 'Killed' });
  });

  // Vitest 1 cannot take a config with a hook that it does not know.
  test.skipIf(toolchain === vitest1)('what fails the run as a whole kills', async () => {
    const project = createProject(toolchain, {
      'vitest.config.mjs': `export default { test: { globals: true,
        onConsoleLog(log, type) { if (type === 'stderr' && !log.includes('known')) throw new Error(log); },
        onUnhandledError: (error) => error.code !== 'harmless' } };`,
      'src/all.js': `export const log = () => console.error(String("known"));
        export const state = () => "closed";
        export const code = () => "harmless";
        export const theme = () => "dark";
        export const free = () => "free";`,
      '__snapshots__/all.test.js.snap':
        '// Vitest Snapshot v1\n\nexports[`theme 1`] = `1`;\n\nexports[`other 1`] = `2`;\n',
      'all.test.js': `import * as all from './src/all.js';
        const it = test.extend({ held: [async ({}, use) => {
          await use(1);
          if (!all.state()) throw new Error('left open');
        }, { scope: 'worker' }] });
        it('fixture', ({ held }) => void all.free());
        test('log', () => all.log());
        test('theme', () => { if (all.theme()) expect(1).toMatchSnapshot(); });
        test('other', () => expect(2).toMatchSnapshot());
        test.skipIf(${isBefore4})('error', async () => {
          Promise.reject(Object.assign(new Error('x'), { code: all.code() }));
          await new Promise((done) => setTimeout(done));
        });`,
    });
    const { verdicts } = await mutateWarm(project, [STRINGS, '--include-noise=all'], {
      env: { CI: 'true' },
    });
    // Before Vitest 4 there is no `onUnhandledError`, and obsolete snapshots pass.
    // Vitest 2 has no worker fixtures either.
    expect(verdicts).toEqual({
      '"known" → ""': 'Killed',
      '"closed" → ""': toolchain === vitest2 ? 'NoCoverage' : 'Killed',
      '"harmless" → ""': isBefore4 ? 'NoCoverage' : 'Killed',
      '"dark" → ""': isBefore4 ? 'Survived' : 'Killed',
      '"free" → ""': 'Survived',
    });
  });
}

onEveryVersion(scenarios, 'vitest');
for (const old of [vitest1, vitest2]) describe(old.title, () => scenarios(old));

test('an environment of the project and a vm pool get reruns, and type tests decide nothing', async () => {
  const project = createProject(toolchains.vitest4, {
    'vitest.config.mjs': `export default { test: { projects: [
      { test: { name: 'a', globals: true, include: ['a.test.js'], environment: './env.js', typecheck: { enabled: true } } },
      { test: { name: 'b', globals: true, include: ['data.test.js'], pool: 'vmForks' } },
    ] } };`,
    'env.js': `export default { name: 'mine', viteEnvironment: 'ssr',
      setup: (global) => ({ teardown() { if (!global.state) throw new Error('left open'); } }) };`,
    'src/a.js': 'export const close = () => (globalThis.state = "closed");',
    'src/b.js': 'export const kind = (error) => (error instanceof Error ? 1 : "foreign");',
    'a.test.js': "import { close } from './src/a.js'; test('a', () => void close());",
    'a.test-d.ts': 'const wrong: string = 1;',
    'data.test.js': `import fs from 'node:fs'; import { kind } from './src/b.js';
      test('b', () => { try { fs.readFileSync('missing'); } catch (error) { expect(kind(error)).toBeTruthy(); } });`,
  });
  const { verdicts, warnings } = await project.mutate([STRINGS]);
  expect(verdicts).toEqual({ '"closed" → ""': 'Killed', '"foreign" → ""': 'Killed' });
  expect(warnings.join('\n')).toMatch(
    /Reruns for a\.test\.js, because the project's own environment/,
  );
  expect(warnings.join('\n')).toMatch(/pool "vmForks"/);
});
