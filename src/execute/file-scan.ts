import fs from 'node:fs';
import path from 'node:path';
import { stampOf } from '../model/journal.ts';
import { statOf } from '../worker/disk.ts';

const UNSCANNED = new Set(['node_modules', '.git', '.flipmut']);
const MAX_FILES = 50_000;
const MAX_COPIED_BYTES = 100 * 2 ** 20;

/** As with `flipmut > log.txt`. */
const isOwnOutput = ({ ino, dev }: fs.Stats, outputs: fs.Stats[]): boolean =>
  outputs.some((output) => output.ino === ino && output.dev === dev);

/** The project's files by size and time, which shows the changes that the file guard cannot see. */
export class FileScan {
  /** Every folder that it has come across. */
  readonly folders = new Set<string>();
  readonly #root: string;
  readonly #skipped: string[];
  readonly #files: Map<string, fs.Stats>;
  readonly #copies = new Map<string, string>();

  constructor(root: string, skipped: string[]) {
    this.#root = root;
    this.#skipped = skipped;
    this.#files = this.#scan();
  }

  get files(): ReadonlyMap<string, fs.Stats> {
    return this.#files;
  }

  /** The files that are new, changed or gone since the last look, less those that will be undone. */
  changes(toBeUndone: () => string[] = () => []): string[] {
    const now = this.#scan();
    const changed = [...new Set([...this.#files.keys(), ...now.keys()])].filter(
      (file) => stampOf(this.#files.get(file)) !== stampOf(now.get(file) ?? statOf(file)),
    );
    const passing = new Set(changed.length > 0 ? toBeUndone() : []);
    const lasting = changed.filter((file) => !passing.has(file));
    for (const file of lasting) if (now.has(file)) this.#files.set(file, now.get(file)!);
    this.accept(lasting);
    return lasting;
  }

  /** Takes these files as they are now. */
  accept(files: string[]): void {
    for (const file of files) {
      const stats = statOf(file);
      if (!stats) this.#files.delete(file);
      else if (this.#files.has(file) || this.#copies.has(file)) this.#files.set(file, stats);
    }
  }

  /** Copies the files into a folder, the smallest first, as far as the limit allows. */
  copyTo(folder: string): void {
    let bytes = 0;
    for (const [file, stats] of [...this.#files].toSorted(([, a], [, b]) => a.size - b.size)) {
      if ((bytes += stats.size) > MAX_COPIED_BYTES) return;
      const copy = path.join(folder, `copy-${this.#copies.size}`);
      try {
        if (!stats.isFile()) continue;
        fs.copyFileSync(file, copy, fs.constants.COPYFILE_FICLONE);
        this.#copies.set(file, copy);
      } catch {
        // A change to it is still noticed and named.
      }
    }
  }

  copyOf(file: string): string | undefined {
    return this.#copies.get(file);
  }

  /** Breadth first, so that the limit cuts off the depths of the largest folders. */
  #scan(): Map<string, fs.Stats> {
    const files = new Map<string, fs.Stats>();
    const outputs = [1, 2].map((descriptor) => fs.fstatSync(descriptor));
    const folders = [this.#root];
    for (const folder of folders) {
      if (files.size > MAX_FILES) break;
      this.folders.add(folder);
      let names: string[] = [];
      try {
        names = fs.readdirSync(folder);
      } catch {
        // It is gone, or not ours to read.
      }
      for (const name of names) {
        const file = folder + path.sep + name;
        const stats =
          UNSCANNED.has(name) || this.#skipped.includes(file) ? undefined : statOf(file);
        if (stats?.isDirectory()) folders.push(file);
        else if (stats && !isOwnOutput(stats, outputs)) files.set(file, stats);
      }
    }
    return files;
  }
}
