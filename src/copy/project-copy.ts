import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { isDeepStrictEqual } from 'node:util';
import { digestOf } from '../analysis/digest.ts';
import { escapeRegExp } from '../analysis/text.ts';
import { isWithin, tempVariables } from '../model/paths.ts';
import {
  CannotCopy,
  copiesPackages,
  create,
  entryAt,
  listEntries,
  stampOf,
  walk,
  type Entry,
} from './entries.ts';
import { cloneHistory, GIT_LOCATORS, repositoryOf } from './repository.ts';
import { makeScratch, removeTree, SYSTEM_TEMP } from './scratch.ts';

const DISK_IS_FULL = ['ENOSPC', 'EDQUOT'];
const GONE_OR_UNREADABLE = ['ENOENT', 'EACCES', 'EPERM', 'EBUSY'];

/** The ways in which a path turns up in a text: as it is, with slashes, in JSON, and in a URL. */
const spellingsOf = (folder: string): string[] => [
  folder,
  folder.replaceAll(path.sep, '/'),
  JSON.stringify(folder).slice(1, -1),
  pathToFileURL(folder).pathname,
];

/**
 * A disposable copy of the repository that holds a project. Installed packages are linked, unless
 * tests write to them. Methods take and return the paths of the user's tree, unless they say otherwise.
 */
export class ProjectCopy {
  /** The project's folder in the copy. */
  readonly root: string;
  /** The repository's folder in the copy. */
  readonly top: string;
  /** Holds `top` and `temp`. All that is in it is restored. */
  readonly folder: string;
  /** The temp folder of all that runs in the copy. */
  readonly temp: string;
  readonly #userRoot: string;
  readonly #userTop: string;
  readonly #excluded: string[];
  readonly #scratch: string;
  readonly #spellings: [copy: string, user: string][];
  /** The user's tree as it was last listed. */
  #listed = new Map<string, Entry>();
  /** What `restore` returns to, by path in the copy. */
  readonly #wanted = new Map<string, Entry>();
  /** Of the wanted entries as they were made. */
  readonly #stamps = new Map<string, string>();
  #backups = 0;
  #holdsPackages = false;

  /** `excluded` are globs from the project's root. Throws `CannotCopy`. */
  constructor(root: string, excluded: string[] = []) {
    this.#userRoot = root;
    this.#userTop = repositoryOf(root);
    this.#excluded = excluded;
    this.#scratch = makeScratch(digestOf(root).replace(/\W/g, '').slice(0, 7));
    this.folder = path.join(this.#scratch, 'copy');
    this.top = path.join(this.folder, path.basename(this.#userTop));
    this.root = this.toCopy(root);
    this.temp = path.join(this.folder, 'flipmut-tmp');
    const own = spellingsOf(this.#userTop);
    this.#spellings = spellingsOf(this.top).map((spelling, at) => [spelling, own[at] ?? '']);
    try {
      for (const folder of [this.top, this.temp]) fs.mkdirSync(folder, { recursive: true });
      this.#linkPackagesAbove();
      cloneHistory(this.#userTop, this.top);
      this.checkpoint();
      this.sync();
    } catch (error) {
      this.remove();
      throw error;
    }
  }

  /** The packages are linked, and have since been found to be written to. `sync` copies them. */
  get lacksPackages(): boolean {
    return !this.#holdsPackages && copiesPackages(this.#userRoot);
  }

  toCopy(file: string): string {
    return isWithin(this.#userTop, file) ? this.top + file.slice(this.#userTop.length) : file;
  }

  /** Puts the user's paths in place of the copy's, in any text. */
  toUser(text: string): string {
    return this.#spellings.reduce((all, [copy, user]) => all.split(copy).join(user), text);
  }

  /** The variables for a process in the copy, with no path left that leads to the user's tree. */
  environmentFrom(given: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
    const start = `(?<=^|[\\s:;,="']|file://)${escapeRegExp(this.#userTop)}(?=$|[\\s:;,"'/\\\\])`;
    const moved = Object.entries(given)
      .filter(([name]) => !GIT_LOCATORS.includes(name))
      .map(([name, value]) => [name, value?.replace(new RegExp(start, 'g'), () => this.top)]);
    return { ...Object.fromEntries(moved), ...tempVariables(this.temp) };
  }

  /** Takes over what has changed in the user's tree since it was last listed. */
  sync(): void {
    const before = this.#listed;
    this.#holdsPackages = copiesPackages(this.#userRoot);
    this.#listed = listEntries(this.#userTop, this.#userRoot, this.#excluded);
    for (const file of new Set([...before.keys(), ...this.#listed.keys()])) {
      const entry = this.#listed.get(file);
      if (isDeepStrictEqual(entry, before.get(file))) continue;
      this.#stamps.delete(this.toCopy(file));
      if (entry) this.#wanted.set(this.toCopy(file), entry);
      else this.#wanted.delete(this.toCopy(file));
    }
    this.restore();
  }

  /** Makes the copy's present state the one that `restore` returns to. */
  checkpoint(): void {
    const missing = new Set(this.#wanted.keys());
    walk(this.folder, (file, stats) => {
      missing.delete(file);
      const entry = this.#stamps.get(file) !== stampOf(stats) && entryAt(file, stats);
      if (entry) this.#keep(file, entry, stats);
      return true;
    });
    for (const file of missing) this.#wanted.delete(file);
  }

  /** Writes other text into a file until the next `restore`. */
  write(userFile: string, text: string): void {
    const file = this.toCopy(userFile);
    const entry = this.#wanted.get(file);
    // The user may change the original before it is needed again.
    if (entry?.kind === 'file' && entry.from === userFile && fs.existsSync(file))
      this.#keep(file, { ...entry, from: file }, fs.lstatSync(file));
    let existing = path.dirname(file);
    while (!fs.existsSync(existing)) existing = path.dirname(existing);
    if (!isWithin(this.top, fs.realpathSync.native(existing)))
      throw new CannotCopy(
        `${userFile} lies outside the repository, so no edit can be tried in it.`,
      );
    fs.mkdirSync(path.dirname(file), { recursive: true });
    // Not in place, which would follow a link.
    fs.rmSync(file, { force: true });
    const mode = entry?.kind === 'file' ? fs.statSync(entry.from).mode : undefined;
    this.#onDisk(() => fs.writeFileSync(file, text, { mode }), []);
  }

  isChanged(): boolean {
    const { strays, missing } = this.#compare();
    return strays.length + missing.length > 0;
  }

  /** Returns the entries that had been changed or removed, or undefined if nothing was even added. */
  restore(): string[] | undefined {
    fs.mkdirSync(this.folder, { recursive: true });
    const { strays, missing } = this.#compare();
    for (const file of strays) if (!this.#canOverwrite(file)) removeTree(file);
    for (const [file, entry] of missing.toSorted(([a], [b]) => a.length - b.length)) {
      const stats = this.#onDisk(() => (create(file, entry), fs.lstatSync(file)));
      if (stats) this.#stamps.set(file, stampOf(stats));
      else if (this.#wanted.delete(file)) removeTree(file);
    }
    return strays.length + missing.length > 0
      ? missing.map(([file]) => this.toUser(file))
      : undefined;
  }

  remove(): void {
    removeTree(this.#scratch);
  }

  /**
   * A global set-up may hold a file open, as SQLite does, and must see it restored. A link would
   * lead the write elsewhere, and a program may be running.
   */
  #canOverwrite(file: string): boolean {
    const stats = fs.lstatSync(file, { throwIfNoEntry: false });
    const isPlain = stats?.isFile() && stats.nlink === 1 && (stats.mode & 0o300) === 0o200;
    return isPlain === true && this.#wanted.get(file)?.kind === 'file';
  }

  #compare(): { strays: string[]; missing: [string, Entry][] } {
    const intact = new Set<string>();
    const strays: string[] = [];
    walk(this.folder, (file, stats) => {
      if (this.#wanted.has(file) && this.#stamps.get(file) === stampOf(stats)) intact.add(file);
      else strays.push(file);
      return intact.has(file);
    });
    return { strays, missing: [...this.#wanted].filter(([file]) => !intact.has(file)) };
  }

  #keep(file: string, entry: Entry, stats: fs.Stats): void {
    const backup = path.join(this.#scratch, `backup-${this.#backups++}`);
    if (entry.kind === 'file') this.#onDisk(() => create(backup, entry));
    this.#wanted.set(file, entry.kind === 'file' ? { ...entry, from: backup } : entry);
    this.#stamps.set(file, stampOf(stats));
  }

  /** Undefined on a `tolerated` error: what cannot be copied, the user's tests cannot read either. */
  #onDisk<Result>(change: () => Result, tolerated = GONE_OR_UNREADABLE): Result | undefined {
    try {
      return change();
    } catch (error) {
      const { code = '' } = error as NodeJS.ErrnoException;
      if (tolerated.includes(code)) return undefined;
      if (!DISK_IS_FULL.includes(code)) throw error;
      throw new CannotCopy(
        `The disk has no room for a copy of ${this.#userTop} in ${SYSTEM_TEMP}. Free some, point TMPDIR at another disk, or leave out what the tests do not need with --copy-exclude GLOB.`,
      );
    }
  }

  /** Node also finds packages in the folders above the repository. */
  #linkPackagesAbove(): void {
    for (let above = this.#userTop; above !== path.dirname(above);) {
      above = path.dirname(above);
      const target = path.join(above, 'node_modules');
      if (fs.existsSync(target))
        return create(path.join(this.folder, 'node_modules'), { kind: 'link', target });
    }
  }
}
