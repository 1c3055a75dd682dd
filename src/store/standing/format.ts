// `.flipmut/standing/`: the latest verdict on every mutant, whichever run reached it. Each source
// has a file of its own, so a narrow run writes little. A file that cannot be read costs only a run.
import fs from 'node:fs';
import path from 'node:path';
import type { FileCoverageData } from 'istanbul-lib-coverage';
import * as v from 'valibot';
import { digestOf } from '../../analysis/digest.ts';
import type { CheckedOptions } from '../../config/options.ts';
import { STATE_FOLDER } from '../../config/project.ts';
import type { JudgedMutant, JudgedRun, Summary, Test } from '../../model/result.ts';
import { memoized } from '../../model/memoized.ts';
import { sideFile } from '../../config/side-file.ts';

const VERSION = 1;
const FOLDER = 'standing';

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

const standingFile = <Content>(name: string, shape: v.GenericSchema) =>
  sideFile(
    `${FOLDER}/${name}`,
    v.object({ version: v.literal(VERSION), content: v.custom<Content>((it) => v.is(shape, it)) }),
  );

const LAST_RUN = standingFile<LastRun>('last-run.json', LAST_RUN_SHAPE);

export const readLastRun = (root: string): LastRun | undefined => LAST_RUN.read(root)?.content;

export const writeLastRun = (root: string, content: LastRun): void =>
  LAST_RUN.write(root, { version: VERSION, content });

const nameOf = (file: string): string => `${Buffer.from(digestOf(file)).toString('hex')}.json`;

function namesIn(root: string): string[] {
  const folder = path.join(root, STATE_FOLDER, FOLDER);
  const names = fs.existsSync(folder) ? fs.readdirSync(folder) : [];
  return names.filter((name) => /^[\da-f]+\.json$/.test(name));
}

function read(root: string, name: string): StandingFile | undefined {
  const packed = standingFile<Packed>(name, FILE_SHAPE).read(root)?.content;
  if (!packed) return undefined;
  const { lists, mutants, ...rest } = packed;
  return {
    ...rest,
    mutants: mutants.map((it) => ({ ...it, coveredBy: lists[it.coveredBy] ?? [] })),
  };
}

export const readStandingFile = (root: string, file: string) => read(root, nameOf(file));

export const readStandingFiles = (root: string): StandingFile[] =>
  namesIn(root)
    .flatMap((name) => read(root, name) ?? [])
    .toSorted((a, b) => (a.file < b.file ? -1 : 1));

export function writeStandingFile(root: string, { mutants, ...rest }: StandingFile): void {
  const lists: string[][] = [];
  const indexOf = memoized((list: string[]) => lists.push(list) - 1);
  const content = {
    ...rest,
    mutants: mutants.map((it) => ({ ...it, coveredBy: indexOf(it.coveredBy) })),
    lists,
  };
  standingFile<Packed>(nameOf(rest.file), FILE_SHAPE).write(root, { version: VERSION, content });
}

export function keepStandingFiles(root: string, files: string[]): void {
  const kept = new Set([...new Set(files)].map(nameOf));
  for (const name of namesIn(root))
    if (!kept.has(name)) fs.rmSync(path.join(root, STATE_FOLDER, FOLDER, name), { force: true });
}
