// What one trial, a mutant against a test file, can show.
import type { Failure, Finished, Outcome } from '../model/run.ts';

/** The keys of the tests of one file that fail with a mutant on. */
export interface Killers {
  /** These tests pass alone without the mutant, and fail alone with it. */
  proven: string[];
  /** These tests may need the ones before them. */
  unproven: string[];
  /** These tests pass once the other failing ones are left out. */
  followers: string[];
  /** The file also fails, or may, in a way that names no test. */
  hasUnnamed: boolean;
  /** The file fails while loading, so no single test is the killer. */
  failsBeforeTests?: true;
}

/** `blocked` is the first path or address that the guard refused. */
export type Detection =
  | { kind: 'failed'; failure: Failure; blocked?: string; killers?: Killers }
  | { kind: 'hung'; reason: string; test?: string; killers?: Killers };

export type TrialResult =
  | Detection
  | { kind: 'passed'; blocked?: string }
  | { kind: 'unmeasured'; reason: string }
  /** The tests pass with the whole source broken, so none of them loads it. */
  | { kind: 'unloaded' };

/** `fresh` is the extra trial of a mutant that may leave state in a dependency. */
export type Depth = 'usual' | 'fresh';

export const detects = (result: TrialResult | undefined): result is Detection =>
  result?.kind === 'failed' || result?.kind === 'hung';

export const testOf = (result: Detection): string | undefined =>
  result.kind === 'hung' ? result.test : result.failure.test;

export const unmeasured = (reason: string): TrialResult => ({ kind: 'unmeasured', reason });

export const isFinished = (outcome: Outcome): outcome is Finished => outcome.kind === 'finished';

export const fails = ({ outOfFuel, failures }: Finished): boolean =>
  Boolean(outOfFuel) || failures.length > 0;

export const passes = (outcome: Outcome): outcome is Finished =>
  isFinished(outcome) && !fails(outcome) && outcome.testsRun > 0;

export function resultOf({ outOfFuel, failures: [failure], blocked }: Finished): TrialResult {
  const test = failure?.test;
  if (outOfFuel)
    return { kind: 'hung', test, reason: 'It runs on and on without getting nearer to an end' };
  if (failure?.timedOut)
    return { kind: 'hung', test, reason: failure.error.message.split('\n', 1).join() };
  return failure ? { kind: 'failed', failure, blocked } : { kind: 'passed', blocked };
}
