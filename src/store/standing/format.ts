// `.flipmut/standing/`: the latest verdict on every mutant, whichever run reached it. Each source
// has a file of its own, so a narrow run writes little. A file that cannot be read costs only a run.
import fs from 'node:fs';
import path from 'node:path';
import type { FileCoverageData } from 'istanbul-lib-coverage';
import * as v from 'valibot';
import writeFileAtomic from 'write-file-atomic';
import { digestOf } from '../../analysis/digest.ts';
import type { CheckedOptions } from '../../config/options.ts';
import { STATE_FOLDER } from '../../config/project.ts';
import type { JudgedMutant, JudgedRun, Summary, Test } from '../../model/result.ts';

const VERSION = 1;
const LAST_RUN = 'last-run.json';

export interface StandingFile {
  file: string;
  source: string;
  /** Test ids in a mutant refer to `tests`. */
  mutants: JudgedMutant[];
  tests: Test[];
  coverage: Summary['coverage'];
  istanbul?: FileCoverageData;
  /** A hash of each test file that loaded the source, and of their helpers and fixtures. */
  testFiles: Record<string, string>;
  /** A hash of each module that the source imports, directly or not. */
  imports?: Record<string, string>;
  /** When this entry was written. */
  at: number;
}

export type LastRun = Omit<JudgedRun, 'root' | 'files' | 'istanbul' | 'shard' | 'profile'> & {
  /** The options that findings and reports need, which only an open runner could tell. */
  options: CheckedOptions;
  /** The ids of the mutants that were new when they were last judged. */
  newIds: string[];
};

/** Neighbouring mutants have the same tests, so `coveredBy` is an index into `lists`. */
type Packed = Omit<StandingFile, 'mutants'> & {
  mutants: (Omit<JudgedMutant, 'coveredBy'> & { coveredBy: number })[];
  lists: string[][];
};

// What the readers rely on. A file of another shape counts as missing.
const texts = v.array(v.string());
const tests = v.array(v.object({ id: v.string(), file: v.string(), name: v.string() }));
const position = v.object({ line: v.number(), column: v.number() });
const ratio = v.object({ covered: v.number(), total: v.number() });
const coverage = v.object({ statements: ratio, functions: ratio });
const MUTANT_SHAPE = v.object({
  ...v.entriesFromList(
    ['id', 'file', 'status', 'operator', 'replacement', 'functionName'],
    v.string(),
  ),
  location: v.object({ start: position, end: position }),
  coveredBy: v.number(),
});
const FILE_SHAPE = v.object({
  ...v.entriesFromList(['file', 'source'], v.string()),
  mutants: v.array(MUTANT_SHAPE),
  lists: v.array(texts),
  testFiles: v.record(v.string(), v.string()),
  tests,
  coverage,
});
const LAST_RUN_SHAPE = v.object({
  ...v.entriesFromList(['options', 'counts', 'spotChecks'], v.object({})),
  ...v.entriesFromList(['newIds', 'warnings'], texts),
  invocation: v.object({ filters: texts, runnerArgs: texts }),
  history: v.object({ trend: v.array(v.object({})), newlyUndetected: texts, newlyDetected: texts }),
  tests,
});

const unpacked = ({ lists, mutants, ...rest }: Packed): StandingFile => ({
  ...rest,
  mutants: mutants.map((mutant) => ({ ...mutant, coveredBy: lists[mutant.coveredBy] ?? [] })),
});

const nameOf = (file: string): string => `${Buffer.from(digestOf(file)).toString('hex')}.json`;

export class StandingFolder {
  readonly #folder: string;

  constructor(root: string) {
    this.#folder = path.join(root, STATE_FOLDER, 'standing');
  }

  lastRun(): LastRun | undefined {
    return this.#read<LastRun>(LAST_RUN, LAST_RUN_SHAPE);
  }

  file(file: string): StandingFile | undefined {
    const packed = this.#read<Packed>(nameOf(file), FILE_SHAPE);
    return packed && unpacked(packed);
  }

  files(): StandingFile[] {
    return this.#names()
      .flatMap((name) => this.#read<Packed>(name, FILE_SHAPE) ?? [])
      .map(unpacked)
      .toSorted((a, b) => (a.file < b.file ? -1 : 1));
  }

  writeLastRun(run: LastRun): void {
    this.#write(LAST_RUN, run);
  }

  writeFile({ mutants, ...rest }: StandingFile): void {
    const lists = [...new Set(mutants.map(({ coveredBy }) => coveredBy))];
    const indexes = new Map(lists.map((list, index) => [list, index]));
    const packed = mutants.map((each) => ({ ...each, coveredBy: indexes.get(each.coveredBy)! }));
    this.#write(nameOf(rest.file), { ...rest, mutants: packed, lists } satisfies Packed);
  }

  keepOnly(files: Iterable<string>): void {
    const kept = new Set([...files].map(nameOf));
    for (const name of this.#names())
      if (!kept.has(name)) fs.rmSync(path.join(this.#folder, name), { force: true });
  }

  #names(): string[] {
    const names = fs.existsSync(this.#folder) ? fs.readdirSync(this.#folder) : [];
    return names.filter((name) => /^[\da-f]+\.json$/.test(name));
  }

  #read<Content>(name: string, shape: v.GenericSchema): Content | undefined {
    try {
      const { version, content } = JSON.parse(
        fs.readFileSync(path.join(this.#folder, name), 'utf8'),
      ) as { version: number; content: Content };
      return version === VERSION && v.is(shape, content) ? content : undefined;
    } catch {
      return undefined;
    }
  }

  #write(name: string, content: object): void {
    fs.mkdirSync(this.#folder, { recursive: true });
    const text = JSON.stringify({ version: VERSION, content });
    writeFileAtomic.sync(path.join(this.#folder, name), text, { fsync: false });
  }
}
