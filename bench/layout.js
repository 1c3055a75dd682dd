import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { globSync } from 'tinyglobby';
import { projects } from './projects.js';

const repository = path.resolve(import.meta.dirname, '..');
export const workspace = process.env.FLIPMUT_BENCH_DIR ?? path.join(os.tmpdir(), 'flipmut-bench');

const npm = (cwd, ...args) =>
  execFileSync('npm', [...args, '--silent', '--ignore-scripts'], { cwd, encoding: 'utf8' }).trim();

/** Packs this checkout, so that the benchmark runs what a user would install. */
export function packFlipmut() {
  fs.mkdirSync(workspace, { recursive: true });
  return path.join(workspace, npm(repository, 'pack', '--pack-destination', workspace));
}

/** Builds and packs a commit of this repository, once. */
export function packCommit(commit) {
  const git = (...args) => execFileSync('git', args, { cwd: repository, maxBuffer: Infinity });
  const cwd = path.join(
    workspace,
    `flipmut-${String(git('rev-parse', `${commit}^{commit}`)).trim()}`,
  );
  if (fs.existsSync(`${cwd}.tgz`)) return `${cwd}.tgz`;
  fs.mkdirSync(cwd, { recursive: true });
  execFileSync('tar', ['x'], { cwd, input: git('archive', commit) });
  npm(cwd, 'ci');
  npm(cwd, 'run', 'build');
  fs.renameSync(path.join(cwd, npm(cwd, 'pack')), `${cwd}.tgz`);
  fs.rmSync(cwd, { recursive: true });
  return `${cwd}.tgz`;
}

export function installFlipmut(directory, tarball) {
  fs.rmSync(path.join(directory, 'node_modules/flipmut'), { recursive: true, force: true });
  npm(directory, 'install', '--no-save', tarball);
}

export function installStryker(directory, runner) {
  const parts = ['core', `${runner}-runner`].map((part) => `@stryker-mutator/${part}@10.1.1`);
  npm(directory, 'install', '--save-dev', '--save-exact', ...parts);
}

/** Lays a project out with its runner, once, and returns its folder. */
export function layOut(name) {
  const { tarball, remove, rewrite = [], write, install } = projects[name];
  const cwd = path.join(workspace, name);
  const finished = path.join(workspace, `${name}.ready`);
  if (fs.existsSync(finished)) return cwd;

  fs.rmSync(cwd, { recursive: true, force: true });
  fs.mkdirSync(cwd, { recursive: true });
  const archive = npm(cwd, 'pack', tarball);
  execFileSync('tar', ['xzf', archive, '--strip-components=1'], { cwd });
  const matching = (globs) =>
    globSync(globs, { cwd, absolute: true, onlyFiles: false, expandDirectories: false });
  for (const file of matching([archive, ...remove])) fs.rmSync(file, { recursive: true });
  for (const [glob, pattern, replacement] of rewrite) {
    for (const file of matching(glob)) {
      fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace(pattern, replacement));
    }
  }
  for (const [file, text] of Object.entries(write)) fs.writeFileSync(path.join(cwd, file), text);
  npm(cwd, 'pkg', 'delete', 'devDependencies', 'scripts', 'jest');
  npm(cwd, 'install', '--save-dev', '--save-exact', ...install);
  fs.writeFileSync(finished, '');
  return cwd;
}
