import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { findSources } from '../../src/workspace/scope/files.ts';
import { GitChanges } from '../../src/workspace/scope/git.ts';
import { createFolder } from '../support/project.js';

const SETTINGS = [
  'user.name=test',
  'user.email=test@example.com',
  'commit.gpgsign=false',
  'protocol.file.allow=always',
].flatMap((setting) => ['-c', setting]);
const THREE_LINES = 'one;\ntwo;\nthree;\n';
const SECOND_LINE = [{ first: 2, count: 1 }];

function git(cwd, ...commands) {
  for (const command of commands)
    execFileSync('git', [...SETTINGS, ...command.split(' ')], { cwd, stdio: 'pipe' });
}

function repositoryOf(files) {
  const root = createFolder(files);
  git(root, 'init -b main', 'add -A', 'commit -m first');
  return root;
}

function withSubmodule() {
  const library = repositoryOf({
    'a.js': THREE_LINES,
    'b.js': THREE_LINES,
    'c.js': 'c;',
    '.gitignore': 'made.js',
  });
  const top = repositoryOf({ 'app/index.js': THREE_LINES, '.gitignore': '*.gen.js\nclone' });
  git(top, `submodule add ${library} app/lib`, 'commit -m second', 'switch -c topic');
  return path.join(top, 'app');
}

const write = (root, name, text = 'one;\n2;\nthree;\n') =>
  fs.writeFileSync(path.join(root, name), text);
const sourcesOf = (root, warn) =>
  findSources({ root, supportFiles: new Set() }, [], { warn }).map(({ file }) => file);

function changesOf(root) {
  const changes = new GitChanges(root, 'main');
  return Object.fromEntries([
    ...[...changes.changed.keys()].map((file) => [file, changes.hunksOf(file)]),
    ...[...changes.deleted].map(([file, formerText]) => [file, `was ${formerText()}`]),
  ]);
}

function setVariables(variables) {
  onTestFinished(() => void vi.unstubAllEnvs());
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
}

test('edits inside a submodule count, committed or not, whatever the config hides', () => {
  const root = withSubmodule();
  const library = path.join(root, 'lib');
  git(root, 'config diff.ignoreSubmodules all');
  expect(changesOf(root)).toEqual({});
  write(library, 'a.js');
  git(library, 'rm c.js', 'commit -am edit');
  for (const name of ['b.js', 'new.js', 'made.js']) write(library, name);
  const expected = {
    'lib/a.js': SECOND_LINE,
    'lib/b.js': SECOND_LINE,
    'lib/c.js': 'was c;',
    'lib/new.js': 'all',
  };
  expect(changesOf(root)).toEqual(expected);
  git(root, 'config --unset diff.ignoreSubmodules', 'commit -am bump');
  expect(changesOf(root)).toEqual(expected);
});

test('a submodule that is moved or not checked out has no changes, and a new repository is all new', () => {
  const root = withSubmodule();
  git(root, 'mv lib moved');
  expect(changesOf(root)).toEqual({});
  git(root, 'commit -m move', 'submodule deinit -f moved', 'init inner');
  write(root, 'inner/a.js');
  expect(changesOf(root)).toEqual({ 'inner/a.js': 'all' });
});

test('each repository says which of its own files are ignored', () => {
  const root = withSubmodule();
  git(root, 'init clone');
  for (const name of [
    'z.gen.js',
    ':(odd).js',
    'kept.gen.js',
    'lib/made.js',
    'lib/own.gen.js',
    'clone/a.js',
  ])
    write(root, name);
  git(root, 'add -f kept.gen.js');
  expect(sourcesOf(root)).toEqual([
    ':(odd).js',
    'index.js',
    'kept.gen.js',
    'lib/a.js',
    'lib/b.js',
    'lib/c.js',
    'lib/own.gen.js',
  ]);
});

test("a linked worktree's pre-commit hook sees the changed lines of a project in a subfolder", () => {
  const top = repositoryOf({ 'app/a.js': THREE_LINES, 'app/b.js': '', '.gitignore': 'made.js' });
  const linked = path.join(createFolder(), 'linked');
  git(top, `worktree add ${linked}`);
  const saved = path.join(top, 'variables');
  fs.mkdirSync(path.join(top, '.git/hooks'), { recursive: true });
  fs.writeFileSync(path.join(top, '.git/hooks/pre-commit'), `#!/bin/sh\nenv > ${saved}\n`, {
    mode: 0o755,
  });
  const root = path.join(linked, 'app');
  for (const name of ['a.js', 'made.js']) write(root, name);
  git(linked, 'commit -am edit');
  const variables = [...fs.readFileSync(saved, 'utf8').matchAll(/^(GIT_\w+)=(.*)/gm)];
  setVariables({
    ...Object.fromEntries(variables.map((match) => match.slice(1))),
    GIT_DIFF_OPTS: '-u3',
  });
  expect(process.env.GIT_DIR).toContain('worktrees');
  expect([changesOf(root), sourcesOf(root)]).toEqual([{ 'a.js': SECOND_LINE }, ['a.js', 'b.js']]);
});

test('a working tree that only the variables tie to its repository is found', () => {
  const top = repositoryOf({ 'a.js': THREE_LINES });
  const root = createFolder();
  write(root, 'a.js');
  setVariables({ GIT_DIR: path.join(top, '.git'), GIT_WORK_TREE: root });
  expect(changesOf(root)).toEqual({ 'a.js': SECOND_LINE });
});

test('a git that fails, or sees nothing of the project, is never taken for "no changes"', () => {
  const top = repositoryOf({ 'a.js': '', 'hidden/a.js': '', '.gitignore': 'hidden' });
  expect(() => changesOf(path.join(top, 'hidden'))).toThrow('ignores that folder');
  expect(sourcesOf(path.join(top, 'hidden'))).toEqual(['a.js']);
  write(top, '.git/index', 'damaged');
  expect(() => changesOf(top)).toThrow(/"git ls-files" failed: fatal: .*index/);
  const warn = vi.fn();
  sourcesOf(top, warn);
  expect(warn.mock.calls).toEqual([
    [expect.stringContaining('Files that git ignores may be mutated')],
  ]);
});
