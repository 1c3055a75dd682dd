import fs from 'node:fs';
import { isBuiltin } from 'node:module';
import path from 'node:path';
import { PACKAGES_REQUEST } from '../model/guard.ts';
import { FlipmutError, messageOf } from '../model/errors.ts';
import { isDependencyPath } from '../model/paths.ts';
import { readText } from '../analysis/files.ts';

export interface Manifest {
  name?: string;
  version?: string;
  private?: boolean;
  main?: string;
  module?: string;
  browser?: unknown;
  exports?: unknown;
  files?: string[];
  workspaces?: string[] | { packages?: string[] };
  type?: string;
  bin?: string | Record<string, string>;
  scripts?: Record<string, string>;
  dependencies?: Record<string, string>;
  devDependencies?: Record<string, string>;
}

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
    return fs.existsSync(file) ? (JSON.parse(readText(file)) as Manifest) : {};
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

/** From now on, copies of the project hold its installed packages in place of links to them. */
export const requestPackagesInCopies = (root: string): void =>
  fs.writeFileSync(path.join(makeStateFolder(root), PACKAGES_REQUEST), '');

/** False for an alias or a linked workspace package: those are reloaded with the project. */
export function isInstalled(specifier: string, from: string): boolean {
  const name = /^(?:@[^/]+\/)?[^./#][^/]*/.exec(specifier)?.[0];
  return (
    name !== undefined && !isBuiltin(specifier) && isDependencyPath(findPackage(name, from) ?? '')
  );
}
