// What a copy holds for each entry of the user's tree.
import fs from 'node:fs';
import path from 'node:path';
import picomatch from 'picomatch';
import { FlipmutError } from '../model/errors.ts';
import { PACKAGES_REQUEST } from '../model/guard.ts';
import { isDependencyPath, isToolCache, isWithin, relativeTo } from '../model/paths.ts';
import { isScratch, SYSTEM_TEMP } from './scratch.ts';

const LIMITS = { files: 100_000, gigabytes: 2 };
/** The hidden folders of `node_modules` in which package managers keep the packages themselves. */
const PACKAGE_STORES = ['.pnpm', '.store', '.bun'];

export const copiesPackages = (root: string): boolean =>
  fs.existsSync(path.join(root, '.flipmut', PACKAGES_REQUEST));

/** The project cannot be copied. Nothing is wrong with its tests. */
export class CannotCopy extends FlipmutError {}

export type Entry =
  | { kind: 'folder'; mode: number }
  | { kind: 'link'; target: string }
  | { kind: 'file'; from: string; modified: Date; stamp: string };

/** Differs after any change to a file or link, and after a change to a folder's own mode. */
export const stampOf = (stats: fs.Stats): string =>
  stats.isDirectory()
    ? `${stats.mode}`
    : `${stats.mode} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs} ${stats.ino}`;

/** Undefined for a socket, pipe or device, which has no content. */
export function entryAt(file: string, stats: fs.Stats): Entry | undefined {
  if (stats.isSymbolicLink()) return { kind: 'link', target: fs.readlinkSync(file) };
  if (stats.isDirectory()) return { kind: 'folder', mode: stats.mode };
  if (!stats.isFile()) return undefined;
  return { kind: 'file', from: file, modified: stats.mtime, stamp: stampOf(stats) };
}

/** Visits what is below a folder, parents first. `visit` says whether to go into a folder. */
export function walk(folder: string, visit: (file: string, stats: fs.Stats) => boolean): void {
  let names: string[];
  try {
    names = fs.readdirSync(folder);
  } catch {
    return; // The folder has just been removed, or the tests could not read it either.
  }
  for (const name of names) {
    const file = folder + path.sep + name;
    const stats = fs.lstatSync(file, { throwIfNoEntry: false });
    if (stats && !isToolCache(file) && visit(file, stats) && stats.isDirectory()) walk(file, visit);
  }
}

/** A folder in `node_modules` or in one of its scopes. Other hidden folders hold links and output. */
function isPackage(file: string): boolean {
  const [above, parent, name = ''] = file.split(path.sep).slice(-3);
  if (parent?.startsWith('@')) return above === 'node_modules';
  return parent === 'node_modules' && (!/^[.@]/.test(name) || PACKAGE_STORES.includes(name));
}

function refuseAsTooLarge(top: string, excess: string, last: string): never {
  const [folder] = relativeTo(top, last).split('/');
  throw new CannotCopy(
    `The tests need a disposable copy of ${top}, but it holds more than ${excess}; the limit was passed in ${folder}. Leave out what the tests do not need with --copy-exclude GLOB.`,
  );
}

/** By path in the user's tree. `excluded` are globs from the root. */
export function listEntries(top: string, root: string, excluded: string[]): Map<string, Entry> {
  const matches = picomatch(excluded, { dot: true });
  const entries = new Map<string, Entry>();
  const linksPackages = !copiesPackages(root);
  let [files, bytes] = [0, 0];
  walk(top, (file, stats) => {
    const name = path.basename(file);
    // A `.git` file leads to a repository elsewhere.
    if (
      name === '.flipmut' ||
      (name === '.git' && (!stats.isDirectory() || file === path.join(top, name)))
    )
      return false;
    // The temp folder may lie in the project.
    if (path.dirname(file) === SYSTEM_TEMP && isScratch(file)) return false;
    if (excluded.length > 0 && matches(relativeTo(root, file))) return false;
    const isLinked = linksPackages && stats.isDirectory() && isPackage(file);
    const entry: Entry | undefined = isLinked
      ? { kind: 'link', target: file }
      : entryAt(file, stats);
    if (!entry) return false;
    if (entry.kind === 'link' && !isLinked) {
      // A link within the repository must stay within the copy, and any other must still be found.
      const target = path.resolve(path.dirname(file), entry.target);
      if (!isWithin(top, target)) entry.target = target;
      else if (path.isAbsolute(entry.target))
        entry.target = path.relative(path.dirname(file), target) || '.';
    }
    entries.set(file, entry);
    if (isDependencyPath(file)) return entry.kind === 'folder';
    if (entry.kind === 'file') bytes += stats.size;
    if (++files > LIMITS.files) refuseAsTooLarge(top, `${LIMITS.files} files`, file);
    if (bytes > LIMITS.gigabytes * 2 ** 30) refuseAsTooLarge(top, `${LIMITS.gigabytes} GB`, file);
    return entry.kind === 'folder';
  });
  return entries;
}

/** A file keeps its time, since build tools compare times. */
export function create(file: string, entry: Entry): void {
  if (entry.kind === 'folder') fs.mkdirSync(file, entry.mode | 0o700);
  else if (entry.kind === 'file') {
    fs.copyFileSync(entry.from, file, fs.constants.COPYFILE_FICLONE);
    fs.utimesSync(file, entry.modified, entry.modified);
  } else {
    // Windows lets any user make a junction, but no symbolic link.
    const target = fs.statSync(path.resolve(path.dirname(file), entry.target), {
      throwIfNoEntry: false,
    });
    fs.symlinkSync(entry.target, file, target?.isFile() ? 'file' : 'junction');
  }
}
