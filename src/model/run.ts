// A run of a test file: what the engine asks of a worker, and what it gets back.
import type { GuardOrder } from './guard.ts';
import type { Input } from './inputs.ts';
import type { Edit } from './mutant.ts';
import type { TestFile } from './test-file.ts';

/**
 * How much is redone before a run. `flip` reruns the tests that are loaded, `reload` evaluates the
 * project's modules again, `fresh` starts from a new environment, and `plain` starts the
 * project's own test command.
 */
export type Tier = 'flip' | 'reload' | 'fresh' | 'plain';

/** What a worker knows before its runner loads. */
export interface WorkerStart {
  /** The host's socket and process id. */
  address: string;
  host: number;
  guard: GuardOrder;
  /** The worker keeps the host's temp folder, and gets none of its own. */
  sharesTemp: boolean;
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
  /** The run ends as soon as it is suspected, without being watched. */
  stopsAtOnce?: boolean;
}

/** Why fuel stopped a run: a loop was shown to be `endless`, or the run is merely far too `long`. */
export type Overrun = 'endless' | 'long';

export interface RunRequest {
  file: TestFile;
  tier: Tier;
  mutant?: { index: number; path: string; edit: Edit; isEdit?: boolean };
  /** The mutant changes nothing outside tests, so the file loads as it would without it. */
  loadsUnmutated?: boolean;
  /** For a plain run: the source that is to be broken, to show whether tests load it. */
  tripwire?: string;
  /** For a plain run: an earlier answer to the same question will do. */
  mayBeRepeat?: boolean;
  /** For a plain run: a build of the instrumented sources may stand in for one of the real edit. */
  maySwitch?: boolean;
  /** The keys of the tests to run; all by default. */
  only?: string[];
  skip?: string[];
  /** Records what is reached, for the whole file or for each test, and runs on after a failure. */
  record?: 'file' | 'tests';
  /** Runs on after a failure. Only the end of the fuel stops it early. */
  runsOn?: boolean;
  fuel?: FuelBudget;
  /** Mutants may have run, so a worker that breaks down counts as crashed, not as flipmut's fault. */
  afterMutants?: boolean;
  /** Leaves the stacks out of failures. */
  skipStacks?: boolean;
  /** Jumps to the next timer whenever the process has nothing else to wait for. */
  skipWaits: boolean;
  /** No other run is using a database file, a fixed port or a server, so this one may. */
  hasTurn?: boolean;
  /** Added by the slot that makes the run. */
  guard?: GuardOrder;
  /** By source: the file to serve to child processes in its place, and its first and last probe. */
  forChildren?: Record<string, { file: string; probes: [number, number] }>;
  /** The sources in the copy are broken for this run, which shows whether a program reads them. */
  breaksSources?: boolean;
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
  /** The test's shortest time in all the unmutated runs. */
  quickest?: number;
  /** The `expect` calls of a passing test and its hooks. Absent where the runner cannot tell. */
  assertions?: number;
}

export interface Recording extends Reach {
  tests: TestRecord[];
  /** Reached while loading or in `beforeAll` and `afterAll`. */
  reachedOutsideTests: number[];
  /** The mutants that may change something outside tests, or make an object there. All that are reached there, if this is absent. */
  infectedOutsideTests?: number[];
  /** The mutants that were shown to give another value, where `infected` ones only might. */
  differing?: number[];
  /** Pairs of a coverage probe and its count. */
  probes: [number, number][];
  /** The tests connect to a server in another process. */
  usesServer?: boolean;
  /** Why only plain runs can judge for this file, as a clause. */
  needsPlainBecause?: string;
  /** The test file listens on a socket file, or starts processes, so it must not run beside itself. */
  exclusive: boolean;
  /** Sources that a child process or worker thread read, or that the tests read as files. */
  loadedElsewhere: string[];
  /** Sources that Node loaded itself, past the instrumenter. */
  bypassed: string[];
  /** The probes of functions whose text was taken with `toString`. */
  stringified: number[];
  /** The packages that the test file imports and that tests leave state in. */
  statefulPackages?: string[];
  /** Why the runner's side cannot load the file a second time in one environment, if it has seen a cause. */
  leak?: string;
}

/** What a run has in common with those of other workers. Empty for a fixed port. */
export interface SharedUse {
  /** Native code opened a database file. */
  database?: boolean;
  /** The address of a server in another process that the run connected to. */
  server?: string;
  /** The run left something open. `closed` spoils its loaded tests, and `open` its whole worker. */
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
  outOfFuel: Overrun | false;
  /** The time limit of the last test that ran, in milliseconds. */
  testLimit?: number;
  steps: number;
  milliseconds: number;
  /** The part of the time that was spent in tests and their hooks. */
  testMilliseconds: number;
  /** Whether any wait was in fact skipped. */
  skippedWaits: boolean;
  /** After skipping a wait the run used a file, socket or program, which go by the real clock. */
  needsRealTime?: boolean;
  /** The first path or address that the guard refused. */
  blocked?: string;
  /** The permits that an unmutated run used. */
  taken?: string[];
  /** The run changed a file that other runs can see. */
  wrote?: boolean;
  /** The files of the copy that the run changed or removed. Present whenever the copy had to be restored. */
  overwrites?: string[];
  /** The run started a process or thread. */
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
  /** The worker must be asked to close, since killing it would leave something behind. */
  | { type: 'hasTeardown' }
  /** The worker has heard `close`, and ends itself once it has torn down. */
  | { type: 'closing' };
