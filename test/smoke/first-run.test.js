// The main job through real Vitest and real Jest, with no option that a new user would not give.
import { execSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { ageCheck, createProject, onBothRunners } from '../support/project.js';

const BOUNDARY = '>= → >';

onBothRunners((toolchain) => {
  test('finds a gap, agrees with real edits, and sees the gap closed', async () => {
    const project = createProject(toolchain, ageCheck);
    const before = project.snapshot();
    const { verdicts, mutants } = await project.mutate();
    expect(verdicts).toMatchObject({
      [BOUNDARY]: 'Survived',
      '>= → <': 'Killed',
      '< → <=': 'NoCoverage',
    });
    expect((await project.flipmut(['verify', mutants[BOUNDARY].id])).stdout).toContain('1 of 1');
    expect(project.snapshot()).toEqual(before);

    project.write({
      'edge.test.js': `import { isAdult } from './src/age.js'; test('just of age', () => { expect(isAdult(18)).toBe(true); });`,
    });
    const second = await project.mutate();
    expect([second.verdicts[BOUNDARY], second.mutants['>= → <'].reused]).toEqual(['Killed', true]);
  });

  test('fails a gate for the code that a branch adds, once a real edit has confirmed it', async () => {
    const project = createProject(toolchain, { ...ageCheck, '.gitignore': 'node_modules' });
    const commit = 'git -c user.name=a -c user.email=a@example.invalid commit -qm first';
    execSync(`git init -qb main && git add . && ${commit}`, { cwd: project.root });
    project.write({ 'src/fee.js': 'export const fee = (age) => (age > 65 ? 0 : 5);' });
    const { code, stdout } = await project.flipmut(['--since=main', '--fail-on=P1', '--json']);
    const { files, spotChecks } = JSON.parse(stdout);
    expect([code, files.map(({ file }) => file)]).toEqual([1, ['src/fee.js']]);
    expect(spotChecks).toEqual({ checked: 1, disagreed: 0 });
  });

  test('stops at a failing test, and shows its error', async () => {
    const { code, output } = await createProject(toolchain, {
      ...ageCheck,
      'broken.test.js': `import { isAdult } from './src/age.js'; test('is broken', () => { throw new Error('on purpose ' + isAdult(1)); });`,
    }).flipmut();
    expect([code, output]).toEqual([3, expect.stringMatching(/is broken[^]*on purpose false/)]);
  });

  test('ends an endless loop', async () => {
    const { verdicts } = await createProject(toolchain, {
      'src/sum.js':
        'export function sum(n) { let all = 0; for (let i = 1; i <= n; i++) all += i; return all; }',
      'sum.test.js': `import { sum } from './src/sum.js'; test('sums', () => { expect(sum(3)).toBe(6); });`,
    }).mutate();
    expect(verdicts).toMatchObject({ '++ → --': 'Timeout', '<= → <': 'Killed' });
  });

  test('leaves the files alone that the tests write', async () => {
    const project = createProject(toolchain, {
      'log.txt': 'mine',
      'src/log.js': `import fs from 'node:fs'; export const log = (line) => fs.appendFileSync('log.txt', line);`,
      'log.test.js': `import fs from 'node:fs'; import { log } from './src/log.js';
        test('appends', () => { log('!'); expect(fs.readFileSync('log.txt', 'utf8')).toBe('mine!'); });`,
    });
    const { score } = await project.mutate();
    expect([score, project.read('log.txt')]).toEqual([100, 'mine']);
  });
});
