import type { Tier } from './run.ts';

export const STATUSES = [
  'Killed',
  'Timeout',
  'Survived',
  'NoCoverage',
  'RuntimeError',
  'CompileError',
  'Ignored',
  'Pending',
] as const;
export type Status = (typeof STATUSES)[number];

/** The `statusReason` of a survivor that infects no test. */
export const SAME_VALUE = 'In every test that reaches it, it gives the same value as the original';

export interface Verdict {
  status: Status;
  statusReason?: string;
  /**
   * The id of the test that failed first, and under `allKillers` those of the others. Absent when a
   * whole file failed, as on a bad import.
   */
  killedBy?: string[];
  /** Under `allKillers`: the part of `killedBy` that was not shown to kill when run alone. */
  unprovenKillers?: string[];
  /** Under `allKillers`: the tests that fail only because a killer before them did. */
  failedAfterKillers?: string[];
  /** Under `allKillers`: the test files that the mutant makes fail before any of their tests runs. */
  killedOnLoadBy?: string[];
  /** Under `allKillers`: other test files that may detect the mutant in a way that names no test. */
  unnamedKillersIn?: string[];
  /** The verdict was taken from an earlier run, since nothing that it depends on has changed. */
  reused?: boolean;
}

/** A run that led to a verdict. */
export interface RunNote {
  file: string;
  tier: Tier | 'edit';
  /** How many tests were picked, unless it was the whole file. */
  tests?: number;
  mutant: 'on' | 'off';
  outcome: 'passed' | 'failed' | 'endless' | 'overdue' | 'crashed';
}

export type StatusCounts = Record<Status, number>;

export function countStatuses(verdicts: Iterable<{ status: Status }>): StatusCounts {
  const counts = Object.fromEntries(STATUSES.map((status) => [status, 0])) as StatusCounts;
  for (const { status } of verdicts) counts[status]++;
  return counts;
}

export const isDetected = (status: Status): boolean => status === 'Killed' || status === 'Timeout';
export const isUndetected = (status: Status): boolean =>
  status === 'Survived' || status === 'NoCoverage';

/** The share of detected mutants in percent, or null when none was judged. */
export function scoreOf(counts: StatusCounts): number | null {
  const detected = counts.Killed + counts.Timeout;
  const judged = detected + counts.Survived + counts.NoCoverage;
  return judged === 0 ? null : (100 * detected) / judged;
}
