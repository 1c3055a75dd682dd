// Every call with which JavaScript can look at a path. `fs.glob`, `FileHandle`, `ReadStream` and the
// module loaders are built on these.
import fs from 'node:fs';
import Module from 'node:module';
import path from 'node:path';
import { isDependencyPath } from '../../model/paths.ts';
import { pathOf } from '../disk.ts';
import { intercept } from '../patch.ts';
import { OWN_FOLDER } from './callers.ts';

const { resolve, dirname, isAbsolute } = path;
const { cwd } = process;

/** `stat` is for the size and the like, or only to see whether the file is there. */
export type PathUse = 'file' | 'folder' | 'tree' | 'entry' | 'import' | 'stat';

/** Functions of `node:fs` that have a synchronous form, a callback form and a promise form. */
const USE_BY_FUNCTION: Record<string, PathUse> = {
  readFile: 'file',
  open: 'file',
  copyFile: 'file',
  link: 'file',
  stat: 'stat',
  lstat: 'stat',
  access: 'entry',
  readlink: 'entry',
  realpath: 'entry',
  statfs: 'entry',
  readdir: 'folder',
  opendir: 'folder',
  cp: 'tree',
  // What is read through the link may be under a temporary name.
  symlink: 'tree',
};

const OTHER_CALLS: [holder: object, name: string, use: PathUse][] = [
  [fs, 'exists', 'entry'],
  [fs, 'existsSync', 'entry'],
  [fs, 'createReadStream', 'file'],
  [fs, 'openAsBlob', 'file'],
  [fs, 'watch', 'entry'],
  [fs, 'watchFile', 'entry'],
  [fs.promises, 'watch', 'entry'],
  [process, 'chdir', 'entry'],
];

/** Node's options that name a file which it reads before any preload can see it. */
const FILE_OPTION = /^(?:--env-file(?:-if-exists)?|--require|-r|--import)(?:=(.*))?$/s;

/** The path that a specifier points at, unless it names a package. */
export const importedPath = (specifier: string, folder: string): string | undefined =>
  specifier.startsWith('.') || isAbsolute(specifier) ? resolve(folder, specifier) : undefined;

function absolute(given: string): string | undefined {
  try {
    return isAbsolute(given) ? resolve(given) : resolve(cwd(), given);
  } catch {
    return undefined; // A test has removed the working directory.
  }
}

/** Reports each look at a path outside `node_modules`, also one that fails. */
export function observePaths(onUse: (use: PathUse, file: string) => void): void {
  let depth = 0;
  const report = (use: PathUse, given: string | undefined): void => {
    const file = depth === 0 && given !== undefined && absolute(given);
    if (file && !isDependencyPath(`${file}/`) && !file.startsWith(OWN_FOLDER)) onUse(use, file);
  };
  const observe = (holder: object, name: string, use: PathUse): void =>
    intercept(holder, name, (call, args) => {
      const second = args[1];
      const given = pathOf(args[0]);
      if (name.startsWith('symlink'))
        report(use, given && resolve(pathOf(second) ?? '', '..', given));
      else if (use === 'folder' && (second as { recursive?: boolean })?.recursive)
        report('tree', given);
      else if (!name.startsWith('open') || typeof second !== 'string' || /[r+]/.test(second))
        report(use, given);
      // Node builds some of these on others.
      depth++;
      try {
        return call(...args);
      } finally {
        depth--;
      }
    });

  for (const [name, use] of Object.entries(USE_BY_FUNCTION)) {
    observe(fs, name, use);
    observe(fs, `${name}Sync`, use);
    observe(fs.promises, name, use);
  }
  for (const [holder, name, use] of OTHER_CALLS) observe(holder, name, use);
  for (const holder of [fs.realpath, fs.realpathSync]) observe(holder, 'native', 'entry');
  intercept(
    process,
    'loadEnvFile',
    (load, args) => (report('file', pathOf(args[0] ?? '.env')), load(...args)),
    // Since Node 20.12.
    { optional: true },
  );
  intercept(Module, '_resolveFilename', (find, args) => {
    try {
      return find(...args);
    } catch (error) {
      const [specifier, parent] = args as [string, { filename?: string } | undefined];
      report('import', importedPath(String(specifier), dirname(parent?.filename ?? '')));
      throw error;
    }
  });
}

export const filesInNodeOptions = (options: string[]): string[] =>
  options.flatMap((option, index) => {
    const match = FILE_OPTION.exec(option);
    const given = match && (match[1] ?? options[index + 1]);
    const file = given && absolute(pathOf({ href: given }) ?? given);
    return file && !isDependencyPath(file) && !file.startsWith(OWN_FOLDER) ? [file] : [];
  });
