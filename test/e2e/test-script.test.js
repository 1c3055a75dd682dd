// What flipmut learns by running a test script through the real npm and shell. The programs are
// stand-ins that fail, since none of them may get as far as its own code.
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { chooseRunner } from '../../dist/src/config/plugins.js';
import { requestOf } from '../../dist/src/config/suites/request.js';
import { createFolder } from '../support/project.js';

const PROGRAMS = ['jest', 'vitest', 'mocha', 'ava', 'eslint', 'tsc', 'playwright', 'react-scripts'];
const WRITES = "require('node:fs').writeFileSync(process.argv[2], 'built');";

async function learn(scripts, { files, wishes = {}, given } = {}) {
  const root = createFolder({
    'package.json': JSON.stringify({
      name: 'shop',
      scripts: typeof scripts === 'string' ? { test: scripts } : scripts,
    }),
    'write.js': WRITES,
    ...files,
  });
  fs.mkdirSync(path.join(root, 'node_modules/.bin'), { recursive: true });
  for (const name of PROGRAMS) {
    const text = '#!/usr/bin/env node\nprocess.exit(7);';
    fs.writeFileSync(path.join(root, 'node_modules/.bin', name), text, { mode: 0o755 });
  }
  const choice = await chooseRunner(root, wishes);
  const suites = choice.suites.map((suite) => {
    const { config, ...request } = requestOf(suite, {
      root,
      filters: [],
      runnerArgs: [],
      ...given,
    });
    const { name, plugin, variables } = suite;
    return {
      ...request,
      name,
      runner: plugin.name,
      config: config && path.relative(root, config),
      variables,
    };
  });
  return { ...choice, root, suites };
}

describe('the runner gets from the script', () => {
  test.each([
    ['vitest --config unit.ts run src --coverage', { config: 'unit.ts', filters: ['src'] }],
    [
      'jest --config ./scripts/jest.js --coverage --ci src --watchAll=false -u -t "a b"',
      { config: 'scripts/jest.js', filters: ['src'], runnerArgs: ['--ci', '-t', 'a b'] },
    ],
    [
      'jest --reporters default jest-junit --selectProjects a b --bail 2',
      {
        filters: [],
        runnerArgs: ['--selectProjects', 'a', 'b'],
        variables: { npm_package_name: 'shop' },
      },
    ],
    [
      'NODE_OPTIONS=--no-warnings A="$npm_package_name 2" vitest run --reporter verbose unit 2>&1 | tee log',
      {
        runner: 'vitest',
        filters: ['unit'],
        variables: { A: 'shop 2', NODE_OPTIONS: '--no-warnings' },
      },
    ],
    [
      'cd test && node --expose-gc ../node_modules/.bin/mocha -R dot --recursive a',
      {
        name: 'test',
        runner: 'mocha',
        nodeFlags: expect.arrayContaining(['--expose-gc']),
        filters: ['a'],
        runnerArgs: ['--recursive'],
      },
    ],
    [
      'node --test --disallow-code-generation-from-strings test/*.js',
      {
        runner: 'node',
        nodeFlags: expect.arrayContaining(['--disallow-code-generation-from-strings']),
        filters: ['test/a.js', 'test/b.js'],
      },
    ],
    [
      'react-scripts test --env=node',
      {
        runner: 'jest',
        launcher: [expect.stringMatching(/react-scripts$/), 'test'],
        runnerArgs: ['--env=node'],
      },
    ],
  ])('%s', async (line, expected) => {
    const files = { 'test/a.js': '', 'test/b.js': '' };
    expect(await learn(line, { files })).toMatchObject({ suites: [expected], notice: undefined });
  });

  test('what other scripts pass on, without their linters and type checks', async () => {
    const scripts = {
      pretest: 'tsc',
      test: 'npm run lint && npm run unit -- --ci',
      lint: 'eslint . && node missing.js',
      unit: 'TZ=UTC jest -c unit.js',
    };
    const files = { 'tsconfig.json': '{ "compilerOptions": { "noEmit": true } }' };
    expect(await learn(scripts, { files })).toMatchObject({
      suites: [{ config: 'unit.js', runnerArgs: ['--ci'], variables: { TZ: 'UTC' } }],
      notice: undefined,
      build: undefined,
    });
  });

  test('nothing that the user has given', async () => {
    const given = { config: 'own.js', filters: ['b'], runnerArgs: ['--testNamePattern=y'] };
    expect((await learn('jest -c x.js a -t x --ci', { given })).suites).toMatchObject([
      { config: 'own.js', filters: ['b'], runnerArgs: ['--testNamePattern=y', '--ci'] },
    ]);
  });
});

describe('a script', () => {
  test('may have several suites, of which a runner or a filter keeps one kind', async () => {
    const line = 'vitest && jest -i && ava --watch && node smoke.js && playwright test';
    const files = { 'smoke.js': '' };
    const { suites, notice } = await learn(line, { files });
    expect(
      suites.map(({ name, runner, launcher = [] }) => [
        name,
        runner,
        ...launcher.map((word) => path.basename(word)),
      ]),
    ).toEqual([
      ['.', 'vitest'],
      ['. #2', 'jest'],
      ['. #3', 'command', 'ava'],
      ['. #4', 'command', 'smoke.js'],
    ]);
    expect(notice).toContain('leaves out "playwright test"');
    const kept = async (wishes) =>
      (await learn(line, { files, wishes })).suites.map(({ runner }) => runner);
    expect([await kept({ runner: 'jest' }), await kept({ isNarrowed: true })]).toEqual([
      ['jest'],
      ['vitest'],
    ]);
  });

  test("builds in a copy, and gives the user's paths", async () => {
    const { root, build, suites } = await learn(
      'node write.js built.js && node write.js .made.js && HERE=$PWD/a jest',
    );
    expect(fs.existsSync(path.join(root, 'built.js'))).toBe(false);
    expect(suites[0].variables.HERE).toBe(path.join(root, 'a'));
    expect([
      build.isStale,
      ...['built.js', 'write.js'].map((name) => build.isOutput(path.join(root, name))),
    ]).toEqual([true, true, false]);
  });

  test('that fails before a later suite is reported', async () => {
    const { suites, notice } = await learn('jest && echo no database && exit 1 && vitest');
    expect([suites.length, notice]).toEqual([
      1,
      expect.stringMatching(/missed a suite.*\nno database$/s),
    ]);
  });

  test("that fails before any runner gives way to the project's own", async () => {
    const files = { 'jest.config.js': '' };
    const { suites, notice } = await learn('echo bad style && exit 1 && jest', { files });
    expect(suites).toMatchObject([{ runner: 'jest' }]);
    expect(notice).toMatch(/fails even without its tests.*\nbad style$/s);
  });

  test('runs whole if its own program tests a runner', async () => {
    const check = `const { status } = require('node:child_process').spawnSync('mocha');
      process.exit(status === 7 ? 0 : 1);`;
    const { suites } = await learn('node check.js', { files: { 'check.js': check } });
    expect(suites).toMatchObject([{ runner: 'command', launcher: undefined }]);
  });

  test('is that of each package where the root has none', async () => {
    const files = {
      'package.json': '{ "workspaces": ["packages/*"] }',
      'packages/a/package.json': '{ "name": "a", "scripts": { "test": "jest" } }',
      'packages/b/package.json': '{ "name": "b" }',
      'packages/c/package.json': '{ "name": "c", "scripts": { "test": "vitest" } }',
    };
    const { root, suites } = await learn({}, { files, given: { filters: ['packages/c', 'cart'] } });
    expect(suites).toMatchObject([
      { name: 'packages/a', runner: 'jest' },
      { name: 'packages/c', runner: 'vitest', filters: [`${root}/packages/c`, 'cart'] },
    ]);
  });

  test("must exist if it is named, and is not npm's placeholder", async () => {
    await expect(learn('jest', { wishes: { testScript: 'u' } })).rejects.toThrow('no script "u"');
    await expect(learn('echo "Error: no test specified" && exit 1')).rejects.toThrow(
      '--test-command',
    );
  });
});

test("npm runs the script where the lockfile's package manager cannot", async () => {
  const files = { 'yarn.lock': '__metadata:\n', '.yarnrc.yml': 'yarnPath: missing.cjs\n' };
  expect(await learn('TZ=UTC jest', { files })).toMatchObject({
    suites: [{ runner: 'jest', variables: { TZ: 'UTC' } }],
    notice: undefined,
  });
});

test("a runner with its own NODE_OPTIONS is seen, though a task runner puts Node's folder first", async () => {
  const { suites } = await learn({
    test: `PATH="${path.dirname(process.execPath)}:$PATH" npm run unit`,
    unit: 'NODE_OPTIONS=--no-warnings jest',
  });
  expect(suites).toMatchObject([{ runner: 'jest', variables: { NODE_OPTIONS: '--no-warnings' } }]);
  expect(suites[0].variables.PATH).not.toContain('flipmut-script');
});
