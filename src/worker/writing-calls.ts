// Every call of `node:fs` that can change the disk, with the paths that it may change.
import fs from 'node:fs';
import path from 'node:path';
import { absolute, entryOf, pathOf, realPathOf, statOf, suffixesBelow } from './disk.ts';
import type { Access, Change } from './write-policy.ts';

const { O_WRONLY, O_RDWR, O_TRUNC, O_CREAT, O_APPEND } = fs.constants;
const { dirname } = path;

type Options = { recursive?: boolean; dereference?: boolean; flag?: unknown } | undefined;

export function accessOf(flags: unknown): Access | undefined {
  if (typeof flags === 'string')
    return /a/.test(flags) ? 'append' : /[w+]/.test(flags) ? 'write' : undefined;
  if (typeof flags !== 'number' || !(flags & (O_WRONLY | O_RDWR | O_TRUNC | O_CREAT)))
    return undefined;
  return flags & O_APPEND && !(flags & O_TRUNC) ? 'append' : 'write';
}

function* content(argument: unknown, access: Access | undefined): Iterable<Change> {
  const file = access && pathOf(argument);
  if (file) yield [realPathOf(absolute(file)), access];
}

/** The real paths that a name stands for. With a slash at its end, a link is also its target. */
function namesOf(argument: unknown): string[] {
  const file = pathOf(argument);
  if (!file) return [];
  const entry = entryOf(absolute(file));
  return /[\\/]$/.test(file) ? [entry, realPathOf(entry)] : [entry];
}

function* entries(argument: unknown, isDeep = false, like?: unknown): Iterable<Change> {
  for (const top of namesOf(argument)) {
    for (const model of like === undefined ? [top] : namesOf(like))
      for (const suffix of isDeep ? suffixesBelow(model) : ['']) yield [top + suffix, 'entry'];
  }
}

/** The entry, and the folders above it, as far as they are missing. */
function* missing(argument: unknown): Iterable<Change> {
  const file = pathOf(argument);
  if (!file) return;
  for (let at = absolute(file); !statOf(at) && dirname(at) !== at; at = dirname(at)) {
    const real = realPathOf(at);
    if (!statOf(real)) yield [real, 'entry'];
  }
}

function* copied([from, to, options]: unknown[]): Iterable<Change> {
  const [source, target] = [pathOf(from), pathOf(to)];
  if (!source || !target) return;
  yield* missing(target);
  for (const suffix of suffixesBelow(absolute(source), (options as Options)?.dereference)) {
    // A folder that is there already is only added to.
    if (
      statOf(realPathOf(absolute(target + suffix)))?.isDirectory() &&
      !statOf(absolute(source + suffix))?.isSymbolicLink()
    )
      continue;
    yield* entries(target + suffix);
    yield* content(target + suffix, 'write');
  }
}

const written = ([file]: unknown[]): Iterable<Change> => content(file, 'write');
const named = ([file]: unknown[]): Iterable<Change> => entries(file);
const removed = ([file, options]: unknown[]): Iterable<Change> =>
  entries(file, (options as Options)?.recursive);
const flagged = (position: number, usual: string) => (args: unknown[]) =>
  content(args[0], accessOf((args[position] as Options)?.flag ?? usual));

/** Streams are built on these and on the calls that take a descriptor. */
export const CALLS_BY_PATH: Record<string, (args: unknown[]) => Iterable<Change>> = {
  open: ([file, flags]) => content(file, accessOf(flags)),
  readFile: flagged(1, 'r'),
  writeFile: flagged(2, 'w'),
  appendFile: flagged(2, 'a'),
  truncate: written,
  chmod: written,
  chown: written,
  utimes: written,
  lchmod: named,
  lchown: named,
  lutimes: named,
  unlink: named,
  rm: removed,
  rmdir: removed,
  mkdir: ([folder]) => missing(folder),
  symlink: ([, link]) => missing(link),
  // A copy that fails removes the name that it was to write to.
  copyFile: ([, to]) => [...content(to, 'write'), ...entries(to)],
  cp: copied,
  // The new name is a way to write to the old file.
  *link([existing, name]) {
    yield* content(existing, 'write');
    yield* missing(name);
  },
  *rename([from, to]) {
    yield* entries(from, true);
    yield* entries(to, true, from);
  },
};

/** By its name on `fs`, each with its name on a `FileHandle`. */
export const CALLS_BY_DESCRIPTOR: Record<string, string> = {
  write: 'write',
  writev: 'writev',
  writeFile: 'writeFile',
  appendFile: 'appendFile',
  ftruncate: 'truncate',
  fchmod: 'chmod',
  fchown: 'chown',
  futimes: 'utimes',
};
