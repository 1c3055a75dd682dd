import fs from 'node:fs';
import path from 'node:path';
import { digestOf } from '../analysis/digest.ts';
import { relativeTo } from '../model/paths.ts';
import { statOf } from '../worker/disk.ts';
import { FileScan } from './file-scan.ts';
import { namesOf } from './journals.ts';

/** Fewer rewrites than this could be the user's saves. */
const MIN_REWRITES = 3;

/** Nobody types into a binary file, so all its versions count as one. */
function versionOf(file: string): string {
  const content = statOf(file)?.isFile() ? fs.readFileSync(file) : Buffer.alloc(0);
  return `${file} ${content.includes(0) ? '' : digestOf(content)}`;
}

/** Follows what other programs and native code do to the project's files, past the file guard. */
export class UnseenChanges {
  /** What the unmutated tests rewrite on every run, such as a database or a program's output. */
  readonly rewritten = new Set<string>();
  readonly #root: string;
  readonly #scratch: string;
  readonly #scan: FileScan;
  readonly #atStart: Set<string>;
  readonly #rewrites = new Map<string, number>();
  readonly #unexplained = new Set<string>();
  readonly #undeleted = new Set<string>();
  #hasCopies = false;

  constructor(root: string, skipped: string[], scratch: string) {
    this.#root = root;
    this.#scratch = scratch;
    this.#scan = new FileScan(root, skipped);
    this.#atStart = new Set([...this.#scan.files.keys(), ...this.#scan.folders]);
  }

  existedAtStart(file: string): boolean {
    return this.#atStart.has(file);
  }

  /** For the files that flipmut has just put back. */
  accept(files: string[]): void {
    this.#scan.accept(files);
  }

  afterBaselineRun(journaled: () => string[]): void {
    for (const file of this.#scan.changes(journaled)) {
      const version = versionOf(file);
      const times = (this.#rewrites.get(version) ?? 0) + 1;
      this.#rewrites.set(version, times);
      this.#unexplained.add(file);
      if (times >= MIN_REWRITES) this.rewritten.add(file);
    }
  }

  /** Mutants start without what the tests make anew each time. */
  afterBaseline(): void {
    const made = [...this.rewritten].filter((file) => !this.#atStart.has(file));
    for (const file of made) {
      fs.rmSync(file, { force: true });
      this.#unexplained.delete(file);
    }
    this.#scan.accept(made);
  }

  keepCopies(): void {
    if (!this.#hasCopies) this.#scan.copyTo(this.#scratch);
    this.#hasCopies = true;
  }

  /** A deleted file can come back without harm. A changed one may hold the user's edit. */
  afterMutantRun(journaled: () => string[]): void {
    for (const file of this.#scan.changes(journaled)) {
      const copy = this.#scan.copyOf(file);
      if (copy && !statOf(file) && !this.#unexplained.has(file)) {
        fs.mkdirSync(path.dirname(file), { recursive: true });
        fs.copyFileSync(copy, file);
        this.#scan.accept([file]);
        this.#undeleted.add(file);
      } else this.#unexplained.add(file);
    }
  }

  /** What to tell the user in the end. */
  notices(setAside: (version: string, file: string) => string): string[] {
    const changed = [...new Set([...this.#unexplained, ...this.#scan.changes()])].toSorted();
    const described = changed.map((file) => {
      const copy = this.#scan.copyOf(file);
      const state = !statOf(file) ? 'deleted' : this.#atStart.has(file) ? 'changed' : 'new';
      const before = copy ? `; it was as in ${relativeTo(this.#root, setAside(copy, file))}` : '';
      return `${relativeTo(this.#root, file)} (${state}${before})`;
    });
    return [
      ...(this.#undeleted.size > 0
        ? [
            `Deleted past the file guard while a mutant was on, and put back: ${namesOf(this.#root, this.#undeleted)}.`,
          ]
        : []),
      ...(described.length > 0
        ? [
            `Another program, native code or you changed files during the run. They are left as they are: ${described.join(', ')}.`,
          ]
        : []),
    ];
  }
}
