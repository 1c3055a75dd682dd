// The contract that `plugins/NAME/plugin.ts` exports as `plugin`. Detection imports every plugin,
// so that file loads anything heavy on demand.
import type { Runner } from './runner.ts';

/** The folders of `plugins`. */
export const RUNNER_NAMES = ['vitest', 'jest', 'node', 'mocha', 'command'] as const;
export type RunnerName = (typeof RUNNER_NAMES)[number];

export interface RunnerPlugin {
  name: RunnerName;
  title: string;
  /** Matched against each command of the test script, and against the name of the `config` file. */
  signs: { script?: RegExp; configFile?: RegExp };
  /** Without it, the test script's arguments are not passed on. */
  flags?: FlagSyntax;
  /** The supported versions, for a runner that is the npm package `name`. */
  versions?: { pattern: RegExp; inWords: string };
  /** Runs the tests once, up to the first failure. Any cache goes in `scratchDirectory`. */
  plainCommand(
    request: RunnerRequest,
    scratchDirectory: string,
    only?: PlainSelection,
  ): PlainCommand;
  /** Loads the project's config and finds its tests. If it is missing or fails, all runs are plain. */
  open?(request: RunnerRequest): Promise<Runner>;
  commandLine?: {
    /** Words that may come first in the runner's arguments without being a filter. */
    subcommands: string[];
    projectFlag: string;
    /** Turns the runner's arguments into flipmut's, where its own command can start flipmut. */
    translate?(args: string[]): Promise<string[]>;
  };
  dialect?: Dialect;
  init?(root: string, config: string | undefined): Promise<InitPlan>;
}

/** What a runner needs to find the project's config and tests. */
export interface RunnerRequest {
  root: string;
  config?: string;
  filters: string[];
  runnerArgs: string[];
  /** A line for the shell, which takes the place of any runner. */
  testCommand?: string;
  /** Its arguments are among the others by the time that a plugin sees the request. */
  script?: TestScript | null;
}

/**
 * How the project's test script starts the runner. Words are as it writes them, with quotes, globs
 * and `$NAME`, so that no variable's value gets into a report. Paths are relative to the root.
 */
export interface TestScript {
  program: string;
  args: string[];
  nodeFlags: string[];
  /** `NAME=value`, in order. */
  variables: string[];
  envFiles: string[];
  cwd?: string;
}

/** Flags go by their long names in camel case, without dashes or `no-`. */
export interface FlagSyntax {
  aliases: Record<string, string>;
  /** These take no value. */
  switches: RegExp;
  /** These take every word up to the next flag. */
  lists?: RegExp;
  /** What these ask for, flipmut decides for itself: watching, updating, reporting, coverage. */
  dropped: RegExp;
}

/** A part of the suite. It takes the place of the request's filters. */
export interface PlainSelection {
  /** Relative to the root, as `testFileProbe` or `open` has named them. Empty for a whole suite. */
  files: string[];
  /** The `project` of a `TestFile`, where there are several. */
  project?: string;
}

export interface PlainCommand {
  /** With `shell`, a whole command line. */
  file: string;
  args: string[];
  shell?: boolean;
  /** Laid over flipmut's own variables. Undefined removes one. */
  env: NodeJS.ProcessEnv;
  /** A build or other suites, to run first and in turn. The first that fails ends the run. */
  before?: PlainCommand[];
  /** The root by default. */
  cwd?: string;
  /**
   * The path of a module that each Node process of the command loads. Its `testFileOf(realm)` is
   * called very often, and returns the absolute path of the one test file that the code in that
   * realm now runs for, or undefined if it may be running for several.
   */
  testFileProbe?: string;
}

/** How tests are written for a runner. `by` is how a test file loads its modules. */
export interface Dialect {
  /** Exports `test`, `expect` and the mock API. */
  module: string;
  mockApi: string;
  /** For a test file that loads nothing. */
  defaultLoading: 'import' | 'require';
  mustImportMockApi?(root: string, by: 'import' | 'require'): boolean;
  /** Code that binds `define` to `test`, `api` to the mock API, and `load({ specifier, by })`. */
  harness(by: 'import' | 'require'): string;
}

export interface InitPlan {
  steps: Step[];
  /** Does or undoes what is no edit of a text, and returns a message if anything changed. */
  finish?(undo: boolean): string | undefined;
  /** The command that starts a run afterwards. */
  usage: string;
}

/** One thing that `init` does to one file. Undefined stands for a file that does not exist. */
export interface Step {
  file: string;
  /** What is added, in words. */
  what: string;
  /** Lines to print when it has been added. */
  details?: string[];
  apply(text: string | undefined): string | undefined;
  undo(text: string | undefined): string | undefined;
}
