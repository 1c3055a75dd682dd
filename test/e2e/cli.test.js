import path from 'node:path';
import Ajv from 'ajv';
import addFormats from 'ajv-formats';
import { schema } from 'mutation-testing-report-schema';
import { describe, expect, test } from 'vitest';
import { ageCheck, createProject, onEitherRunner, start } from '../support/project.js';
import { toolchains } from '../support/toolchains.js';

const { vitest4 } = toolchains;

test('what a global set-up prints does not get into the JSON', async () => {
  const files = { ...ageCheck, 'setup.js': "export default () => console.log('migrated');" };
  const project = createProject(toolchains.vitest4, files, { vitest: { globalSetup: 'setup.js' } });
  const { stdout, stderr } = await project.flipmut(['--json', '--operators=comparison-boundary']);
  expect(JSON.parse(stdout).counts.Survived).toBeGreaterThan(0);
  expect(stderr).toContain('migrated');
});

test('a run prints findings, a table and the score as plain text, and writes a valid report', async () => {
  const project = createProject(vitest4, ageCheck);
  const { code, stdout } = await project.flipmut(['--operators', 'comparison']);
  expect(code).toBe(0);
  // What a slow machine prints on the way, and the spot checks that it has time for, may differ.
  const lasting = stdout.replace(/\nSurvived .*\n.*\n.*\n|.* checked by real edits.*\n/g, '');
  expect(lasting.replace(/\b[\da-f]{10}\b/g, 'ID')).toBe(`flipmut: 4 mutants in 1 file, with Vitest
Mutating src/, from what the tests load. --mutate chooses others.
2 tests passed 3 runs without a mutant.

2 findings: 2 P1

P1 src/age.js:1:37 isAdult, ID
  No test checks the case where \`age\` equals \`18\`.
  Add a case: no test has an input that makes a difference here.
  - export const isAdult = (age) => age >= 18;
  + export const isAdult = (age) => age > 18;
  Extend age.test.js > an adult
  npx flipmut --mutate=src/age.js:1 --operators=comparison

P1 src/age.js:2:37 isChild, 2 mutants, ID
  No test calls \`isChild\`.
  Add a test to age.test.js
  npx flipmut --mutate=src/age.js:2 --operators=comparison

File        Score  Detected  Survived  No coverage  Statements
src/age.js  25.0%         1         1            2       75.0%

Score: 25.0% (1 of 4 mutants detected). Coverage: 75.0% of statements, 50.0% of functions.
Report: reports/flipmut/mutation.json
Report: reports/flipmut/index.html
`);
  const validate = addFormats(new Ajv({ strict: false })).compile(schema);
  expect(validate(project.report()) || validate.errors).toBe(true);
  expect(project.read('reports/flipmut/.gitignore')).toBe('*\n');
});

test('the threshold sets the exit code, and the command line wins over the config file', async () => {
  const project = createProject(vitest4, {
    ...ageCheck,
    'flipmut.config.ts':
      'const threshold: number = 26; export default { threshold, operators: "comparison" };',
  });
  expect(await project.flipmut()).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('25.0% is below the threshold of 26%'),
  });
  expect(await project.flipmut(['--threshold=25', '--profile'])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/reload runs +\d+[^]*Slowest tests/),
  });
});

test('list and show work before a run, and show adds the verdict after one', async () => {
  const project = createProject(vitest4, ageCheck);
  const listed = JSON.parse(
    (await project.flipmut(['list', '--json', '--mutate=src/age.js:1', '--operators=comparison']))
      .stdout,
  );
  expect(listed.map(({ original, replacement }) => original + replacement)).toEqual(['>=>', '>=<']);
  const { id } = listed[1];
  expect((await project.flipmut(['show', id.slice(0, 6)])).stdout).toMatch(
    /^Pending src\/age\.js:1:37[^]*\+ .*age < 18/,
  );
  await project.mutate();
  expect((await project.flipmut(['show', id])).stdout).toMatch(
    /^Killed[^]*Detected by age\.test\.js > an adult\nReached by 2 tests/,
  );
});

test('side files of another shape cost no command its result', async () => {
  const project = createProject(vitest4, ageCheck);
  const { mutants } = await project.mutate(['--operators=comparison']);
  const { id } = Object.values(mutants)[0];
  const names = ['runs', 'imports', 'standing/last-run'];
  const text = JSON.stringify({ [id]: 1, modules: { a: 1 }, version: 1, content: [] });
  project.write(Object.fromEntries(names.map((name) => [`.flipmut/${name}.json`, text])));
  for (const args of [['show', id], ['findings'], ['--operators=comparison']])
    expect(await project.flipmut(args), args[0]).toMatchObject({ code: 0, stderr: '' });
});

test('an import of a build that is commented out is not taken for one', async () => {
  const project = createProject(vitest4, {
    ...ageCheck,
    'dist/age.js': ageCheck['src/age.js'],
    'age.test.js': `// import { isAdult } from './dist/age.js';\n${ageCheck['age.test.js']}`,
  });
  const { verdicts, warnings } = await project.mutate(['--operators=comparison']);
  expect([verdicts['>= → <'], warnings]).toEqual(['Killed', []]);
});

test('a run from a subfolder takes its paths from there', async () => {
  const project = createProject(vitest4, ageCheck);
  const { stdout } = await project.flipmut(['--mutate=age.js', '--operators=comparison'], {
    cwd: path.join(project.root, 'src'),
  });
  expect(stdout).toContain('P1 age.js:1:37');
});

onEitherRunner((toolchain) => {
  test('verify agrees with a true report, and lists what is wrong in a doctored one', async () => {
    const project = createProject(toolchain, ageCheck);
    await project.mutate(['--operators=comparison', '--mutate=src/age.js:1']);
    expect(await project.flipmut(['verify'])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('2 of 2 verdicts agree'),
    });

    const report = project.report();
    const [survivor, killed] = report.files['src/age.js'].mutants;
    [survivor.status, killed.status] = ['Killed', 'Survived'];
    project.write({ 'reports/flipmut/mutation.json': JSON.stringify(report) });
    const { code, stdout } = await project.flipmut(['verify', survivor.id, killed.id]);
    expect(code).toBe(1);
    expect(stdout).toMatch(
      /reported Killed, but the plain run passed[^]*reported Survived, but the plain run failed/,
    );

    project.write({ 'src/age.js': '' });
    expect(await project.flipmut(['verify'])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('src/age.js has changed'),
    });
  });

  test('the API resolves to the result, rejects with an exit code, and lets the process end', async () => {
    const project = createProject(toolchain, {
      ...ageCheck,
      'api.mjs': `import { run, FlipmutError } from 'flipmut';
        const options = { mutate: 'src/age.js', operators: ['comparison'], reporter: [], threshold: 90 };
        const { score, exitCode } = await run(options);
        const again = await run({ ...options, force: true, signal: AbortSignal.abort() });
        const error = await run({ mutate: 'nothing.js' }).catch((thrown) => thrown);
        console.log(score, exitCode, again.counts.Pending, error instanceof FlipmutError, error.exitCode, process.env.NODE_ENV);`,
    });
    expect(await start(process.execPath, ['api.mjs'], { cwd: project.root })).toMatchObject({
      code: 0,
      output: '25 1 4 true 2 undefined\n',
    });
  });
});

test('each command has its own options, and warns of others on the command line only', async () => {
  const project = createProject(vitest4, { ...ageCheck, 'flipmut.config.json': '{ "budget": 5 }' });
  expect(
    await project.flipmut([
      'list',
      '--json',
      '--threshold=80',
      '-t',
      'a',
      '--sample=1',
      '--seed=1',
    ]),
  ).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^\[/),
    stderr: `Warning: --threshold has no effect on "flipmut list".
Warning: --test-name-pattern has no effect on "flipmut list".
Repeat this sample with --seed 1.\n`,
  });
  const flagsOf = async (...args) =>
    (await project.flipmut(args)).stdout.match(/(?<=^  )--[\w-]+/gm);
  expect(await flagsOf('history', '--help')).toEqual(['--json']);
  expect(await flagsOf('help', 'init')).toEqual([
    '--undo',
    '--runner',
    '--config',
    '--test-script',
    '--test-command',
  ]);
  expect((await flagsOf('suggest', '-h')).filter((flag) => /budget|watch/.test(flag))).toEqual([
    '--budget',
  ]);
});

describe('bad input gets one message, with no stack trace', () => {
  const config = (test) => ({ 'vitest.config.mjs': `export default { test: ${test} };` });
  test.each([
    [['--treshold', '80'], {}, 'Unknown option --treshold. Did you mean --threshold?'],
    [['--threshold', 'high'], {}, '--threshold must be a percentage from 0 to 100, not "high"'],
    [['--concurrency'], {}, '--concurrency needs a value'],
    [['--mutate', 'lib/**/*.js'], {}, '"lib/**/*.js" matches no file'],
    [['--mutate', 'age.test.js'], {}, 'matches only tests'],
    [['--config', 'none.js'], {}, 'none.js does not exist'],
    [['verfy'], {}, 'Did you mean flipmut verify?'],
    [['finding'], { 'findings.test.js': '' }, 'Did you mean flipmut findings?'],
    [['knwon', '--update'], {}, 'Did you mean flipmut known?'],
    [['cart'], { 'src/my-cart.js': '' }, 'No test file matches "cart"'],
    [['-t', 'no such name'], {}, 'No test ran'],
    [['verify'], {}, 'Run flipmut first'],
    [['show', 'ffff'], {}, 'no mutant with the id "ffff"'],
    [
      [],
      { 'flipmut.config.json': '{ "flakyRun": 1 }' },
      'Unknown option "flakyRun" in flipmut.config.json. Did you mean flakyRuns?',
    ],
    [[], { 'age.test.js': undefined }, 'No test files were found'],
    [[], { 'src/bad.ts': 'const a = ;' }, 'src/bad.ts:1:11 has a syntax error'],
    [[], config('undefined.x'), 'could not start'],
    [
      ['--out', 'package.json/reports', '--reporter', 'json'],
      {},
      'The report could not be written',
    ],
  ])('%j %j', async (args, files, message) => {
    const { code, stderr } = await createProject(vitest4, { ...ageCheck, ...files }).flipmut(args);
    expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
    expect(stderr).not.toMatch(/^\s+at /m);
  });

  test('a full disk, which leaves the last report whole', async () => {
    const project = createProject(vitest4, ageCheck);
    await project.mutate();
    const before = project.report();
    project.write({
      'node_modules/full-disk.cjs': `const fs = require('node:fs'); const { openSync } = fs;
        fs.openSync = (file, ...rest) => {
          if (!String(file).includes('mutation.json')) return openSync(file, ...rest);
          throw Object.assign(new Error('ENOSPC: no space left on device'), { code: 'ENOSPC' });
        };`,
    });
    const { code, stderr } = await project.flipmut([], {
      env: { NODE_OPTIONS: '--require ./node_modules/full-disk.cjs' },
    });
    expect([code, stderr]).toEqual([
      2,
      expect.stringMatching(/^flipmut: The report could not be written .*no space left[^\n]*\n$/),
    ]);
    expect(project.report()).toEqual(before);
  });
});
