import { execSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { ageCheck, createFolder, createProject, onEveryVersion } from '../support/project.js';
import { toolchains } from '../support/toolchains.js';

const STRINGS = '--operators=string-literal';
const BOTH = { '"seen" → ""': 'Killed', '"spare" → ""': 'Survived' };
const { jest30 } = toolchains;
const ON = { env: { FLIPMUT: '1' } };

const commonJs = {
  'lib/a.js': 'exports.words = () => ["seen", "spare"];',
  'spec/a.test.js':
    "test('words', () => { expect(require('../lib/a').words()[0]).toBe('seen'); });",
};
const typeScript = {
  'src/a.ts': 'export const words = (): ("seen" | "spare")[] => ["seen", "spare"];',
  'a.test.ts':
    "import { words } from './src/a'; test('words', () => { expect(words()[0]).toBe('seen'); });",
  'tsconfig.json': '{ "compilerOptions": { "strict": true, "types": [] } }',
};

onEveryVersion((toolchain) => {
  test('the reporter runs after the summary, follows the filters and sets the exit code', async () => {
    const reporters = ['default', ['flipmut/jest', { operators: 'comparison', threshold: 99 }]];
    const project = createProject(
      toolchain,
      { ...ageCheck, 'other.test.js': "import './src/age.js'; test('minor too', () => {});" },
      { jest: { reporters } },
    );
    expect(await project.runner()).toMatchObject({
      code: 0,
      output: expect.not.stringContaining('mutant'),
    });
    const { code, output } = await project.runner(['age.test', '-t', 'minor'], ON);
    expect(output).toMatch(/Ran all test suites[^]*1 test passed 3 runs[^]*Score: 25\.0%/);
    expect(code).toBe(1);
    project.write({ 'src/age.js': 'export const isAdult = () => 1;' });
    expect(await project.runner([], ON)).toMatchObject({ code: 3 });
  });

  test('no transform, with the tests in other roots than the sources', async () => {
    const project = createProject(toolchain, commonJs, {
      jest: { transform: {}, roots: ['spec'] },
    });
    expect((await project.mutate([STRINGS])).verdicts).toEqual(BOTH);
  });

  test('native ESM, from an ESM config that init has edited', async () => {
    const project = createProject(toolchain, {
      'package.json':
        '{ "type": "module", "scripts": { "test": "node --experimental-vm-modules node_modules/.bin/jest" } }',
      'jest.config.json': undefined,
      'jest.config.js': 'export default { transform: {} };',
      'src/a.js': 'import { first } from \'./b.cjs\'; export const words = () => [first, "spare"];',
      'src/b.cjs': 'const first = "seen"; module.exports = { first };',
      'a.test.js':
        "test('words', async () => { expect((await import('./src/a.js')).words()[0]).toBe('seen'); });",
    });
    expect((await project.mutate([`${STRINGS},object-literal`])).verdicts).toEqual({
      ...BOTH,
      '{ first } → {}': 'Killed',
    });
    await project.flipmut(['init']);
    expect(
      await project.runner([], { env: { ...ON.env, NODE_OPTIONS: '--experimental-vm-modules' } }),
    ).toMatchObject({ code: 0, stdout: expect.stringContaining('Score:') });
  });

  test('a project with no test to run gets no global set-up', async () => {
    const project = createProject(toolchain, {
      'jest.config.json': JSON.stringify({
        projects: [
          { transform: {}, testMatch: ['**/a.test.js'] },
          { transform: {}, testMatch: ['**/live.test.js'], globalSetup: './live.js' },
        ],
      }),
      'live.js': "module.exports = () => { throw new Error('no database'); };",
      'lib/a.js': 'exports.one = () => "one";',
      'a.test.js': "test('one', () => { expect(require('./lib/a').one()).toBe('one'); });",
      'live.test.js': "test('live', () => {});",
    });
    const { verdicts, warnings } = await project.mutate([STRINGS, '--mutate=lib', 'a.test']);
    expect(verdicts).toEqual({ '"one" → ""': 'Killed' });
    expect(warnings.join()).not.toContain('no database');
  });

  test('projects, mapped names, set-up files, global set-up, custom environments and pragmas', async () => {
    const shared = {
      transform: {},
      moduleNameMapper: { '^@/(.*)': '<rootDir>/lib/$1' },
      setupFiles: ['./before.js'],
      setupFilesAfterEnv: ['./after.js'],
    };
    const project = createProject(toolchain, {
      'jest.config.json': JSON.stringify({
        globalSetup: './global.js',
        collectCoverage: true,
        coverageThreshold: { global: { statements: 100 } },
        projects: [
          {
            ...shared,
            displayName: 'custom',
            testMatch: ['**/custom.test.js'],
            testEnvironment: './environment.js',
          },
          { ...shared, displayName: 'dom', testMatch: ['**/dom.test.js'] },
        ],
      }),
      'global.js': "module.exports = async () => { process.env.FROM_GLOBAL = 'global'; };",
      'before.js': "globalThis.before = 'before';",
      'after.js':
        'expect.extend({ toBeWord: (word) => ({ pass: word.length > 0, message: () => "empty" }) });',
      'environment.js': `module.exports = class extends require('jest-environment-node').TestEnvironment {
          async setup() { await super.setup(); this.global.custom = 'custom'; }
          handleTestEvent({ name, test }) { if (name === 'test_start') this.global.current = test.name; }
        };`,
      'lib/a.js': 'exports.one = () => "one"; exports.two = () => "two"; exports.never = () => 0;',
      'custom.test.js': `test('custom', () => {
          expect([before, custom, current, process.env.FROM_GLOBAL]).toEqual(['before', 'custom', 'custom', 'global']);
          expect(require('@/a').one()).toBeWord();
        });`,
      'dom.test.js': `/** @jest${'-'}environment jsdom */ test('dom', () => { expect(document.title + require('@/a').two()).toBeWord(); });`,
    });
    const { verdicts, profile } = await project.mutate([STRINGS]);
    expect([verdicts, profile.freshFiles.map(({ file }) => file)]).toEqual([
      { '"one" → ""': 'Killed', '"two" → ""': 'Killed' },
      ['custom.test.js'],
    ]);
    expect(Object.values((await project.mutate([STRINGS, '--project=dom'])).verdicts)).toEqual([
      'NoCoverage',
      'Killed',
    ]);
    expect(project.has('coverage')).toBe(false);
  });
}, 'jest');

test.each([
  ['ts-jest, where the mutants have type errors', { '\\.ts$': 'ts-jest' }],
  ['@swc/jest', { '\\.ts$': '@swc/jest' }],
])('%s', async (_name, transform) => {
  const project = createProject(jest30, typeScript, { jest: { transform } });
  expect((await project.mutate([STRINGS])).verdicts).toEqual(BOTH);
  expect(await project.flipmut(['verify', '--status=Survived'])).toMatchObject({ code: 0 });
});

test('ts-jest compiles the text it is given, also of a file that its tsconfig leaves out', async () => {
  const project = createProject(
    jest30,
    {
      ...typeScript,
      'a.test.ts':
        "test('words', () => {\n  expect(require('./src/a').words()[0]).toBe('seen');\n});\n",
      'other.ts': 'export {};',
      'tsconfig.json': '{ "compilerOptions": { "types": [] }, "include": ["other.ts"] }',
    },
    { jest: { transform: { '\\.ts$': ['ts-jest', { diagnostics: false }] } } },
  );
  expect((await project.mutate([STRINGS, '--mutate=src/a.ts'])).verdicts).toEqual(BOTH);
  const { stdout } = await project.flipmut(['suggest', '--json', STRINGS, '--mutate=src/a.ts']);
  expect(JSON.parse(stdout)).toMatchObject({ undetected: 1, killed: 1 });
});

test('a source whose transformer reads the file itself gets plain runs', async () => {
  const transformer = `exports.process = (_text, file) => ({ code: require('fs').readFileSync(file, 'utf8') });`;
  const project = createProject(
    jest30,
    { ...commonJs, 'transformer.cjs': transformer },
    { jest: { transform: { 'lib.a\\.js$': './transformer.cjs' } } },
  );
  expect((await project.mutate([STRINGS, '--mutate=lib/a.js'])).verdicts).toEqual(BOTH);
});

test("babel-jest with the project's Babel config, and Testing Library's automatic cleanup", async () => {
  const { verdicts, profile } = await createProject(jest30, {
    'jest.config.json': '{ "testEnvironment": "jsdom" }',
    'babel.config.json': '{ "plugins": ["@babel/plugin-transform-modules-commonjs"] }',
    'src/a.js':
      'import { createElement } from \'react\'; export const View = () => createElement(\'p\', { title: "spare" }, "seen");',
    'a.test.js': `import { createElement } from 'react'; import { render, screen } from '@testing-library/react'; import { View } from './src/a';
      test.each([1, 2])('renders %i', () => { render(createElement(View)); expect(screen.getByText('seen').tagName).toBe('P'); });`,
  }).mutate([STRINGS]);
  expect(verdicts).toMatchObject(BOTH);
  expect(profile.freshFiles).toEqual([]);
});

test('the handlers that Jest leaves behind when a file fails to load do not pile up', async () => {
  const log = path.join(createFolder(), 'counts');
  const project = createProject(
    toolchains.jest30,
    {
      'src/a.js':
        'if (false) throw new Error();\nexport const all = () => [true, true, true, true];',
      'a.test.js':
        "import { all } from './src/a.js'; test('all', () => { expect(all()).not.toContain(false); });",
      'environment.js': `module.exports = class extends require('jest-environment-node').TestEnvironment {
        handleTestEvent() { require('fs').appendFileSync(${JSON.stringify(log)}, process.listenerCount('rejectionHandled') + ' '); }
      };`,
    },
    { jest: { testEnvironment: './environment.js' } },
  );
  const { counts } = await project.mutate(['--mutate=src/a.js', '--operators=boolean-literal']);
  expect(counts.Killed).toBe(5);
  expect(Math.max(...fs.readFileSync(log, 'utf8').split(' '))).toBeLessThanOrEqual(1);
});

test('a script that looks for open handles runs one test file at a time', async () => {
  const testFile = `import './src/age.js';
    test('first worker', () => { expect(process.env.JEST_WORKER_ID).toBe('1'); });`;
  const project = createProject(toolchains.jest30, {
    'package.json': JSON.stringify({ scripts: { test: 'jest --detectOpenHandles' } }),
    'src/age.js': ageCheck['src/age.js'],
    'a.test.js': testFile,
    'b.test.js': testFile,
  });
  const { stdout } = await project.flipmut(['--json', '--sample=1']);
  expect(JSON.parse(stdout).warnings).toEqual([]);
});

test('the reporter keeps to the test files that --onlyChanged has chosen', async () => {
  const reporters = ['default', ['flipmut/jest', { operators: 'comparison' }]];
  const files = { ...ageCheck, '.gitignore': 'node_modules' };
  const project = createProject(jest30, files, { jest: { reporters } });
  const commit = 'git -c user.name=a -c user.email=a@example.invalid commit -qm first';
  execSync(`git init -q && git add . && ${commit}`, { cwd: project.root });
  project.write({ 'new.test.js': "import './src/age.js'; test('new', () => {});" });
  const { output } = await project.runner(['--onlyChanged'], ON);
  expect(output).toMatch(/^1 test passed[^]*Score: 0\.0%/m);
});
