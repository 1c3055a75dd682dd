import type { TestResult } from '@jest/test-result';
import type { Circus as Real } from '@jest/types';
import type { RunLog } from '../../src/worker/run-log.ts';
import { TestTree } from '../../src/worker/test-tree.ts';
import type { Realm } from '../../src/worker/realm-state.ts';
import { expectGlobalOf } from './expect-state.ts';

/** Circus throws a bare string at its time limit, so only the text tells. */
const TIMED_OUT = /^Exceeded timeout of/;

type Test = Real.TestEntry;
type Node = Real.DescribeBlock | Test;
export type CircusEvent = Real.Event;
export type CircusState = Real.State;

/** Circus stores an error alone, or paired with one that only marks the test's place. */
const thrownIn = (entry: unknown): unknown => (Array.isArray(entry) ? entry[0] : entry);
const timedOut = (thrown: unknown): boolean => typeof thrown === 'string' && TIMED_OUT.test(thrown);

/** Jest fails a run for its snapshots even if every test passes. */
export function checkSnapshots({ snapshot }: TestResult, log: RunLog): void {
  if (log.failures.length > 0 || log.isDecided) return;
  if (snapshot.unmatched > 0) log.fileFailed('A snapshot does not match, though no test failed');
  else if (snapshot.unchecked > 0 && !log.request.only)
    log.fileFailed(`No test takes these snapshots now: ${snapshot.uncheckedKeys.join(', ')}`);
}

/** Follows and steers jest-circus, through its events, for one loading of a test file. */
export class Circus {
  readonly #realm: Realm;
  #tree: TestTree<Node> | undefined;
  readonly #failed = new Set<Node>();
  /** Jest credits what a `beforeAll` asserted to the next test. */
  #assertionsBeforeTest = 0;

  constructor(realm: Realm) {
    this.#realm = realm;
  }

  get hasTests(): boolean {
    return this.#tree !== undefined;
  }

  handle(event: CircusEvent, state: CircusState, log: RunLog): void {
    const { name } = event;
    if (name === 'run_start') this.#start(state, log);
    else if (name === 'run_describe_start' && log.isDecided) event.describeBlock.mode = 'skip';
    else if (name === 'run_finish') this.#finish(state, log);
    else if ('test' in event && event.test && this.#tree) {
      const { test } = event;
      const position = this.#tree.positionOf(test);
      if (name === 'test_start') {
        if (log.isDecided) test.mode = 'skip';
        else log.started(position, test.timeout ?? state.testTimeout);
        this.#assertionsBeforeTest = expectGlobalOf(this.#realm)?.state.numPassingAsserts ?? 0;
      } else if (name === 'test_skip' || name === 'test_todo') log.skipped(position);
      else if (name === 'test_done') this.#done(test, state, log);
    }
  }

  #start(state: CircusState, log: RunLog): void {
    const snapshots = expectGlobalOf(this.#realm)?.state.snapshotState;
    if (snapshots) snapshots.save = () => ({ saved: false, deleted: false });
    if (this.#tree) {
      snapshots?.clear();
      for (const node of this.#tree.restore()) if (node.type === 'test') node.invocations = 0;
    }
    this.#tree ??= new TestTree<Node>(state.rootDescribeBlock, {
      childrenOf: (node) => (node.type === 'test' ? undefined : node.children),
      setChildren: (block, children) => Object.assign(block, { children }),
    });
    this.#tree.select(log);
    if (log.tests.length === 0) log.fileFailed('Your test suite must contain at least one test.');
  }

  #done(test: Test, state: CircusState, log: RunLog): void {
    const position = this.#tree!.positionOf(test);
    if (test.errors.length === 0) return log.passed(position, () => this.#assertionsOf(test));
    let mayBeRetried = Number(Reflect.get(this.#realm, Symbol.for('RETRY_TIMES'))) > 0;
    for (let block: Real.DescribeBlock | undefined = test.parent; block; block = block.parent) {
      // Blocks can be retried since Jest 30.3.
      mayBeRetried ||= state.describeRetryOptions?.has(block) === true;
    }
    if (!mayBeRetried) return this.#fail(test, log);
    log.skipped(position);
  }

  /** Concurrent tests share one count, so theirs is not known. Early Jest 29 has no count. */
  #assertionsOf({ concurrent, numPassingAsserts }: Test): number | undefined {
    if (concurrent || numPassingAsserts === undefined) return undefined;
    return Math.max(0, numPassingAsserts - this.#assertionsBeforeTest);
  }

  #fail(test: Test, log: RunLog): void {
    const thrown = thrownIn(test.errors[0]);
    this.#failed.add(test);
    log.failed(this.#tree!.positionOf(test), thrown, timedOut(thrown));
  }

  #finish(state: CircusState, log: RunLog): void {
    // A test fails late if its retries run out, or if an environment or a stray error adds to it.
    for (const node of this.#tree!.nodes)
      if (node.type === 'test' && node.errors.length > 0 && !this.#failed.has(node))
        this.#fail(node, log);
    this.#failed.clear();
    for (const thrown of state.unhandledErrors.splice(0).map(thrownIn))
      log.fileFailed(thrown, timedOut(thrown));
    // Jest would now format each error with a code frame, which nobody reads here.
    for (const node of this.#tree!.nodes) if (node.type === 'test') node.errors.splice(0);
  }
}
