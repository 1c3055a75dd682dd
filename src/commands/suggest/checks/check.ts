import type { ProjectExport } from '../code/catalog.ts';
import type { Observation } from './snapshot.ts';

/** In a check's `actual`, what holds the rendered output. */
export const CONTAINER = '$container';

/** In characters: what is asserted whole, by where it stands. */
export const MAX_WHOLE = { plain: 70, likeNeighbour: 260, argument: 90, part: 24 };
export const MAX_MESSAGE = 110;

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

/** A name that only a mutant makes up is nothing that a test would look for. */
export const MADE_UP = /undefined|false|true|null|flipmut|^"[-_]*\w?"$|^"-/;
