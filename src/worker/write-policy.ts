import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Writes } from '../model/runner.ts';

const { lstatSync, readdirSync, realpathSync, existsSync } = fs;
const { dirname, basename, join, resolve, sep } = path;

const TOOL_CACHE = /[\\/]node_modules[\\/]\.(?:vite|cache)/;

/** `write` follows a link to its target; `remove` takes the entry itself, and all below it. */
export type Access = 'write' | 'remove' | 'create';

export type WriteEvent =
  | { type: 'file' | 'tree' | 'created' | 'blocked'; path: string }
  /** A fixed name in the temp folder, which two runs at once would fight over. */
  | { type: 'shared'; path: string };

export interface Territory {
  root: string;
  /** flipmut's and the runner's own folders. */
  exempt: string[];
}

export const isWithin = (folder: string, file: string): boolean =>
  file === folder || file.startsWith(folder.endsWith(sep) ? folder : folder + sep);

function statOf(file: string): fs.Stats | undefined {
  try {
    return lstatSync(file, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Resolves the links in as much of a path as exists. */
function realPathOf(file: string): string {
  try {
    return realpathSync.native(file);
  } catch {
    return dirname(file) === file ? file : join(realPathOf(dirname(file)), basename(file));
  }
}

/** A package in a repository shares its fate with the rest of that repository. */
function repositoryOf(root: string, temp: string): string {
  for (let folder = root; folder !== temp && dirname(folder) !== folder; folder = dirname(folder)) {
    if (existsSync(join(folder, '.git'))) return folder;
  }
  return root;
}

/**
 * Decides which changes to the disk may happen. Until it has a permit it allows and reports them
 * all. With one, it allows new files, the temp folder, and what the unmutated tests changed too.
 */
export class WritePolicy {
  readonly #temp = realPathOf(os.tmpdir());
  readonly #project: string;
  readonly #exempt: string[];
  readonly #report: (event: WriteEvent) => void;
  #permitted: { files: Set<string>; trees: Set<string> } | undefined;
  readonly #created = new Set<string>();

  constructor({ root, exempt }: Territory, report: (event: WriteEvent) => void) {
    this.#project = repositoryOf(root, this.#temp);
    this.#exempt = exempt.map(realPathOf);
    this.#report = report;
  }

  permit({ files, trees }: Writes): void {
    this.#permitted = { files: new Set(files), trees: new Set(trees) };
  }

  /** Forgets which files this process made, once they have been cleared away. */
  forgetCreated(): void {
    this.#created.clear();
  }

  /** For a folder with a random name, which belongs to this run alone. */
  claim(folder: string): void {
    const target = realPathOf(resolve(folder));
    this.#created.add(target);
    if (this.#permitted) this.#report({ type: 'created', path: target });
  }

  allows(given: string, access: Access): boolean {
    const absolute = resolve(given);
    const target =
      access === 'write'
        ? realPathOf(absolute)
        : join(realPathOf(dirname(absolute)), basename(absolute));
    if (this.#exempt.some((folder) => isWithin(folder, target)) || TOOL_CACHE.test(target))
      return true;
    if (isUnderAny(this.#created, target)) return true;
    const stats = statOf(target);
    if (stats && (access === 'create' || (access === 'write' && !stats.isFile()))) return true;
    if (this.#isScratch(target)) {
      if (!this.#permitted) this.#report({ type: 'shared', path: target });
      return true;
    }
    if (!this.#permitted) return this.#note(target, access, stats);
    if (this.#mayChange(target, stats)) return true;
    if (stats) this.#report({ type: 'blocked', path: target });
    else if (access !== 'remove') this.claim(highestMissing(target));
    return !stats;
  }

  #isScratch(target: string): boolean {
    const holdsOurs = [this.#project, ...this.#exempt].some((folder) => isWithin(target, folder));
    const isInTemp = target !== this.#temp && isWithin(this.#temp, target);
    return isInTemp && !holdsOurs && !isWithin(this.#project, target);
  }

  #note(target: string, access: Access, stats: fs.Stats | undefined): true {
    const isWhole = stats ? stats.isDirectory() : access !== 'write';
    const noted = stats || access !== 'create' ? target : highestMissing(target);
    this.#report({ type: isWhole ? 'tree' : 'file', path: noted });
    return true;
  }

  #mayChange(target: string, stats: fs.Stats | undefined): boolean {
    const { files, trees } = this.#permitted!;
    if (files.has(target) || this.#created.has(target) || isUnderAny(trees, target)) return true;
    if (!stats?.isDirectory()) return false;
    const entries = readdirSync(target).map((name) => join(target, name));
    return entries.length > 0 && entries.every((entry) => this.#mayChange(entry, statOf(entry)));
  }
}

function isUnderAny(folders: Set<string>, file: string): boolean {
  return folders.has(file) || (dirname(file) !== file && isUnderAny(folders, dirname(file)));
}

function highestMissing(file: string): string {
  return dirname(file) === file || statOf(dirname(file)) ? file : highestMissing(dirname(file));
}
