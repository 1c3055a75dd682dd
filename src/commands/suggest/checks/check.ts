import type { ProjectExport } from '../code/catalog.ts';
import type { Observation } from './snapshot.ts';

/** In characters: what is asserted whole, by where it stands. */
export const MAX_WHOLE = { result: 200, argument: 120, part: 24 };

/** One assertion that holds on the original. */
export interface Check {
  kind: 'error' | 'result' | 'state' | 'calls' | 'page';
  /** What goes into `expect`: an expression, and the accessors after it. */
  actual: string;
  path: string[];
  /** What follows `expect(…)`, such as `not.toHaveBeenCalled()`. */
  matcher: string;
  /** For a title: a verb in its plain form, and the rest. */
  claim: [verb: string, rest: string];
  /** The expected value, where the matcher compares the whole of it. */
  expected?: string;
  /** A class of the project that the test file has yet to import. */
  needs?: ProjectExport;
  /** `other` ends as the original's does. */
  failsOn(other: Observation): boolean;
}
