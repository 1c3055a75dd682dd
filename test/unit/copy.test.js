import { execSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { ProjectCopy } from '../../src/copy/project-copy.ts';
import { Secrets } from '../../src/execute/secrets.ts';
import { createFolder } from '../support/project.js';
import { plantTree, stateOfTree, vandalize } from '../support/vandal.js';

function copyOf(root, excluded) {
  const copy = new ProjectCopy(root, excluded);
  onTestFinished(() => copy.remove());
  return copy;
}
const read = (...parts) => fs.readFileSync(path.join(...parts), 'utf8');

test.each([1, 2, 3, 4, 5, 6])(
  'a copy is restored after random calls, with seed %i',
  async (seed) => {
    const root = createFolder();
    plantTree(root);
    const before = stateOfTree(root);
    const copy = copyOf(root);
    const asCopied = stateOfTree(copy.root);
    expect({ ...asCopied, '.': before['.'] }).toEqual(before);
    expect(copy.restore()).toBeUndefined();
    await vandalize(fs, copy.root, seed, 80);
    expect(copy.isChanged()).toBe(true);
    copy.restore();
    expect([stateOfTree(copy.root), stateOfTree(root)]).toEqual([asCopied, before]);
  },
);

test('a file that is held open is restored under its handle, but not through a hard link', () => {
  const root = createFolder({ db: 'empty', linked: 'old', mine: 'mine' });
  const copy = copyOf(root);
  const handle = fs.openSync(path.join(copy.root, 'db'), 'r+');
  onTestFinished(() => fs.closeSync(handle));
  fs.writeSync(handle, 'filled up', 0);
  fs.rmSync(path.join(copy.root, 'linked'));
  fs.linkSync(path.join(root, 'mine'), path.join(copy.root, 'linked'));
  copy.restore();
  expect([fs.readFileSync(handle, 'utf8'), read(copy.root, 'linked'), read(root, 'mine')]).toEqual([
    'empty',
    'old',
    'mine',
  ]);
});

test('a workspace package is found in the copy, and an installed one where it is', () => {
  const top = createFolder({
    'package.json': '{}',
    'packages/app/package.json': '{}',
    'packages/lib/index.js': 'original',
    'node_modules/@scope/dep/index.js': 'installed',
    'node_modules/.cache/big': '',
  });
  fs.symlinkSync('../packages/lib', path.join(top, 'node_modules/lib'));
  fs.symlinkSync(path.join(top, 'packages/lib'), path.join(top, 'node_modules/absolute'));
  const copy = copyOf(path.join(top, 'packages/app'));
  copy.write(path.join(top, 'packages/lib/index.js'), 'edited');
  const modules = path.join(copy.top, 'node_modules');
  expect(['lib', 'absolute'].map((name) => read(modules, name, 'index.js'))).toEqual([
    'edited',
    'edited',
  ]);
  expect(fs.realpathSync(path.join(modules, '@scope/dep'))).toBe(
    path.join(top, 'node_modules/@scope/dep'),
  );
  expect([fs.existsSync(path.join(modules, '.cache')), read(top, 'packages/lib/index.js')]).toEqual(
    [false, 'original'],
  );
});

test("a checkpoint outlasts a restore and the user's edits, which sync takes over", () => {
  const root = createFolder({ kept: '1', gone: '1', 'left/out': '1' });
  const copy = copyOf(root, ['left']);
  fs.writeFileSync(path.join(copy.root, 'made'), 'by the set-up');
  copy.checkpoint();
  fs.writeFileSync(path.join(copy.root, 'made'), 'by a test');
  expect(copy.restore()).toEqual([path.join(root, 'made')]);
  fs.writeFileSync(path.join(root, 'kept'), '22');
  fs.rmSync(path.join(root, 'gone'));
  copy.sync();
  expect(fs.readdirSync(copy.root).map((name) => [name, read(copy.root, name)])).toEqual([
    ['kept', '22'],
    ['made', 'by the set-up'],
  ]);
});

test("the copy of a git worktree has its history and index, and no way to the user's repository", () => {
  const main = createFolder({ a: '1' });
  const root = path.join(createFolder(), 'tree');
  const git = (cwd, words) => execSync(`git ${words}`, { cwd, encoding: 'utf8' }).trim();
  git(
    main,
    'init -q && git add . && git -c user.name=a -c user.email=a@example.invalid commit -qm first',
  );
  git(main, `remote add origin ../elsewhere && git worktree add -qb side ${root}`);
  const copy = copyOf(root);
  const answers = [
    'log --format=%s',
    'branch --show-current',
    'status --short',
    'remote',
    'tag new',
  ];
  expect(answers.map((words) => git(copy.root, words))).toEqual(['first', 'side', '', '', '']);
  expect(git(main, 'tag')).toBe('');
  const variables = { PWD: root, DB: `file:${root}/a.db`, OTHER: `${root}s`, GIT_DIR: main };
  expect(copy.environmentFrom(variables)).toEqual({
    PWD: copy.root,
    DB: `file:${copy.root}/a.db`,
    OTHER: `${root}s`,
    TMPDIR: copy.temp,
  });
});

test('a tree that is too large, or a full disk, is refused with the way out', () => {
  const root = createFolder({ 'data/huge': '' });
  fs.truncateSync(path.join(root, 'data/huge'), 3 * 2 ** 30);
  expect(() => new ProjectCopy(root)).toThrow(/more than 2 GB.* in data\..*--copy-exclude/);
  const full = vi.spyOn(fs, 'copyFileSync').mockImplementation(() => {
    throw Object.assign(new Error('full'), { code: 'ENOSPC' });
  });
  onTestFinished(() => full.mockRestore());
  expect(() => new ProjectCopy(createFolder({ a: '' }))).toThrow(/no room.*TMPDIR/);
});

test('an edit that cannot be written is an error, and not a missing source', () => {
  const root = createFolder({ 'a.js': '1' });
  const copy = new ProjectCopy(root);
  onTestFinished(() => copy.remove());
  const broken = vi.spyOn(fs, 'writeFileSync').mockImplementationOnce(() => {
    throw Object.assign(new Error('busy'), { code: 'EBUSY' });
  });
  onTestFinished(() => broken.mockRestore());
  expect(() => copy.write(path.join(root, 'a.js'), '2')).toThrow('busy');
});

test.each([
  ['got a-very-long-secret-value!', 'got $KEY!'],
  ["expected 'A-VERY-LONG-SEC…'", "expected '$KEY…'"],
  ['sliced to ong-secret-value', 'sliced to $KEY'],
  ['pin hunter2, level 1', 'pin $PIN, level 1'],
  ['at /usr/bin/env', 'at /usr/bin/env'],
])('secrets are removed from %j', (text, cleaned) => {
  const root = createFolder({ 'config/.env.test': 'PIN=hunter2\n' });
  const variables = { KEY: 'a-very-long-secret-value', LEVEL: '1', BIN: '/usr/bin' };
  expect(new Secrets(root, variables).removeFrom(text)).toBe(cleaned);
});
