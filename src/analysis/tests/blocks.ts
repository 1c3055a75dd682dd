// A test file as a tree of `describe` blocks, each with its hooks and tests.
import type { CallExpression, Function as FunctionNode, Node } from '@babel/types';
import { cached } from '../../model/memoized.ts';
import { calledName, localValueOf } from '../modules/definitions.ts';
import type { Module } from '../modules/module.ts';
import { isCall, receiverOf } from '../nodes.ts';
import { isFunction } from '../path.ts';
import { declarationAt, type Declaration } from './test-cases.ts';

const HOOKS = ['beforeAll', 'beforeEach', 'afterEach', 'afterAll'] as const;

export interface BlockTest extends Declaration {
  /** What stands in the block: the test's own statement, or the loop around it. */
  statement: Node;
  /** For a test in a loop, whose list is its `table`: the loop's variable. */
  item?: Node;
}

/** The file or a `describe`, with what stands directly in it, and nothing from a helper. */
export interface Block {
  /** Absent for the file. */
  declaration: Declaration | undefined;
  statements: Node[];
  hooks: { name: (typeof HOOKS)[number]; body: FunctionNode }[];
  tests: BlockTest[];
  blocks: Block[];
}

export const statementsOf = ({ body }: FunctionNode): Node[] =>
  body.type === 'BlockStatement' ? body.body : [body];

function hookAt({ callee, arguments: [callback] }: CallExpression): Block['hooks'] {
  const name = HOOKS.find((it) => it === calledName(callee));
  const body = callback && localValueOf(callback);
  return name && isFunction(body) ? [{ name, body }] : [];
}

const expressionIn = (node: Node): Node =>
  node.type === 'ExpressionStatement' ? node.expression : node;

/** The parts of `for (const item of table) …` or `table.forEach((item) => …)`. */
function loopAt(node: Node): { table: Node; item: Node | undefined; body: Node } | undefined {
  if (node.type === 'ForOfStatement' && node.left.type === 'VariableDeclaration')
    return { table: node.right, item: node.left.declarations[0]?.id, body: node.body };
  const [table, callback] = [receiverOf(node, /^forEach$/), isCall(node) && node.arguments[0]];
  if (!table || !callback || !isFunction(callback)) return undefined;
  return { table, item: callback.params[0], body: callback.body };
}

function testsAt(statement: Node): BlockTest[] {
  const loop = loopAt(expressionIn(statement));
  const inner = loop?.body ?? statement;
  const own = (inner.type === 'BlockStatement' ? inner.body : [inner]).map((it) =>
    declarationAt(expressionIn(it)),
  );
  // A loop's other statements may give names that a row alone does not.
  const tests = own.flatMap((it) => (it?.isTest && !(loop && it.table) ? it : []));
  if (tests.length < own.length) return [];
  return tests.map((it) => ({
    ...it,
    statement,
    table: loop?.table ?? it.table,
    item: loop?.item,
  }));
}

function blockOf(statements: Node[], declaration?: Declaration): Block {
  const calls = statements.map(expressionIn).filter((it) => it.type === 'CallExpression');
  return {
    declaration,
    statements,
    hooks: calls.flatMap(hookAt),
    tests: statements.flatMap(testsAt),
    blocks: calls
      .flatMap((call) => declarationAt(call) ?? [])
      .flatMap((it) => (!it.isTest && it.body ? blockOf(statementsOf(it.body), it) : [])),
  };
}

export const rootBlockOf = cached(({ program }: Module): Block => blockOf(program.body));
