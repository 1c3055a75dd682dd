// Whatever mutants do to the user's files is undone, and each verdict is the one from the files as they were.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { createProject, onEitherRunner } from '../support/project.js';
import { plantTree, stateOfTree, vandalize } from '../support/vandal.js';

const BOOLEANS = '--operators=boolean-literal';

onEitherRunner((toolchain) => {
  test('files that the tests write are put back, so that each mutant starts from the same ones', async () => {
    const project = createProject(toolchain, {
      'data/count': '1',
      'assets/style': 'a{}',
      'site/photo': 'the only copy',
      'src/a.js': `import fs from 'node:fs';
        export const count = () => Number(fs.readFileSync('data/count', 'utf8'));
        export function add(step) { if (step > 0 || true) fs.writeFileSync('data/count', String(count() + step)); }
        export function build(clean = false, copy = true) {
          if (clean) fs.rmSync('site', { recursive: !0 });
          if (copy) fs.cpSync('assets', 'site', { recursive: !0 });
        }`,
      'count.test.js': `import { add, count } from './src/a.js';
        test('adds and takes away', () => { add(1); expect(count()).toBe(2); add(-1); expect(count()).toBe(1); });`,
      'build.test.js': `import fs from 'node:fs'; import { build } from './src/a.js';
        test('builds', () => { build(); expect(fs.existsSync('site/style')).toBe(true); });`,
    });
    const before = project.snapshot();
    const { verdicts, warnings } = await project.mutate([BOOLEANS, '--concurrency=2']);
    expect(verdicts).toEqual({
      'true → false': 'Killed',
      'false → true': 'Survived',
      'true → false #2': 'Killed',
    });
    expect([warnings, project.snapshot()]).toEqual([[], before]);
  });

  test('what another program does is undone where that is safe, and named, also by verify', async () => {
    const project = createProject(toolchain, {
      'photo.txt': 'the only copy',
      'notes.txt': 'mine',
      'src/a.js': `import { execSync } from 'node:child_process';
        export function run(removes = false, spoils = false, makes = true) {
          execSync(removes ? 'rm photo.txt' : 'true');
          if (spoils) execSync('echo spoilt >> notes.txt');
          if (makes) execSync('echo made > made.txt');
        }`,
      'a.test.js': `import fs from 'node:fs'; import { run } from './src/a.js';
        test('makes', () => { run(); expect(fs.existsSync('made.txt')).toBe(true); });`,
    });
    const { mutants, verdicts, warnings } = await project.mutate([BOOLEANS]);
    expect(Object.values(verdicts)).toEqual(['Survived', 'Survived', 'Killed']);
    expect(warnings).toEqual([
      expect.stringMatching(/put back: photo\.txt\.$/),
      expect.stringMatching(/: notes\.txt \(changed; it was as in \S+\)\.$/),
    ]);
    const copy = /as in (\S+)\)/.exec(warnings[1])[1];
    expect([project.read('photo.txt'), project.read(copy), project.has('made.txt')]).toEqual([
      'the only copy',
      'mine',
      false,
    ]);
    const { stderr } = await project.flipmut(['verify', mutants['false → true #2'].id]);
    expect(stderr).toContain('notes.txt (changed');
  });

  test('random calls leave a tree intact, and after SIGKILL the next run puts it back', async () => {
    const project = createProject(toolchain, {
      'src/a.js': `import fs from 'node:fs'; import { vandalize } from '../vandal.js';
        export async function run(seeds = [${Array(8).fill('false')}], stalls = false) {
          for (const [seed, isOn] of [...seeds, stalls].entries())
            if (isOn) await vandalize(fs, process.cwd() + '/tree', seed, 60);
          if (stalls && process.env.STALL) { fs.writeFileSync('stalled', ''); /(a+)+$/.test('a'.repeat(60) + '!'); }
        }`,
      'vandal.js': `export ${vandalize}`,
      'a.test.js': `import { run } from './src/a.js'; test('runs', () => run(), 600_000);`,
    });
    const tree = path.join(project.root, 'tree');
    plantTree(tree);
    const before = stateOfTree(tree);
    const args = [BOOLEANS, '--mutate=src/a.js', '--timeout=600', '--force'];
    const running = project.flipmut([...args, '--concurrency=1'], { env: { STALL: '1' } });
    await vi.waitUntil(
      () => project.has('stalled') && JSON.stringify(stateOfTree(tree)) !== JSON.stringify(before),
      { timeout: 120_000 },
    );
    running.child.kill('SIGKILL');
    await running;
    expect(stateOfTree(tree)).not.toEqual(before);

    const { verdicts, warnings } = await project.mutate([...args, '--concurrency=2']);
    expect(Object.values(verdicts)).toEqual(Array(9).fill('Survived'));
    expect(warnings).toEqual([expect.stringMatching(/^An earlier run was cut short.* tree\//)]);
    expect([stateOfTree(tree), project.has('stalled')]).toEqual([before, false]);
    expect(fs.readdirSync(path.join(project.root, '.flipmut'))).toEqual([
      '.gitignore',
      'imports.json',
      'runs.json',
      'standing',
      'store.json',
    ]);
  });
});
