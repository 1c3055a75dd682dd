// Where no warm worker can be had, the runner stays up and runs the covering test files again.
import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { createFolder, createProject } from '../support/project.js';
import { jest27, toolchains, vitest1 } from '../support/toolchains.js';

const { vitest3, vitest4, vitest5 } = toolchains;
const VM_POOL = { vitest: { pool: 'vmThreads' } };
const AS_WRITTEN = { jest: { transform: {} } };
const JASMINE = { jest: { transform: {}, testRunner: 'jest-jasmine2' } };
const ARITHMETIC = '--operators=arithmetic-operator';

/** Files in CommonJS, which need no compiler on either runner. */
const shop = {
  'src/shop.js': `const FEE = 1 + 2;
    exports.total = (net) => net * FEE;
    exports.half = (n) => n / 2;
    exports.count = (to) => { let at = 0; while (at < to) at = at + 1; return at; };
    exports.never = (n) => n % 2;`,
  'environment.mjs':
    "export default { name: 'own', transformMode: 'ssr', setup: () => ({ teardown() {} }) };",
  'src/loaded.js': 'exports.level = 3 - 4;',
  'shop.test.js': `const { total, half, count } = require('./src/shop.js');
    describe('shop', () => {
      test('halves', () => { half(4); });
      test('adds the fee (x3)', () => { expect(total(2)).toBe(6); });
    });
    test('counts', () => { count(3); });`,
  'skipped.test.js': "require('./src/loaded.js'); test.skip('later', () => {});",
};

for (const [toolchain, config, title = toolchain.title] of [
  // On Node 20, Vitest 1 with a vm pool ends in a segmentation fault in every other run, also by itself.
  [vitest1, { vitest: { environment: './environment.mjs' } }],
  [vitest3, VM_POOL],
  [vitest5, VM_POOL],
  [jest27, AS_WRITTEN],
  [jest27, JASMINE, 'Jasmine'],
])
  test.runIf(toolchain.canRun)(`${title} gives verdicts with the names of tests`, async () => {
    const project = createProject(toolchain, shop, config);
    const before = project.snapshot();
    const { verdicts, mutants, tests, warnings, profile } = await project.mutate([
      ARITHMETIC,
      '--flaky-runs=2',
      '--concurrency=1',
      '--spot-checks=0',
    ]);
    expect(verdicts).toEqual({
      '- → +': 'Survived',
      '+ → -': 'Killed',

      '* → /': 'Killed',
      '/ → *': 'Survived',
      '+ → - #2': 'Timeout',
      '% → *': 'NoCoverage',
    });
    const namesOf = (ids) => ids.map((id) => tests[id].name);
    expect(namesOf(mutants['* → /'].killedBy)).toEqual(['shop > adds the fee (x3)']);
    expect(namesOf(mutants['/ → *'].coveredBy)).toEqual(['shop > halves']);
    expect(warnings).toEqual([expect.stringMatching(/^Reruns for shop\.test\.js/)]);
    expect([profile.tiers.plain.count, profile.workerStarts.count]).toEqual([0, 1]);
    expect(project.snapshot()).toEqual(before);
  });

test.each([
  [vitest4, VM_POOL],
  [jest27, AS_WRITTEN],
])('a mutant removes no file outside the copy: %#', async (toolchain, config) => {
  const folder = createFolder({ precious: 'text' });
  const { mutants, warnings } = await createProject(
    toolchain,
    {
      'src/a.js': `exports.tidy = (file, age) => { if (age > 9) require('fs').unlinkSync(file); };`,
      'a.test.js': `const { tidy } = require('./src/a.js');
        test('keeps a new file', () => { tidy(${JSON.stringify(`${folder}/precious`)}, 9); });`,
    },
    config,
  ).mutate(['--operators=comparison-boundary', '--flaky-runs=2', '--spot-checks=0']);
  expect(warnings).toEqual([expect.stringMatching(/^Reruns for/)]);
  expect(mutants['> → >='].statusReason).toContain('guard refused');
  expect(fs.readdirSync(folder)).toEqual(['precious']);
});

test('without isolation, a lost clean-up fails the next test file', async () => {
  const takes = (name) => `import { release, take } from './src/tickets.js';
    test('takes', () => { expect(take('${name}')).toBe(1); release('${name}'); });`;
  const { verdicts, warnings } = await createProject(
    vitest4,
    {
      'src/tickets.js': `const open = new Set();
        export const take = (name) => open.add(name).size;
        export function release(name) { open.delete(name); }`,
      'a.test.js': takes('a'),
      'b.test.js': takes('b'),
    },
    { vitest: { isolate: false, fileParallelism: false } },
  ).mutate(['--operators=empty-function']);
  expect(Object.values(verdicts)).toEqual(['Killed']);
  expect(warnings).toEqual([expect.stringMatching(/^Reruns for a\.test\.js, b\.test\.js/)]);
});

test.each([
  [vitest3, { isolate: false, fileParallelism: false }],
  [vitest4, { isolate: false, fileParallelism: false }],
])('the clean-up of a worker fixture reaches and kills mutants: %#', async (toolchain, vitest) => {
  const { verdicts, warnings, profile } = await createProject(
    toolchain,
    {
      'src/a.js': `export const half = (n) => n / 2;
        export const next = (n) => n + 1;
        export const last = (n) => n - 1;`,
      'a.test.js': `import { half, last, next } from './src/a.js';
        const it = test.extend({ seen: [async ({}, use) => {
          const seen = [];
          await use(seen);
          await new Promise((done) => setTimeout(done, 50));
          last(1);
          if (seen[0] + next(1) !== 4) throw new Error('left open');
        }, { scope: 'worker' }] });
        it('halves', ({ seen }) => { seen.push(half(4)); });`,
    },
    { vitest },
  ).mutate([ARITHMETIC, '--flaky-runs=2', '--concurrency=1', '--spot-checks=0']);
  expect(verdicts).toEqual({ '/ → *': 'Killed', '+ → -': 'Killed', '- → +': 'Survived' });
  expect(warnings).toEqual([expect.stringMatching(/^Reruns for/)]);
  expect(profile.tiers.plain.count).toBe(0);
});

test('a global set-up leaves the tests on reruns', async () => {
  const { verdicts, warnings } = await createProject(
    vitest4,
    {
      'setup.js': 'export default () => {};',
      'src/a.js': 'export const twice = (n) => n * 2;',
      'a.test.js':
        "import { twice } from './src/a.js'; test('a', () => { expect(twice(3)).toBe(6); });",
    },
    { vitest: { pool: 'vmThreads', globalSetup: './setup.js' } },
  ).mutate([ARITHMETIC, '--flaky-runs=2', '--spot-checks=0']);
  expect(verdicts).toEqual({ '* → /': 'Killed' });
  expect(warnings).toContainEqual(expect.stringMatching(/^Reruns for/));
});

describe('on a Jest without warm workers', () => {
  test('what runs after the tests of a Jest in band reaches and kills mutants', async () => {
    const { verdicts, profile } = await createProject(
      jest27,
      {
        'src/a.js': `exports.check = (n) => {
            const half = n / 2;
            setTimeout(() => {
              if (half > 2) console.log('late');
              if (n - 4) require('./late.js');
              return n % 2;
            }, 300);
          };`,
        'src/late.js': '',
        'a.test.js': "test('checks', () => { require('./src/a.js').check(4); });",
      },
      AS_WRITTEN,
    ).mutate([ARITHMETIC, '--flaky-runs=2', '--concurrency=1', '--spot-checks=0']);
    expect(verdicts).toEqual({ '/ → *': 'Killed', '- → +': 'Killed', '% → *': 'Survived' });
    expect(profile.tiers.plain.count).toBe(0);
  });

  test('each run starts from the files as they are, and an error that ends Jest kills', async () => {
    const { verdicts, profile } = await createProject(
      jest27,
      {
        'src/a.js': `exports.save = () => require('fs').writeFileSync('saved', 'text', { flag: 'wx' });
          exports.start = (mode = 'calm') => void (mode || Promise.reject(new Error('no mode')));`,
        'a.test.js': `const { save, start } = require('./src/a.js');
          test('saves', async () => { save(); start(); await new Promise((done) => setTimeout(done, 20)); });`,
      },
      AS_WRITTEN,
    ).mutate(['--operators=string-literal', '--spot-checks=0']);
    expect(verdicts).toMatchObject({ '\'text\' → ""': 'Survived', '\'calm\' → ""': 'Killed' });
    expect(profile.tiers.plain.count).toBe(0);
  });

  test('a wrapper that starts Jest in a child process, as react-scripts does, gets reruns', async () => {
    const project = createProject(
      jest27,
      {
        'package.json': '{ "scripts": { "test": "react-scripts test --watchAll=false" } }',
        'node_modules/react-scripts/package.json':
          '{ "bin": { "react-scripts": "bin/react-scripts.js" } }',
        'node_modules/react-scripts/bin/react-scripts.js': `#!/usr/bin/env node
        const args = [require.resolve('../scripts/test.js'), ...process.argv.slice(3)];
        process.exit(require('child_process').spawnSync(process.execPath, args, { stdio: 'inherit' }).status);`,
        'node_modules/react-scripts/scripts/test.js': "require('jest').run(process.argv.slice(2));",
        'src/a.js': 'exports.twice = (n) => n * 2;',
        'a.test.js': "test('doubles', () => { expect(require('./src/a.js').twice(3)).toBe(6); });",
      },
      AS_WRITTEN,
    );
    const bin = `${project.root}/node_modules/react-scripts/bin/react-scripts.js`;
    fs.chmodSync(bin, 0o755);
    fs.symlinkSync(bin, `${project.root}/node_modules/.bin/react-scripts`);
    const { mutants, tests } = await project.mutate([
      ARITHMETIC,
      '--flaky-runs=2',
      '--spot-checks=0',
    ]);
    expect(tests[mutants['* → /'].killedBy[0]].name).toBe('doubles');
  });

  test('a timer that keeps Jest alive is noticed', async () => {
    const { verdicts } = await createProject(
      jest27,
      {
        'src/a.js':
          'exports.start = () => setInterval(() => {}, 50);\nexports.stop = function (timer) { clearInterval(timer); };',
        'a.test.js': `const { start, stop } = require('./src/a.js'); test('polls', () => { stop(start()); });`,
      },
      AS_WRITTEN,
    ).mutate(['--operators=empty-function', '--timeout=1', '--flaky-runs=2', '--spot-checks=0']);
    expect(Object.values(verdicts)).toEqual(['Timeout']);
  });

  test('a test file whose child process runs a source gets plain runs', async () => {
    const { verdicts, warnings } = await createProject(
      jest27,
      {
        'src/cli.js': 'process.exitCode = 2 - 2;',
        'cli.test.js': `test('succeeds', () => {
          require('child_process').execFileSync(process.execPath, ['src/cli.js']);
        });`,
      },
      AS_WRITTEN,
    ).mutate([ARITHMETIC, '--flaky-runs=2']);
    expect(verdicts).toEqual({ '- → +': 'Killed' });
    expect(warnings).toEqual([expect.stringMatching(/^Plain runs for .*another process/)]);
  });
});
