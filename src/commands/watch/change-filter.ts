import fs from 'node:fs';
import path from 'node:path';
import { digestOf } from '../../analysis/digest.ts';
import { namesOf } from '../../model/inputs.ts';
import { COMMITTED_LISTS } from '../../store/known/list-file.ts';
import type { FileUsage } from '../../store/result-cache.ts';
import { filesBelow, setupOf } from '../../store/setup.ts';
import { isWithin, relativeTo } from '../../model/paths.ts';
import { CONFIG_NAMES } from '../../config/config-file.ts';
import type { Session } from '../../config/session.ts';
import { isSourceFile } from '../../analysis/parse.ts';
import { isFile } from '../../analysis/files.ts';
import { statOf } from '../../worker/disk.ts';

const COARSEST_CLOCK_MILLISECONDS = 2000;
/** An editor's lock or swap file, or Vite's bundle of a config. */
const TEMPORARY = /^\.|\.timestamp-/;
/** A hidden folder, such as the `.next` that a development server keeps rewriting. */
const HIDDEN_FOLDER = /(?:^|\/)\.\w[^/]*\//;

const contentOf = (file: string): string => (isFile(file) ? digestOf(fs.readFileSync(file)) : '');

function stampOf(file: string): string {
  const { ino, size, ctimeMs = 0 } = statOf(file) ?? {};
  // A file system's clock may be too coarse to show a second save soon after the first.
  return Date.now() - ctimeMs < COARSEST_CLOCK_MILLISECONDS ? '' : `${ino} ${size} ${ctimeMs}`;
}

/** `reopens` is set where the runner must look at the project anew, as for a new file or config. */
export interface Change {
  files: string[];
  reopens: boolean;
}

/** Tells a save that matters from a file that was only touched. */
export class ChangeFilter {
  readonly #contents = new Map<string, string>();
  readonly #stamps = new Map<string, string>();
  #setupFiles = new Set<string>();
  /** The folder of the reports, whose changes start no run. */
  #out: string | undefined;

  /** Returns the files to watch until a pass has shown what the tests use. */
  survey(session: Session): string[] {
    const { root } = session.runner;
    this.#setupFiles = setupOf(session).files;
    this.followAsSetup(CONFIG_NAMES.map((name) => path.join(root, name)));
    this.followAsSetup(namesOf('cached', session.runner.setup.inputs()));
    this.#out = path.resolve(root, session.settings.out);
    this.follow([
      ...filesBelow(root).filter(isSourceFile),
      ...this.#setupFiles,
      ...COMMITTED_LISTS.map((name) => path.join(root, name)),
    ]);
    return [...this.#contents.keys()].filter((file) => !HIDDEN_FOLDER.test(relativeTo(root, file)));
  }

  /** Takes in what a pass has shown the tests to read. */
  learn({ used, cached }: FileUsage): void {
    this.follow(used);
    this.followAsSetup(cached);
  }

  /** Finds what has been saved without being told of it. */
  poll(session: Session): Change {
    const isNewSetup = [...setupOf(session).files].some((file) => !this.#setupFiles.has(file));
    const files = [
      ...filesBelow(session.runner.root).filter(isSourceFile),
      ...this.#contents.keys(),
    ];
    const change = this.changeAmong(files);
    return { ...change, reopens: change.reopens || isNewSetup };
  }

  /** Reads only those of the files whose size or time has changed. */
  changeAmong(files: string[]): Change {
    const touched = [...new Set(files)].filter((file) => {
      const [before, now] = [this.#stamps.get(file), stampOf(file)];
      this.#stamps.set(file, now);
      return !now || now !== before;
    });
    return this.changeIn(touched);
  }

  follow(files: string[]): void {
    for (const file of files)
      if (!this.#contents.has(file)) this.#contents.set(file, contentOf(file));
  }

  /** For files that are read once, so that only a newly opened runner sees a change. */
  followAsSetup(files: string[]): void {
    this.follow(files);
    for (const file of files) this.#setupFiles.add(file);
  }

  changeIn(saved: string[]): Change {
    const change: Change = { files: [], reopens: false };
    // A folder that is moved away is reported alone, without what was in it.
    const inFolders = saved
      .filter((file) => !this.#contents.has(file) && !fs.existsSync(file))
      .flatMap((gone) => [...this.#contents.keys()].filter((file) => isWithin(gone, file)));
    for (const file of new Set([...saved, ...inFolders])) {
      if (this.#out && isWithin(this.#out, file)) continue;
      const before =
        this.#contents.get(file) ??
        (isSourceFile(file) && !TEMPORARY.test(path.basename(file)) ? '' : undefined);
      const now = before === undefined ? undefined : contentOf(file);
      if (now === undefined || now === before) continue;
      this.#contents.set(file, now);
      change.files.push(file);
      change.reopens ||=
        this.#setupFiles.has(file) || (isSourceFile(file) && (before === '' || now === ''));
    }
    return change;
  }
}
