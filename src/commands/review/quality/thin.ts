// A function with one example, with no edge case, or that is only shown not to crash.
import type { Function as FunctionNode } from '@babel/types';
import { calledName, definitionOf } from '../../../analysis/modules/definitions.ts';
import { briefly, lineOf, moduleOf } from '../../../analysis/modules/module.ts';
import { isCall, isComparison } from '../../../analysis/nodes.ts';
import { ownNodesIn } from '../../../analysis/path.ts';
import { isNegated } from '../../../analysis/tests/assertions.ts';
import { testAround } from '../../../analysis/tests/test-cases.ts';
import { isEdge, isFreeText, isName } from '../cheating/kinds.ts';
import { constantsIn } from '../code/constants.ts';
import { constantOf, UNKNOWN } from '../code/values.ts';
import type { AskedCase } from '../model.ts';
import type { Problem } from '../problem.ts';
import { functionName, shown, type AssertedCall } from '../tests/examples.ts';
import { expectsError } from '../tests/matchers.ts';
import type { Evidence } from './evidence.ts';

const MAX_CASES = 4;

/** Empty, zero, negative, a single item, or at one of the function's own numbers. */
function isAtEdge(value: unknown, limits: number[]): boolean {
  const size = typeof value === 'string' || Array.isArray(value) ? value.length : value;
  if (typeof value === 'boolean') return false;
  if (isEdge(size)) return true;
  if (typeof size === 'number' && (size < 0 || limits.some((limit) => Math.abs(size - limit) <= 1)))
    return true;
  if (typeof value === 'string') return value !== value.trim();
  return !Array.isArray(value) && Object.values(Object(value)).some((it) => isAtEdge(it, limits));
}

/** The numbers that a function's conditions compare with. */
const limitsOf = (owner: FunctionNode): number[] =>
  ownNodesIn(owner)
    .flatMap((node) => (isComparison(node) ? [node.left, node.right] : []))
    .map((side) => constantOf(side)?.value)
    .filter((value) => typeof value === 'number');

function hasNoEdgeCase(owner: FunctionNode, examples: AssertedCall[]): boolean {
  const [values, limits] = [examples.flatMap(({ inputs }) => inputs), limitsOf(owner)];
  // A member of a listed set has no edges, and neither has a date, a version or a flag.
  const isOpen = (value: unknown): boolean =>
    typeof value === 'string'
      ? (isName(value) || isFreeText(value)) && !constantsIn(owner).includes(value)
      : typeof value !== 'boolean';
  const findsNothing = ({ assertion }: AssertedCall): boolean =>
    expectsError(assertion) ||
    /^toBe(?:Null|Undefined|NaN)$|^toEqual(?:\[\]|\{\})$|null$/.test(
      [assertion.matcher, ...assertion.expected.map(briefly)].join(''),
    );
  return (
    values.some(isOpen) &&
    !examples.some(findsNothing) &&
    !values.some((it) => isAtEdge(it, limits))
  );
}

function edgesOf(value: unknown, limits: number[]): unknown[] {
  if (typeof value === 'number') return [...limits, 0, 1];
  if (typeof value === 'string') return ['', value.slice(0, 1)];
  if (typeof value === 'boolean') return [!value];
  if (Array.isArray(value)) return [[], value.slice(0, 1)];
  return Object.entries(Object(value)).flatMap(([key, part]) =>
    edgesOf(part, []).map((edge) => ({ ...Object(value), [key]: edge })),
  );
}

/** The example again, with one of its inputs at an edge. */
function edgeCasesOf(owner: FunctionNode, { inputs, call, text }: AssertedCall): AskedCase[] {
  const texts = inputs.map((it, at) =>
    it === UNKNOWN ? briefly(call.arguments[at] ?? '…') : shown(it),
  );
  const textWith = (at: number, edge: unknown): string =>
    `${calledName(call.callee)}(${texts.with(at, shown(edge)).join(', ')})`;
  const byInput = inputs.map((it, at) =>
    edgesOf(it, limitsOf(owner)).map((to) => textWith(at, to)),
  );
  const place = { file: moduleOf(call).file, line: lineOf(testAround(call)?.call ?? call) };
  return [...new Set([0, 1, 2].flatMap((turn) => byInput.flatMap((all) => all[turn] ?? [])))]
    .filter((other) => other !== text)
    .slice(0, MAX_CASES)
    .map((other) => ({ call: other, insteadOf: text, ...place }));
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
  const [first] = examples;
  if (!first) return [];
  const { text, inputs, assertion } = first;
  const name = functionName(owner);
  const calls = new Set(examples.map(({ call }) => call));
  const runs = evidence.runsOf(owner, 'function');
  const found = (pattern: string, reason: string): Problem[] => {
    const cases = edgeCasesOf(owner, first);
    const what =
      cases.map(({ call }) => `\`${call}\``).join(', ') || 'other inputs, and of one at an edge';
    const suggestion = `Assert what the requirement asks of ${what}. If it has a property that holds for any input, test that for many inputs too.`;
    const problem = { node: assertion.node, pattern, reason, suggestion, inputs: cases };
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
    (calls.size === 1 || !inputs.includes(UNKNOWN));
  if (isSingle)
    return found('single-case', `\`${name}\` is tested with one input only, \`${text}\`.`);
  return isLoop && hasNoEdgeCase(owner, examples)
    ? found(
        'no-edge-case',
        `No test gives \`${name}\` an input at an edge: empty, zero, negative or a limit.`,
      )
    : [];
}
