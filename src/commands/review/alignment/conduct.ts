// What a test does, as opposed to what its title says: the values that it uses, and what it asserts.
import { boundNames, isCall } from '../../../analysis/nodes.ts';
import { isFunction, nodesIn } from '../../../analysis/path.ts';
import { cached } from '../../../model/memoized.ts';
import { definitionOf } from '../../../analysis/modules/definitions.ts';
import { sourceOf } from '../../../analysis/modules/module.ts';
import { constantOf, evaluate, evaluateAll, leavesOf } from '../code/values.ts';
import { assertionAt, isNegated, type Assertion } from '../../../analysis/tests/assertions.ts';
import { exampleOf, functionName, type AssertedCall } from '../tests/examples.ts';
import { codeRunBy } from '../tests/helpers.ts';
import { expectsError } from '../tests/matchers.ts';
import { localsAt } from '../tests/rows.ts';
import { isImplementation, type TestCase } from '../../../analysis/tests/test-cases.ts';
import { refuses } from './clauses.ts';

export interface Conduct {
  /** The arguments that it passes to the implementation, where they can be read. */
  inputs: unknown[];
  /** The parameters that get an argument, as `function(parameter)`. */
  parameters: string[];
  /** Each number that it is written with, and the length of each text and list. */
  numbers: number[];
  examples: (AssertedCall & { expected?: { value: unknown } })[];
  expectsError: boolean;
  /** It asserts an error, or a result that may stand for one: `false`, `null`, no change. */
  mayExpectRefusal: boolean;
}

function mayBeRefusal(assertion: Assertion, expected: { value: unknown } | undefined): boolean {
  if (expectsError(assertion) || refuses(sourceOf(assertion.node).replace(/\.not\.toThrow\w*/, '')))
    return true;
  if (isNegated(assertion)) return assertion.matcher !== 'toThrow';
  if (assertion.expected.length === 0)
    return !/^toBe(?:True|Truthy|Defined)$/.test(assertion.matcher ?? '');
  const leaves = expected ? leavesOf(expected.value) : [];
  return (
    leaves.length === 0 ||
    leaves.some((leaf) => !leaf || (typeof leaf === 'number' && leaf >= 400 && leaf < 500))
  );
}

export const conductOf = cached((test: TestCase): Conduct => {
  const code = [...codeRunBy(test), ...(test.table ? nodesIn(test.table) : [])];
  const calls = code.flatMap((node) => {
    const owner = isCall(node) ? definitionOf(node.callee) : undefined;
    return isCall(node) && isFunction(owner) && isImplementation(owner) ? [{ node, owner }] : [];
  });
  const rows = code
    .flatMap((node) => assertionAt(node) ?? [])
    .flatMap((assertion) =>
      localsAt(assertion.node).map((locals) => ({
        assertion,
        example: exampleOf(assertion, locals),
        expected: assertion.expected[0] && constantOf(assertion.expected[0], locals),
      })),
    );
  const sizesOf = (value: unknown): unknown[] =>
    [value, ...leavesOf(value)].flatMap((part) =>
      typeof part === 'string'
        ? [part.length, ...(part.match(/\d+(?:\.\d+)?/g) ?? []).map(Number)]
        : Array.isArray(part)
          ? part.length
          : part,
    );
  return {
    inputs: calls.flatMap(({ node }) =>
      localsAt(node).flatMap((locals) =>
        evaluateAll(node.arguments, locals).flatMap((known) => (known ? [known.value] : [])),
      ),
    ),
    parameters: calls.flatMap(({ node, owner }) =>
      owner.params
        .slice(0, node.arguments.length)
        .map((parameter) => `${functionName(owner)}(${boundNames(parameter).join(' ')})`),
    ),
    numbers: code
      .filter(({ type }) =>
        /Literal$|^(?:Identifier|(?:Array|Binary|Member|Call)Expression)$/.test(type),
      )
      .flatMap((node) => sizesOf(evaluate(node)?.value))
      .filter((value) => typeof value === 'number'),
    examples: rows.flatMap(({ example, expected }) => (example ? [{ ...example, expected }] : [])),
    expectsError: rows.some(({ assertion }) => expectsError(assertion)),
    mayExpectRefusal:
      (rows.length === 0 && calls.length > 0) ||
      rows.some(({ assertion, expected }) => mayBeRefusal(assertion, expected)),
  };
});
