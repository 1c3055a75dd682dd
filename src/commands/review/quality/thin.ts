// A function with one example, with no edge case, or that is only shown not to crash.
import type { Function as FunctionNode } from '@babel/types';
import { isCall } from '../../../analysis/nodes.ts';
import { ownNodesIn } from '../../../analysis/path.ts';
import { definitionOf } from '../../../analysis/modules/definitions.ts';
import { isEdge } from '../cheating/kinds.ts';
import { constantsIn } from '../lab/sites.ts';
import { constantOf } from '../code/values.ts';
import type { Problem } from '../problem.ts';
import { isNegated } from '../../../analysis/tests/assertions.ts';
import { functionName, type AssertedCall } from '../tests/examples.ts';
import type { Evidence } from './evidence.ts';
import { limitsOf, moreCasesFor } from './more-cases.ts';

/** Empty, zero, negative, a single item, or at one of the function's own limits. */
function isAtEdge(value: unknown, limits: number[]): boolean {
  const size = typeof value === 'string' || Array.isArray(value) ? value.length : value;
  if (typeof value === 'boolean') return false;
  if (isEdge(value) || (isEdge(size) && size !== value)) return true;
  if (typeof size === 'number' && (size < 0 || limits.some((limit) => Math.abs(size - limit) <= 1)))
    return true;
  if (typeof value === 'string') return value !== value.trim();
  return (
    typeof value === 'object' &&
    !Array.isArray(value) &&
    Object.values(value!).some((part) => isAtEdge(part, limits))
  );
}

function hasNoEdgeCase(owner: FunctionNode, examples: AssertedCall[]): boolean {
  const values = examples.flatMap(({ inputs }) => inputs.map((known) => known?.value));
  const limits = limitsOf(owner);
  // One of a listed set has no edges, and neither has a flag.
  const isOpen = (value: unknown): boolean =>
    typeof value !== 'boolean' &&
    !(typeof value === 'string' && constantsIn(owner).includes(value));
  const findsNothing = ({ throws, assertion: { matcher, expected } }: AssertedCall): boolean =>
    throws ||
    /^toBe(?:Null|Undefined|NaN)$/.test(matcher ?? '') ||
    expected.some((node) => constantOf(node)?.value === null);
  return (
    values.some(isOpen) &&
    !examples.some(findsNothing) &&
    !values.some((value) => isAtEdge(value, limits))
  );
}

const showsNoCrash = ({ assertion }: AssertedCall): boolean =>
  isNegated(assertion)
    ? /^to(?:Throw|BeUndefined|BeNull)$/.test(assertion.matcher ?? '')
    : assertion.matcher === 'toBeDefined';

/** In a loop these fail. Elsewhere only one example is reported, and needs a survivor to fail. */
export function thinTests(
  owner: FunctionNode,
  examples: AssertedCall[],
  evidence: Evidence,
  isLoop: boolean,
): Problem[] {
  const { text, inputs, assertion } = examples[0]!;
  const name = functionName(owner);
  const calls = new Set(examples.map(({ call }) => call));
  const runs = evidence.runsOf(owner, 'function');
  const found = (pattern: string, reason: string): Problem[] => {
    const problem = {
      node: assertion.node,
      pattern,
      reason,
      suggestion: moreCasesFor(owner, examples),
    };
    return [isLoop ? { ...problem, severity: 'MEDIUM' } : evidence.weigh(problem, [owner])];
  };
  // More runs than examples mean callers that were not read, unless the function is its own.
  const recurses = ownNodesIn(owner).some(
    (node) => isCall(node) && definitionOf(node.callee) === owner,
  );
  if (!recurses && (runs === undefined || runs > examples.length)) return [];
  if (isLoop && examples.every(showsNoCrash))
    return found(
      'crash-only',
      `\`${name}\` is only shown not to crash: no test checks what it gives.`,
    );
  // The same text in two tests may stand for two values.
  const isSingle =
    inputs.length > 0 &&
    examples.every((example) => example.text === text) &&
    (calls.size === 1 || !inputs.includes(undefined));
  if (isSingle)
    return found('single-case', `\`${name}\` is tested with one input only, \`${text}\`.`);
  return isLoop && hasNoEdgeCase(owner, examples)
    ? found(
        'no-edge-case',
        `No test gives \`${name}\` an input at an edge: empty, zero, negative or a limit.`,
      )
    : [];
}
