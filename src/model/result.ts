import type { CoverageMapData } from 'istanbul-lib-coverage';
import type { Finding, Severity } from './finding.ts';
import type { Mutant } from './mutant.ts';
import type { RunnerName } from './plugin.ts';
import type { Tier } from './run.ts';
import type { StatusCounts, Verdict } from './verdict.ts';

export interface Test {
  id: string;
  /** Relative to the project's root. */
  file: string;
  name: string;
  /** Under `allKillers`: the test's time without a mutant. Absent after plain runs. */
  milliseconds?: number;
}

export interface JudgedMutant extends Mutant, Verdict {
  /** The ids of the tests that reach the mutant. */
  coveredBy: string[];
  /** The mutant is reached while a file loads, or in a `beforeAll` or `afterAll`. */
  static: boolean;
  /** A test without the mutant has shown that the mutant would give another value there. */
  differs?: true;
  /** Set on undetected mutants, once the run has ended. */
  severity?: Severity;
  /** The mutant is undetected, and new by the rule that the result's `novelty` names. */
  new?: true;
  /** Why the mutant is accepted as debt. */
  wontFix?: string;
  /** The run chose the mutant, but ended before its verdict. */
  unfinished?: true;
  /** In a run that was cut short: the mutant was judged early, as part of an open finding. */
  early?: true;
  /** In the standing report: its code or tests have changed since it was judged. */
  outOfDate?: true;
}

export interface Ratio {
  covered: number;
  total: number;
}

export interface Summary {
  counts: StatusCounts;
  /** In percent, or null when no mutant was judged. An estimate if any is `unfinished`. */
  score: number | null;
  /** How many of the Pending mutants the run had chosen. Absent for none. */
  unfinished?: number;
  coverage: { statements: Ratio; functions: Ratio };
}

export interface FileResult extends Summary {
  file: string;
  source: string;
  mutants: JudgedMutant[];
}

export interface FlakyTest {
  file: string;
  /** Absent when it is the file as a whole that sometimes fails. */
  name?: string;
  outcomes: ('passed' | 'failed' | 'skipped')[];
  error: string;
  /** Where in the test file the error was thrown, if it was thrown there. */
  line?: number;
  likelyCauses: string[];
  /** A sentence for each likely cause. */
  remedies?: string[];
}

export interface Tally {
  count: number;
  milliseconds: number;
}

/** All times are in milliseconds. Workers' times are summed. */
export interface Profile {
  phases: Record<string, number>;
  workerStarts: Tally;
  baseline: Tally;
  tiers: Record<Tier | 'edit' | 'rerun', Tally>;
  /** Inside tests and their `beforeEach` and `afterEach` hooks. */
  testMilliseconds: number;
  slowestTests: { file: string; name: string; milliseconds: number }[];
  freshFiles: { file: string; reason: string }[];
}

/** How the tests were chosen, which `verify` needs to run the same ones. */
export interface Invocation {
  runner: RunnerName;
  /** Relative to the project's root. */
  config?: string;
  filters: string[];
  runnerArgs: string[];
  testCommand?: string;
  /** The `testScript` option, where it was given. */
  testScript?: string;
  /** The names of the suites that ran, where they were learnt from the test script. */
  suites?: string[];
  /** The folders of those suites, relative to the root, where there are several. */
  packages?: string[];
  /** The packages that the tests load only as a build, which their `build` script makes in each plain run. */
  builds?: string[];
  /** The test files, where a command has chosen among those that the runner found. */
  chosenTests?: string[];
  /** Each mutant's `killedBy` is complete. */
  allKillers?: true;
  timeout: number;
}

/** How this run compares with the ones that `.flipmut/` remembers. */
export interface RunHistory {
  /** The project's score after each run, oldest first and ending with this one. */
  trend: { at: string; score: number }[];
  /** What the mutants judged here scored before, or null if none of them is remembered. */
  previousScore: number | null;
  /** The ids of undetected mutants that were detected before, or did not exist. */
  newlyUndetected: string[];
  /** The ids of detected mutants that were undetected before. */
  newlyDetected: string[];
}

/** The figures of all the mutants that `.flipmut/` remembers, whichever run judged them. */
export interface Overall {
  score: number | null;
  /** The trend's last point before this run. */
  previousScore: number | null;
  judged: number;
  undetected: number;
}

/** What tells new mutants from old: `flipmut-known.json`, or else the changes under `since`. */
export interface Novelty {
  by: 'known' | 'changes';
  /** How many known mutants are now detected. */
  killed?: number;
  /** The commit that the changes start from. */
  base?: string;
}

/** What a run that follows changes has found them to touch. Paths are relative to the root. */
export interface Impact {
  /** The changed sources, and the changed files that tests use. */
  changed: string[];
  /** The sources that import a changed one, directly or through others. */
  modules: string[];
  /** The test files that use a changed file. */
  tests: string[];
}

/** Verdicts that were checked by a real edit. Any that differed have been corrected. */
export interface SpotCheckCounts {
  checked: number;
  disagreed: number;
}

export interface Shard {
  /** From 1 to `total`. */
  index: number;
  total: number;
  /** A hash that is the same in all the shards of one run. */
  plan: string;
  /** The threshold that `merge` applies. */
  threshold?: number;
  /** `merge` needs both lists for the findings' replay commands. */
  operators: string[];
  includeNoise: string[];
  /** No line range narrows a file. */
  listsWholeFiles: boolean;
  /** What this shard adds to the store. */
  memory: unknown;
}

export interface RunResult extends Summary {
  root: string;
  invocation: Invocation;
  files: FileResult[];
  tests: Test[];
  /** Worst first. */
  findings: Finding[];
  /** The findings that are accepted as debt. They are not among `findings`. */
  wontFix?: Finding[];
  /** If absent, `new` only says that the history lacked the mutant, and no gate uses it. */
  novelty?: Novelty;
  overall?: Overall;
  /** The result holds the verdicts of all runs so far. */
  standing?: true;
  /** The flaky tests that were left out under `flaky: 'exclude'`. */
  flakyTests: FlakyTest[];
  /** Statement and function coverage, as Istanbul's tools read it. */
  istanbul: CoverageMapData;
  history: RunHistory;
  warnings: string[];
  /** Sentences on code that the run was asked to judge and could not. Each fails a gate. */
  blindSpots?: string[];
  threshold?: number;
  /** By folder or file, relative to the root. */
  folderThresholds?: Record<string, number>;
  failOn?: Severity;
  onlyNew?: boolean;
  /** The seed that chose the sample, if the run was one. */
  seed?: number;
  /** Set under `since`, and after a save under `watch`. */
  impact?: Impact;
  /** The `budget` option, if it ran out. */
  budget?: number;
  shard?: Shard;
  spotChecks: SpotCheckCounts;
  interrupted: boolean;
  /** 0, or 1 if the run fails `threshold` or `failOn`. */
  exitCode: number;
  profile: Profile;
}

/** A run's verdicts, before they are ranked into findings and held to the gate. */
export type JudgedRun = Omit<RunResult, 'findings' | 'exitCode'>;

/** The part of a result that `mutation.json` keeps. Only a shard's has coverage and warnings. */
export type ReportedRun = Omit<RunResult, 'root' | 'exitCode' | 'profile'>;
