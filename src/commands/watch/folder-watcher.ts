import fs from 'node:fs';
import path from 'node:path';
import { messageOf } from '../../model/errors.ts';
import { filesBelow } from '../../store/setup.ts';
import { statOf } from '../../worker/disk.ts';

/** A save can be several writes. */
const SETTLE_MILLISECONDS = 60;
const UNWATCHED_FOLDER = /^(?:\.|node_modules$)/;

/**
 * Reports the files that may have changed, in batches. Only folders are watched, and only those of
 * files that a run depends on, because on macOS each watched file takes a descriptor.
 */
export class FolderWatcher {
  readonly #watchers = new Map<string, fs.FSWatcher>();
  readonly #pending: string[] = [];
  readonly #timer: NodeJS.Timeout;
  readonly #root: string;
  #isClosed = false;

  constructor(root: string, onSaved: (files: string[]) => void) {
    this.#root = root;
    const report = (): unknown => this.#isClosed || onSaved(this.#pending.splice(0));
    this.#timer = setTimeout(report, SETTLE_MILLISECONDS).unref();
  }

  /** The files are reported once, since a save may have come before their folder was watched. */
  follow(files: string[]): void {
    for (const file of files) {
      this.#watch(path.dirname(file));
      this.#pending.push(file);
    }
    this.#timer.refresh();
  }

  #watch(folder: string): void {
    if (this.#isClosed || this.#watchers.has(folder)) return;
    // A folder that is moved or made anew shows only in the folder above it.
    if (folder.startsWith(this.#root + path.sep)) this.#watch(path.dirname(folder));
    const warn = (error: unknown): void =>
      console.error(`flipmut: cannot watch: ${messageOf(error)}`);
    try {
      const watcher = fs.watch(folder, (event, name) =>
        this.#onEvent(path.join(folder, name ?? ''), event),
      );
      this.#watchers.set(folder, watcher.on('error', warn));
    } catch (error) {
      if (fs.existsSync(folder)) warn(error);
    }
  }

  #onEvent(file: string, event: fs.WatchEventType): void {
    this.#pending.push(file);
    this.#timer.refresh();
    if (event !== 'rename' || UNWATCHED_FOLDER.test(path.basename(file))) return;
    for (const [folder, watcher] of this.#watchers) {
      if (!`${folder}${path.sep}`.startsWith(file + path.sep)) continue;
      watcher.close();
      this.#watchers.delete(folder);
    }
    if (!statOf(file)?.isDirectory()) return;
    for (const folder of [file, ...filesBelow(file, '**/', false)])
      if (statOf(folder)?.isDirectory()) this.#watch(folder);
    this.follow(filesBelow(file));
  }

  close(): void {
    this.#isClosed = true;
    for (const watcher of this.#watchers.values()) watcher.close();
  }
}
