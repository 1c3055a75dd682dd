// What the review asks of one run of the tests, and what it is told.

/** The global by which overlays reach the probe where there is no runner. */
export const HARNESS = 'flipmut$harness';

/** A copy of a value that survives JSON. See `data.ts` for what stands in for the rest. */
export type Data = null | boolean | number | string | Data[] | { [key: string]: Data };

/** Changes an argument wherever a test passes this value at this place. */
export interface Variation {
  /** The argument's position, and the keys that lead into it. */
  path: string[];
  from: Data;
  to: Data;
}

/** What a process has under a test runner, and lacks in production. */
export const TRAITS = ['variables', 'globals', 'arguments', 'stack', 'files'] as const;
export type Trait = (typeof TRAITS)[number];

export interface Experiment {
  /** The key of the one test to run. */
  only?: string;
  /** Evaluates the modules again first. */
  reloads?: boolean;
  vary?: Variation;
  /** In this call of the test, the branch is not taken or the table lacks these keys. */
  bypass?: { site: number; call: number; keys: Data[] };
  /** These signs of a test runner read as they do in production. */
  hide?: number[];
  /** This call is made once more beforehand. */
  repeat?: { test: string; call: number };
  /** Tries each assertion with a wrong expected value. */
  spoils?: boolean;
  /** Outside the runner: what the process has of one. */
  traits?: readonly Trait[];
}

/** A call that a test makes. */
export interface CallRecord {
  site: number;
  args: Data[];
  /** The first function of the implementation that it enters. */
  entered?: number;
  /** The branches that it takes and the tables that it reads, with the first keys that it finds. */
  hits: Record<number, Data[]>;
  /** What it last found in each of those tables. */
  entries: Record<number, Data>;
  result?: Data;
}

/** An assertion that a test reaches. It is recorded, not made. */
export interface CheckRecord {
  site: number;
  /** How many calls the test had made. */
  after: number;
  subject: Data;
  expected: Data[];
  /** It passes with this expected value too. */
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
