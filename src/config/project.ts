import fs from 'node:fs';
import path from 'node:path';
import { FlipmutError, messageOf } from '../model/errors.ts';
import type { RunnerName } from '../model/runner.ts';
import { readJson } from './config-file.ts';

export interface Manifest {
  version?: string;
  type?: string;
  bin?: string | Record<string, string>;
  jest?: unknown;
  scripts?: Record<string, string>;
  dependencies?: Record<string, string>;
  devDependencies?: Record<string, string>;
}

const SUPPORTED: Record<RunnerName, { pattern: RegExp; versions: string; title: string }> = {
  vitest: { pattern: /^(?:3\.(?:[2-9]|\d\d)|[45]\.)/, versions: '3.2, 4 or 5', title: 'Vitest' },
  jest: { pattern: /^(?:29|30)\./, versions: '29 or 30', title: 'Jest' },
};

export function findUp(start: string, entry: string): string | undefined {
  for (let folder = start; ; folder = path.dirname(folder)) {
    if (fs.existsSync(path.join(folder, entry))) return folder;
    if (path.dirname(folder) === folder) return undefined;
  }
}

/** The nearest folder with a `package.json`. */
export function findRoot(cwd: string): string {
  if (!fs.existsSync(cwd)) throw new FlipmutError(`The folder ${cwd} does not exist.`);
  const real = fs.realpathSync.native(cwd);
  return findUp(real, 'package.json') ?? real;
}

export function readManifest(folder: string): Manifest {
  const file = path.join(folder, 'package.json');
  try {
    return fs.existsSync(file) ? (readJson(file) as Manifest) : {};
  } catch (error) {
    throw new FlipmutError(`${file} could not be read: ${messageOf(error)}`);
  }
}

/** The real folder of an installed package, as seen from another folder. */
export function findPackage(name: string, from: string): string | undefined {
  const entry = path.join('node_modules', name);
  const holder = findUp(from, path.join(entry, 'package.json'));
  return holder && fs.realpathSync.native(path.join(holder, entry));
}

export function findRunnerPackage(
  name: RunnerName,
  root: string,
): { folder: string; version: string } {
  const { pattern, versions, title } = SUPPORTED[name];
  const folder = findPackage(name, root);
  if (!folder)
    throw new FlipmutError(
      `${title} is not installed in ${root}. Install it with "npm install -D ${name}".`,
    );
  const { version = '' } = readManifest(folder);
  if (!pattern.test(version)) {
    throw new FlipmutError(`${title} ${version} is not supported. Use ${title} ${versions}.`);
  }
  return { folder, version };
}

/** Goes by the strongest sign that tells the two runners apart. */
export function detectRunner(root: string, configFile = ''): RunnerName {
  const manifest = readManifest(root);
  const entries = fs.readdirSync(root);
  const signs: ((name: RunnerName) => unknown)[] = [
    (name) => path.basename(configFile).includes(name === 'vitest' ? 'vite' : name),
    (name) => new RegExp(`\\b${name}\\b`).test(manifest.scripts?.['test'] ?? ''),
    (name) => entries.some((entry) => entry.startsWith(`${name}.config.`)) || name in manifest,
    (name) => manifest.devDependencies?.[name] ?? manifest.dependencies?.[name],
    (name) => findPackage(name, root),
  ];
  const names: RunnerName[] = ['vitest', 'jest'];
  for (const sign of signs) {
    const [only, other] = names.filter(sign);
    if (only && !other) return only;
  }
  throw new FlipmutError(
    findPackage('vitest', root)
      ? 'This project has both Vitest and Jest. Choose one with --runner vitest or --runner jest.'
      : `Neither Vitest nor Jest is installed in ${root}. Run flipmut in a project that has one of them.`,
  );
}

/** The experimental Node flags that the tests need, such as the one for Jest's native ESM. */
export function nodeFlagsOf(root: string): string[] {
  const given = [...process.execArgv, readManifest(root).scripts?.['test'] ?? ''].join(' ');
  return [
    ...new Set(given.match(/--experimental-(?:vm-modules|wasm-modules|import-meta-resolve)\b/g)),
  ];
}

export const packageVersion = (): string | undefined =>
  readManifest(path.join(import.meta.dirname, '../../..')).version;

export const STATE_FOLDER = '.flipmut';

/** Makes the folder in which flipmut keeps what it remembers, out of git's sight. */
export function makeStateFolder(root: string): string {
  const folder = path.join(root, STATE_FOLDER);
  fs.mkdirSync(folder, { recursive: true });
  const ignoreFile = path.join(folder, '.gitignore');
  if (!fs.existsSync(ignoreFile)) fs.writeFileSync(ignoreFile, '*\n');
  return folder;
}
