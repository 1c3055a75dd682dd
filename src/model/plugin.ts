// The contract that `plugins/NAME/plugin.ts` exports as `plugin`. Detection imports every plugin,
// so that file loads anything heavy on demand.
import type { Runner } from './runner.ts';

/** The folders of `plugins`. */
export const RUNNER_NAMES = ['vitest', 'jest', 'node', 'mocha', 'command'] as const;
export type RunnerName = (typeof RUNNER_NAMES)[number];

export interface RunnerPlugin {
  name: RunnerName;
  title: string;
  signs: {
    /** Matched against each program that the test script starts, with its arguments. */
    script?: RegExp;
    /** Matched against such a program's path. A wrapper makes the runner's config, and then runs it. */
    wrapper?: RegExp;
    /** Matched against the name of the `config` file. */
    configFile?: RegExp;
  };
  /** Without it, the test script's arguments are passed on as they are. */
  flags?: FlagSyntax;
  /** Runs the tests once, up to the first failure. Any cache goes in `scratchDirectory`. */
  plainCommand(
    request: RunnerRequest,
    scratchDirectory: string,
    only?: PlainSelection,
  ): PlainCommand;
  /** Loads the project's config and finds its tests. Without it, or if it fails, no worker is warm. */
  open?(request: RunnerRequest): Promise<Runner>;
  /** Without `open`: set, as a clause, where the plain command can serve reruns all the same. */
  whyReruns?(request: RunnerRequest): string | undefined;
  /** Where the packages of a workspace have different runners: the plugin for a file from the root. */
  forTestFile?(file: string): RunnerPlugin | undefined;
  /** Turns the runner's arguments into flipmut's, where its own command can start flipmut. */
  translate?(args: string[]): Promise<string[]>;
  dialect?: Dialect;
  init?(root: string, config: string | undefined): Promise<InitPlan>;
}

/** What a runner needs to find the project's config and tests. */
export interface RunnerRequest {
  /** The suite's folder. */
  root: string;
  config?: string;
  filters: string[];
  runnerArgs: string[];
  /** A line for the shell, which takes the place of any runner. */
  testCommand?: string;
  /** The packages, by folder, whose `build` script runs before the tests of a plain command. */
  builds?: string[];
  /** The flags with which the test script starts Node for the runner. */
  nodeFlags?: string[];
  /** A program with its first arguments, which the test script starts in place of the runner's own. */
  launcher?: string[];
}

/** Flags go by their long names in camel case, without dashes or `no-`. */
export interface FlagSyntax {
  /** Words that name a command where they stand in the first filter's place. */
  subcommands?: string[];
  projectFlag?: string;
  aliases: Record<string, string>;
  /** The flags that take no value. */
  switches: RegExp;
  /** The flags that take every word up to the next flag. */
  lists?: RegExp;
  /** The flags for what flipmut decides itself: watching, updating, reporting, coverage. */
  dropped: RegExp;
}

/** A part of the suite. It takes the place of the request's filters. */
export interface PlainSelection {
  /** From the root, as `testFileProbe` or `open` has named them. Empty for a whole suite. */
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
  /** Of a build: the files that tests may take from it, by the user's paths. Absent if unknown. */
  outputs?(): string[];
  /** The command runs the script's build, and no test. */
  isBuild?: true;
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
}

export interface InitPlan {
  steps: Step[];
  /** Does or undoes what is no edit of a text, and returns a message if anything changed. */
  finish?(undo: boolean): string | undefined;
  /** The command that starts a run afterwards. */
  usage: string;
}

/** A change that `init` makes to a file. Undefined stands for a file that does not exist. */
export interface Step {
  file: string;
  /** What is added, in words. */
  what: string;
  /** Lines to print when it has been added. */
  details?: string[];
  apply(text: string | undefined): string | undefined;
  undo(text: string | undefined): string | undefined;
}
