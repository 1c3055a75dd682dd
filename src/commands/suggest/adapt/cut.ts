// Cuts a test into scenarios: one for each call that it makes, with what leads up to that call.
import type * as t from '@babel/types';
import {
  bare,
  boundNames,
  isCall,
  isMember,
  propertyName,
  rootName,
  withoutTypes,
} from '../../../analysis/nodes.ts';
import { contains, endOf, isFunction, startOf } from '../../../analysis/path.ts';
import { isAssertion } from '../inputs/names.ts';
import { isCallOrNew } from '../inputs/program.ts';
import { fieldNameOf } from '../inputs/shape.ts';
import { Scenario, type Origin, type Row } from './scenario.ts';
import { declaredBy, namesIn, statementsOf, type TestCase } from './suite.ts';

const MAX_ROWS = 12;
const MAX_EFFECTS = 8;
const MAX_HELPER_DEPTH = 2;
/** Calls that only look at what was rendered. */
const QUERY =
  /^(?:querySelector(?:All)?|(?:get|query)(?:All)?By\w+|getElements?By\w+|getAttribute|closest|emitted|html)$/;
const ARRANGES = /^(?:vi|jest)\.|\.mock[A-Z]\w*\(|^[\w$.]+ = /;

const calledName = (node: t.Node): string =>
  (isCall(node) && (propertyName(node.callee) ?? rootName(node.callee))) || '';

export const isQuery = (node: t.Node): boolean => QUERY.test(calledName(node));

/** Making a mock, a date or a query does nothing to the code under test. */
export const isInert = (node: t.Node): boolean =>
  !isCallOrNew(node) ||
  isQuery(node) ||
  /^(?:fn|spyOn|mocked|mock[A-Z]\w*|use(?:Fake|Real)Timers)$/.test(calledName(node)) ||
  /^(?:Date|Error|Map|Set)$/.test(node.callee.type === 'Identifier' ? node.callee.name : '');

/** A statement of the test, or the call within an assertion. */
interface Step extends Pick<Origin, 'statement' | 'assertion'> {
  text: string;
  declares: string[];
  uses: Set<string>;
  /** It can be a scenario's last, and it can come before the last. */
  isSubject: boolean;
  isSetUp: boolean;
  asserts: boolean;
  isApart: boolean;
}

/** For `expect(x).not.toBe(1)`, that is `x`. */
function actualIn(assertion: t.Node): t.Node | undefined {
  let [node, actual]: [t.Node, t.Node?] = [assertion];
  for (; isCall(node) || isMember(node); node = isCall(node) ? node.callee : node.object)
    if (isCall(node)) actual = node.arguments[0];
  return actual;
}

function rowsOf({ table, callback: { params }, suite }: TestCase): (Row | undefined)[] {
  if (!table) return [undefined];
  const { node, spreads } = table;
  const [first] = params;
  const named = (cellOf: (key: string) => t.Node | undefined): Row['cells'] =>
    new Map(
      (first?.type === 'ObjectPattern' ? first.properties : []).flatMap((it) => {
        const cell = cellOf(fieldNameOf(it) ?? '');
        return cell ? [[boundNames(it)[0]!, cell] as const] : [];
      }),
    );
  if (node.type === 'TemplateLiteral') {
    const heads = node.quasis[0]!.value.raw.split('|').map((it) => it.trim());
    return Array.from({ length: Math.floor(node.expressions.length / heads.length) }, (_, row) => {
      const cells = node.expressions.slice(row * heads.length, (row + 1) * heads.length);
      const start = suite.source.lastIndexOf('${', startOf(cells[0]!));
      const end = suite.source.indexOf('}', endOf(cells.at(-1)!)) + 1;
      return { cells: named((key) => cells[heads.indexOf(key)]), start, end };
    });
  }
  const items = node.type === 'ArrayExpression' ? node.elements.filter((it) => it !== null) : [];
  return items.map((item) => {
    const row = withoutTypes(item);
    const range = { start: startOf(item), end: endOf(item) };
    if (row.type === 'ObjectExpression' && first?.type === 'ObjectPattern') {
      const fields = row.properties.filter((it) => it.type === 'ObjectProperty');
      return {
        ...range,
        cells: named((key) => fields.find((it) => fieldNameOf(it) === key)?.value),
      };
    }
    const patterns = first?.type === 'ArrayPattern' ? first.elements : params;
    const isList = row.type === 'ArrayExpression' && (spreads || patterns !== params);
    const cells = (isList ? row.elements : [row]).flatMap((cell, position) => {
      const pattern = patterns[position];
      return cell && pattern?.type === 'Identifier' ? [[pattern.name, cell] as const] : [];
    });
    return { ...range, cells: new Map(cells) };
  });
}

class Cutter {
  readonly steps: Step[] = [];
  readonly #test: TestCase;

  constructor(test: TestCase) {
    this.#test = test;
  }

  bind(pattern: string, names: string[], value: t.Node | undefined): void {
    const text = value ? this.#test.suite.textOf(value) : 'undefined';
    if (pattern === text) return;
    const uses = value ? namesIn(value) : new Set<string>();
    const kind = { isSubject: false, isSetUp: true, asserts: false, isApart: false };
    this.steps.push({ text: `const ${pattern} = ${text};`, declares: names, uses, ...kind });
  }

  /** `depth` is above zero within a block or a helper. */
  visit(statements: t.Node[], depth = 0): void {
    for (const node of statements) {
      const statement = depth === 0 ? node : undefined;
      const inner =
        node.type === 'ExpressionStatement'
          ? node.expression
          : node.type === 'ReturnStatement'
            ? node.argument
            : node;
      const action = inner && bare(inner);
      if (!action) continue;
      if (isAssertion(action)) this.#visitAssertion(action as t.CallExpression, statement, depth);
      else if (node.type === 'TryStatement') this.#visitTry(node, depth);
      else if (node.type === 'BlockStatement') this.visit(node.body, depth + 1);
      else if (!this.#followHelper(action, depth)) this.#visitAction(node, action, statement);
    }
  }

  #add(node: t.Node, text: string, step: Partial<Step>): void {
    const before = this.#test.suite.source.slice(0, startOf(step.statement ?? node));
    this.steps.push({
      text,
      declares: declaredBy(node),
      uses: namesIn(node),
      isSubject: true,
      isSetUp: true,
      asserts: false,
      isApart: /\n\s*\n\s*$/.test(before.slice(-200)),
      ...step,
    });
  }

  #visitTry({ block, finalizer }: t.TryStatement, depth: number): void {
    const from = this.steps.length;
    this.visit(block.body, depth + 1);
    // It is expected to throw, so nothing can follow it.
    const last = this.steps.slice(from).findLast(({ isSubject }) => isSubject);
    if (last && !finalizer) Object.assign(last, { isSetUp: false, asserts: true });
    if (finalizer) this.visit(finalizer.body, depth + 1);
  }

  #visitAction(node: t.Node, action: t.Node, statement: t.Node | undefined): void {
    const { suite } = this.#test;
    let start = action;
    while (isCall(start) && /^(?:then|catch|finally)$/.test(propertyName(start.callee) ?? ''))
      start = (start.callee as t.MemberExpression).object;
    const asserts = contains(node, isAssertion);
    if (asserts && start !== action)
      return this.#add(start, `await ${suite.textOf(start)};`, { isSetUp: false, asserts });
    if (
      (asserts && /^(?:If|For\w*|While|Switch)Statement$/.test(node.type)) ||
      (asserts && calledName(action) === 'forEach')
    )
      return this.#add(node, '', { isSubject: false, isSetUp: false, asserts });
    const [declarator, second] = node.type === 'VariableDeclaration' ? node.declarations : [];
    const value = declarator ? declarator.init && !second && bare(declarator.init) : action;
    const isSubject = Boolean(value && (!isInert(value) || (!declarator && isMember(value))));
    const isWritten = /Statement$|Declaration$/.test(node.type) && node.type !== 'ReturnStatement';
    const text = isWritten ? suite.textOf(node) : `await ${suite.textOf(action)};`;
    this.#add(node, text, { isSubject, statement });
  }

  #visitAssertion(node: t.CallExpression, statement: t.Node | undefined, depth: number): void {
    const { suite } = this.#test;
    const matcher = suite.source.slice(endOf(actualIn(node) ?? node), endOf(node));
    const [throws, awaits] = [
      /^[\s,)]*\.\s*(?:toThrow|rejects)/.test(matcher),
      /^[\s,)]*\.\s*re(?:solves|jects)/.test(matcher),
    ];
    let actual = actualIn(node);
    if (actual?.type === 'Identifier' && /toThrow/.test(matcher) && !awaits)
      actual = this.#localFunction(actual.name);
    const body = isFunction(actual) ? statementsOf(actual) : actual ? [actual] : [];
    this.visit(body.slice(0, -1), depth + 1);
    const last = body.at(-1);
    const written =
      last?.type === 'ExpressionStatement'
        ? last.expression
        : last?.type === 'ReturnStatement'
          ? last.argument
          : last;
    let subject = written && bare(written);
    const path: string[] = [];
    while (
      subject &&
      isMember(subject) &&
      !isFunction(actual) &&
      contains(subject.object, isCallOrNew)
    ) {
      path.unshift(
        subject.computed ? `[${suite.textOf(subject.property)}]` : `.${propertyName(subject)}`,
      );
      subject = bare(subject.object);
    }
    const isGetter =
      isMember(subject ?? undefined) && !this.steps.some(({ isSubject }) => isSubject);
    if (
      !subject ||
      /Statement$|Declaration$/.test(subject.type) ||
      (isInert(subject) && !awaits && !isGetter && !isFunction(actual))
    )
      return this.#add(node, '', { isSubject: false, isSetUp: false, asserts: true });
    const waits = awaits || contains(written!, ({ type }) => type === 'AwaitExpression');
    const text = `${waits ? 'await ' : ''}${suite.textOf(subject)};`;
    this.#add(subject, text, {
      statement,
      assertion: { node, path },
      isSetUp: !throws,
      asserts: true,
    });
  }

  #localFunction(name: string): t.Node | undefined {
    const declarators = statementsOf(this.#test.callback).flatMap((it) =>
      it.type === 'VariableDeclaration' ? it.declarations : [],
    );
    return declarators.find(({ id }) => boundNames(id)[0] === name)?.init ?? undefined;
  }

  /** Takes the statements of a helper that asserts for the test's own. */
  #followHelper(call: t.Node, depth: number): boolean {
    const { suite, scope } = this.#test;
    if (!isCall(call) || call.callee.type !== 'Identifier') return false;
    const helper = suite.valueOf(call.callee.name, scope)?.node;
    if (!isFunction(helper) || !contains(helper, isAssertion)) return false;
    if (depth >= MAX_HELPER_DEPTH) return true;
    for (const [position, parameter] of helper.params.entries()) {
      const hasDefault = parameter.type === 'AssignmentPattern';
      const pattern = hasDefault ? parameter.left : parameter;
      const value = call.arguments[position] ?? (hasDefault ? parameter.right : undefined);
      if (pattern.type !== 'RestElement')
        this.bind(
          pattern.type === 'Identifier' ? pattern.name : suite.textOf(pattern),
          boundNames(pattern),
          value,
        );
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
    .map(
      ({ text, isApart }, position) =>
        (isApart && position > 0 ? '\n' : '') + (/^[([`]/.test(text) ? ';' : '') + text,
    )
    .join('\n');

/**
 * For each call, the scenario with the earlier calls that may have built up state, and where that
 * is shorter, the one without them.
 */
export function scenariosOf(test: TestCase): { whole: Scenario; lean?: Scenario }[] {
  return rowsOf(test)
    .slice(0, MAX_ROWS)
    .flatMap((row) => {
      const cutter = new Cutter(test);
      for (const [name, cell] of row?.cells ?? []) cutter.bind(name, [name], cell);
      cutter.visit(statementsOf(test.callback));
      const { steps } = cutter;
      const lastAssertion = steps.findLastIndex(({ asserts }) => asserts);
      const cleanUp =
        lastAssertion < 0 ? [] : steps.slice(lastAssertion + 1).filter((it) => !it.declares[0]);

      return steps.flatMap((step, position) => {
        if (!step.isSubject || cleanUp.includes(step)) return [];
        const earlier = steps.slice(0, position).filter(({ isSetUp }) => isSetUp);
        const effects = earlier.filter(
          (it) => it.isSubject || !it.declares[0] || it.text.includes('.spyOn('),
        );
        const needed = withDeclarations([step], steps);
        const isRelated = ({ uses }: Step): boolean =>
          needed.some((it) =>
            [...it.uses, ...it.declares].some(
              (name) => uses.has(name) && !test.suite.isImported(name),
            ),
          );
        const arranging = effects.filter(
          ({ text }) => ARRANGES.test(text) || text.includes('.spyOn('),
        );
        const acting =
          effects.length > MAX_EFFECTS ? effects.filter(isRelated).slice(-MAX_EFFECTS) : effects;
        const [whole, lean] = [acting, []].map((some) => {
          const chosen = withDeclarations([...arranging, ...some, step], steps).filter(
            (it) => it !== step,
          );
          const later = new Set(
            steps
              .filter((it) => !chosen.includes(it) && it !== step)
              .flatMap(({ declares }) => declares),
          );
          const tearDown = textOfSteps(
            cleanUp.filter(({ uses }) => ![...uses].some((it) => later.has(it))),
          );
          const { statement, assertion } = step;
          return Scenario.from(
            { test, row, statement, assertion, tearDown },
            textOfSteps([...chosen, step]),
          );
        });
        return whole ? { whole, lean: lean?.text === whole.text ? undefined : lean } : [];
      });
    });
}
