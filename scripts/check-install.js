// Installs flipmut outside the checkout in each supported way, runs it there, and prints the size
// of an install beside StrykerJS's. It needs the npm registry. The git URL gets the last commit.
// `npm` or `pnpm` as an argument checks only that one.
import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { globSync } from 'tinyglobby';

const repository = path.resolve(import.meta.dirname, '..');
const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'flipmut-install-')));
const STRYKER = '@stryker-mutator/core@10.1.1';

// What `npm run` adds to the environment would steer the package managers, or lend them our tools.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(?!config_(?:registry|cache)$)/.test(name)),
);
env.PATH = process.env.PATH.split(path.delimiter)
  .filter((folder) => !folder.includes('node_modules'))
  .join(path.delimiter);

const shell = (cwd, command, extra) =>
  execSync(command, { cwd, env: { ...env, ...extra }, encoding: 'utf8', stdio: 'pipe' });

function folderWith(name, example, source) {
  const folder = path.join(scratch, name);
  if (example) fs.cpSync(path.join(repository, 'examples', example), folder, { recursive: true });
  else fs.mkdirSync(folder);
  // pnpm builds a package from git only when the project allows it.
  const pnpm = source?.startsWith('git+') ? { onlyBuiltDependencies: [`flipmut@${source}`] } : {};
  const manifest = { private: true, pnpm };
  fs.writeFileSync(path.join(folder, 'package.json'), JSON.stringify(manifest));
  return folder;
}

function checkVitest(manager, source, folder) {
  shell(folder, `${manager.add} vitest@4 "${source}"`);
  assert.ok(!fs.existsSync(path.join(folder, 'node_modules/typescript')));
  shell(folder, `${manager.exec} flipmut init`);
  assert.match(shell(folder, `${manager.exec} vitest --mutate`), /Score: \d/);
  // A teammate's clean install gets the launcher from the prepare script.
  fs.rmSync(path.join(folder, 'node_modules'), { recursive: true });
  shell(folder, manager.install);
  assert.match(shell(folder, `${manager.exec} vitest run --mutate`), /Score: \d/);
  assert.doesNotMatch(shell(folder, `${manager.exec} vitest run`), /mutant/);
}

function checkJest(manager, source, folder) {
  shell(folder, `${manager.add} jest@30 "${source}"`);
  shell(folder, `${manager.exec} flipmut init`);
  assert.match(shell(folder, `${manager.exec} jest`, { FLIPMUT: '1' }), /Score: \d/);
}

function sizeOf(name, source) {
  const cwd = folderWith(name);
  shell(cwd, `npm install --ignore-scripts "${source}"`);
  const { packages } = JSON.parse(fs.readFileSync(path.join(cwd, 'package-lock.json'), 'utf8'));
  const count = Object.keys(packages).filter((key) => key && fs.existsSync(path.join(cwd, key)));
  const files = globSync('node_modules/**', { cwd, dot: true, absolute: true });
  const bytes = files.reduce((sum, file) => sum + fs.lstatSync(file).size, 0);
  return `${name}: ${count.length} packages, ${(bytes / 1e6).toFixed(1)} MB`;
}

try {
  const packed = shell(repository, `npm pack --silent --pack-destination "${scratch}"`);
  const tarball = path.join(scratch, packed.trim().split('\n').at(-1));
  const commit = shell(repository, 'git rev-parse HEAD').trim();
  const sources = { tarball, git: `git+${pathToFileURL(repository).href}#${commit}` };
  const pnpm = 'npx --yes pnpm@10';
  const managers = {
    npm: { add: 'npm install -D', install: 'npm ci', exec: 'npx --no --' },
    pnpm: { add: `${pnpm} add -D`, install: `${pnpm} install`, exec: `${pnpm} exec` },
  };
  const named = process.argv.slice(2);
  for (const [name, manager] of Object.entries(managers)) {
    if (named.length > 0 && !named.includes(name)) continue;
    for (const [kind, source] of Object.entries(sources)) {
      checkVitest(manager, source, folderWith(`${name}-${kind}`, 'cart-vitest', source));
      console.log(`${name}, ${kind}, Vitest: works`);
    }
    checkJest(manager, tarball, folderWith(`${name}-jest`, 'retry-jest'));
    console.log(`${name}, tarball, Jest: works`);
  }
  console.log(sizeOf('flipmut', tarball));
  console.log(sizeOf('StrykerJS', STRYKER));
} finally {
  fs.rmSync(scratch, { recursive: true, force: true });
}
