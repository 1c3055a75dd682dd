// A test file as it ran under the probe, and the way to run it again with a change.
import type { Function as FunctionNode, Node } from '@babel/types';
import { isCall } from '../../../analysis/nodes.ts';
import { calledName } from '../../../analysis/modules/definitions.ts';
import { briefly } from '../../../analysis/modules/module.ts';
import { isMarked, isObject, OPAQUE, valueOf, type Data } from '../../../worker/data.ts';
import { isSame, THREW } from '../probe/data.ts';
import type { CallRecord, CheckRecord, Experiment, TestTrace, Trace } from '../probe/protocol.ts';
import { isNegated, type Assertion } from '../../../analysis/tests/assertions.ts';
import { shown } from '../tests/examples.ts';
import { expectsError, matcherOf } from '../tests/matchers.ts';
import type { Lab } from './lab.ts';
import type { Site } from './overlays.ts';

/** An assertion that held in the traced run, and what became of it in another. */
export interface Break {
  test: string;
  index: number;
  before: CheckRecord;
  after: CheckRecord | undefined;
}

/** A call that a test makes into the implementation. */
export interface MadeCall {
  traced: TracedFile;
  test: string;
  /** The position among the test's calls. */
  index: number;
  call: CallRecord;
  /** The function that the call enters first. */
  owner: FunctionNode;
  /** Where the test writes the call. */
  node: Node;
}

export const isOpaque = (data: Data | undefined): boolean =>
  data === undefined || JSON.stringify(data).includes(JSON.stringify(OPAQUE));

/** A result, to follow "gives". */
export function told(data: Data | undefined): string {
  if (data === undefined || data === THREW) return 'an error';
  return isMarked(valueOf(data)) ? 'an object' : `\`${shown(valueOf(data))}\``;
}

export class TracedFile {
  readonly file: string;
  readonly trace: Trace;
  readonly sites: Site[];
  readonly #lab: Lab;

  constructor(file: string, trace: Trace, sites: Site[], lab: Lab) {
    this.file = file;
    this.trace = trace;
    this.sites = sites;
    this.#lab = lab;
  }

  get calls(): MadeCall[] {
    return Object.entries(this.trace.tests).flatMap(([test, { calls }]) =>
      calls.flatMap((call, index) => {
        const site = this.sites[call.entered ?? -1];
        if (site?.kind !== 'function') return [];
        const node = this.sites[call.site]?.node ?? site.node;
        return { traced: this, test, index, call, owner: site.node, node };
      }),
    );
  }

  testOf(test: string): TestTrace {
    return this.trace.tests[test] ?? { calls: [], checks: [] };
  }

  /** The assertions that a test makes between this call and its next. */
  checksAfter({ test, index }: MadeCall): CheckRecord[] {
    return this.testOf(test).checks.filter(({ after }) => after === index + 1);
  }

  run(experiment: Experiment): Promise<Trace | undefined> {
    return this.#lab(this.file, experiment);
  }

  async runTest(only: string, experiment: Experiment): Promise<TestTrace | undefined> {
    const trace = await this.run({ ...experiment, only });
    return trace && (trace.tests[only] ?? { calls: [], checks: [] });
  }

  assertionOf({ site }: CheckRecord): Assertion {
    return (this.sites[site] as Site & { kind: 'assertion' }).assertion;
  }

  /** Undefined where the matcher or a value is not known. */
  passes(check: CheckRecord): boolean | undefined {
    const assertion = this.assertionOf(check);
    if (expectsError(assertion)) return check.subject === THREW;
    if (check.subject === THREW) return false;
    if (assertion.matcher === 'toThrow') return isNegated(assertion);
    if (isOpaque([check.subject, check.expected])) return undefined;
    return matcherOf(assertion, check.expected.map(valueOf))?.(valueOf(check.subject));
  }

  /** The assertions that were false on plain values the last time that a test made them. */
  get unmet(): Node[] {
    return Object.values(this.trace.tests).flatMap(({ checks }) =>
      [...new Map(checks.map((check) => [check.site, check])).values()]
        .filter((check) => !isObject(check.subject) && this.passes(check) === false)
        .map((check) => this.assertionOf(check).node),
    );
  }

  /** The first assertion of a test that no longer holds. */
  breakIn(test: string, changed: TestTrace | undefined): Break | undefined {
    const { checks } = this.testOf(test);
    for (const [index, before] of checks.entries()) {
      const after = changed?.checks[index];
      const holds =
        after?.site === before.site &&
        (isSame(after.subject, before.subject) || this.passes(after));
      if (!holds) return { test, index, before, after };
    }
    return undefined;
  }

  breaksIn(changed: Trace): Break[] {
    return Object.keys(this.trace.tests).flatMap(
      (test) => this.breakIn(test, changed.tests[test]) ?? [],
    );
  }

  /** The name by which a test makes a call. */
  nameOf({ site }: CallRecord): string {
    const node = this.sites[site]?.node;
    if (node?.type === 'NewExpression') return `new ${calledName(node.callee)}`;
    return (isCall(node) && calledName(node.callee)) || '';
  }

  /** Such as `add(2, 3)`. */
  textOf(call: CallRecord): string {
    const texts = call.args.map((arg) => (isMarked(valueOf(arg)) ? '…' : shown(valueOf(arg))));
    return `\`${this.nameOf(call)}(${briefly(texts.join(', '))})\``;
  }
}
