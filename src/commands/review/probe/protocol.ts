// What the review asks of one run of the tests, and what it is told.
import type { Data } from '../../../worker/data.ts';

/** The global by which overlays reach the probe where there is no runner. */
export const HARNESS = 'flipmut$harness';

/** Changes an argument wherever a test passes this value at this place. */
export interface Variation {
  /** The argument's position, and the keys that lead into it. */
  path: string[];
  from: Data;
  to: Data;
}

export interface Experiment {
  /** The key of the one test to run. */
  only?: string;
  /** Evaluates the modules again first. */
  reloads?: boolean;
  vary?: Variation;
  /** In this call of the test, the branch is not taken or the table lacks these keys. */
  bypass?: { site: number; call: number; keys: Data[] };
  /** The signs of a test runner that are to read as in production. Empty for a control run. */
  hide?: number[];
  /** A call to make once more beforehand. */
  repeat?: { test: string; call: number };
  /** Tries each assertion with a wrong expected value. */
  spoils?: boolean;
}

/** A call that a test makes. */
export interface CallRecord {
  site: number;
  args: Data[];
  /** The first function of the implementation that the call enters. */
  entered?: number;
  /** The branches taken and the tables read, by site, with the first keys that were found. */
  hits: Record<number, Data[]>;
  /** What the call last found in each of those tables. */
  entries: Record<number, Data>;
  result?: Data;
}

/** An assertion that a test reaches. The probe records it, and never lets it fail. */
export interface CheckRecord {
  site: number;
  /** How many calls the test had made. */
  after: number;
  subject: Data;
  expected: Data[];
  /** A wrong expected value with which the assertion passes too. */
  spoiled?: Data;
}

export interface TestTrace {
  calls: CallRecord[];
  checks: CheckRecord[];
}

export interface Trace {
  tests: Record<string, TestTrace>;
  /** The sites of any kind that ran, also outside tests. */
  reached: Record<number, true>;
  /** Outside the runner: the file threw as it loaded. */
  isUnloaded?: boolean;
}
