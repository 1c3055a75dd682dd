// Makes every call of `node:fs` that can change the disk ask first. Streams are built on these.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import os from 'node:os';
import path from 'node:path';
import { absolute, entryOf, pathOf, realPathOf, statOf } from './disk.ts';
import { intercept } from './patch.ts';

const { O_WRONLY, O_RDWR, O_TRUNC, O_CREAT } = fs.constants;
const { dirname } = path;
const { nextTick } = process;

/** `remove` takes an entry away, with all that is below it. */
export type Access = 'write' | 'remove';
type Change = [realPath: string, access: Access];

export const opensForWriting = (flags: unknown): boolean =>
  typeof flags === 'string'
    ? /[aw+]/.test(flags)
    : typeof flags === 'number' && (flags & (O_WRONLY | O_RDWR | O_TRUNC | O_CREAT)) !== 0;

export function refusal(syscall: string, file: string): Error {
  const message = `EACCES: permission denied by flipmut's guard, ${syscall} '${file}'`;
  return Object.assign(new Error(message), { code: 'EACCES', errno: -13, syscall, path: file });
}

/** Where a write to the path would land. */
function content(argument: unknown): Change[] {
  const file = pathOf(argument);
  return file ? [[realPathOf(absolute(file)), 'write']] : [];
}

/** The entry itself. With a slash at its end, a link also stands for its target. */
function entry(argument: unknown, access: Access): Change[] {
  const file = pathOf(argument);
  if (!file) return [];
  const own = entryOf(absolute(file));
  return (/[\\/]$/.test(file) ? [own, realPathOf(own)] : [own]).map((each) => [each, access]);
}

/** The folder and those on the way to it, as far as they are missing. `a/../b` also makes `a`. */
function missing(argument: unknown): Change[] {
  const file = pathOf(argument);
  if (!file || statOf(absolute(file)) || dirname(file) === file) return [];
  return [...missing(dirname(file)), ...content(file).filter(([it]) => !statOf(it))];
}

const written = ([file]: unknown[]): Change[] => content(file);
const touched = ([file]: unknown[]): Change[] => entry(file, 'write');
const removed = ([file]: unknown[]): Change[] => entry(file, 'remove').filter(([it]) => statOf(it));
const copied = ([, to]: unknown[]): Change[] => [
  ...missing(to),
  ...content(to),
  ...entry(to, 'write'),
];
const randomlyNamed = ([prefix]: unknown[]): Change[] => entry(`${pathOf(prefix)}XXXXXX`, 'write');

const CALLS: Record<string, (args: unknown[]) => Change[]> = {
  open: ([file, flags]) => (opensForWriting(flags) ? content(file) : []),
  readFile: ([file, options]) =>
    opensForWriting((options as { flag?: unknown } | undefined)?.flag) ? content(file) : [],
  writeFile: written,
  appendFile: written,
  truncate: written,
  chmod: written,
  chown: written,
  utimes: written,
  lchmod: touched,
  lchown: touched,
  lutimes: touched,
  unlink: removed,
  rm: removed,
  rmdir: removed,
  mkdir: ([folder]) => missing(folder),
  mkdtemp: randomlyNamed,
  mkdtempDisposable: randomlyNamed,
  symlink: ([, link]) => entry(link, 'write'),
  copyFile: copied,
  cp: copied,
  // The new name is a way to write to the old file.
  link: ([existing, name]) => [...content(existing), ...entry(name, 'write')],
  rename: ([from, to]) => [...entry(from, 'remove'), ...entry(to, 'write')],
};

/** Calls that work on a descriptor that is open only for reading. A `FileHandle` has them without the `f`. */
const ATTRIBUTE_CALLS = ['fchmod', 'fchown', 'futimes'];

/** With `skips`, a refused call does nothing and succeeds, for a process that must go on. */
export function installFileGuard(
  mayChange: (file: string, access: Access) => boolean,
  { skips = false } = {},
): void {
  const guard = (name: string, changesOf: (args: unknown[]) => Change[]): void => {
    const errorFor = (args: unknown[]): Error | undefined => {
      const refused = changesOf(args).find((change) => !mayChange(...change));
      return refused && refusal(name, refused[0]);
    };
    type End = (error: Error | null, args: unknown[]) => unknown;
    const watch = (holder: object, method: string, end: End): void =>
      intercept(
        holder,
        method,
        (call, args) => {
          const error = errorFor(args);
          if (!error) return call(...args);
          if (!skips) return end(error, args);
          return name === 'open' ? call(os.devNull, ...args.slice(1)) : end(null, args);
        },
        // Which calls there are depends on the platform and on Node's version.
        { optional: true },
      );
    watch(fs, `${name}Sync`, (error) => {
      if (error) throw error;
    });
    watch(fs, name, (error, args) => nextTick(args.at(-1) as () => void, error));
    watch(fs.promises, name, (error) => (error ? Promise.reject(error) : Promise.resolve()));
  };
  for (const [name, changesOf] of Object.entries(CALLS)) guard(name, changesOf);

  const opened = new Map<unknown, unknown>();
  for (const name of ATTRIBUTE_CALLS)
    guard(name, ([descriptor]) => content(opened.get(descriptor)));
  intercept(fs, 'openSync', (open, args) => {
    const descriptor = open(...args);
    opened.set(descriptor, args[0]);
    return descriptor;
  });
  intercept(fs, 'open', (open, args) => {
    const done = args.at(-1) as (error: unknown, descriptor: number) => void;
    const note: typeof done = (error, descriptor) => {
      opened.set(descriptor, args[0]);
      done(error, descriptor);
    };
    return open(...args.slice(0, -1), typeof done === 'function' ? note : done);
  });
  intercept(fs.promises, 'open', async (open, args) => {
    const handle = (await open(...args)) as fs.promises.FileHandle;
    opened.set(handle.fd, args[0]);
    for (const name of ATTRIBUTE_CALLS)
      intercept(handle, name.slice(1), (call, given) => {
        const refused = content(args[0]).find((change) => !mayChange(...change));
        if (!refused) return call(...given);
        return skips ? Promise.resolve() : Promise.reject(refusal(name, refused[0]));
      });
    return handle;
  });
  syncBuiltinESMExports();
}
