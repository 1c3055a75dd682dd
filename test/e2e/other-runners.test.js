// Suites that get only plain runs, found from the test script alone.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { createProject } from '../support/project.js';
import { toolchains } from '../support/toolchains.js';

const OPERATORS = '--operators=comparison-boundary';
const sources = {
  'src/age.js': `exports.isAdult = (age) => age >= 18;
    exports.isSenior = (age) => age >= 65;
    exports.isChild = (age) => age < 13;`,
};
const checks = (folder) => `const { equal } = require('node:assert');
  const { isAdult, isSenior } = require('../${folder}/age.js');
  const check = () => { equal(isAdult(Number(process.env.LIMIT)), true); equal(isSenior(70), true); };`;
const VERDICTS = { '>= → >': 'Killed', '>= → > #2': 'Survived', '< → <=': 'NoCoverage' };

function projectWith(scripts, files) {
  const project = createProject(toolchains.vitest4, {
    ...sources,
    'vitest.config.mjs': undefined,
    'package.json': JSON.stringify({ scripts }),
    ...files,
  });
  fs.symlinkSync('../mocha/bin/mocha.js', path.join(project.root, 'node_modules/.bin/mocha'));
  return project;
}

test("Node's test runner runs only the files that reach a mutant", async () => {
  const project = projectWith(
    { test: 'LIMIT=18 node --test --test-reporter tap checks/*.js' },
    {
      'checks/age.js': `${checks('src')} require('node:test')('ages', check);`,
      'checks/other.js': "require('node:test')('other', () => {});",
    },
  );
  const { verdicts, mutants, tests } = await project.mutate([OPERATORS]);
  expect(verdicts).toEqual(VERDICTS);
  const { coveredBy } = mutants['>= → > #2'];
  expect(tests.filter(({ id }) => coveredBy.includes(id)).map(({ file }) => file)).toEqual([
    'checks/age.js',
  ]);
});

test('Mocha runs once, though the script watches, and in shards', async () => {
  const project = projectWith(
    { test: 'LIMIT=18 mocha --watch' },
    { 'test/age.js': `${checks('src')} it('ages', check);` },
  );
  expect((await project.mutate([OPERATORS, '--shard=1/1'])).verdicts).toEqual(VERDICTS);
});

test('a build that the tests load is made for each mutant, and verify makes it too', async () => {
  const project = projectWith(
    { pretest: 'node scripts/build.js', test: 'LIMIT=18 node --test test/age.js' },
    {
      'scripts/build.js': `const fs = require('node:fs');
        fs.writeFileSync('dist/age.js', fs.readFileSync('src/age.js'));`,
      'dist/age.js': sources['src/age.js'],
      'test/age.js': `${checks('dist')} check();`,
    },
  );
  const before = project.snapshot();
  const { verdicts } = await project.mutate([OPERATORS]);
  expect(verdicts).toMatchObject({ '>= → >': 'Killed', '>= → > #2': 'Survived' });
  expect(await project.flipmut(['verify'])).toMatchObject({ code: 0 });
  expect(project.snapshot()).toEqual(before);
});

test('--test-command finds installed programs, and another command reuses no verdict', async () => {
  const project = projectWith({}, { 'test/age.js': `${checks('src')} it('ages', check);` });
  const verdictWith = async (limit) =>
    (
      await project.mutate([
        OPERATORS,
        '--mutate=src/age.js:1',
        `--test-command=LIMIT=${limit} mocha`,
      ])
    ).verdicts;
  expect([await verdictWith(18), await verdictWith(30)]).toEqual([
    { '>= → >': 'Killed' },
    { '>= → >': 'Survived' },
  ]);
});

test("a failing command's cause is shown, however long its stack", async () => {
  const project = projectWith(
    { test: 'node test/run.js' },
    {
      'test/run.js': `console.error('Error: no browser' + '\\n    at launch (/node_modules/driver/index.js:1:1)'.repeat(200));
        process.exit(1);`,
    },
  );
  const { code, stderr } = await project.flipmut(['--mutate=src']);
  expect([code, stderr]).toEqual([3, expect.stringContaining('Error: no browser')]);
});

test('a second suite in the script judges what the first, warm one misses, and verify runs both', async () => {
  const project = projectWith(
    { test: 'jest unit && LIMIT=18 node --test checks/age.js' },
    {
      'jest.config.json': '{ "transform": {} }',
      'unit.test.js': `const { isAdult, isChild } = require('./src/age.js');
        test('ages', () => { expect([isAdult(30), isChild(13)]).toEqual([true, false]); });`,
      'checks/age.js': `${checks('src')} require('node:test')('ages', check);`,
    },
  );
  const { verdicts, mutants, tests } = await project.mutate([OPERATORS]);
  expect(verdicts).toEqual({ ...VERDICTS, '< → <=': 'Killed' });
  const killerOf = (label) => tests.find(({ id }) => id === mutants[label].killedBy[0]).file;
  expect([killerOf('< → <='), killerOf('>= → >')]).toEqual(['unit.test.js', 'checks/age.js']);
  expect((await project.flipmut(['verify'])).stdout).toContain('3 of 3 verdicts agree');
});
