import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { createProject, onBothRunners, onEitherRunner } from '../support/project.js';

const AGES = `test('ages', () => { expect([isAdult(17), isAdult(18)]).toEqual([false, true]); });`;
const SENIORS = `test('seniors', () => { expect(isSenior(70)).toBe(true); });`;
const testFile = (...tests) =>
  [`import { isAdult, isSenior } from './src/age.js';`, ...tests].join('\n');

function committed(toolchain, files, config) {
  const project = createProject(
    toolchain,
    { '.gitignore': 'node_modules\nreports\n', ...files },
    config,
  );
  const git = (args) => execFileSync('git', args.split(' '), { cwd: project.root });
  [
    'init -qb main',
    'add -A',
    '-c user.name=t -c user.email=t@example.com commit -qm first',
  ].forEach(git);
  return project;
}

/** The boundary of `isSenior` is an old gap. */
const ages = (toolchain) =>
  committed(toolchain, {
    'src/age.js':
      'export const isAdult = (age) => age >= 18;\nexport const isSenior = (age) => age >= 65;\n',
    'age.test.js': testFile(AGES, SENIORS),
  });

const GATE = ['--since=main', '--fail-on=P1', '--only-new', '--reporter=agent', '--spot-checks=0'];
async function gateWithoutCache(project, operators = 'comparison-boundary') {
  fs.rmSync(path.join(project.root, '.flipmut'), { recursive: true, force: true });
  return project.flipmut([...GATE, `--operators=${operators}`, '--concurrency=1']);
}

onBothRunners((toolchain) => {
  test('with no known list and no cache, a lost kill fails the gate and an old gap does not', async () => {
    const project = ages(toolchain);
    project.write({
      'src/age.js': `// Moves the lines.\n${project.read('src/age.js')}`,
      'age.test.js': testFile(AGES.replace('isAdult(18)', 'isAdult(30)'), SENIORS),
    });
    const before = project.snapshot();
    const { code, stdout } = await gateWithoutCache(project);
    expect([code, stdout.match(/src\/age\.js:\d+/g)]).toEqual([1, ['src/age.js:2']]);
    expect(project.snapshot()).toEqual(before);

    project.write({ 'age.test.js': testFile(AGES, SENIORS.replace('70', '80')) });
    expect(await gateWithoutCache(project)).toMatchObject({
      code: 0,
      stdout: 'flipmut PASS: 2 mutants judged.\n',
    });
  });
});

onEitherRunner((toolchain) => {
  test('a gap that the base commit cannot be asked about fails the gate', async () => {
    const project = ages(toolchain);
    const config = toolchain.runner === 'jest' ? 'jest.config.json' : 'vitest.config.mjs';
    const sound = project.read(config);
    project.write({ [config]: '{ broken' });
    const author = ['-c', 'user.name=t', '-c', 'user.email=t@example.com'];
    execFileSync('git', [...author, 'commit', '-qam', 'second'], { cwd: project.root });
    project.write({ [config]: sound, 'age.test.js': testFile(SENIORS) });
    const { code, output } = await project.flipmut(GATE.filter((flag) => !flag.includes('agent')));
    expect(code).toBe(1);
    expect(output).toContain("the base commit's tests do not run");
  });

  test('a test file that is moved out of the suite fails the gate for what it detected', async () => {
    const project = ages(toolchain);
    project.write({
      'age.test.js': undefined,
      'age.off.js': testFile(AGES, SENIORS),
      'other.test.js': `test('other', () => {});`,
    });
    const { code, stdout } = await gateWithoutCache(project, 'comparison-boundary,return-value');
    expect(code).toBe(1);
    expect(stdout).toContain('No test calls `isAdult`');
  });

  test('a test that returns early fails the gate for code that it imported through an alias', async () => {
    const adults = `import { isAdult } from '@/age';\n${AGES}`;
    const project = committed(
      toolchain,
      {
        'src/age.js': 'export const isAdult = (age) => age >= 18;\n',
        'age.test.js': adults,
      },
      {
        vitest: { alias: { '@': '/src' } },
        jest: { moduleNameMapper: { '^@/(.*)': '<rootDir>/src/$1' } },
      },
    );
    project.write({ 'age.test.js': adults.replace('expect(', 'return; expect(') });
    const { code, stdout } = await gateWithoutCache(project);
    expect([code, stdout]).toEqual([1, expect.stringContaining('src/age.js:1')]);
  });

  test('a test that is added last costs nothing, and one that masks a later test fails the gate', async () => {
    const head = `import { open, close } from './src/door.js';\nconst bell = { ring: $mock.fn() };`;
    const opens = `test('opens', () => { open(bell); expect(bell.ring).toHaveBeenCalled(); });`;
    const closes = `test('closes', () => { close(bell); });`;
    const project = committed(toolchain, {
      'src/door.js':
        'export function open(bell) {\n  bell.ring();\n}\nexport function close(bell) {\n  bell.ring();\n}\n',
      'door.test.js': [head, opens].join('\n'),
    });
    project.write({ 'door.test.js': [head, opens, closes].join('\n') });
    expect((await gateWithoutCache(project, 'all')).stdout).toBe(
      'flipmut PASS: 0 mutants judged.\n',
    );
    project.write({ 'door.test.js': [head, closes, opens].join('\n') });
    const { code, stdout } = await gateWithoutCache(project, 'all');
    expect([code, stdout.match(/when `\w+` does nothing/g)]).toEqual([
      1,
      ['when `open` does nothing'],
    ]);
  });

  test('with a known list and a cache, a test added in between brings in only the later kills', async () => {
    const project = ages(toolchain);
    const operators = '--operators=comparison,comparison-boundary';
    await project.flipmut(['known', '--update', operators, '--spot-checks=0']);
    project.write({
      'age.test.js': testFile(AGES, `test('new', () => { isAdult(1); });`, SENIORS),
    });
    expect((await project.flipmut([...GATE, operators])).stdout).toBe(
      'flipmut PASS: 1 mutant judged.\n',
    );
  });
});
