// The contract between the engine and a test runner. The engine decides what to run and what the
// result means; a runner only knows how to load a file, run chosen tests and reset.
import type { Input } from './inputs.ts';
import type { GuardOrder } from './journal.ts';
import type { Edit } from './mutant.ts';
import type { RunnerPlugin } from './plugin.ts';

/**
 * How much is redone before a run. `flip` reruns the tests that are loaded, `reload` evaluates the
 * project's modules again, `fresh` starts from a new environment, and `plain` starts the
 * project's own test command.
 */
export type Tier = 'flip' | 'reload' | 'fresh' | 'plain';

/** In plain runs, the key that stands for all of a group's files, where it is not known which. */
export const ALL_FILES = 'all test files';

export interface TestFile {
  /** Absolute. */
  path: string;
  /** The runner's name for the project that the file runs in. */
  project: string;
  /** Files with the same value can take turns in one worker. */
  environment: string;
  /** Whatever else the runner's worker side needs to load the file. */
  details?: unknown;
  /** Why warm workers cannot take it, as a clause: "it runs in a browser". It gets plain runs. */
  needsPlain?: string;
  /** A group of plain runs has the root as its `path`, and these files, or else the whole suite. */
  members?: string[];
  /** For a group that is one of the script's later suites: which, from 1. */
  suite?: number;
  /** Why the runner did not open. It is the user's to mend if plain runs fail for it too. */
  openError?: Error;
}

/** A project as its runner sees it. */
export interface Runner {
  plugin: RunnerPlugin;
  /** Absolute, with links resolved. */
  root: string;
  /** The files that the user's filters select. */
  testFiles: TestFile[];
  /** Every test, set-up and config file that the runner knows of, whatever the filters. */
  supportFiles: Set<string>;
  /** The options given to flipmut's plugin or reporter in the runner's own config. */
  embeddedOptions: unknown;
  /** The project's config forbids running test files side by side. */
  serial: boolean;
  /** The most workers that the project's config allows. */
  maxWorkers?: number;
  /**
   * All that shapes a run besides the project's code: config files, values such as a version, and
   * what the config, its plugins and the global set-up have been seen to read so far.
   */
  setup: { files(): string[]; facts: unknown; inputs(): Input[] };
  /** The files that the project's coverage settings measure, which guide the default scope. */
  coverage?: CoverageScope;
  /** Without it, any test file may load any source. */
  graph?: {
    /** The files that the runner loads for a test file besides the file itself. */
    setupFilesOf(file: TestFile): string[];
    /** The files that a module imports when loaded for a test file, or undefined if unknown. */
    importsOf(module: string, text: string, file: TestFile): Promise<string[] | undefined>;
    /** Where `importsOf` is quick but may miss some. It has the last word before a file is skipped. */
    allImportsOf?(module: string, text: string, file: TestFile): Promise<string[] | undefined>;
  };
  /** Without it, the runner has only its plugin's plain command. */
  warm?: WarmWorkers;
  close(): Promise<void>;
}

/** Its functions take absolute paths. */
export interface CoverageScope {
  /** Such as "Jest's coverage settings". */
  origin: string;
  /** Absent where the settings only exclude. */
  includes?: (file: string) => boolean;
  excludes(file: string): boolean;
}

/** Processes that stay alive between runs, with instrumented code loaded. */
export interface WarmWorkers {
  /** The tiers that a used worker can run. For any other it is replaced. */
  tiers: Tier[];
  /** A worker takes seconds to start, as one that loads the TypeScript compiler does. */
  startsSlowly: boolean;
  /** Its compiler copies the values of a `const enum` into the files that import it. */
  inlinesEnums?: boolean;
  /** Folders that the runner writes to for itself. */
  cacheDirectories: string[];
  /**
   * Takes instrumented code by absolute path, and returns what each worker must be told. It is
   * called again after edits, with the files that have changed.
   */
  prepare(
    sources: Map<string, { source: string; code: string }>,
    changedFiles: string[] | undefined,
    /** Worker ids go up to this, which a global set-up must be told. */
    concurrency: number,
  ): Promise<unknown>;
  /** Undoes the project's global set-up, if it has one. The next `prepare` does it again. */
  tearDown?(): Promise<void>;
  /** Starts a process with this extra Node option. Settles when the process has ended. */
  launch(file: TestFile, preload: string, slot: number): Promise<void>;
  /** Sources that reached the tests in a form that could not be instrumented. */
  bypassedSources(): string[];
  /** Whether the project's config lets this unhandled error pass. */
  ignoresUnhandled(error: TestError): boolean;
  /** Gives a run's `forHost` to the hooks of the project's config, and returns what fails it. */
  failuresFrom?(forHost: string[]): TestError[];
}

export interface WorkerSetup {
  root: string;
  /** Counts from 1, as the runners' own worker ids do. */
  slot: number;
  scratchDirectory: string;
  mutantCount: number;
  probeCount: number;
  sourceFiles: string[];
  runnerData: unknown;
  /** Set when a running worker is told of edits. */
  changedFiles?: string[];
  /** A filter on test names would skip the tests of an overlay. */
  ignoresNameFilter?: boolean;
}

export interface FuelBudget {
  /** Steps that a run may take before it is suspected of hanging. */
  steps: number;
  /** The `timeout` option, from which the patience with a suspect is derived. */
  timeoutSeconds: number;
}

export interface RunRequest {
  file: TestFile;
  tier: Tier;
  mutant?: { index: number; path: string; edit: Edit; isEdit?: boolean };
  /** The mutant changes nothing outside tests, so the file loads as it would without it. */
  loadsUnmutated?: boolean;
  /** For a plain run: the source that is to throw as it loads. */
  tripwire?: string;
  /** For a plain run: an earlier answer to the same question will do. */
  mayBeRepeat?: boolean;
  /** The keys of the tests to run; all by default. */
  only?: string[];
  skip?: string[];
  /** Records what is reached, for the whole file or for each test, and runs on after a failure. */
  record?: 'file' | 'tests';
  /** Runs on after a failure. Only the end of the fuel stops it early. */
  runsOn?: boolean;
  /** In place of `mutant`, which is one of them: by a test's key, the mutant that is on in it. */
  mutantByTest?: [key: string, index: number][];
  /** Asks for the outcome's `trace`. */
  isTraced?: boolean;
  fuel?: FuelBudget;
  /** Mutants may have run, so a worker that breaks down counts as crashed, not as flipmut's fault. */
  afterMutants?: boolean;
  /** Leaves the stacks out of failures. */
  skipStacks?: boolean;
  /** Jumps to the next timer whenever the process has nothing else to wait for. */
  skipWaits: boolean;
  /** A reload evaluates these again, as it does the project's modules. */
  statefulPackages?: string[];
  /** No other run is using a database file, a fixed port or a server, so this one may. */
  hasTurn?: boolean;
  /** Added by the slot that makes the run. */
  guard?: GuardOrder;
  /** A module whose `start` is called first, or whose `perform` is the switch's `task`. */
  task?: { url: string; input: unknown };
}

export interface TestError {
  name?: string;
  message: string;
  stack?: string;
}

export interface Failure {
  /** Absent when the file failed as a whole. */
  test?: string;
  error: TestError;
  /** The runner's own time limit ended the test. */
  timedOut: boolean;
}

/** Mutants by index. `infected` are those that might have changed something. */
export interface Reach {
  reached: number[];
  infected: number[];
}

export interface TestRecord extends Partial<Reach> {
  /** The name, numbered where a file has it twice. */
  key: string;
  name: string;
  state: 'passed' | 'failed' | 'skipped';
  milliseconds: number;
  /** Its shortest time in all the unmutated runs. */
  quickest?: number;
  /** How much instrumented code it ran. Another amount means another path. */
  trace?: number;
  /** The `expect` calls of a passing test and its hooks. Absent where the runner cannot tell. */
  assertions?: number;
}

export interface Recording extends Reach {
  tests: TestRecord[];
  /** Reached while loading or in `beforeAll` and `afterAll`. */
  reachedOutsideTests: number[];
  /** Those of them that may change something there, or make an object. All, if this is absent. */
  infectedOutsideTests?: number[];
  /** Those that were shown to give another value, where `infected` ones only might. */
  differing?: number[];
  /** Pairs of a coverage probe and its count. */
  probes: [number, number][];
  /** The paths that it writes on every run. */
  writes: string[];
  /** It listens on a socket file, or starts processes, so it must not run beside itself. */
  exclusive: boolean;
  /** Sources that a child process or worker thread read, or that the tests read as files. */
  loadedElsewhere: string[];
  /** Sources that Node loaded itself, past the instrumenter. */
  bypassed: string[];
  /** The probes of functions whose text was taken with `toString`. */
  stringified: number[];
  /** The packages that it imports and that tests leave state in. */
  statefulPackages?: string[];
  /** Why the runner's side cannot load it a second time in one environment, if it has seen a cause. */
  leak?: string;
}

/** What a run has in common with those of other workers. Empty for a fixed port. */
export interface SharedUse {
  /** Native code opened a database file. */
  database?: boolean;
  /** The address of a server in another process that it connected to. */
  server?: string;
  /** It left something open. `closed` spoils its loaded tests, and `open` its whole worker. */
  left?: 'closed' | 'open';
}

export interface Finished {
  kind: 'finished';
  testsRun: number;
  failures: Failure[];
  unhandled: TestError[];
  /** What only the runner's main process can judge. */
  forHost?: string[];
  mutantReached: boolean;
  outOfFuel: boolean;
  /** Of `mutantByTest`: those that ran, and would have changed nothing while they were off. */
  cleared?: number[];
  /** The sum over its tests. */
  trace?: number;
  steps: number;
  milliseconds: number;
  /** The part of the time that was spent in tests and their hooks. */
  testMilliseconds: number;
  /** Whether any wait was in fact skipped. */
  skippedWaits: boolean;
  /** The first path that the file guard protected. */
  blocked?: string;
  /** The files that it changed or removed, and that have been put back. */
  overwrites?: string[];
  /** It started a process or thread. */
  hadChildren: boolean;
  /** Tests in its worker have loaded native code, which may write and connect unseen. */
  hasAddon?: boolean;
  /** Without `hasTurn`, the run was given up at its first such use. */
  shared?: SharedUse;
  /** Something lives on in the process, so that only a new one can make a fresh run. */
  isUsedUp?: boolean;
  residentBytes: number;
  recording?: Recording;
  /** What this run depended on, less what this worker has already told for the test file. */
  inputs?: Input[];
  /** What the request's task returned. */
  reply?: unknown;
}

/** A worker that died or was stopped has measured nothing, so it has no failures to read. */
export type Outcome = Finished | { kind: 'crashed' } | { kind: 'overdue' };

export type HostMessage =
  { type: 'setup'; setup: WorkerSetup } | { type: 'run'; request: RunRequest } | { type: 'close' };

export type WorkerMessage =
  | { type: 'hello'; pid: number; path: string; project: string; slot?: number }
  | { type: 'outcome'; outcome: Finished }
  | { type: 'broken'; message: string }
  /** It must be asked to close, since killing it would leave something behind. */
  | { type: 'hasTeardown' }
  /** It has heard `close`, and ends itself once it has torn down. */
  | { type: 'closing' };
