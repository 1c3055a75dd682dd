// What the search and a worker say to each other about scenarios.
import type { Import } from '../../../analysis/imports.ts';
import { confinement } from '../../../worker/confinement.ts';
import { MARK, type Data } from '../../../worker/data.ts';

/** In an expression, stands for the result of the scenario's last call. */
export const RESULT = '$result';
/** Starts the copy of a value that is given as source text. */
export const CODE = `${MARK}code `;

/** `breaks` is a failure before the last call, or one that nothing handles. */
export type Ending = 'returns' | 'throws' | 'resolves' | 'rejects' | 'hangs' | 'breaks';

export const isFailure = (ending: Ending): boolean => ending === 'throws' || ending === 'rejects';

export interface PageElement {
  tag: string;
  attributes: Record<string, string>;
  /** The text directly in the element. */
  ownText: string;
  /** All the text in the element, if that is short. */
  text?: string;
}

export interface Page {
  /** In document order. */
  elements: PageElement[];
  /** The variable through which Vue's test utilities show the page. */
  wrapper?: string;
  /** The matchers of jest-dom are there. */
  hasMatchers: boolean;
}

/** All that an assertion could see after a scenario's last call. Lists go by an expression. */
export interface Report {
  ending: Ending;
  /** The result, or what was thrown. */
  value: Data;
  errorClass?: string;
  /** The property that holds the status code, where the result is an HTTP response. */
  statusKey?: string;
  /** The variables, and a response's body and headers. */
  variables: [string, Data][];
  /** The argument lists of each mock. */
  calls: [string, Data[][]][];
  page?: Page;
}

/** One evaluation of a comparison. A date stands as its time. */
export interface Comparison {
  /** A mutant of its operator. */
  mutant: number;
  left: number | string;
  right: number | string;
}

/** A value with methods that a longer scenario could call. */
export interface Receiver {
  /** Undefined for the result. */
  variable: string | undefined;
  path: string;
  methods: string[];
}

/** What a run on the original shows besides. Mutants go by index. */
export interface Trace {
  reached: number[];
  infected: number[];
  /** The mutants that the last call itself reaches, as opposed to the set-up. */
  reachedByCall: number[];
  probes: [probe: number, count: number][];
  comparisons: Comparison[];
  /** The values of variables from outside the test, before it runs. */
  fixtures: Record<string, Data>;
  /** What each mock that was called gave first. */
  answers: Record<string, { value: Data; isAsync: boolean }>;
  receivers: Receiver[];
}

export interface CompiledScenario {
  scope: number;
  /** The body of an async function of `$run`. */
  code: string;
  /** The names from outside the test whose values are looked at. */
  watched: string[];
  /** The names from outside the test that only matter for the mocks that they hold. */
  holders: string[];
  confinement: typeof confinement.level;
}

export interface Job {
  /** A position in the batch's scenarios. */
  scenario: number;
  /** A mutant's index, or the original. `elsewhere` is on another day and in another time zone. */
  on: 'original' | 'elsewhere' | number;
  /** A report with this digest need not be sent. */
  known?: string;
  /** In real time, how long to wait for a call that may never answer, such as a request. */
  patience?: number;
}

/** The words of the project's code, which tell its own objects from those of a library. */
export interface OwnWords {
  classes: string[];
  /** Public properties. */
  properties: string[];
  /** The methods that lead to a mutant. */
  methods: string[];
  /** In lower case. */
  strings: string[];
}

export interface Batch {
  scenarios: CompiledScenario[];
  jobs: Job[];
  /** What to load before the jobs, for a test file that does not exist yet. */
  imports: Import[];
  own: OwnWords;
  /** The properties that the test file reads. */
  readByTests: string[];
  hasLocalDates: boolean;
  /** The file has neither hooks nor mocks, so that one test can run all of a scope's jobs. */
  isPlain: boolean;
  /** In milliseconds since 1970. Jobs that would start later are not run. */
  deadline: number;
}

export interface JobResult {
  digest: string;
  milliseconds: number;
  report?: Report;
  trace?: Trace;
  /** Why the run does not count, such as "uses the network". */
  obstacle?: string;
}

const IDENTIFIER = /^[A-Za-z_$][\w$]*$/;

export const accessorOf = (key: string): string =>
  IDENTIFIER.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;

export const propertyText = (key: string, value: string): string =>
  `${key === '__proto__' ? '["__proto__"]' : IDENTIFIER.test(key) ? key : JSON.stringify(key)}: ${value}`;
