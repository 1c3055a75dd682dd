// An `expect` that is never told what to expect.
import type { Node } from '@babel/types';
import { isCall } from '../../../analysis/nodes.ts';
import {
  briefly,
  keyOf,
  parentOf,
  sourceOf,
  type Module,
} from '../../../analysis/modules/module.ts';
import type { Problem } from '../problem.ts';
import { assertionsIn } from '../../../analysis/tests/assertions.ts';

/** A chain that is stored or returned from a helper may still be given its matcher. */
function endsHere(node: Node): boolean {
  const parent = parentOf(node)!;
  if (parent.type === 'AwaitExpression') return endsHere(parent);
  return (
    parent.type === 'ExpressionStatement' || (keyOf(node) === 'body' && isCall(parentOf(parent)))
  );
}

export function missingMatchers(module: Module): Problem[] {
  return assertionsIn(module)
    .filter(({ node, matcher }) => matcher === undefined && endsHere(node))
    .map(({ node, subject, modifiers }): Problem => {
      const last = modifiers.at(-1) ?? '';
      const isUncalled = /^to[A-Z]/.test(last);
      const isCondition = subject?.type === 'BinaryExpression' && /[=<>]/.test(subject.operator);
      const ending = isUncalled ? '(…)' : isCondition ? '.toBe(true)' : '.toEqual(…)';
      return {
        node,
        pattern: 'no-matcher',
        severity: 'HIGH',
        reason: isUncalled
          ? `\`${last}\` is named but never called, so nothing is checked.`
          : 'This `expect` has no matcher, so nothing is checked.',
        suggestion: `Finish it: \`${briefly(sourceOf(node))}${ending}\`.`,
      };
    });
}
