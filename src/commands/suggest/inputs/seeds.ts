// Cuts the calls that a test file makes out of it, each with the statements that it depends on.
import type * as t from '@babel/types';
import type { Edit } from '../../../model/mutant.ts';
import {
  boundNames,
  isCall,
  propertyName,
  rootName,
  withoutTypes,
} from '../../../analysis/nodes.ts';
import { contains, isFunction, rootPath, startOf, walk } from '../../../analysis/path.ts';
import { applyEdits, textOf } from '../../../analysis/text.ts';
import { importsIn, type Import } from '../../../analysis/imports.ts';
import { freeNames } from '../../../analysis/bindings.ts';
import { isAssertion, isTypeOnly } from './names.ts';
import { isCallOrNew, Program } from './program.ts';

const MAX_ROWS = 12;
const MAX_HELPER_DEPTH = 2;
const MAX_EFFECTS = 8;
const MAX_SEEDS = 600;
const RUNNER_API =
  /^(?:[fx]?(?:describe|it|test)|suite|(?:before|after)(?:Each|All)|expect(?:TypeOf)?|assert(?:Type)?)$/;
const MOCK_API = /^(?:vi|jest)$/;

/** A statement that has run, or a parameter that has been bound, before some point in a test. */
interface SetUpStep {
  text: string;
  declares: string[];
  uses: Set<string>;
  /** What a lone name stands for. */
  value?: t.Node;
}

export interface SeedSource {
  source: string;
  program: t.Program;
  /** The imports that a new test may use as well. */
  imports: Import[];
  isOwn(specifier: string): boolean;
}

const isRunnerCall = (node: t.Node): boolean =>
  isCall(node) && RUNNER_API.test(rootName(node) ?? '');
const usesRunner = (node: t.Node): boolean => contains(node, isRunnerCall);

function valueOf(node: t.Node | undefined, scope: SetUpStep[]): t.Node | undefined {
  const bare = node && withoutTypes(node);
  if (bare?.type !== 'Identifier') return bare;
  const value = scope.findLast(({ declares }) => declares.includes(bare.name))?.value;
  return value && withoutTypes(value);
}

function itemsOf(node: t.Node | undefined, scope: SetUpStep[]): t.Node[] {
  const list = valueOf(node, scope);
  const items = list?.type === 'ArrayExpression' ? list.elements : [];
  return items.filter((item) => item !== null).slice(0, MAX_ROWS);
}

class SeedCollector {
  readonly programs = new Map<string, Program>();
  readonly #file: SeedSource;
  #helperDepth = 0;

  constructor(file: SeedSource) {
    this.#file = file;
  }

  visitBlock(statements: t.Node[], outer: SetUpStep[]): void {
    const scope = [...outer];
    const own = statements.filter((node) => importsIn(node).length === 0);
    // Callbacks run after their block has, so they see all that it declares.
    const definesTests = (node: t.Node): boolean =>
      node.type === 'ExpressionStatement' &&
      contains(node, (inner) => isRunnerCall(inner) && !isAssertion(inner));
    for (const node of own)
      if (node.type === 'FunctionDeclaration') scope.push(...this.#entries(node));
    for (const node of own) {
      if (node.type === 'FunctionDeclaration' || definesTests(node)) continue;
      this.#visit(node, scope);
      scope.push(...this.#entries(node));
    }
    const definitions = own.filter(definesTests) as t.ExpressionStatement[];
    for (const { expression } of definitions) {
      const hook = isCall(expression) && rootName(expression)?.startsWith('before');
      const body = hook && isFunction(expression.arguments[0]) && expression.arguments[0].body;
      if (body) scope.push(...this.#statementsOf(body).flatMap((node) => this.#entries(node)));
    }
    for (const node of definitions) this.#visit(node, scope);
  }

  #statementsOf(body: t.Node): t.Node[] {
    return body.type === 'BlockStatement' ? body.body : [body];
  }

  /** A node's text, less the assertions in its callbacks. */
  #textOf(root: t.Node): string {
    const edits: Edit[] = [];
    walk(rootPath(root), ({ node }) => {
      if (node.type !== 'ExpressionStatement' || !isAssertion(node.expression)) return true;
      edits.push({ start: node.start! - startOf(root), end: node.end! - startOf(root), text: ';' });
      return false;
    });
    return applyEdits(textOf(this.#file.source, root), edits);
  }

  #entries(node: t.Node): SetUpStep[] {
    if (node.type === 'VariableDeclaration') {
      return node.declarations.map((declarator) => ({
        text: `${node.kind} ${this.#textOf(declarator)};`,
        declares: boundNames(declarator.id),
        uses: freeNames(declarator),
        value: (declarator.id.type === 'Identifier' && declarator.init) || undefined,
      }));
    }
    const id = node.type.endsWith('Declaration') && (node as { id?: t.Node }).id;
    if (id) {
      const declares = boundNames(id);
      const uses = freeNames(node);
      return [{ text: this.#textOf(node), declares, uses, value: node }];
    }
    const action = node.type === 'ExpressionStatement' ? node.expression : node;
    const isAction = /^(?:Call|Assignment|Await|Update)Expression$/.test(action.type);
    if (!isAction || usesRunner(node) || MOCK_API.test(rootName(action) ?? '')) return [];
    return [{ text: `${this.#textOf(action)};`, declares: [], uses: freeNames(action) }];
  }

  #bind(patterns: t.Node[], values: (t.Node | null | undefined)[]): SetUpStep[] {
    return patterns.flatMap((parameter, index): SetUpStep[] => {
      const hasDefault = parameter.type === 'AssignmentPattern';
      const pattern = hasDefault ? parameter.left : parameter;
      const value = values[index] ?? (hasDefault ? parameter.right : undefined);
      const name = pattern.type === 'Identifier' ? pattern.name : this.#textOf(pattern);
      const text = value ? this.#textOf(value) : 'undefined';
      if (name === text || pattern.type === 'RestElement') return [];
      const uses = value ? freeNames(value) : new Set<string>();
      return [{ text: `const ${name} = ${text};`, declares: boundNames(pattern), uses, value }];
    });
  }

  #enter(callback: t.Function, rows: (t.Node | null)[][], scope: SetUpStep[]): void {
    for (const row of rows)
      this.visitBlock(this.#statementsOf(callback.body), [
        ...scope,
        ...this.#bind(callback.params, row),
      ]);
  }

  /** Follows a table, a loop over a list, or a helper that asserts. Says whether it did. */
  #follow(call: t.CallExpression, scope: SetUpStep[]): boolean {
    const { callee } = call;
    const callback = call.arguments.find((argument) => isFunction(argument)) as t.Function;
    if (callback && isCall(callee) && /^(?:each|for)$/.test(propertyName(callee.callee) ?? '')) {
      const spreads = propertyName(callee.callee) === 'each';
      const rows = itemsOf(callee.arguments[0], scope).map((row) =>
        spreads && row.type === 'ArrayExpression' ? row.elements : [row],
      );
      this.#enter(callback, rows, scope);
      return rows.length > 0;
    }
    if (callback && propertyName(callee) === 'forEach' && usesRunner(callback)) {
      const items = itemsOf((callee as t.MemberExpression).object, scope);
      this.#enter(callback, items.length > 0 ? items.map((item) => [item]) : [[]], scope);
      return true;
    }
    const helper = callee.type === 'Identifier' ? valueOf(callee, scope) : undefined;
    if (!isFunction(helper) || !usesRunner(helper)) return false;
    if (++this.#helperDepth <= MAX_HELPER_DEPTH) this.#enter(helper, [call.arguments], scope);
    this.#helperDepth--;
    return true;
  }

  #visit(root: t.Node, scope: SetUpStep[]): void {
    walk(rootPath(root), ({ node, parent }) => {
      if (isTypeOnly(node) || this.programs.size >= MAX_SEEDS) return false;
      if (node.type === 'BlockStatement') return (this.visitBlock(node.body, scope), false);
      if (isFunction(node)) return parent !== undefined && isCallOrNew(parent.node);
      if (node.type === 'ForOfStatement' && node.left.type === 'VariableDeclaration') {
        const pattern = node.left.declarations[0]!.id;
        for (const item of itemsOf(node.right, scope))
          this.#visit(node.body, [...scope, ...this.#bind([pattern], [item])]);
        return false;
      }
      if (node.type === 'CallExpression' && this.#follow(node, scope)) return false;
      if (!isCallOrNew(node) || isRunnerCall(node)) return true;
      return !this.#add(node, scope);
    });
  }

  #add(call: t.Node, scope: SetUpStep[]): boolean {
    const chosen = new Set<SetUpStep>();
    const variables = new Set<string>();
    const need = (names: Set<string>, before: number): void => {
      for (const name of names) {
        const declares = (entry: SetUpStep): boolean => entry.declares.includes(name);
        const entry = scope.slice(0, before).findLast(declares) ?? scope.find(declares);
        if (!entry || chosen.has(entry)) continue;
        chosen.add(entry);
        variables.add(name);
        need(entry.uses, scope.indexOf(entry));
      }
    };
    need(freeNames(call), scope.length);
    const isHelperCall = ({ uses }: SetUpStep): boolean =>
      scope.some(
        ({ declares, value }) =>
          isFunction(value) && declares.some((name) => uses.has(name)) && usesRunner(value),
      );
    const effects = scope
      .filter(({ declares, uses }) => !declares[0] && [...uses].some((it) => variables.has(it)))
      .filter((effect) => !isHelperCall(effect))
      .slice(0, MAX_EFFECTS);
    // Once with the earlier calls, which may have built up state, and once without.
    const essential = effects.filter(({ text }) => /^[\w$]+ = /.test(text));
    return [essential, effects]
      .map((list) => {
        for (const effect of list) need(effect.uses, scope.indexOf(effect));
        const entries = scope.filter((entry) => chosen.has(entry) || list.includes(entry));
        return this.#keep(
          [...entries.map(({ text }) => text), `${this.#textOf(call)};`].join('\n'),
        );
      })
      .includes(true);
  }

  #keep(text: string): boolean {
    if (this.programs.has(text)) return true;
    const program = Program.from(text, this.#file.imports);
    if (!program?.imports.some(({ specifier }) => this.#file.isOwn(specifier))) return false;
    if (program.paths.some(({ node }) => isRunnerCall(node))) return false;
    this.programs.set(text, program);
    return true;
  }
}

export function seedsOf(file: SeedSource): Program[] {
  const collector = new SeedCollector(file);
  collector.visitBlock(file.program.body, []);
  return [...collector.programs.values()];
}
