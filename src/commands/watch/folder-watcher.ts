import fs from 'node:fs';
import path from 'node:path';
import { globSync } from 'tinyglobby';

/** An editor's save can be several writes and a rename. */
const SETTLE_MILLISECONDS = 20;
const UNWATCHED = ['**/node_modules', '**/.*'];

/** Watches folder by folder, because Node's recursive watch would also walk `node_modules` on Linux. */
export class FolderWatcher {
  readonly #root: string;
  readonly #onSaved: (files: string[]) => void;
  readonly #watchers = new Map<string, fs.FSWatcher>();
  readonly #pending = new Set<string>();
  #timer: NodeJS.Timeout | undefined;

  constructor(root: string, onSaved: (files: string[]) => void) {
    this.#root = root;
    this.#onSaved = onSaved;
    this.#watchTree(root);
  }

  /** For the folders of files that tests use from outside the project. */
  watchFolder(folder: string): void {
    if (this.#watchers.has(folder)) return;
    try {
      const watcher = fs.watch(
        folder,
        (_event, name) => name && this.#note(path.join(folder, name)),
      );
      this.#watchers.set(
        folder,
        watcher.on('error', () => this.#unwatch(folder)),
      );
    } catch (error) {
      if (!['ENOENT', 'ENOTDIR', 'EACCES'].includes((error as NodeJS.ErrnoException).code!))
        throw error;
    }
  }

  close(): void {
    clearTimeout(this.#timer);
    for (const folder of this.#watchers.keys()) this.#unwatch(folder);
  }

  #unwatch(folder: string): void {
    this.#watchers.get(folder)?.close();
    this.#watchers.delete(folder);
  }

  #watchTree(top: string): void {
    const below = globSync('**', {
      cwd: top,
      onlyDirectories: true,
      absolute: true,
      ignore: UNWATCHED,
      followSymbolicLinks: false,
    });
    for (const folder of [top, ...below]) this.watchFolder(path.resolve(folder));
  }

  #note(file: string): void {
    const stats = fs.lstatSync(file, { throwIfNoEntry: false });
    if (!stats) this.#unwatch(file);
    const isNewFolder =
      stats?.isDirectory() && !this.#watchers.has(file) && file.startsWith(this.#root);
    if (isNewFolder && !/^(?:\.|node_modules$)/.test(path.basename(file))) {
      this.#watchTree(file);
      for (const inner of globSync('**', { cwd: file, absolute: true, ignore: UNWATCHED }))
        this.#pending.add(path.normalize(inner));
    }
    this.#pending.add(file);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      const files = [...this.#pending];
      this.#pending.clear();
      this.#onSaved(files);
    }, SETTLE_MILLISECONDS);
  }
}
