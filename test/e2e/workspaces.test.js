// A workspace whose packages have their own runners and configs, run from its root.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { createFolder, createProject } from '../support/project.js';
import { toolchains } from '../support/toolchains.js';

const OPERATORS = '--operators=comparison-boundary';
const manifest = (name, test, more) => JSON.stringify({ name, scripts: { test }, ...more });
const AGE = `exports.isAdult = (age) => age >= 18;
exports.isSenior = (age) => age >= 65;
exports.isChild = (age) => age < 13;`;

function createWorkspace(files) {
  const project = createProject(toolchains.vitest4, {
    'vitest.config.mjs': undefined,
    'package.json': manifest('root', 'npm test --workspaces', {
      private: true,
      workspaces: ['packages/*'],
    }),
    'packages/age/package.json': manifest('age', 'LIMIT=18 jest', {
      main: 'src/age.js',
      jest: { transform: {} },
    }),
    'packages/age/src/age.js': AGE,
    'packages/age/age.test.js': `const { isAdult, isChild } = require('./src/age.js');
      test('ages', () => { expect([isAdult(Number(process.env.LIMIT)), isChild(5)]).toEqual([true, true]); });`,
    'packages/shop/package.json': manifest('shop', 'vitest run', {
      type: 'module',
      dependencies: { age: '*' },
    }),
    'packages/shop/vitest.config.js': `import fs from 'node:fs';
      if (process.env.STARTS) fs.appendFileSync(process.env.STARTS, 'shop\\n');
      export default { test: { globals: true, setupFiles: './setup.js' } };`,
    'packages/shop/setup.js': 'globalThis.senior = 65;',
    'packages/shop/src/price.js': `import { isSenior } from 'age';
export const isFree = (age, total) => isSenior(age) || total > 100;`,
    'packages/shop/price.test.js': `import { isFree } from './src/price.js';
      test('prices', () => {
        expect(process.cwd()).toMatch(/shop$/);
        expect([isFree(senior, 0), isFree(30, 100)]).toEqual([true, false]);
      });`,
    ...files,
  });
  fs.symlinkSync('../packages/age', path.join(project.root, 'node_modules/age'));
  return project;
}

const VERDICTS = {
  '>= → >': 'Killed',
  '>= → > #2': 'Killed',
  '< → <=': 'Survived',
  '> → >=': 'Killed',
};

test("each package's suite runs warm on its own runner, and kills another package's mutants", async () => {
  const project = createWorkspace();
  const { verdicts, mutants, tests, profile, invocation } = await project.mutate([
    OPERATORS,
    '--concurrency=2',
  ]);
  expect(verdicts).toEqual(VERDICTS);
  const killer = tests.find(({ id }) => id === mutants['>= → > #2'].killedBy[0]);
  expect([killer.file, profile.tiers.plain.count, invocation.packages]).toEqual([
    'packages/shop/price.test.js',
    0,
    ['packages/age', 'packages/shop'],
  ]);
  expect((await project.flipmut(['verify'])).stdout).toContain('4 of 4 verdicts agree');
});

test('a change starts only the suites that it concerns', async () => {
  const project = createWorkspace({
    'packages/shop/src/price.js':
      'export const isFree = (age, total) => age === 65 || total > 100;',
  });
  const env = { STARTS: path.join(project.root, 'node_modules/starts') };
  await project.mutate([OPERATORS], { env });
  fs.writeFileSync(env.STARTS, '');
  project.write({ 'packages/age/src/age.js': AGE.replace('< 13', '< 6') });
  const { verdicts } = await project.mutate([OPERATORS], { env });
  expect([verdicts['> → >='], project.read('node_modules/starts')]).toEqual(['Killed', '']);

  project.write({
    'packages/shop/more.test.js':
      "import './src/price.js'; test('fails', () => { throw new Error('new file'); });",
  });
  expect(await project.flipmut([OPERATORS], { env })).toMatchObject({
    code: 3,
    stderr: expect.stringContaining('new file'),
  });
});

test("a source meets another package's tests through its build, which the user's tree lacks", async () => {
  const project = createWorkspace({
    'packages/age/package.json': manifest('age', 'node build.js && LIMIT=18 jest', {
      main: 'dist/age.js',
      jest: { transform: {} },
    }),
    'packages/age/build.js': "require('node:fs').cpSync('src', 'dist', { recursive: true });",
  });
  const before = project.snapshot();
  const { verdicts, profile } = await project.mutate([OPERATORS]);
  expect(verdicts).toEqual(VERDICTS);
  expect(profile.tiers.flip.count + profile.tiers.reload.count).toBeGreaterThan(0);
  expect(project.snapshot()).toEqual(before);
});

test.each([
  ['the script makes', 'npm run build && vitest run', undefined],
  ['only its own script makes', 'vitest run', ['.']],
])('a source meets tests that load nothing but a build which %s', async (_, script, builds) => {
  const source =
    'export const isAdult = (age) => age >= 18;\nexport const isChild = (age) => age < 13;';
  const project = createProject(toolchains.vitest4, {
    'package.json': JSON.stringify({
      type: 'module',
      scripts: { build: 'node build.cjs', test: script },
    }),
    'build.cjs': "require('node:fs').cpSync('src', 'dist', { recursive: true });",
    'src/age.js': source,
    'dist/age.js': source,
    'age.test.js': `import { isAdult, isChild } from './dist/age.js';
      test('ages', () => { expect([isAdult(18), isChild(5)]).toEqual([true, true]); });`,
  });
  const before = project.snapshot();
  const { verdicts, invocation } = await project.mutate([OPERATORS, '--mutate=src/age.js']);
  expect(verdicts).toEqual({ '>= → >': 'Killed', '< → <=': 'Survived' });
  expect(invocation.builds).toEqual(builds);
  expect(project.snapshot()).toEqual(before);
  expect((await project.flipmut(['verify'])).stdout).toContain('2 of 2 verdicts agree');
});

test('a build that no test uses runs once, when the script is learnt', async () => {
  const log = path.join(createFolder(), 'builds');
  const project = createProject(toolchains.vitest4, {
    'package.json': manifest('age', 'node build.js && node --test age.test.js'),
    'build.js': `require('node:fs').cpSync('src', 'dist', { recursive: true });
      require('node:fs').appendFileSync(${JSON.stringify(log)}, 'built;');`,
    'src/age.js': 'exports.isAdult = (age) => age >= 18;',
    'age.test.js': "require('node:assert')(require('./src/age.js').isAdult(18));",
  });
  expect((await project.mutate([OPERATORS])).verdicts).toEqual({ '>= → >': 'Killed' });
  expect(fs.readFileSync(log, 'utf8')).toBe('built;');
});

test("a package with Node's test runner gets plain runs, and the others stay warm", async () => {
  const project = createWorkspace({
    'packages/age/package.json': manifest('age', 'node --test', { main: 'src/age.js' }),
    'packages/age/age.test.js': `const { isAdult, isChild } = require('./src/age.js');
      require('node:assert')(isAdult(18) && isChild(5));`,
  });
  const { verdicts, profile } = await project.mutate([OPERATORS]);
  expect(verdicts).toEqual(VERDICTS);
  expect(profile.tiers.plain.count).toBeGreaterThan(0);
  expect(profile.tiers.flip.count + profile.tiers.reload.count).toBeGreaterThan(0);
});
