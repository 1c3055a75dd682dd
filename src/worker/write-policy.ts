import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { stampOf, type GuardOrder, type Saved } from '../model/journal.ts';
import { isWithin } from '../model/paths.ts';
import { realPathOf, statOf } from './disk.ts';
import { birthOf, JournalWriter } from './journal-writer.ts';

const { existsSync } = fs;
const { dirname, join, relative } = path;

const TOOL_CACHE = /[\\/]node_modules[\\/]\.(?:vite|cache)/;
/** U+FFFD stands for bytes of a name that cannot be spelt again. */
const NEVER_CHANGED = /(?:^|[\\/])(?:node_modules|\.git|\.flipmut)(?:[\\/]|$)|\uFFFD/;
/** The most that one call may change of what the unmutated tests leave alone. */
const LIMITS = { entries: 10_000, bytes: 256 * 2 ** 20 };

/** `write` and `append` go into the file; `entry` makes, removes or replaces its name. */
export type Access = 'write' | 'append' | 'entry';
export type Change = [realPath: string, access: Access];

/** A package in a repository shares its fate with the rest of that repository. */
function repositoryOf(root: string, temp: string): string {
  for (let folder = root; folder !== temp && dirname(folder) !== folder; folder = dirname(folder)) {
    if (existsSync(join(folder, '.git'))) return folder;
  }
  return root;
}

const isUnderAny = (folders: Set<string>, file: string): boolean =>
  folders.has(file) || (dirname(file) !== file && isUnderAny(folders, dirname(file)));

let places: { temp: string; project: string; exempt: string[]; of: string } | undefined;

/** Decides which changes one run may make, and lets none happen before it can be undone. */
export class WritePolicy {
  readonly #order: GuardOrder;
  readonly #journal: JournalWriter;
  /** Takes no file for the run's own by its age: the global set-up may just have made it. */
  readonly #nativeJournal: JournalWriter;
  readonly #granted: Set<string>;
  readonly #spared: Set<string>;
  readonly #created = new Set<string>();
  readonly #random = new Set<string>();
  readonly #places: NonNullable<typeof places>;

  constructor(order: GuardOrder) {
    this.#order = order;
    this.#journal = new JournalWriter(order);
    this.#nativeJournal = new JournalWriter({ ...order, startedAt: Infinity });
    this.#granted = new Set(order.granted);
    this.#spared = new Set(order.spared);
    // Worked out once, since a warm worker has thousands of runs and tests may move the temp folder.
    const of = [order.root, ...order.exempt].join();
    if (places?.of !== of) {
      const temp = realPathOf(os.tmpdir());
      const exempt = order.exempt.map((folder) => realPathOf(folder));
      places = { temp, project: repositoryOf(order.root, temp), exempt, of };
    }
    this.#places = places;
  }

  /** Returns the paths to pass to `changed` after the call, or undefined if it must not be made. */
  admit(changes: Iterable<Change>): string[] | undefined {
    const files = new Map<string, fs.Stats | undefined>();
    const cost = { entries: 0, bytes: 0 };
    let first: string | undefined;
    for (const [file, access] of changes) {
      first ??= file;
      const stats = statOf(file);
      if (files.has(file) || this.#isUnguarded(file, access, stats)) continue;
      // A link or folder that comes and goes would change where another run's admitted call lands.
      if (this.#order.mode === 'shared' && !this.#isOwn(file)) return this.#block(first);
      if (stats && !this.#isOwn(file)) {
        cost.entries++;
        cost.bytes += stats.size;
        const isTooMuch = cost.entries > LIMITS.entries || cost.bytes > LIMITS.bytes;
        if (isTooMuch || !this.#mayChange(file, access, stats)) return this.#block(first);
      }
      if (!stats || !isSpecial(stats)) files.set(file, stats);
      if (stats?.isFile() && stats.nlink > 1)
        for (const name of this.#journal.namesOf(stats)) files.set(name, stats);
    }
    if (files.size === 0) return [];
    try {
      this.#journal.save([...files.keys()], (file) => this.#scratchOf(file, files.get(file)));
    } catch {
      return this.#block(first!);
    }
    for (const [file, stats] of files) if (!stats) this.#created.add(file);
    return [...files.keys()];
  }

  /** For a database and its side files, which native code may write until the run ends. Throws if it may not. */
  admitNative(files: string[]): void {
    const isAllowed = (file: string, stats = statOf(file)): boolean =>
      !stats ||
      this.#isOwn(file) ||
      this.#scratchOf(file, stats) !== undefined ||
      this.#mayChange(file, 'write', stats);
    try {
      if (files.every((file) => isAllowed(file))) {
        this.#nativeJournal.save(files);
        for (const file of files) this.#granted.add(file);
        return;
      }
    } catch {
      // What cannot be saved must not be changed.
    }
    this.#block(files[0]!);
    throw new Error(`EACCES: permission denied by flipmut's file guard, open '${files[0]}'`);
  }

  /** Whether no other run can come upon the file. */
  isPrivate(file: string): boolean {
    return this.#isExempt(file) || isUnderAny(this.#random, file);
  }

  /** What the run left tells its changes from those that somebody makes later. */
  changed(files: string[], statsOf = statOf): void {
    if (files.length === 0) return;
    this.#note(
      files.map((file) => ({ type: 'changed', path: file, stamp: stampOf(statsOf(file)) })),
    );
  }

  /** For a folder with a random name, which belongs to this run alone. */
  claim(folder: string): void {
    if (this.#isExempt(folder) || isUnderAny(this.#random, folder)) return;
    this.#random.add(folder);
    const original = { kind: 'absent' } as const;
    this.#note([{ type: 'saved', path: folder, original, stamp: 'absent', scratch: 'random' }]);
    this.changed([folder]);
  }

  #note(entries: Parameters<JournalWriter['write']>[0]): void {
    try {
      this.#journal.write(entries);
    } catch {
      // The originals are safe without this.
    }
  }

  #block(file: string): undefined {
    this.#note([{ type: 'blocked', path: file }]);
  }

  #isExempt(file: string): boolean {
    return this.#places.exempt.some((folder) => isWithin(folder, file)) || TOOL_CACHE.test(file);
  }

  #isUnguarded(file: string, access: Access, stats: fs.Stats | undefined): boolean {
    if (this.#isExempt(file) || (stats && access !== 'entry' && isSpecial(stats))) return true;
    if (!this.#isInTemp(file)) return /^\/(?:proc|dev\/fd)\//.test(file);
    // What is appended in the temp folder is a log, which its reader wants whole.
    if (access === 'append' || isUnderAny(this.#random, file)) return true;
    const isWanted = this.#order.mode === 'unmutated' || this.#granted.has(file);
    return !isWanted && this.#scratchOf(file, stats) !== undefined;
  }

  #isInTemp(file: string): boolean {
    const { temp, project, exempt } = this.#places;
    const holdsOurs = [project, ...exempt].some((folder) => isWithin(file, folder));
    return file !== temp && isWithin(temp, file) && !holdsOurs && !isWithin(project, file);
  }

  #scratchOf(file: string, stats: fs.Stats | undefined): Saved['scratch'] {
    if (isUnderAny(this.#random, file)) return 'random';
    if (this.#journal.has(file) || !this.#isInTemp(file)) return undefined;
    return !stats || birthOf(stats) >= this.#order.since ? 'temp' : undefined;
  }

  #isOwn(file: string): boolean {
    return (
      this.#order.mode === 'unmutated' ||
      this.#granted.has(file) ||
      this.#journal.has(file) ||
      isUnderAny(this.#created, file) ||
      isUnderAny(this.#random, file)
    );
  }

  #mayChange(file: string, access: Access, stats: fs.Stats): boolean {
    const { project } = this.#places;
    if (this.#order.mode !== 'alone' || this.#spared.has(file) || isSpecial(stats)) return false;
    // A write would also reach the file's other names, wherever those are.
    if (stats.isFile() && stats.nlink > 1 && access !== 'entry') return false;
    const isInProject = file !== project && isWithin(project, file);
    return isInProject && !NEVER_CHANGED.test(relative(project, file));
  }
}

/** A device, socket or pipe has no content to keep. */
const isSpecial = (stats: fs.Stats): boolean =>
  !stats.isFile() && !stats.isDirectory() && !stats.isSymbolicLink();
