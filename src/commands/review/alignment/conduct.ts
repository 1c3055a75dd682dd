// What a test does, as opposed to what its title says: the values that it uses, and what it asserts.
import type { Function as FunctionNode, Node } from '@babel/types';
import { definitionOf } from '../../../analysis/modules/definitions.ts';
import { sourceOf } from '../../../analysis/modules/module.ts';
import { isCall, type Call } from '../../../analysis/nodes.ts';
import { isFunction, nodesIn } from '../../../analysis/path.ts';
import { assertionAt, isNegated, type Assertion } from '../../../analysis/tests/assertions.ts';
import { isImplementation, type TestCase } from '../../../analysis/tests/test-cases.ts';
import { cached } from '../../../model/memoized.ts';
import { constantOf, leavesOf } from '../code/values.ts';
import { codeRunBy } from '../code/constants.ts';
import { expectsError } from '../tests/matchers.ts';
import { refuses } from './clauses.ts';

export interface Conduct {
  /** The nodes of the test, its table and its helpers. */
  code: Node[];
  /** The calls of the implementation. */
  calls: { call: Call; owner: FunctionNode }[];
  assertions: Assertion[];
  /** The test asserts an error, or a result that may stand for one: `false`, `null`, no change. */
  mayExpectRefusal: boolean;
}

function mayBeRefusal(assertion: Assertion): boolean {
  const {
    node,
    matcher = '',
    expected: [expected],
  } = assertion;
  if (expectsError(assertion) || refuses(sourceOf(node).replace(/\.not\.toThrow\w*/, '')))
    return true;
  if (isNegated(assertion)) return matcher !== 'toThrow';
  if (!expected) return !/^toBe(?:True|Truthy|Defined)$/.test(matcher);
  const leaves = leavesOf(constantOf(expected)?.value);
  const isRefusal = (leaf: unknown): boolean => !leaf || /^4\d\d$/.test(String(leaf));
  return leaves.length === 0 || leaves.some(isRefusal);
}

export const conductOf = cached((test: TestCase): Conduct => {
  const code = [...codeRunBy(test), ...(test.table ? nodesIn(test.table) : [])];
  const calls = code.filter(isCall).flatMap((call) => {
    const owner = definitionOf(call.callee);
    return isFunction(owner) && isImplementation(owner) ? { call, owner } : [];
  });
  const assertions = code.flatMap((node) => assertionAt(node) ?? []);
  const mayExpectRefusal = assertions.length === 0 || assertions.some(mayBeRefusal);
  return { code, calls, assertions, mayExpectRefusal };
});
