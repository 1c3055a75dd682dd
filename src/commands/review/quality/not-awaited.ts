// An assertion whose result arrives after its test has ended.
import type { Node } from '@babel/types';
import { isCall, isMember, propertyName } from '../../../analysis/nodes.ts';
import { endOf, nodesIn, ownNodesIn, startOf } from '../../../analysis/path.ts';
import { bindingOf } from '../../../analysis/modules/variables.ts';
import { functionAround, keyOf, parentOf, type Module } from '../../../analysis/modules/module.ts';
import type { Problem } from '../problem.ts';
import { assertionsIn, type Assertion } from '../../../analysis/tests/assertions.ts';
import { testAround } from '../../../analysis/tests/test-cases.ts';

const ASYNCHRONOUS = new Set(['resolves', 'rejects', 'poll', 'element']);
const CONTINUES = /^(?:then|catch|finally)$/;

const methodGiven = (callback: Node): string => {
  const call = parentOf(callback);
  return (isCall(call) && keyOf(callback) === 'arguments' && propertyName(call.callee)) || '';
};

/** Whether nothing takes the promise that the expression gives. */
function isDropped(node: Node): boolean {
  const parent = parentOf(node)!;
  if (isMember(parent) && CONTINUES.test(propertyName(parent) ?? ''))
    return isDropped(parentOf(parent)!);
  if (parent.type === 'UnaryExpression') return parent.operator === 'void';
  if (parent.type === 'VariableDeclarator') return bindingOf(parent.id)?.reads.length === 0;
  return (
    parent.type === 'ExpressionStatement' ||
    (keyOf(node) === 'body' && methodGiven(parent) === 'forEach')
  );
}

/** A test that waits for anything later, or for its `done`, may well outlast the callback. */
function mayWaitAfter(node: Node): boolean {
  const test = testAround(node);
  if (!test?.body || functionAround(node) !== test.body) return true;
  if (!test.table && test.body.params[0]?.type === 'Identifier') return true;
  return ownNodesIn(test.body).some(
    (later) =>
      /^(?:AwaitExpression|ReturnStatement)$/.test(later.type) && startOf(later) >= endOf(node),
  );
}

function problemWith(assertion: Assertion): [reason: string, suggestion: string] | undefined {
  const { node, modifiers, matcher } = assertion;
  const isPromise =
    modifiers.some((word) => ASYNCHRONOUS.has(word)) || matcher === 'toMatchFileSnapshot';
  if (isPromise && matcher && isDropped(node))
    return [
      'This assertion is a promise that is never awaited, so the test can end before it is checked.',
      'Put `await` before it, in an `async` test.',
    ];
  const callback = functionAround(node);
  const method = callback ? methodGiven(callback) : '';
  if (!callback || !method) return undefined;
  const call = parentOf(callback)!;
  if (CONTINUES.test(method) && isDropped(call) && !mayWaitAfter(call))
    return [
      `This assertion is in a \`.${method}()\` that the test does not wait for.`,
      'Await the promise, and assert on its result in the test itself.',
    ];
  const waitsFirst = nodesIn(callback).some(
    (wait) => wait.type === 'AwaitExpression' && startOf(wait) < endOf(node),
  );
  if (method === 'forEach' && callback.async && waitsFirst && !mayWaitAfter(call))
    return [
      '`forEach` does not wait for its async callback, so the test ends before this is checked.',
      'Use a `for … of` loop.',
    ];
  return undefined;
}

export function unawaitedAssertions(module: Module): Problem[] {
  return assertionsIn(module).flatMap((assertion): Problem[] => {
    const [reason, suggestion = ''] = problemWith(assertion) ?? [];
    return reason
      ? [{ node: assertion.node, pattern: 'not-awaited', severity: 'HIGH', reason, suggestion }]
      : [];
  });
}
