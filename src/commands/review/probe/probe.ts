// What the overlays of tests and sources call. The probe records a run, and makes an experiment's change.
import { AsyncLocalStorage } from 'node:async_hooks';
import { isPromise } from 'node:util/types';
import type { AnyFunction } from '../../../worker/patch.ts';
import { dataOf, OPAQUE, valueOf } from '../../../worker/data.ts';
import { changedAt, isSame, partsOf, THREW } from './data.ts';
import { inProduction } from './production.ts';
import type { CallRecord, CheckRecord, Experiment, TestTrace, Trace } from './protocol.ts';
import { spoiled } from './spoil.ts';

/** Loop rounds and calls. A varied input can make a loop endless, or a recursion take for ever. */
const MAX_STEPS = { varied: 2e6, plain: 2e8 };
const MAX_RECORDS = 200;
export const MAX_KEYS = 4;
const SPOILABLE = /^to(?:Be|Equal|StrictEqual|MatchObject|BeCloseTo|Contain)$/;
const NO_CASE = Symbol('no case');

/** By site. A built-in that one run has replaced may still be so in the next. */
const firstSeen = new Map<number, unknown>();

const quietly = (): void => {};

interface Call {
  test: TestTrace;
  record: CallRecord;
  index: number;
  hasRecursed?: boolean;
}

/** Tells which of several async calls is at work. */
const context = new AsyncLocalStorage<Call>();

export class Probe {
  readonly trace: Trace = { tests: Object.create(null) as Trace['tests'], reached: {} };
  readonly #experiment: Experiment;
  readonly #currentTest: () => string | undefined;
  /** The last value that each `switch` was given, and the last key of each table. */
  readonly #held = new Map<number, unknown>();
  /** The latest call, whose work may go on in a timer or a getter after it has returned. */
  #latest: Call | undefined;
  #depth = 0;
  #steps: number;

  constructor(experiment: Experiment, currentTest: () => string | undefined) {
    this.#experiment = experiment;
    this.#currentTest = currentTest;
    this.#steps = MAX_STEPS[experiment.vary || experiment.bypass ? 'varied' : 'plain'];
  }

  get #call(): Call | undefined {
    const call = context.getStore();
    return call && call.test === this.#latest?.test && call.record.result === OPAQUE
      ? call
      : this.#latest;
  }

  step(): void {
    if (--this.#steps < 0) throw new Error('flipmut stopped this run: it does not end');
  }

  enter(site: number): void {
    this.step();
    this.trace.reached[site] = true;
    if (!this.#call) return;
    // What runs after `list.push(item)` has returned its number is no work of that call.
    if (this.#depth === 0 && /^(?:number|boolean)$/.test(typeof this.#call.record.result)) return;
    this.#call.hasRecursed ||= this.#call.record.entered === site;
    this.#call.record.entered ??= site;
  }

  /** A condition. `side` is the outcome that few inputs have. */
  branch(site: number, side: boolean, value: unknown): unknown {
    return Boolean(value) === side && this.#isBypassed(site) ? !side : value;
  }

  hold<Value>(site: number, value: Value): Value {
    this.#held.set(site, value);
    return value;
  }

  option(site: number, switchSite: number, value: unknown): unknown {
    return value === this.#held.get(switchSite) && this.#isBypassed(site) ? NO_CASE : value;
  }

  /** What a table gives for the key that it holds. */
  entry(site: number, missing: unknown, value: unknown): unknown {
    if (value === missing) return value;
    const key = dataOf(this.#held.get(site));
    const isBypassed = this.#isBypassed(site) && this.#experiment.bypass?.keys.includes(key);
    const { record, hasRecursed } = this.#call ?? {};
    const keys = record?.hits[site];
    if (record && keys && keys.length <= MAX_KEYS && !hasRecursed) {
      record.entries[site] = dataOf(value);
      if (!keys.includes(key)) keys.push(key);
    }
    return isBypassed ? missing : value;
  }

  sign(site: number, value: unknown, ...standIn: unknown[]): unknown {
    const { hide } = this.#experiment;
    this.trace.reached[site] = true;
    if (standIn.length === 0) return hide ? inProduction(value, hide.includes(site)) : value;
    if (!firstSeen.has(site)) firstSeen.set(site, standIn[0]);
    return hide?.includes(site) ? firstSeen.get(site) : value;
  }

  /** A file that the test has named to the code is an input, wherever it lies. */
  path(site: number, value: unknown): unknown {
    const file = value instanceof URL ? value.pathname : value;
    const given = (this.#test()?.calls ?? []).flatMap(({ args }) => partsOf(args));
    const isGiven = given.some(
      ({ value: part }) => typeof part === 'string' && part !== '' && String(file).includes(part),
    );
    const shown = isGiven || typeof file !== 'string' ? file : this.sign(site, file);
    return shown === file ? value : shown;
  }

  mock(site: number, value: unknown): unknown {
    if (typeof value === 'function' && '_isMockFunction' in value) this.trace.reached[site] = true;
    return value;
  }

  call(site: number, make: AnyFunction, given: unknown[]): unknown {
    const [key, test] = [this.#currentTest(), this.#test()];
    const outer = this.#latest;
    if (!test || test.calls.length >= MAX_RECORDS) {
      this.#latest = undefined;
      return make(...given);
    }
    const args = this.#varied(given);
    const record: CallRecord = { site, args: args.map(dataOf), hits: {}, entries: {} };
    const index = test.calls.push(record) - 1;
    const { repeat } = this.#experiment;
    const call = (this.#latest = { test, record, index });
    this.#depth++;
    try {
      if (repeat && repeat.test === key && repeat.call === index) make(...args);
      record.result = THREW;
      const result: unknown = context.run(call, make, ...args);
      this.#settle(result, (data) => (record.result = data));
      return result;
    } finally {
      if (--this.#depth > 0) this.#latest = outer;
    }
  }

  /** Stands in for `expect`. Nothing fails, so a test goes on after a result that has changed. */
  expect(site: number, words: string[], real: AnyFunction): AnyFunction {
    return (subject: unknown) => {
      const settled = this.#check(site, subject, words);
      const chain = (): unknown =>
        new Proxy(quietly, {
          get: (_, name) => (name === 'then' ? undefined : chain()),
          apply: (_, __, expected: unknown[]) => {
            const isWaited = words.includes('resolves');
            const redo = (value: unknown, wrong: unknown[]): void =>
              real(value)[words.at(-1)!](...wrong);
            const canSpoil = words.length === (isWaited ? 2 : 1) && SPOILABLE.test(words.at(-1)!);
            return settled(expected, canSpoil ? redo : undefined) ?? chain();
          },
        });
      return chain();
    };
  }

  /** Stands in for a function of `assert`. */
  assert(site: number, words: string[], real: AnyFunction): AnyFunction {
    return (subject: unknown, ...expected: unknown[]) => {
      const canSpoil = words.length === 1 && SPOILABLE.test(words[0]!);
      const redo = (value: unknown, wrong: unknown[]): void => real(value, ...wrong);
      return this.#check(site, subject, words)(expected.slice(0, 1), canSpoil ? redo : undefined);
    };
  }

  /** Returns the way to add what is expected, which gives a promise if the subject is awaited. */
  #check(site: number, given: unknown, words: string[]) {
    const test = this.#test();
    const record: CheckRecord = { site, after: 0, subject: OPAQUE, expected: [] };
    const isWaited = words.includes('resolves') || words.includes('rejects');
    const isCalled = isWaited || words.includes('toThrow') || words.includes('poll');
    let subject = given;
    try {
      if (isCalled && typeof given === 'function') subject = given();
    } catch {
      subject = THREW;
    }
    this.trace.reached[site] = true;
    record.after = test?.calls.length ?? 0;
    record.subject = subject === THREW ? THREW : dataOf(subject);
    if (test && test.checks.length < MAX_RECORDS) test.checks.push(record);
    const waiting = isWaited
      ? Promise.resolve(subject).then(
          (value) => (record.subject = dataOf((subject = value))),
          () => (record.subject = subject = THREW),
        )
      : undefined;
    return (expected: unknown[], redo?: (value: unknown, wrong: unknown[]) => void) => {
      record.expected = expected.map(dataOf);
      const spoil = (): void => {
        if (!this.#experiment.spoils || !redo || expected.length === 0) return;
        const wrong = spoiled(expected[0]);
        try {
          redo(subject, [wrong, ...expected.slice(1)]);
          record.spoiled = dataOf(wrong);
        } catch {
          // The assertion can fail, as it should.
        }
      };
      return waiting ? waiting.then(spoil) : spoil();
    };
  }

  #test(): TestTrace | undefined {
    const key = this.#currentTest();
    return key === undefined ? undefined : (this.trace.tests[key] ??= { calls: [], checks: [] });
  }

  /** Notes that the call has hit the site, and says whether the experiment bypasses it. */
  #isBypassed(site: number): boolean {
    if (!this.#call) return false;
    const { bypass } = this.#experiment;
    // A recursion takes every larger input through the case of a smaller one.
    if (!this.#call.hasRecursed) this.#call.record.hits[site] ??= [];
    return bypass?.site === site && bypass.call === this.#call.index;
  }

  #settle(result: unknown, keep: (data: CallRecord['result']) => void): void {
    if (!isPromise(result)) return keep(dataOf(result));
    keep(OPAQUE);
    result.then(
      (value) => keep(dataOf(value)),
      () => keep(THREW),
    );
  }

  #varied(args: unknown[]): unknown[] {
    const { vary } = this.#experiment;
    if (!vary) return args;
    return changedAt(args, vary.path, (value) => {
      if (!isSame(dataOf(value), vary.from)) return value;
      if (typeof value === 'bigint') return BigInt(Math.round(Number(vary.to)));
      if (!Array.isArray(value)) return valueOf(vary.to);
      // The copy of a list may lack parts of its items, so the real items are used.
      return value.concat(value).slice(0, (vary.to as unknown[]).length);
    }) as unknown[];
  }
}
