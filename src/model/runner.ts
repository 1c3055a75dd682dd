// The contract between the engine and a test runner. The engine decides what to run and what the
// result means; a runner only knows how to load a file, run chosen tests and reset.
import type { Input } from './inputs.ts';
import type { PlainCommand, RunnerPlugin } from './plugin.ts';
import type { Finished, TestError, Tier } from './run.ts';
import type { TestFile } from './test-file.ts';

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
  /** The most workers that the project's config allows. */
  maxWorkers?: number;
  /**
   * All that shapes a run besides the project's code: config files, values such as a version, and
   * what the config, its plugins and the global set-up have been seen to read so far.
   */
  setup: { files(): string[]; facts: unknown; inputs(): Input[] };
  /** The files that the project's coverage settings measure, which guide the default scope. */
  coverage?: CoverageScope;
  /**
   * What a module imports when loaded for a test file, or undefined if unknown. A reading that is not
   * thorough may miss some. Without this, any test file may load any source.
   */
  importsOf?(
    module: string,
    text: string,
    file: TestFile,
    isThorough: boolean,
  ): Promise<string[] | undefined>;
  /** Without it, the runner has only its plugin's plain command. */
  warm?: WarmWorkers;
  /** Set where the test script writes files before it runs tests. */
  build?: Build;
  close(): Promise<void>;
}

/** The steps of the test script that build or generate code. Plain commands include them. */
export interface Build {
  /** Runs those steps alone, in a copy of the project. */
  commandIn(root: string, scratchDirectory: string): PlainCommand;
  /** The user's tree lacks what they write, so warm workers need a copy in which they have run. */
  isStale: boolean;
  /** Whether a file, by absolute path, may hold code that they have made of sources. */
  isOutput(file: string): boolean;
}

/** The functions of a scope take absolute paths. */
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
  /** The runner's compiler copies the values of a `const enum` into the files that import it. */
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
  /** Takes the place of what `prepare` has returned, once `launch` has started a worker. */
  workerData?(file: TestFile): unknown;
  /** Undoes the project's global set-up, if it has one. The next `prepare` does it again. */
  tearDown?(): Promise<void>;
  /** Starts a process with this extra Node option. Settles when the process has ended. */
  launch(file: TestFile, preload: string, slot: number): Promise<void>;
  /** Sources that reached the tests in a form that could not be instrumented. */
  bypassedSources(): string[];
  /** Called after each finished run. Returns what fails it by the project's config, besides its tests. */
  failuresOf(
    file: TestFile,
    outcome: Pick<Finished, 'unhandled' | 'forHost' | 'recording'>,
  ): Promise<TestError[]>;
}
