// The part of a test that leads up to one call, perhaps with a value changed.
import type * as t from '@babel/types';
import { moduleOf } from '../../../analysis/modules/module.ts';
import { bare } from '../../../analysis/nodes.ts';
import type { Assertion } from '../../../analysis/tests/assertions.ts';
import type { Row } from '../../../analysis/tests/rows.ts';
import { clauseFor } from '../write/wording.ts';
import type { Suite, SuiteTest } from './suite.ts';
import { declaratorsIn, declaredBy, isTypeOnly, moduleOrNone } from './syntax.ts';

const MAX_LENGTH = 3000;

/** Where in the project's tests a scenario comes from. */
export interface Origin {
  test: SuiteTest;
  row?: Row;
  /** The statement of the test that holds the last call, if assertions on that call belong there. */
  statement?: t.Node;
  /** The assertion around the last call, and the accessors that it looks through. */
  assertion?: Assertion & { path: string[] };
  /** The variables that stand for a row's cells or a helper's parameters. */
  given?: string[];
  /** The last call stands in an `if`, so the test itself may never make it. */
  isConditional?: boolean;
  /** The statements with which the test cleans up. */
  tearDown: string;
}

export interface Change {
  /** Names the value. The keys of its parts start alike. */
  key: string;
  /** What the tests call the value, if anything. */
  name: string;
  /** The name as a title gives it. */
  label?: string;
  /** For a title, such as `when status is "paid"`. Empty if it goes without saying. */
  clause: string;
  /** The new value as source text, where there is one. */
  value?: string;
  /** From 0, for a limit of the code, to 3, for a value that a person would hardly have chosen. */
  oddness: number;
  /** The change only explores the code, and no test is made of it. */
  isProbe?: boolean;
  /** The new value is garbled, so that only its refusal is worth a test. */
  isMalformed?: boolean;
  /** The new value was worked out from a limit or a pattern of the code. */
  isTargeted?: boolean;
  /** A mutant of the comparison on or beside whose limit the new value lies. */
  limitOf?: number;
}

export class Scenario {
  readonly origin: Origin;
  readonly text: string;
  readonly changes: Change[];
  readonly root: t.Program;
  readonly setUp: t.Statement[];
  readonly last: t.Node;
  /** The last call, without any `await`. */
  readonly subject: t.Node;
  /** What the result of the last call is given to. */
  readonly binding: t.Node | undefined;

  /** Undefined for text that is no scenario. */
  static from(origin: Origin, text: string, changes: Change[] = []): Scenario | undefined {
    const { snippetName } = origin.test.suite;
    const module = text.length <= MAX_LENGTH ? moduleOrNone(snippetName, text) : undefined;
    const last = module?.program.body.at(-1);
    if (!last || (origin.tearDown && !moduleOrNone(snippetName, origin.tearDown))) return undefined;
    const action =
      last.type === 'ExpressionStatement' ? last.expression : declaratorsIn([last]).at(-1)?.init;
    return action ? new Scenario(origin, changes, last, action) : undefined;
  }

  private constructor(origin: Origin, changes: Change[], last: t.Node, action: t.Node) {
    this.origin = origin;
    this.changes = changes;
    this.text = moduleOf(last).source;
    this.root = moduleOf(last).program;
    this.setUp = this.root.body.slice(0, -1);
    this.last = last;
    this.subject = bare(action);
    this.binding = declaratorsIn([last]).at(-1)?.id;
  }

  get suite(): Suite {
    return this.origin.test.suite;
  }

  /** A test of the project does just this. */
  get isAsWritten(): boolean {
    return this.changes.length === 0 && !this.suite.isNew;
  }

  /** There are steps before the last call, beyond the values of a row or a helper. */
  get hasSetUp(): boolean {
    return this.setUp.some(
      (it) => !declaredBy(it).some((name) => this.origin.given?.includes(name)),
    );
  }

  get locals(): string[] {
    return this.root.body.filter((it) => !isTypeOnly(it)).flatMap(declaredBy);
  }

  get oddness(): number {
    return this.changes.reduce((sum, { oddness }) => sum + oddness, 0);
  }

  /** The lower, the nearer to the test that it comes from, and the easier to read. */
  get cost(): number {
    return 100 * this.changes.length + 40 * this.oddness + this.text.length / 8;
  }

  /** A changed value can only be moved to a limit, or made into a pattern's sample. */
  changed(text: string, change: Change): Scenario | undefined {
    const overlaps = ({ key }: Change): boolean =>
      `${key}/`.startsWith(`${change.key}/`) || change.key.startsWith(`${key}/`);
    const earlier = this.changes.find(overlaps);
    const mayReplace = earlier?.key === change.key && (change.isProbe || change.isTargeted);
    if (text === this.text || (earlier && !mayReplace)) return undefined;
    const own = earlier
      ? {
          ...change,
          oddness: Math.max(earlier.oddness, change.oddness),
          clause: clauseFor(change.label ?? change.name, change.value) || change.clause,
        }
      : change;
    return Scenario.from(this.origin, text, [...this.changes.filter((it) => it !== earlier), own]);
  }
}
