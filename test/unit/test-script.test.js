import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { chooseRunner } from '../../src/config/plugins.ts';
import { variablesOf, withScriptArguments } from '../../src/config/script/request.ts';
import { createFolder } from '../support/project.js';

async function read(scripts, { files, manifest, wishes = {}, given } = {}) {
  const root = createFolder({
    'package.json': JSON.stringify({
      name: 'shop',
      scripts: typeof scripts === 'string' ? { test: scripts } : scripts,
      ...manifest,
    }),
    ...files,
  });
  const { plugin, ...choice } = await chooseRunner(root, wishes);
  const request = { root, filters: [], runnerArgs: [], ...choice, ...given };
  const { config, filters, runnerArgs } = withScriptArguments(plugin, request);
  return {
    ...choice,
    runner: plugin.name,
    config: config && path.relative(root, config),
    filters,
    runnerArgs,
    env: variablesOf(request),
  };
}

describe('the runner gets from the script', () => {
  test.each([
    [
      'jest --config ./scripts/jest.js --coverage --ci src --watchAll=false -u -t "a b"',
      { config: 'scripts/jest.js', filters: ['src'], runnerArgs: ['--ci', '-t', 'a b'] },
    ],
    [
      'jest --reporters default jest-junit --selectProjects a b --bail 2',
      { filters: [], runnerArgs: ['--selectProjects', 'a', 'b'] },
    ],
    [
      'vitest run --reporter verbose --coverage unit --project=a 2>&1 | tee log',
      { runner: 'vitest', filters: ['unit'], runnerArgs: ['--project=a'] },
    ],
    [
      `A=1 cross-env B="$A 2" C='$A' D=\${NOT_SET:-4} npx -y jest@29`,
      { runner: 'jest', env: { A: '1', B: '1 2', C: '$A', D: '4' } },
    ],
    [
      'node --expose-gc --experimental-vm-modules ./node_modules/jest/bin/jest.js',
      { runner: 'jest', script: { nodeFlags: ['--expose-gc', '--experimental-vm-modules'] } },
    ],
    ['yarn node --expose-gc $(yarn bin jest) -i', { runner: 'jest', runnerArgs: ['-i'] }],
    ['cd test && export A=1 && pnpm exec vitest', { script: { cwd: 'test' }, env: { A: '1' } }],
    ['dotenv -e .env.test -- vitest', { env: { FROM_FILE: 'a b' } }],
    [
      'nyc --reporter lcov mocha -R dot --recursive test -r ./setup.js',
      { runner: 'mocha', filters: ['test'], runnerArgs: ['--recursive', '-r', './setup.js'] },
    ],
    [
      `c8 node --import tsx --test --test-reporter spec test/**/*.js 'more/*.js'`,
      { runner: 'node', runnerArgs: ['--import', 'tsx'], filters: ['test/a/b.js', 'more/*.js'] },
    ],
    ['tsx --test', { runner: 'node', script: { program: 'tsx' } }],
  ])('%s', async (line, expected) => {
    const files = { '.env.test': '\uFEFFFROM_FILE="a b"\r\n', 'test/a/b.js': '', 'test/c.js': '' };
    expect(await read(line, { files })).toMatchObject({ ...expected, notice: undefined });
  });

  test.each([
    'npm run lint && npm run -s test:unit --silent -- --ci',
    'yarn test:unit --ci',
    'run-s lint "test:* -- --ci"',
    'node --run test:unit -- --ci',
  ])('what it calls: %s', async (line) => {
    const scripts = {
      pretest: 'tsc --noEmit',
      test: line,
      lint: 'eslint . && node check.js',
      'test:types': 'tsc -p types',
      'test:unit': 'TZ=UTC jest -c unit.js',
    };
    expect(await read(scripts)).toMatchObject({
      config: 'unit.js',
      runnerArgs: ['--ci'],
      env: { TZ: 'UTC' },
      notice: undefined,
    });
  });

  test('nothing that the user has given', async () => {
    const given = { config: '/own.js', filters: ['b'], runnerArgs: ['--testNamePattern=y'] };
    const { config, filters, runnerArgs } = await read('jest -c x.js a -t x --ci', { given });
    expect([path.basename(config), filters, runnerArgs]).toEqual([
      'own.js',
      ['b'],
      ['--testNamePattern=y', '--ci'],
    ]);
  });

  test('no value that would end up in a report', async () => {
    const { script, env } = await read('KEY=$HOME jest');
    expect([script.variables, env.KEY]).toEqual([['KEY=$HOME'], process.env.HOME]);
  });
});

describe('the whole command', () => {
  test.each([
    ['xo && c8 ava --watch && tsd', 'ava'],
    ['react-scripts test', 'react-scripts test --watchAll=false'],
    ['tsc && uvu && node smoke.js && flipmut && cypress run', 'uvu && node smoke.js'],
    ['ng test', 'ng test --watch=false'],
    ['cross-env A="b c" node test.js', '( export A="b c" && node test.js )'],
    ['tape test/*.js | tap-spec', '( tape test/*.js | tap-spec )'],
    ['ava && vitest', 'ava && vitest --run'],
    ['for f in t/*; do node $f; done', '( for f in t/*; do node $f; done )'],
  ])('of %s is %s', async (line, testCommand) => {
    const files = { 'tsconfig.json': '{ "compilerOptions": { "noEmit": true } }' };
    expect(await read(line, { files })).toMatchObject({ runner: 'command', testCommand });
  });

  test.each([
    ["require('../dist/a.js')", 'tsc && jest'],
    ["import a from '..'", 'tsc && jest'],
    ["import a from 'shop'", 'tsc && jest'],
    ["spawn('node', ['dist/cli.js'])", 'tsc && jest'],
    ["import a from '../src/a'; ignore('dist')", undefined],
  ])('with a build and a test that has %s is %s', async (text, expected) => {
    const { testCommand, notice } = await read(
      { pretest: 'npm run build', build: 'tsc', test: 'jest' },
      { manifest: { main: './dist/a.js' }, files: { 'test/a.test.js': text } },
    );
    expect(testCommand).toBe(expected);
    expect(notice).toMatch(expected ? 'use the build (test/a.test.js)' : 'leaves out "tsc"');
  });

  test('is not needed for a suite that only repeats the first on a build', async () => {
    expect(await read('vitest run && tsup && vitest run -c built.js')).toMatchObject({
      runner: 'vitest',
      config: undefined,
      notice: expect.stringContaining('leaves out "tsup", "vitest run -c built.js"'),
    });
  });

  test('is not needed for several suites, unless the first is unknown', async () => {
    const line = 'vitest && jest -i && ava && tsup && mocha';
    expect(await read(line)).toMatchObject({
      runner: 'vitest',
      laterSuites: [
        { runner: 'jest', script: { args: ['-i'] } },
        { runner: 'command', testCommand: 'ava' },
      ],
      notice: expect.stringContaining('leaves out "tsup", "mocha"'),
    });
    expect((await read(line, { wishes: { isNarrowed: true } })).laterSuites).toBeUndefined();
  });

  test('gives way to a named runner or script', async () => {
    const scripts = { test: 'vitest && jest -i', unit: 'mocha' };
    expect((await read(scripts, { wishes: { runner: 'jest' } })).runnerArgs).toEqual(['-i']);
    expect((await read(scripts, { wishes: { testScript: 'unit' } })).runner).toBe('mocha');
    await expect(read(scripts, { wishes: { testScript: 'u' } })).rejects.toThrow('no script "u"');
  });

  test("is not made of npm's placeholder", async () => {
    await expect(read('echo "Error: no test specified" && exit 1')).rejects.toThrow(
      '--test-command',
    );
  });
});
