import fs from 'node:fs';
import path from 'node:path';
import { threadId } from 'node:worker_threads';
import {
  JOURNAL_LOG,
  stampOf,
  type GuardOrder,
  type JournalEntry,
  type Original,
  type Saved,
} from '../model/journal.ts';
import { statOf } from './disk.ts';

const { closeSync, copyFileSync, existsSync, mkdirSync, openSync, readlinkSync, writeSync } = fs;
const { join, relative } = path;
const { stringify } = JSON;
const { now } = Date;
const { bigint: nanoseconds } = process.hrtime;

/** File times come from a clock that lags by a tick or two. */
const CLOCK_LAG_MILLISECONDS = 10;
/** How long after it began a call that never returned may have changed a file. */
const CALL_MILLISECONDS = 100;

export const birthOf = (stats: fs.Stats): number =>
  (stats.birthtimeMs || stats.ctimeMs) + CLOCK_LAG_MILLISECONDS;

let copies = 0;

/** One process's pen for a run's journal. Each method throws if the disk does not take it. */
export class JournalWriter {
  readonly #order: Pick<GuardOrder, 'root' | 'folder' | 'startedAt'>;
  readonly #saved = new Set<string>();

  constructor(order: Pick<GuardOrder, 'root' | 'folder' | 'startedAt'>) {
    this.#order = order;
  }

  has(file: string): boolean {
    return this.#saved.has(file);
  }

  /** The saved paths that are now names of this one file. */
  namesOf({ ino }: fs.Stats): string[] {
    return [...this.#saved].filter((file) => statOf(file)?.ino === ino);
  }

  /** Keeps each path as it is now, unless it is kept already, and says that it may change next. */
  save(
    files: string[],
    scratchOf?: (file: string) => Saved['scratch'],
    milliseconds = CALL_MILLISECONDS,
  ): void {
    this.#open();
    const unsaved = files.filter((file) => !this.#saved.has(file));
    const saved = unsaved.map((file): Saved => {
      const stats = statOf(file);
      return {
        type: 'saved',
        path: file,
        original: this.#keep(file, stats),
        stamp: stampOf(stats),
        isYoung: stats && birthOf(stats) >= this.#order.startedAt,
        scratch: scratchOf?.(file),
      };
    });
    const until = now() + milliseconds;
    this.write([
      ...saved,
      ...files.map((file) => ({ type: 'changing' as const, path: file, until })),
    ]);
    for (const file of unsaved) this.#saved.add(file);
  }

  write(entries: JournalEntry[]): void {
    this.#open();
    // The clock that all processes share orders the journals of runs that overlap.
    const at = Number(nanoseconds() / 1000n);
    const lines = entries.map(
      (entry) => `${stringify({ ...entry, path: relative(this.#order.root, entry.path), at })}\n`,
    );
    const log = openSync(join(this.#order.folder, JOURNAL_LOG), 'a');
    try {
      const bytes = Buffer.from(lines.join(''));
      if (writeSync(log, bytes) < bytes.length) throw new Error('The disk is full');
    } finally {
      closeSync(log);
    }
  }

  /** A process that outlives its run finds the journal undone and gone, and begins it anew. */
  #open(): void {
    if (existsSync(this.#order.folder)) return;
    this.#saved.clear();
    try {
      mkdirSync(this.#order.folder);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    }
  }

  #keep(file: string, stats: fs.Stats | undefined): Original {
    if (!stats) return { kind: 'absent' };
    const { mode, uid, gid, ino, atimeMs, mtimeMs } = stats;
    const attributes = { mode, uid, gid, ino, atimeMs, mtimeMs };
    if (stats.isDirectory()) return { kind: 'folder', ...attributes };
    if (stats.isSymbolicLink()) return { kind: 'link', target: readlinkSync(file), ...attributes };
    const copy = `${process.pid}-${threadId}-${copies++}`;
    copyFileSync(file, join(this.#order.folder, copy), fs.constants.COPYFILE_FICLONE);
    return { kind: 'file', copy, ...attributes };
  }
}
