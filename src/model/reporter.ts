import type { Finding } from './finding.ts';
import type { FlakyTest, Impact, JudgedMutant, RunResult, Test } from './result.ts';
import type { RunnerName } from './plugin.ts';

export interface RunPlan {
  runner: RunnerName;
  runnerTitle: string;
  sources: { file: string; source: string }[];
  /** Which files these are and why, in one line, unless the user has named them. */
  scopeReason?: string;
  mutantCount: number;
  testFileCount: number;
  /** Set when the mutants are a sample. */
  seed: number | undefined;
  /** The baseline has yet to show which mutants the changes concern, so `mutantCount` is 0. */
  followsChanges?: boolean;
  /** The result will tell new survivors from old ones, which a verdict alone does not. */
  tellsNew?: boolean;
  /** Under `watch`, after the first pass: the findings that were open before this save. */
  openFindings?: Finding[];
}

export interface BaselineNews {
  tests: Test[];
  /** How many tests ran only once, since their files meet no mutant that is to be judged. */
  testsRunOnce?: number;
  flakyTests: FlakyTest[];
  /** A line for each part of the project that runs on a colder tier. The result's warnings repeat them. */
  stepDowns: string[];
  /** How many verdicts will follow. */
  mutantCount: number;
  /** By mutant id, the time of the tests that have to judge it. Zero where nothing has to run. */
  workload?: Map<string, number>;
  impact?: Impact;
}

/** Told about a run as it goes. A reporter decides nothing. */
export interface Reporter {
  onStart?(plan: RunPlan): void;
  onTestFileChecked?(): void;
  onBaseline?(baseline: BaselineNews): void;
  onVerdict?(mutant: JudgedMutant): void;
  onEnd?(result: RunResult): void | Promise<void>;
  /** Always called last, also after an error. */
  close?(): void;
}

export const REPORTER_HOOKS = [
  'onStart',
  'onTestFileChecked',
  'onBaseline',
  'onVerdict',
  'onEnd',
  'close',
] as const satisfies (keyof Reporter)[];

/** Whether an entry of the `reporter` option leaves standard output to others. */
export const isQuiet = (entry: unknown): boolean =>
  !['text', 'agent', 'lines', 'github'].includes(entry as string);
