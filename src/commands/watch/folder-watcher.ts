import path from 'node:path';
import { watch, type FSWatcher } from 'chokidar';
import { messageOf } from '../../model/errors.ts';

/** A save can be several writes, and chokidar reports only the first of those within 50 ms. */
const SETTLE_MILLISECONDS = 60;
const UNWATCHED_FOLDER = /^(?:\.|node_modules$)/;

/** Reports the files that may have changed, in batches. The first batches have every file. */
export class FolderWatcher {
  readonly #project: FSWatcher;
  readonly #elsewhere: FSWatcher;

  constructor(root: string, onSaved: (files: string[]) => void) {
    const options = { followSymlinks: false, ignorePermissionErrors: true, atomic: false };
    this.#elsewhere = watch([], { ...options, depth: 0, ignoreInitial: true });
    this.#project = watch(root, {
      ...options,
      ignored: (file, stats) =>
        stats?.isDirectory() === true &&
        path.normalize(file) !== root &&
        UNWATCHED_FOLDER.test(path.basename(file)),
    });
    let isScanned = false;
    this.#project.on('ready', () => (isScanned = true));
    const pending: string[] = [];
    const report = (): unknown => this.#project.closed || onSaved(pending.splice(0));
    const timer = setTimeout(report, SETTLE_MILLISECONDS).unref();
    for (const watcher of [this.#project, this.#elsewhere]) {
      watcher.on('error', (error) => console.error(`flipmut: cannot watch: ${messageOf(error)}`));
      watcher.on('all', (event, file, stats) => {
        // A link would look like a new source on every start, since the list of sources has none.
        if (event === 'add' && stats?.isSymbolicLink() && !isScanned) return;
        pending.push(file);
        timer.refresh();
      });
    }
  }

  /** For the folders of files that tests use from outside the project. */
  watchFolder(folder: string): void {
    if (!this.#project.closed) this.#elsewhere.add(folder);
  }

  close(): void {
    for (const watcher of [this.#project, this.#elsewhere]) void watcher.close();
  }
}
