// An assertion whose failure the test itself catches and drops.
import type { Node } from '@babel/types';
import { isLoggingCall } from '../../../mutate/surroundings.ts';
import {
  ancestorsOf,
  functionAround,
  isWithin,
  type Module,
} from '../../../analysis/modules/module.ts';
import type { Problem } from '../problem.ts';
import { assertionsIn } from '../../../analysis/tests/assertions.ts';
import { testAround } from '../../../analysis/tests/test-cases.ts';

const doesNothing = (statement: Node): boolean =>
  statement.type === 'ExpressionStatement' && isLoggingCall(statement.expression);

function isSwallowed(node: Node): boolean {
  const body = functionAround(node);
  // In a helper or a loop this is a way to retry.
  if (
    body !== testAround(node)?.body ||
    ancestorsOf(node).some(({ type }) => /While|^ForStatement$/.test(type))
  )
    return false;
  return ancestorsOf(node).some(
    (outer) =>
      outer.type === 'TryStatement' &&
      functionAround(outer) === body &&
      isWithin(node, outer.block) &&
      outer.handler?.body.body.every(doesNothing),
  );
}

export const swallowedAssertions = (module: Module): Problem[] =>
  assertionsIn(module)
    .filter(({ node }) => isSwallowed(node))
    .map(({ node }) => ({
      node,
      pattern: 'swallowed-assertion',
      severity: 'HIGH',
      reason: 'If this assertion fails, the `catch` around it drops the failure.',
      suggestion: 'Remove the `try`. Where an error is expected, use `expect(() => …).toThrow(…)`.',
    }));
