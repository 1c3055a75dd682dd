// Cuts a test into scenarios: one for each call that it makes, with what leads up to that call.
import type * as t from '@babel/types';
import { localValueOf } from '../../../analysis/modules/definitions.ts';
import { moduleOf, sourceOf } from '../../../analysis/modules/module.ts';
import { bare, boundNames, isCall, isMember, rootName } from '../../../analysis/nodes.ts';
import { contains, endOf, isFunction, nodesIn } from '../../../analysis/path.ts';
import { assertionAt, isNegated, type Assertion } from '../../../analysis/tests/assertions.ts';
import { statementsOf } from '../../../analysis/tests/blocks.ts';
import { rowsOf, type Row } from '../../../analysis/tests/rows.ts';
import type { Edit } from '../../../model/mutant.ts';
import { Scenario, type Origin } from './scenario.ts';
import type { SuiteTest } from './suite.ts';
import {
  accessorsIn,
  declaratorsIn,
  declaredBy,
  edited,
  followsBlankLine,
  isCallOrNew,
  isChainedExpect,
  isChecking,
  isInert,
  methodOf,
  namesIn,
  spies,
} from './syntax.ts';

const MAX_ROWS = 30;
const MAX_HELPER_DEPTH = 2;

/** A statement of the test, or the call within an assertion. */
interface Step extends Pick<Origin, 'statement' | 'assertion' | 'isConditional'> {
  node: t.Node | undefined;
  text: string;
  /** The text as a scenario's last step, where that is another. */
  lastText?: string;
  declares: string[];
  uses: Set<string>;
  /** The step can be a scenario's last. */
  isSubject: boolean;
  /** The step can come before a scenario's last. */
  isSetUp: boolean;
  asserts: boolean;
}

const ONLY_ASSERTS = { isSubject: false, isSetUp: false, asserts: true };

/** The expression of a statement that has no more to it. */
function actionIn(node: t.Node): t.Node | undefined {
  if (node.type === 'ReturnStatement') return node.argument ?? undefined;
  return node.type === 'ExpressionStatement' ? node.expression : node;
}

/** A step that sets up a mock, a clock or a variable. */
function arranges({ node }: Step): boolean {
  const action = node && actionIn(node);
  if (!action) return false;
  const isMocking =
    ['vi', 'jest'].includes(rootName(action) ?? '') || /^mock[A-Z]/.test(methodOf(action));
  return isMocking || action.type === 'AssignmentExpression' || spies(action);
}

class Cutter {
  readonly steps: Step[] = [];
  readonly given: string[] = [];
  readonly #test: SuiteTest;

  constructor(test: SuiteTest) {
    this.#test = test;
  }

  bind(pattern: string, declares: string[], value: t.Node | undefined): void {
    const text = value ? sourceOf(value) : 'undefined';
    this.given.push(...declares);
    if (pattern !== text)
      this.#add(value, `const ${pattern} = ${text};`, { declares, isSubject: false });
  }

  /** `depth` is above zero within a block or a helper. */
  visit(statements: t.Node[], depth = 0): void {
    for (const node of statements) {
      const statement = depth === 0 ? node : undefined;
      const written = actionIn(node);
      const action = written && bare(written);
      if (!action) continue;
      const assertion = nodesIn(action)
        .map(assertionAt)
        .find((it) => it?.node === action);
      if (assertion) this.#visitAssertion(assertion, statement, depth);
      else if (isChecking(action)) this.#add(node, '', { ...ONLY_ASSERTS, asserts: false });
      else if (node.type === 'TryStatement') this.#visitTry(node, depth);
      else if (node.type === 'IfStatement' && contains(node, isChecking))
        this.#visitIf(node, depth);
      else if (node.type === 'BlockStatement') this.visit(node.body, depth + 1);
      else if (!this.#followHelper(action, depth)) this.#visitAction(node, action, statement);
    }
  }

  #add(node: t.Node | undefined, text: string, step: Partial<Step>): void {
    this.steps.push({
      node,
      text,
      declares: node?.type.endsWith('Declaration') ? declaredBy(node) : [],
      uses: node ? namesIn(node) : new Set(),
      isSubject: true,
      isSetUp: true,
      asserts: false,
      ...step,
    });
  }

  #visitTry({ block, finalizer }: t.TryStatement, depth: number): void {
    const from = this.steps.length;
    this.visit(block.body, depth + 1);
    // The block's last call is expected to throw, so nothing can follow it.
    const last = this.steps.slice(from).findLast(({ isSubject }) => isSubject);
    if (last && !finalizer) Object.assign(last, { isSetUp: false, asserts: true });
    if (finalizer) this.visit(finalizer.body, depth + 1);
  }

  /** Each call that a branch asserts on is a case of its own, and nothing follows it. */
  #visitIf({ consequent, alternate }: t.IfStatement, depth: number): void {
    const from = this.steps.length;
    this.visit(alternate ? [consequent, alternate] : [consequent], depth + 1);
    for (const step of this.steps.slice(from))
      Object.assign(step, {
        isSubject: step.isSubject && step.asserts,
        isSetUp: false,
        isConditional: true,
      });
  }

  #visitAction(node: t.Node, action: t.Node, statement: t.Node | undefined): void {
    let start = action;
    while (
      isCall(start) &&
      isMember(start.callee) &&
      /^(?:then|catch|finally)$/.test(methodOf(start))
    )
      start = start.callee.object;
    // A changed request gets another answer than the one that its `.expect(200)` wants.
    const expectations = nodesIn(node)
      .filter(isChainedExpect)
      .map((it) => ({ start: endOf(it.callee.object), end: endOf(it), text: '' }));
    const asserts = contains(node, isChecking);
    if (asserts && start !== action)
      return this.#add(
        start,
        `await ${edited(start, ...expectations.filter((it) => it.end <= endOf(start)))};`,
        { isSetUp: false, asserts },
      );
    const isControl = /^(?:For\w*|While|Switch)Statement$/.test(node.type);
    if (asserts && (isControl || methodOf(action) === 'forEach'))
      return this.#add(node, '', ONLY_ASSERTS);
    const [declarator, second] = declaratorsIn([node]);
    const value = declarator ? declarator.init && !second && bare(declarator.init) : action;
    const isSubject = Boolean(value && (!isInert(value) || (!declarator && isMember(value))));
    const isWritten = /Statement$|Declaration$/.test(node.type) && node.type !== 'ReturnStatement';
    const textWith = (...edits: Edit[]): string =>
      isWritten ? edited(node, ...edits) : `await ${edited(action, ...edits)};`;
    const isRequest = expectations.length > 0;
    this.#add(node, textWith(), {
      isSubject,
      lastText: textWith(...expectations),
      asserts: isRequest,
      statement: isRequest && !declarator ? undefined : statement,
    });
  }

  #visitAssertion(assertion: Assertion, statement: t.Node | undefined, depth: number): void {
    const { node, matcher, modifiers } = assertion;
    const awaits = modifiers.includes('resolves') || modifiers.includes('rejects');
    const throws =
      modifiers.includes('rejects') || (matcher === 'toThrow' && !isNegated(assertion));
    const given = assertion.subject;
    const actual = given && matcher === 'toThrow' && !awaits ? localValueOf(given) : given;
    const body = isFunction(actual) ? statementsOf(actual) : actual ? [actual] : [];
    this.visit(body.slice(0, -1), depth + 1);
    const [written] = body.slice(-1).map(actionIn);
    if (!written) return this.#add(node, '', ONLY_ASSERTS);
    // Each call in `expect([f(1), f(2)])` is a case of its own.
    const items = written.type === 'ArrayExpression' ? written.elements.filter((it) => !!it) : [];
    for (const it of items) if (!isInert(bare(it))) this.#add(it, `${sourceOf(it)};`, {});
    const looksThrough = !isFunction(actual) && isCallOrNew(accessorsIn(written).start);
    const { start: subject, path } = looksThrough
      ? accessorsIn(written)
      : { start: bare(written), path: [] };
    const isGetter = isMember(subject) && !this.steps.some(({ isSubject }) => isSubject);
    const acts = !isInert(subject) || awaits || isGetter || isFunction(actual);
    if (!acts || /Statement$|Declaration$/.test(subject.type))
      return this.#add(node, '', ONLY_ASSERTS);
    const waits = awaits || contains(written, ({ type }) => type === 'AwaitExpression');
    this.#add(subject, `${waits ? 'await ' : ''}${sourceOf(subject)};`, {
      statement,
      assertion: { ...assertion, path },
      isSetUp: !throws,
      asserts: true,
    });
  }

  /** Takes the statements of a helper that asserts for the test's own. */
  #followHelper(call: t.Node, depth: number): boolean {
    const { suite, scope } = this.#test;
    if (!isCall(call) || call.callee.type !== 'Identifier') return false;
    const helper = suite.valueOf(call.callee.name, scope)?.node;
    if (!isFunction(helper) || !contains(helper, isChecking)) return false;
    if (depth >= MAX_HELPER_DEPTH) return true;
    for (const [position, parameter] of helper.params.entries()) {
      const hasDefault = parameter.type === 'AssignmentPattern';
      const pattern = hasDefault ? parameter.left : parameter;
      const value = call.arguments[position] ?? (hasDefault ? parameter.right : undefined);
      const text = pattern.type === 'Identifier' ? pattern.name : sourceOf(pattern);
      if (pattern.type !== 'RestElement') this.bind(text, boundNames(pattern), value);
    }
    this.visit(statementsOf(helper), depth + 1);
    return true;
  }
}

/** The steps, with the declarations that they need. */
function withDeclarations(chosen: Step[], all: Step[]): Step[] {
  const steps = new Set(chosen);
  for (const step of steps)
    for (const name of step.uses) {
      const declares = (it: Step): boolean => it.isSetUp && it.declares.includes(name);
      const declaration = all.slice(0, all.indexOf(step)).findLast(declares) ?? all.find(declares);
      if (declaration) steps.add(declaration);
    }
  return all.filter((step) => steps.has(step));
}

const textOfSteps = (steps: Step[]): string =>
  steps
    .map(({ text, statement }, position) => {
      const isApart =
        position > 0 && statement && followsBlankLine(moduleOf(statement).source, statement);
      return (isApart ? '\n' : '') + (/^[([`]/.test(text) ? ';' : '') + text;
    })
    .join('\n');

/** The test asserts on this step or right after it, so the step is what the test is about. */
const isChecked = (step: Step, steps: Step[]): boolean =>
  step.asserts ||
  steps.some(
    (it) => it.asserts && !it.isSubject && step.declares.some((name) => it.uses.has(name)),
  ) ||
  (!step.declares[0] &&
    steps.slice(steps.indexOf(step) + 1).find((it) => it.asserts || it.isSubject)?.asserts ===
      true);

/** With the earlier calls that may have built up state, and where that is shorter, without them. */
export interface Cut {
  whole: Scenario;
  lean?: Scenario;
}

function cutsOf(test: SuiteTest, row: Row | undefined): Cut[] {
  const cutter = new Cutter(test);
  for (const [name, cell] of row?.cells ?? []) cutter.bind(name, [name], cell);
  cutter.visit(statementsOf(test.body));
  const { steps, given } = cutter;
  const lastAssertion = steps.findLastIndex(({ asserts }) => asserts);
  const cleanUp =
    lastAssertion < 0
      ? []
      : steps.slice(lastAssertion + 1).filter((it) => it.text && it.isSetUp && !it.declares[0]);

  const scenarioOf = (step: Step, earlier: Step[]): Scenario | undefined => {
    const chosen = withDeclarations([...earlier, step], steps).filter((it) => it !== step);
    const missing = steps.flatMap((it) => (chosen.includes(it) || it === step ? [] : it.declares));
    const tearDown = textOfSteps(cleanUp.filter(({ uses }) => !missing.some((it) => uses.has(it))));
    const { assertion, isConditional, lastText = step.text } = step;
    const statement = isChecked(step, steps) ? step.statement : undefined;
    const text = textOfSteps([...chosen, { ...step, text: lastText }]);
    return Scenario.from({ test, row, statement, assertion, given, isConditional, tearDown }, text);
  };
  return steps.flatMap((step, position) => {
    if (!step.isSubject || cleanUp.includes(step)) return [];
    const effects = steps
      .slice(0, position)
      .filter((it) => it.isSetUp && (it.isSubject || !it.declares[0] || arranges(it)));
    const arranging = effects.filter(arranges);
    const [whole, lean] = [effects, arranging].map((it) => scenarioOf(step, it));
    return whole ? { whole, lean: lean?.text === whole.text ? undefined : lean } : [];
  });
}

export const cutTest = (test: SuiteTest): Cut[] =>
  (test.table ? rowsOf(test).slice(0, MAX_ROWS) : [undefined]).flatMap((row) => cutsOf(test, row));
