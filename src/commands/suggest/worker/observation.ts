// What the host and a worker say to each other about scenarios, which run among a file's own hooks.
import type { Ending, Receiver } from './protocol.ts';
import type { ValueSnapshot } from './snapshot.ts';

export interface PageElement {
  tag: string;
  attributes: Record<string, string>;
  /** The text directly in it, and all the text in it if that is short. */
  ownText: string;
  text?: string;
}

/** All that an assertion could see after a scenario's last call. Maps go by an expression. */
export interface Observation {
  /** `breaks` is a failure before the last call, or one that nothing handles. */
  ending: Ending | 'hangs' | 'breaks';
  /** The result, or what was thrown. */
  value: ValueSnapshot;
  errorClass?: string;
  variables: Map<string, ValueSnapshot>;
  /** The argument lists of each mock. */
  calls: Map<string, ValueSnapshot[][]>;
  /** In document order. `wrapper` is the variable through which Vue's test utilities show it. */
  page?: { elements: PageElement[]; wrapper?: string; hasMatchers: boolean };
}

/** One evaluation of a comparison. A date stands as its time. */
export interface Comparison {
  /** A mutant of its operator. */
  mutant: number;
  left: number | string;
  right: number | string;
}

/** What a run on the original shows besides. */
export interface Trace {
  reached: number[];
  infected: number[];
  probes: [probe: number, count: number][];
  comparisons: Comparison[];
  /** The values of variables from outside the test, before it runs. */
  fixtures: Map<string, ValueSnapshot>;
  /** What each mock that was called gave first. */
  answers: Map<string, { value: ValueSnapshot; isAsync: boolean }>;
  receivers: Receiver[];
}

export interface CompiledScenario {
  scope: number;
  /** The body of an async function of `$run`. */
  code: string;
  /** Names from outside the test: those to look at, and those that may only hold mocks. */
  watched: string[];
  holders: string[];
  /** It is not what the project's own test does, so it must not reach other processes. */
  isChanged: boolean;
}

export interface Job {
  /** A position in the batch's scenarios. */
  scenario: number;
  /** `elsewhere` is the original on another day and in another time zone. */
  on: 'original' | 'elsewhere' | number;
  /** An observation with this digest need not be sent. */
  known?: string;
}

export interface Batch {
  scenarios: CompiledScenario[];
  jobs: Job[];
  /** The names of members that are declared private or protected. */
  hidden: string[];
  /** The methods that a receiver is worth reporting for. */
  methods: string[];
  hasLocalDates: boolean;
  /** The file has neither hooks nor mocks, so that one test can run all of a scope's jobs. */
  isPlain: boolean;
  milliseconds: number;
}

/** Its texts are read with `decode`. */
export interface JobResult {
  digest: string;
  observation?: string;
  trace?: string;
  obstacle?: string;
}

const { parse, stringify } = JSON;

export const encode = (data: Observation | Trace): string =>
  stringify(data, (_, value: unknown) => (value instanceof Map ? { $map: [...value] } : value));

/** A reviver of `JSON.parse` would be called for each of a trace's many numbers. */
function revived(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  const holder = value as Record<string, unknown>;
  if (Array.isArray(value) && typeof value[0] === 'number') return value;
  for (const key of Object.keys(holder)) holder[key] = revived(holder[key]);
  return '$map' in holder ? new Map(holder['$map'] as [string, unknown][]) : holder;
}

export const decode = <Data extends Observation | Trace>(text: string): Data =>
  revived(parse(text)) as Data;
