import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { createFolder, createProject } from '../support/project.js';
import { edit, shop, SHOP_OPERATORS } from '../support/shop.js';
import { toolchains } from '../support/toolchains.js';

const git = (cwd, ...args) =>
  execFileSync(
    'git',
    [
      '-c',
      'user.name=test',
      '-c',
      'user.email=test@example.com',
      '-c',
      'commit.gpgsign=false',
      ...args,
    ],
    { cwd, stdio: 'pipe' },
  );

/** The project lies in a subfolder of its repository, on a branch that has left `main`. */
function committed(files) {
  const project = createProject(toolchains.vitest4, files);
  const repository = createFolder({ '.gitignore': 'node_modules\n' });
  const root = path.join(repository, 'my äpp');
  fs.renameSync(project.root, root);
  project.root = root;
  for (const command of ['init -b main', 'add -A', 'commit -m first', 'switch -c topic'])
    git(repository, ...command.split(' '));
  return project;
}

const since = (project, ...args) => project.mutate([SHOP_OPERATORS, '--since=main', ...args]);

test('committed, staged, unstaged and untracked changes bring in their functions or lines', async () => {
  const project = committed({
    ...shop,
    'src/größe a.js': `${'// Enough for git to see a rename.\n'.repeat(20)}export function size(a) {\n  const b = a + 1;\n  return b * 2;\n}\nexport const same = "same";\n`,
    'src/moved.js': 'export const moved = "moved";\n',
  });
  project.write({ 'README.md': 'Words.' });
  expect(await project.flipmut(['--since=main', '--threshold=99'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('The changes concern no mutant'),
  });

  edit(project, 'src/round.js', 'value < 1', 'value < 2');
  git(project.root, 'commit', '-am', 'second');
  git(project.root, 'mv', 'src/größe a.js', 'src/größe b.js');
  edit(project, 'src/größe b.js', 'b * 2', 'b * 3');
  fs.renameSync(
    path.join(project.root, 'src/moved.js'),
    path.join(project.root, 'src/elsewhere.js'),
  );
  project.write({ 'src/new.js': 'export const fresh = "new";' });
  const { verdicts, impact } = await since(project);
  expect(Object.keys(verdicts)).toEqual(['+ → -', '* → /', '"new" → ""', '< → <=', '< → >=']);
  const listed = await project.flipmut(['list', SHOP_OPERATORS, '--since=main', '--json']);
  expect(JSON.parse(listed.stdout)).toHaveLength(Object.keys(verdicts).length);
  expect(impact.modules).toEqual(['src/price.js']);
  expect(Object.keys((await since(project, '--changed-lines')).verdicts)).not.toContain('+ → -');
});

test('a changed helper or a deleted test brings in what it covered or killed', async () => {
  const project = committed(shop);
  edit(project, 'test/check.js', 'toBe(expected)', 'toBeDefined()');
  const { stdout } = await project.flipmut([SHOP_OPERATORS, '--since=main']);
  expect(stdout).toContain(
    'Changed: test/check.js\nTests that depend on it: test/price.test.js\nJudging 2 mutants.',
  );

  git(project.root, 'checkout', '.');
  await project.mutate([SHOP_OPERATORS]);
  project.write({ 'test/price.test.js': undefined });
  expect((await since(project)).verdicts).toMatchObject({ '* → /': 'NoCoverage' });
  fs.rmSync(path.join(project.root, '.flipmut'), { recursive: true });
  expect((await since(project)).verdicts).toMatchObject({
    '* → /': 'NoCoverage',
    '"!" → ""': 'Survived',
  });
});

test('a gate fails on a removed test with no cache, and on code that it cannot judge', async () => {
  const project = committed({
    'src/a.js': 'export const greet = () => "Hi";\nexport const isAdult = (age) => age >= 18;\n',
    'a.test.js': `import { greet, isAdult } from './src/a.js';
      test('greets', () => { expect(greet()).toBe('Hi'); });
      test('ages', () => { expect([isAdult(17), isAdult(18)]).toEqual([false, true]); });`,
    'flipmut-known.json': '{ "version": 1, "files": {} }',
  });
  const failureOf = async (...args) => {
    const { code, stdout } = await project.flipmut(['--fail-on=P1', '--reporter=agent', ...args]);
    expect(code).toBe(1);
    return stdout;
  };
  expect(await failureOf('--mutate=src/a.js:30-40')).toContain('starts after line 2');
  expect(await failureOf('--operators=regex')).toContain('"regex" matches no mutant');

  fs.rmSync(path.join(project.root, '.flipmut'), { recursive: true });
  project.write({
    'a.test.js': project.read('a.test.js').replace(/.*'ages'.*/, ''),
    'src/long.js': `export const text = '${'x'.repeat(1_000_000)}';`,
  });
  expect(await failureOf('--since=main', '--only-new', '--operators=comparison')).toMatch(
    /src\/long\.js has changed, but is too long[^]*No test calls `isAdult`/,
  );
});

test('an unknown ref, a shallow clone and no repository each say what to do', async () => {
  const project = committed(shop);
  const messageOf = async (ref) => {
    const { code, stderr } = await project.flipmut([`--since=${ref}`]);
    expect(code).toBe(2);
    return stderr;
  };
  expect(await messageOf('mian')).toContain('git knows no commit "mian". Check the name');
  git(project.root, 'commit', '--allow-empty', '-m', 'second');
  const gitFolder = path.join(project.root, '../.git');
  fs.writeFileSync(path.join(gitFolder, 'shallow'), git(project.root, 'rev-parse', 'HEAD'));
  expect(await messageOf('main')).toContain('This clone is shallow: run "git fetch --unshallow"');
  fs.rmSync(gitFolder, { recursive: true });
  expect(await messageOf('main')).toContain('--since needs a git repository');
});

test('a changed line of a v-if brings in its whole condition, and no verdict from before', async () => {
  const project = committed({
    'vitest.config.mjs': `import vue from '@vitejs/plugin-vue';
      export default { plugins: [vue()], test: { globals: true } };`,
    'src/Sign.vue': `<template><b v-if="$attrs.a ||
      $attrs.b">shown</b>
      {{ $attrs.a || $attrs.d }}</template>`,
    'sign.test.js': `import { createSSRApp } from 'vue'; import { renderToString } from 'vue/server-renderer';
      import Sign from './src/Sign.vue';
      test('shows', async () => {
        expect(await renderToString(createSSRApp(Sign, { a: 1, c: 1 }))).toContain('shown');
      });`,
  });
  const args = ['--operators=logical-operator', '--flaky-runs=1'];
  expect((await project.mutate(args)).verdicts).toEqual({
    '|| → &&': 'Killed',
    '|| → && #2': 'Survived',
  });
  edit(project, 'src/Sign.vue', '$attrs.b', '$attrs.c');
  expect((await project.mutate([...args, '--since=main'])).verdicts).toEqual({
    '|| → &&': 'Survived',
  });
});
