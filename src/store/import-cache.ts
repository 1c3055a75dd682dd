// What each module imports, kept between runs, since finding out means compiling it.
import path from 'node:path';
import * as v from 'valibot';
import { digestOf } from '../analysis/digest.ts';
import type { Input } from '../model/inputs.ts';
import { relativeTo } from '../model/paths.ts';
import { joined } from './dependencies.ts';
import type { Dependencies } from './format.ts';
import type { ProjectState } from './project-state.ts';
import { sideFile } from '../config/side-file.ts';

const text = v.string();
const SHAPE = v.object({
  version: v.literal(1),
  /** The config, and all that it and its plugins read. */
  setup: v.object({
    code: v.record(text, v.union([v.literal('all'), v.array(v.number())])),
    others: v.array(v.custom<Input>((input) => typeof input === 'string')),
    digest: text,
  }),
  /** A file that comes or goes can change what any import resolves to. */
  fileNames: text,
  /** The digest of each module's text, and its imports. Null where it may load anything. */
  modules: v.record(text, v.tuple([text, v.nullable(v.array(text))])),
});
const FILE = sideFile('imports.json', SHAPE);

type Known = { setup: Dependencies; modules: v.InferOutput<typeof SHAPE>['modules'] };

export class ImportCache {
  readonly #root: string;
  readonly #project: ProjectState;
  readonly #isForced: boolean;
  #known: Known | undefined;
  #hasNews = false;

  constructor(root: string, project: ProjectState, isForced: boolean) {
    this.#root = root;
    this.#project = project;
    this.#isForced = isForced;
  }

  /** `question` tells apart the ways in which one module is read. Paths are absolute. */
  async importsOf(
    question: string,
    module: string,
    source: string,
    find: () => Promise<string[] | undefined>,
  ): Promise<string[] | undefined> {
    const { modules } = (this.#known ??= this.#read());
    const key = `${question} ${relativeTo(this.#root, module)}`;
    const [digest, known] = [digestOf(source), modules[key]];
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
    FILE.write(this.#root, {
      version: 1,
      setup: this.#project.withDigest(joined([this.#known.setup, readBySetup()])),
      fileNames: this.#project.digestOfModuleNames(),
      modules: this.#known.modules,
    });
  }

  #read(): Known {
    // Before any import is looked at, so that a file which is added meanwhile counts as new next time.
    const names = this.#project.digestOfModuleNames();
    const stored = this.#isForced ? undefined : FILE.read(this.#root);
    const isValid = stored?.fileNames === names && this.#project.isUnchanged(stored.setup);
    return isValid ? stored : { setup: { code: {}, others: [] }, modules: {} };
  }
}
