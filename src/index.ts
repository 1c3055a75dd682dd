import { checkOptions, type Options } from './config/options.ts';
import type { RunResult } from './model/result.ts';

export type { Options, ReporterName } from './config/options.ts';
export { ExitCode, FlipmutError } from './model/errors.ts';
export type { Diff, Finding, Need, Security, SecurityKind, Severity } from './model/finding.ts';
export type {
  Category,
  IgnoreRule,
  Location,
  Mutant,
  NoiseKind,
  Position,
  ProposedMutant,
} from './model/mutant.ts';
export type {
  FileResult,
  FlakyTest,
  Impact,
  JudgedMutant,
  Profile,
  Ratio,
  RunResult,
  Summary,
  Test,
} from './model/result.ts';
export type { Status, StatusCounts } from './model/verdict.ts';
export type { Reporter, RunPlan } from './model/reporter.ts';

export interface RunOptions extends Options {
  /** A folder in the project. Paths in the other options are relative to it. */
  cwd?: string;
  /** Narrow the test files, as bare words on the command line do. */
  filters?: string[];
  /** Arguments for Vitest or Jest, such as `['-t', 'checkout']`. */
  runnerArgs?: string[];
  /** Ends the run early. The result then has `interrupted` set and keeps the finished verdicts. */
  signal?: AbortSignal;
}

/**
 * Runs mutation testing, and never exits the process. Rejects with a `FlipmutError` on bad options
 * or set-up, and when tests fail or are flaky without any mutant.
 */
export async function run({
  cwd = process.cwd(),
  filters = [],
  runnerArgs = [],
  signal,
  ...given
}: RunOptions = {}): Promise<RunResult> {
  const options = checkOptions(given, 'the call to run()');
  const { runMutation } = await import('./commands/run.ts');
  return runMutation({ cwd, options, filters, runnerArgs }, signal);
}

/** Types the options in `flipmut.config.ts`. */
export const defineConfig = (options: Options): Options => options;
