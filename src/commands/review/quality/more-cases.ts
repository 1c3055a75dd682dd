// Concrete tests to add for a function, made from the examples that it has.
import type { Function as FunctionNode } from '@babel/types';
import { isFunction, ownNodesIn } from '../../../analysis/path.ts';
import { calledName } from '../../../analysis/modules/definitions.ts';
import { briefly, moduleOf } from '../../../analysis/modules/module.ts';
import { constantOf } from '../code/values.ts';
import { functionName, shown, type AssertedCall } from '../tests/examples.ts';

const MAX_CASES = 4;
const INVERSES =
  'encode:decode serialize:parse serialize:deserialize format:parse stringify:parse encrypt:decrypt compress:decompress escape:unescape pack:unpack to:from'
    .split(' ')
    .map((pair) => pair.split(':') as [string, string]);

/** The numbers that its conditions compare with. */
export const limitsOf = (owner: FunctionNode): number[] =>
  ownNodesIn(owner).flatMap((node) =>
    node.type === 'BinaryExpression' && /^(?:[<>]=?|[=!]==?)$/.test(node.operator)
      ? [node.left, node.right]
          .map((side) => constantOf(side)?.value)
          .filter((value) => typeof value === 'number')
      : [],
  );

function edgesOf(value: unknown, limits: number[]): unknown[] {
  if (typeof value === 'number') return [...limits, 0, -1];
  if (typeof value === 'string') return ['', ' ', value.slice(0, 1)];
  if (typeof value === 'boolean') return [!value];
  return Array.isArray(value) ? [[], value.slice(0, 1)] : [{}, null];
}

function propertyOf(owner: FunctionNode, examples: AssertedCall[]): string | undefined {
  const name = functionName(owner);
  const others = moduleOf(owner).nodes.filter(isFunction).map(functionName);
  const inverse = INVERSES.flatMap(([a, b]) => [
    name.replace(new RegExp(`^${a}`), b),
    name.replace(new RegExp(`^${b}`), a),
  ]).find((other) => other !== name && others.includes(other));
  if (inverse) return `\`${inverse}(${name}(x))\` gives \`x\` back`;
  const [{ inputs, assertion }] = examples as [AssertedCall];
  const [input, answer] = [
    inputs[0]?.value,
    assertion.expected[0] && constantOf(assertion.expected[0])?.value,
  ];
  if (Array.isArray(input) && Array.isArray(answer) && answer.every((item) => input.includes(item)))
    return answer.length === input.length
      ? 'the result has the same items as the input'
      : 'each item of the result is in the input';
  if (Array.isArray(input) && typeof answer === 'number')
    return 'the order of the items makes no difference';
  if (typeof input === 'string' && typeof answer === 'string' && inputs.length === 1)
    return `\`${name}(${name}(x))\` equals \`${name}(x)\``;
  return typeof input === 'number' && typeof answer === 'number' && answer >= 0
    ? 'the result is never negative, and never NaN'
    : undefined;
}

export function moreCasesFor(owner: FunctionNode, examples: AssertedCall[]): string {
  const { inputs, call } = examples[0]!;
  const texts = inputs.map((known, at) =>
    known ? shown(known.value) : briefly(call.arguments[at] ?? '…'),
  );
  const byInput = inputs.map((known, at) =>
    (known ? edgesOf(known.value, limitsOf(owner)) : []).map(
      (edge) => `${calledName(call.callee)}(${texts.with(at, shown(edge)).join(', ')})`,
    ),
  );
  // Each input gets its first edge before any gets its second.
  const cases = [
    ...new Set([0, 1, 2, 3].flatMap((turn) => byInput.flatMap((own) => own[turn] ?? []))),
  ]
    .filter((text) => !examples.some((example) => example.text === text))
    .slice(0, MAX_CASES);
  const property = propertyOf(owner, examples);
  return [
    cases.length > 0
      ? `Assert what the requirement asks of ${cases.map((text) => `\`${text}\``).join(', ')}.`
      : 'Add a case that has a different result, and one at an edge: empty, zero or a limit.',
    ...(property ? [`If it is meant to hold, also test for many inputs that ${property}.`] : []),
  ].join(' ');
}
