// What `.flipmut/store.json` holds. Paths are relative to the project's root, with forward slashes.
import type { Input } from '../model/inputs.ts';
import type { Recording, TestRecord } from '../model/runner.ts';
import type { Status } from '../model/verdict.ts';
import type { FileBaseline } from '../verdict/calibration.ts';
import type { TrialResult } from '../verdict/policy.ts';

export const STORE_VERSION = 1;

/** All that some runs of a test file depended on. */
export interface Dependencies {
  /** By module: the function bodies that ran, or `all`. */
  code: Record<string, number[] | 'all'>;
  others: Input[];
}

/** With one hash of how they were. No content and no variable's value is kept. */
export type HashedDependencies = Dependencies & { digest: string };

/** A set of mutants as base64 bits, numbered through the parts that `sources` lists. */
export type Bits = string;

export interface StoredRecording extends Pick<Recording, 'exclusive' | 'probes'> {
  writes: { files: string[]; trees: string[] };
  tests: (Omit<TestRecord, 'reached' | 'infected'> & { reached: Bits; infected: Bits })[];
  reached: Bits;
  infected: Bits;
  reachedOutsideTests: Bits;
}

export interface StoredBaseline {
  dependencies: HashedDependencies;
  /** The instrumented files that it loaded. */
  sources: { file: string; layout: string; mutants: number; probes: number }[];
  /** Absent if the file runs none of the mutated code. */
  run?: Omit<FileBaseline, 'file' | 'recording' | 'recordings'> & { recording: StoredRecording };
}

/** What one test file said to mutants, by source file and mutant key. */
export interface StoredResults {
  dependencies: HashedDependencies;
  results: Record<string, Record<string, TrialResult>>;
}

export interface StoredTestFile {
  file: string;
  baseline?: StoredBaseline;
  batches: StoredResults[];
}

export interface StoredMutant {
  file: string;
  line: number;
  functionName: string;
  operator: string;
  status: Status;
  /** When it last went from detected to undetected or back, or was first judged. */
  since: string;
  /** How many tests reach it. */
  tests: number;
  killer?: { file: string; name: string };
  /** Names the part of the suite that judged it. Absent for the whole suite. */
  selection?: string;
}

export interface TrendPoint {
  at: string;
  score: number;
  /** Only the modules whose score differs from the points before. */
  modules: Record<string, number>;
}

export interface Store {
  /** By project and path. */
  testFiles: Record<string, StoredTestFile>;
  /** By id. */
  mutants: Record<string, StoredMutant>;
  trend: TrendPoint[];
}
