// A test file as a tree of `describe` blocks, each with its hooks and tests.
import type { CallExpression, Function as FunctionNode, Node } from '@babel/types';
import { cached } from '../../model/memoized.ts';
import { calledName, localValueOf } from '../modules/definitions.ts';
import type { Module } from '../modules/module.ts';
import { isFunction } from '../path.ts';
import { declarationAt, type Declaration } from './test-cases.ts';

const HOOKS = ['beforeAll', 'beforeEach', 'afterEach', 'afterAll'] as const;

/** The file or a `describe`, with what stands directly in it: nothing from a loop or a helper. */
export interface Block {
  /** Absent for the file. */
  declaration: Declaration | undefined;
  statements: Node[];
  hooks: { name: (typeof HOOKS)[number]; body: FunctionNode }[];
  tests: Declaration[];
  blocks: Block[];
}

export const statementsOf = ({ body }: FunctionNode): Node[] =>
  body.type === 'BlockStatement' ? body.body : [body];

function hookAt({ callee, arguments: [callback] }: CallExpression): Block['hooks'] {
  const name = HOOKS.find((it) => it === calledName(callee));
  const body = callback && localValueOf(callback);
  return name && isFunction(body) ? [{ name, body }] : [];
}

function blockOf(statements: Node[], declaration?: Declaration): Block {
  const calls = statements
    .map((it) => (it.type === 'ExpressionStatement' ? it.expression : it))
    .filter((it) => it.type === 'CallExpression');
  const declarations = calls.flatMap((call) => declarationAt(call) ?? []);
  return {
    declaration,
    statements,
    hooks: calls.flatMap(hookAt),
    tests: declarations.filter(({ isTest }) => isTest),
    blocks: declarations.flatMap((it) =>
      !it.isTest && it.body ? blockOf(statementsOf(it.body), it) : [],
    ),
  };
}

export const rootBlockOf = cached(({ program }: Module): Block => blockOf(program.body));
