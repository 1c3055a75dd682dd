import { messageOf } from '../model/errors.ts';
import type { Failure, Reach, RunRequest, TestError, TestRecord } from '../model/run.ts';
import { realNow } from './clock.ts';
import type { Recorder } from './recorder.ts';

const MAX_TEXT_LENGTH = 4000;
const MAX_ERRORS = 100;
const MAX_FOR_HOST = 10_000;

/** Reading a stack can be slow, because it is mapped back to the source. */
function describeError(thrown: unknown, withStack: boolean): TestError {
  const text = (value: unknown): string | undefined =>
    typeof value === 'string' ? value.slice(0, MAX_TEXT_LENGTH) : undefined;
  try {
    const error = (thrown ?? {}) as Partial<TestError>;
    const stack = withStack ? text(error.stack) : undefined;
    return { name: text(error.name), message: text(messageOf(thrown))!, stack };
  } catch {
    return { message: 'A value that cannot be printed was thrown' };
  }
}

const merged = (a: number[] | undefined, b: number[]): number[] =>
  a?.length ? [...new Set([...a, ...b])] : b;

/** What an adapter tells about one run, and asks about which tests to run. Tests go by position. */
export class RunLog {
  tests: TestRecord[] = [];
  readonly failures: Failure[] = [];
  readonly unhandled: TestError[] = [];
  readonly forHost = new Set<string>();
  readonly reached = new Set<number>();
  readonly infected = new Set<number>();
  readonly reachedOutsideTests = new Set<number>();
  readonly infectedOutsideTests = new Set<number>();
  /** Sources that Node loaded itself, past the instrumenter. */
  readonly bypassed = new Set<string>();
  readonly request: RunRequest;
  testMilliseconds = 0;
  /** Why the file needs fresh runs, if the adapter has seen a cause. */
  leak: string | undefined;
  /** The time limit of the test that started last, up to the first failure. */
  testLimit: number | undefined;
  /** Lets the recorder catch up with what other processes have reached. */
  beforeHarvest: (() => void) | undefined;
  readonly #recorder: Recorder | undefined;
  readonly #isOutOfFuel: () => boolean;
  /** With the time at which each started. */
  readonly #running = new Map<TestRecord, number>();

  constructor(request: RunRequest, recorder: Recorder | undefined, isOutOfFuel: () => boolean) {
    this.request = request;
    this.#recorder = recorder;
    this.#isOutOfFuel = isOutOfFuel;
  }

  /** The result is known, so the remaining tests can be skipped. */
  get isDecided(): boolean {
    const { record, runsOn } = this.request;
    return !record && ((!runsOn && this.failures.length > 0) || this.#isOutOfFuel());
  }

  /** The key of the test that is running, unless several are. */
  get current(): string | undefined {
    return this.#running.size === 1 ? [...this.#running.keys()][0]!.key : undefined;
  }

  /** Takes the full names of the file's tests in order, and says of each whether to run it. */
  collected(names: string[]): boolean[] {
    const seen = new Map<string, number>();
    this.tests = names.map((name) => {
      const occurrence = (seen.get(name) ?? 0) + 1;
      seen.set(name, occurrence);
      const key = occurrence === 1 ? name : `${name} [#${occurrence}]`;
      return { key, name, state: 'skipped', milliseconds: 0 };
    });
    const only = this.request.only && new Set(this.request.only);
    const skip = new Set(this.request.skip);
    return this.tests.map(({ key }) => !skip.has(key) && (only?.has(key) ?? true));
  }

  started(position: number, limitMilliseconds?: number): void {
    this.harvest();
    const test = this.tests[position];
    if (!test) return;
    if (this.failures.length === 0 && limitMilliseconds !== undefined)
      this.testLimit = limitMilliseconds || Number.MAX_SAFE_INTEGER;
    this.#running.set(test, realNow());
  }

  /** `countAssertions` is asked only in a recorded run, so that mutants do not pay for it. */
  passed(position: number, countAssertions: () => number | undefined): void {
    this.#finish(position, 'passed');
    const test = this.tests[position];
    if (test && this.request.record === 'tests') test.assertions = countAssertions();
  }

  skipped(position: number): void {
    this.#finish(position, 'skipped');
  }

  failed(position: number, thrown: unknown, timedOut: boolean): void {
    this.#finish(position, 'failed');
    this.#fail(this.tests[position]?.key, thrown, timedOut);
  }

  fileFailed(thrown: unknown, timedOut = false): void {
    if (this.failures.length < MAX_ERRORS) this.#fail(undefined, thrown, timedOut);
  }

  unhandledError(thrown: unknown): void {
    if (this.unhandled.length < MAX_ERRORS) this.unhandled.push(describeError(thrown, true));
  }

  leaveForHost(message: string): void {
    if (this.forHost.size < MAX_FOR_HOST) this.forHost.add(message);
  }

  /** Credits what was reached to every running test, since concurrent ones cannot be told apart. */
  harvest(): void {
    this.beforeHarvest?.();
    const reach: Reach | undefined = this.#recorder?.harvest();
    if (!reach) return;
    for (const mutant of reach.reached) this.reached.add(mutant);
    for (const mutant of reach.infected) this.infected.add(mutant);
    if (this.#running.size === 0) {
      for (const mutant of reach.infected) this.infectedOutsideTests.add(mutant);
      for (const mutant of reach.reached) {
        this.reachedOutsideTests.add(mutant);
        if (this.#recorder?.lasting.has(mutant)) this.infectedOutsideTests.add(mutant);
      }
    }
    if (this.request.record !== 'tests') return;
    for (const test of this.#running.keys()) {
      test.reached = merged(test.reached, reach.reached);
      test.infected = merged(test.infected, reach.infected);
    }
  }

  #fail(test: string | undefined, thrown: unknown, timedOut: boolean): void {
    this.failures.push({ test, error: describeError(thrown, !this.request.skipStacks), timedOut });
  }

  #finish(position: number, state: TestRecord['state']): void {
    this.harvest();
    const test = this.tests[position];
    if (!test) return;
    const start = this.#running.get(test);
    const elapsed = start === undefined ? 0 : realNow() - start;
    this.#running.delete(test);
    test.state = state;
    test.milliseconds += elapsed;
    this.testMilliseconds += elapsed;
  }
}
