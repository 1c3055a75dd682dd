// Looks at the disk through functions that were captured before tests could replace them.
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

const { lstatSync, readlinkSync } = fs;
const { native: realpathSync } = fs.realpathSync;
const { basename, dirname, isAbsolute, join, sep } = path;
const { cwd } = process;

const MAX_LINKS = 40;

/** The path that an argument of a `node:fs` call names, if it names one. */
export function pathOf(argument: unknown): string | undefined {
  if (typeof argument === 'string') return argument;
  if (ArrayBuffer.isView(argument)) return Buffer.from(argument as Uint8Array).toString();
  const href = (argument as URL | undefined)?.href;
  return typeof href === 'string' && href.startsWith('file:') ? fileURLToPath(href) : undefined;
}

export function statOf(file: string): fs.Stats | undefined {
  try {
    return lstatSync(file, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Not normalised, because `link/..` is the parent of the link's target. */
export const absolute = (file: string, from?: string): string =>
  isAbsolute(file) ? file : `${from ?? cwd()}${sep}${file}`;

/** Where a write to the path would land, also through a link to nothing. */
export function realPathOf(file: string, links = 0): string {
  try {
    return realpathSync(file);
  } catch {
    const entry = entryOf(file, links);
    return statOf(entry)?.isSymbolicLink() && links < MAX_LINKS
      ? realPathOf(absolute(readlinkSync(entry), dirname(entry)), links + 1)
      : entry;
  }
}

/** The real path of the entry itself, even if that is a link. */
export const entryOf = (file: string, links = 0): string =>
  dirname(file) === file ? file : join(realPathOf(dirname(file), links), basename(file));
