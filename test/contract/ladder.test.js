// What a warm worker cannot do steps down to a colder tier, narrowly and with the plain verdict.
import { expect, test } from 'vitest';
import { ageCheck, createFolder, createProject, onEitherRunner } from '../support/project.js';

onEitherRunner((toolchain) => {
  test('code that must stay as written costs only its own mutants, and is remembered', async () => {
    const project = createProject(toolchain, {
      'src/a.js': `export function double(n) { return n * 2 > 99 ? 0 : n * 2; }
        export function next(n) { return n + 1; }`,
      'src/b.js': 'export function drain(list) { while (list.length) list.pop(); return list; }',
      'a.test.js': `import vm from 'node:vm'; import { double, next } from './src/a.js'; import { drain } from './src/b.js';
        const elsewhere = (task, input) => vm.runInNewContext('(' + task + ')(' + input + ')');
        test('runs elsewhere', () => { expect([elsewhere(double, 3), elsewhere(drain, '[1]').length]).toEqual([6, 0]); });
        test('runs here', () => { expect(next(1)).toBe(2); });`,
    });
    const args = ['--operators=arithmetic-operator', '--mutate=src/a.js'];
    const first = await project.mutate(args);
    expect(first.verdicts).toEqual({
      '* → /': 'Survived',
      '* → / #2': 'Killed',
      '+ → -': 'Killed',
    });
    expect(first.warnings).toEqual([
      expect.stringMatching(/^Edit runs for 2 mutants \(double in src\/a\.js\)/),
    ]);
    expect(first.profile.tiers).toMatchObject({ edit: { count: 3 }, plain: { count: 0 } });

    project.write({ 'a.test.js': `${project.read('a.test.js')}\ntest('more', () => {});` });
    const again = await project.mutate(args);
    expect([again.verdicts, again.profile.baseline.count]).toEqual([first.verdicts, 3]);
  });

  test('a test file that passes only in a plain run gets plain runs, beside a global set-up', async () => {
    const taken = JSON.stringify(`${createFolder()}/taken`);
    const config = { globalSetup: './global.mjs', globalTeardown: './global-teardown.mjs' };
    const project = createProject(
      toolchain,
      {
        ...ageCheck,
        'src/unused.js': 'export const never = (n) => n < 1;',
        'child.test.js': `import { isChild } from './src/age.js';
          test('a child', () => { if (process.env.FLIPMUT !== '') throw new Error('not here'); expect(isChild(5)).toBe(true); });`,
        // A second set-up before the first is torn down fails, as one that takes a port does.
        // So does one that finds the connection which the teardown has closed.
        'connection.mjs': 'export const connection = { isClosed: false };',
        'global.mjs': `import fs from 'node:fs'; import tearDown from './global-teardown.mjs';
          import { connection } from './connection.mjs';
          export default () => {
            if (connection.isClosed) throw new Error('closed');
            fs.mkdirSync(${taken}, { recursive: false });
            return tearDown;
          };`,
        'global-teardown.mjs': `import fs from 'node:fs'; import { connection } from './connection.mjs';
          export default () => { connection.isClosed = true; fs.rmdirSync(${taken}); };`,
      },
      { jest: config, vitest: { globalSetup: config.globalSetup } },
    );
    const args = ['--operators=comparison', '--mutate=src', '--flaky-runs=2', '--spot-checks=0'];
    const { verdicts, mutants, tests, warnings } = await project.mutate(args);
    expect(verdicts).toEqual({
      '>= → >': 'Survived',
      '>= → <': 'Killed',
      '< → <=': 'Survived',
      '< → >=': 'Killed',
      '< → <= #2': 'NoCoverage',
      '< → >= #2': 'NoCoverage',
    });
    expect(warnings[0]).toMatch(/^Plain runs for child\.test\.js, because .*not here/);
    expect(tests[mutants['< → >='].killedBy[0]].file).toBe('child.test.js');
    const { profile } = await project.mutate(args);
    expect([profile.baseline.count, profile.tiers.plain.count]).toEqual([0, 0]);
  });

  test('what a global set-up serves or computes, or its teardown checks, is judged in plain runs', async () => {
    const setUp = `import { once } from 'node:events'; import http from 'node:http';
      import { limit } from './src/limit.mjs'; import tearDown from './global-teardown.mjs';
      export default async function () {
        const rows = new Set();
        const server = http.createServer(({ method, url }, response) => {
          if (method === 'PUT') rows.add(url);
          response.end(String(rows.has(url)));
        });
        await once(server.listen(0, '127.0.0.1').unref(), 'listening');
        Object.assign(process.env, { API: 'http://127.0.0.1:' + server.address().port, LIMIT: limit() });
        return tearDown;
      }`;
    const project = createProject(
      toolchain,
      {
        'global.mjs': setUp,
        'global-teardown.mjs': `import fs from 'node:fs';
          export default () => { if (fs.readFileSync('state', { encoding: 'utf8', flag: 'a+' }) === 'open ') { process.exitCode = 1; throw new Error('left open'); } };`,
        'src/limit.mjs': "export const limit = () => 'ten';",
        'lib/users.js':
          "export const save = (url) => fetch(url, { method: 'PUT' }).catch(() => {});",
        'lib/state.js': "export const lastWord = () => 'closed';",
        'users.test.js': `import { save } from './lib/users.js';
          test('saves', async () => { await save(process.env.API); expect(await (await fetch(process.env.API)).text()).toBe('true'); });`,
        'state.test.js': `import fs from 'node:fs'; import { lastWord } from './lib/state.js';
          test('ends', () => { fs.writeFileSync('state', 'open ' + lastWord()); });`,
        'limit.test.js': "test('limit', () => { expect(process.env.LIMIT).toBe('ten'); });",
      },
      {
        jest: { globalSetup: './global.mjs', globalTeardown: './global-teardown.mjs' },
        vitest: { globalSetup: './global.mjs' },
      },
    );
    const args = [
      '--operators=string-literal',
      '--mutate={src,lib}/*js',
      '--flaky-runs=2',
      '--spot-checks=0',
    ];
    const { verdicts, warnings } = await project.mutate(args);
    expect(verdicts).toEqual({
      '\'ten\' → ""': 'Killed',
      '\'PUT\' → ""': 'Killed',
      '\'closed\' → ""': 'Killed',
    });
    expect(warnings[0]).toMatch(
      /^Plain runs for state\.test\.js, users\.test\.js, because .*global/,
    );
  });

  // Jest orders files by how long they last took, so no such suite passes there for long.
  test.runIf(toolchain.runner === 'vitest')(
    'a test file that needs a file from an earlier one is judged in the whole suite',
    async () => {
      const project = createProject(
        toolchain,
        {
          'src/age.js': 'export const isAdult = (age) => age >= 18;',
          // Vitest starts with the longer file.
          'a.test.js': `import fs from 'node:fs'; import './src/age.js'; test('makes', () => { fs.writeFileSync('made', ''); }); // ${'.'.repeat(200)}`,
          'b.test.js': `import fs from 'node:fs'; import { isAdult } from './src/age.js';
          test('needs', () => { expect([fs.existsSync('made'), isAdult(30)]).toEqual([true, true]); });`,
        },
        { vitest: { fileParallelism: false } },
      );
      const { verdicts, warnings } = await project.mutate([
        '--operators=comparison',
        '--flaky-runs=2',
      ]);
      expect([verdicts, warnings[0]]).toEqual([
        { '>= → >': 'Survived', '>= → <': 'Killed' },
        expect.stringMatching(/^Plain runs for the suite/),
      ]);
    },
  );

  test('--failing exclude goes on without the tests and files that truly fail', async () => {
    const project = createProject(toolchain, {
      'src/age.js': ageCheck['src/age.js'],
      'age.test.js': `${ageCheck['age.test.js']}\ntest('broken', () => { isAdult(18); throw new Error('no'); });`,
      'b.test.js': "import './missing.js';",
    });
    const { verdicts, warnings } = await project.mutate([
      '--failing=exclude',
      '--operators=comparison',
    ]);
    expect(verdicts).toMatchObject({ '>= → >': 'Survived', '>= → <': 'Killed' });
    expect(warnings.toSorted()).toEqual([
      'age.test.js > broken fails without any mutant, and was left out.',
      'b.test.js fails without any mutant, and was left out.',
    ]);
  });
});

onEitherRunner((toolchain) => {
  // No reload puts back what the operating system keeps.
  const hidden = {
    'src/setup.js': 'export function setUp(lower) { lower(18); }',
    'setup.test.js': `import os from 'node:os'; import { setUp } from './src/setup.js';
      test('sets up', () => {
        setUp(os.setPriority);
        expect(os.getPriority()).toBe(18);
      });`,
  };

  test('state that no reset knows of is found by a spot check, and the verdicts come out right', async () => {
    const project = createProject(toolchain, hidden);
    const args = ['--operators=empty-function,remove-statement'];
    const wrong = await project.mutate([...args, '--spot-checks=0', '--concurrency=1']);
    expect(Object.values(wrong.verdicts)).toEqual(['Survived', 'Survived']);

    const { code, stdout } = await project.flipmut([
      ...args,
      '--force',
      '--concurrency=1',
      '--spot-checks=2',
    ]);
    const { files, spotChecks } = project.report();
    expect([code, files['src/setup.js'].mutants.map(({ status }) => status)]).toEqual([
      0,
      ['Killed', 'Killed'],
    ]);
    expect(spotChecks).toEqual({ checked: expect.any(Number), disagreed: 1 });
    expect(stdout).toMatch(
      /A spot check disagreed with a verdict of setup\.test\.js[^]*checked by real edits; 1 disagreed/,
    );
    expect((await project.mutate([...args, '--spot-checks=0'])).profile.freshFiles).toMatchObject([
      { file: 'setup.test.js' },
    ]);
  });
});
