// What `.flipmut/store.json` holds. Paths are relative to the project's root, with forward slashes.
// These types are the file's own, so that no change to the engine alters the format unnoticed.
import type { Input } from '../model/inputs.ts';
import type { Status } from '../model/verdict.ts';

export const STORE_VERSION = 1;

/** All that some runs of a test file depended on. */
export interface Dependencies {
  /** By module: the function bodies that ran, or `all`. */
  code: Record<string, number[] | 'all'>;
  others: Input[];
}

/** Dependencies with one hash of their state. No content and no variable's value is kept. */
export type HashedDependencies = Dependencies & { digest: string };

/** A set of mutants as base64 bits, numbered through the parts that `sources` lists. */
export type Bits = string;

type StoredReach = { reached: Bits; infected: Bits };

interface StoredTest extends StoredReach {
  key: string;
  name: string;
  state: 'passed' | 'failed' | 'skipped';
  milliseconds: number;
  assertions?: number;
  quickest?: number;
}

/** A test file's runs without a mutant. */
export interface StoredRun {
  leak: string | undefined;
  needsNewProcess?: boolean;
  isRepeatable: boolean;
  /** The file has run only once, since it met no mutant that was to be judged. */
  isUnchecked?: boolean;
  skipWaits: boolean;
  skip: string[];
  slowestMilliseconds: number;
  quickestMilliseconds: number;
  steps: number;
  recording: StoredReach & {
    tests: StoredTest[];
    reachedOutsideTests: Bits;
    infectedOutsideTests: Bits;
    differing: Bits;
    probes: [position: number, count: number][];
    usesServer?: boolean;
    exclusive: boolean;
    statefulPackages: string[];
  };
}

export interface StoredBaseline {
  dependencies: HashedDependencies;
  /** The instrumented files that the test file loaded. */
  sources: { file: string; layout: string; mutants: number; probes: number }[];
  /** Absent if the file runs none of the mutated code. */
  run?: StoredRun;
}

type StoredFailure = { test?: string; error: { message: string }; timedOut: boolean };

/** Tests by their keys. Absent from the result of a run that stopped at the first killer. */
type StoredKillers = {
  proven: string[];
  unproven: string[];
  followers: string[];
  hasUnnamed: boolean;
  failsBeforeTests?: true;
};

export type StoredResult =
  | { kind: 'passed'; blocked?: string }
  | { kind: 'failed'; failure: StoredFailure; blocked?: string; killers?: StoredKillers }
  | { kind: 'hung'; reason: string; test?: string; killers?: StoredKillers }
  | { kind: 'unmeasured'; reason: string }
  | { kind: 'unloaded' };

/** A test file's result for each mutant, by source file and mutant key. */
export interface StoredResults {
  dependencies: HashedDependencies;
  results: Record<string, Record<string, StoredResult>>;
}

export interface StoredTestFile {
  file: string;
  baseline?: StoredBaseline;
  /** Why the file fails in a warm worker, for as long as the file and the set-up stay the same. */
  plain?: { reason: string; dependencies: HashedDependencies };
  batches: StoredResults[];
}

export interface StoredMutant {
  file: string;
  line: number;
  functionName: string;
  operator: string;
  status: Status;
  /** When the mutant last went from detected to undetected or back, or was first judged. */
  since: string;
  /** How many tests reach the mutant. */
  tests: number;
  killer?: { file: string; name: string };
  /** Set once a detected mutant is missed: its former killer's file, and the base under `since`. */
  lost?: { killer?: string; base?: string };
  /** Names the part of the suite that judged the mutant. Absent for the whole suite. */
  selection?: string;
}

export interface TrendPoint {
  at: string;
  score: number;
  /** Only the modules whose score differs from the points before. */
  modules: Record<string, number>;
}

export interface Store {
  /** By project and path. A shard's report holds its own part of this, as `memory`. */
  testFiles: Record<string, StoredTestFile>;
  /** By id. */
  mutants: Record<string, StoredMutant>;
  trend: TrendPoint[];
  /** By the name of each input other than code, a short hash of how it last was. */
  marks?: Record<string, string>;
  /** By file, the hashes of the regions that tests cannot take instrumented. */
  asWritten?: Record<string, string[]>;
}
