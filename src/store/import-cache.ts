// What each module imports, kept between runs, since finding out means compiling it. Losing it costs only time.
import path from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { digestOf } from '../analysis/digest.ts';
import { readJson } from '../config/config-file.ts';
import { makeStateFolder, STATE_FOLDER } from '../config/project.ts';
import { relativeTo } from '../model/paths.ts';
import type { Dependencies, HashedDependencies } from './format.ts';
import type { ProjectState } from './project-state.ts';
import { joined } from './dependencies.ts';

const VERSION = 1;

/** Null where the module may load anything. */
type Entry = [textDigest: string, imports: string[] | null];

interface Stored {
  version: number;
  /** The config, and all that it and its plugins read. */
  setup: HashedDependencies;
  /** A file that comes or goes can change what any import resolves to. */
  fileNames: string;
  modules: Record<string, Entry>;
}

export class ImportCache {
  readonly #root: string;
  readonly #file: string;
  readonly #project: ProjectState;
  readonly #isForced: boolean;
  #known: { setup: Dependencies; modules: Stored['modules'] } | undefined;
  #hasNews = false;

  constructor(root: string, project: ProjectState, isForced: boolean) {
    this.#root = root;
    this.#file = path.join(root, STATE_FOLDER, 'imports.json');
    this.#project = project;
    this.#isForced = isForced;
  }

  /** `question` tells apart the ways in which one module is read. Paths are absolute. */
  async importsOf(
    question: string,
    module: string,
    text: string,
    find: () => Promise<string[] | undefined>,
  ): Promise<string[] | undefined> {
    const { modules } = (this.#known ??= this.#read());
    const key = `${question} ${relativeTo(this.#root, module)}`;
    const [digest, known] = [digestOf(text), modules[key]];
    if (known?.[0] === digest) return known[1]?.map((file) => path.resolve(this.#root, file));
    const imports = await find();
    modules[key] = [digest, imports?.map((file) => relativeTo(this.#root, file)) ?? null];
    this.#hasNews = true;
    return imports;
  }

  /** `readBySetup` is what the config and its plugins have read in this run. */
  save(readBySetup: () => Dependencies): void {
    if (!this.#known || !this.#hasNews) return;
    this.#hasNews = false;
    const stored: Stored = {
      version: VERSION,
      setup: this.#project.withDigest(joined([this.#known.setup, readBySetup()])),
      fileNames: this.#project.digestOfModuleNames(),
      modules: this.#known.modules,
    };
    try {
      makeStateFolder(this.#root);
      writeFileAtomic.sync(this.#file, JSON.stringify(stored), { fsync: false });
    } catch {
      // The store warns of a folder that cannot be written to.
    }
  }

  #read(): { setup: Dependencies; modules: Stored['modules'] } {
    // Before any import is looked at, so that a file which is added meanwhile counts as new next time.
    const names = this.#project.digestOfModuleNames();
    try {
      const { version, setup, fileNames, modules } = readJson(this.#file) as Stored;
      const isValid = version === VERSION && fileNames === names && !this.#isForced;
      if (isValid && this.#project.isUnchanged(setup)) return { setup, modules: { ...modules } };
    } catch {
      // It is missing or damaged.
    }
    return { setup: { code: {}, others: [] }, modules: {} };
  }
}
