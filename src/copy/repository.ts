import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { isWithin } from '../model/paths.ts';
import { SYSTEM_TEMP } from './scratch.ts';

/** Git sets these for its hooks. They would lead a program in the copy to the user's repository. */
export const GIT_LOCATORS = ['GIT_DIR', 'GIT_WORK_TREE', 'GIT_INDEX_FILE', 'GIT_COMMON_DIR'];

/**
 * The folder that holds all that a project's tests may read: its git repository, or else its
 * outermost package. The home folder and the temp folder are never that.
 */
export function repositoryOf(root: string): string {
  const folders = [root];
  const isShared = (folder: string): boolean =>
    [SYSTEM_TEMP, os.homedir()].some((shared) => isWithin(folder, shared));
  for (let above = path.dirname(root); !isShared(above); above = path.dirname(above)) {
    if (above === folders.at(-1)) break;
    folders.push(above);
  }
  const holding = (name: string) => (folder: string) => fs.existsSync(path.join(folder, name));
  return folders.find(holding('.git')) ?? folders.findLast(holding('package.json')) ?? root;
}

/** Gives the copy a repository with the user's history and index, and no remote. Objects are shared. */
export function cloneHistory(from: string, to: string): void {
  if (!fs.existsSync(path.join(from, '.git'))) return;
  const env = { ...process.env };
  for (const name of GIT_LOCATORS) delete env[name];
  const git = (cwd: string, ...args: string[]) =>
    spawnSync('git', args, { cwd, env, encoding: 'utf8' });
  const clone = ['clone', '--quiet', '--mirror', '--shared', '--template=', '--origin=origin'];
  // Where git is missing or refuses, the user's tests have no repository to use either.
  if (git(to, ...clone, from, '.git').status !== 0) return;
  git(to, 'config', '--file=.git/config', '--remove-section', 'remote.origin');
  git(to, 'config', '--file=.git/config', 'core.bare', 'false');
  const index = path.resolve(from, git(from, 'rev-parse', '--git-path', 'index').stdout.trim());
  if (fs.existsSync(index)) fs.copyFileSync(index, path.join(to, '.git/index'));
}
