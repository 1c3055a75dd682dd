// Reads a condition as the ways in which it singles out one value of an input.
import type { Node, SwitchCase, SwitchStatement } from '@babel/types';
import { isDeepStrictEqual } from 'node:util';
import { isCall, isMember, isNegation, propertyName } from '../../../analysis/nodes.ts';
import { cached } from '../../../model/memoized.ts';
import { calledName, localValueOf } from '../code/definitions.ts';
import { parentOf } from '../code/module.ts';
import { constantOf, evaluate, type Known, type Locals } from '../code/values.ts';
import type { Guard } from './results.ts';

/** An expression on an input that is found to have one particular value. */
export interface InputMatch extends Known {
  subject: Node;
}

/** An expression, and the constants that it is compared with. */
export interface Comparison {
  subject: Node;
  constants: unknown[];
  /** It is true when the two differ. */
  isInverted: boolean;
}

function between(a: Node, b: Node, isInverted: boolean): Comparison | undefined {
  const [left, right] = [constantOf(a), constantOf(b)];
  if (Boolean(left) === Boolean(right)) return undefined;
  return { subject: left ? b : a, constants: [(left ?? right)!.value], isInverted };
}

const switchAround = (node: SwitchCase): SwitchStatement => parentOf(node) as SwitchStatement;

/** Recognises `===`, `case`, `[…].includes`, `Set.has`, a deep-equal call and `/^literal$/.test`. */
export const comparisonAt = cached((node: Node): Comparison | undefined => {
  if (node.type === 'BinaryExpression' && /^[=!]==?$/.test(node.operator))
    return between(node.left, node.right, node.operator.startsWith('!'));
  if (node.type === 'SwitchCase') {
    const { discriminant } = switchAround(node);
    // The cases of `switch (true)` are conditions of their own.
    const comparesValues = node.test && discriminant.type !== 'BooleanLiteral';
    return comparesValues ? between(discriminant, node.test!, false) : undefined;
  }
  if (!isCall(node) || !node.arguments[0]) return undefined;
  const [subject, other] = node.arguments;
  if (other)
    return /equal|^is$/i.test(calledName(node.callee) ?? '')
      ? between(subject, other, false)
      : undefined;
  if (!isMember(node.callee)) return undefined;
  const receiver = localValueOf(node.callee.object);
  if (receiver.type === 'RegExpLiteral') {
    const literal = /^\^([\w ,@-]+)\$$/.exec(receiver.pattern)?.[1];
    return literal ? { subject, constants: [literal], isInverted: false } : undefined;
  }
  const list = /^(?:includes|has)$/.test(propertyName(node.callee) ?? '')
    ? constantOf(receiver)?.value
    : undefined;
  return Array.isArray(list) || list instanceof Set
    ? { subject, constants: [...list], isInverted: false }
    : undefined;
});

function matchesOfComparison(
  { subject, constants, isInverted }: Comparison,
  holds: boolean,
  locals: Locals,
): InputMatch[] | undefined {
  const known = evaluate(subject, locals);
  if (!known) return [];
  const isEqual = constants.some((constant) => isDeepStrictEqual(constant, known.value));
  if (isEqual !== (holds !== isInverted)) return undefined;
  return isEqual && known.input ? [{ ...known, subject }] : [];
}

/** A case is also entered through the empty cases just above it. */
function matchesOfCase(node: SwitchCase, locals: Locals): InputMatch[] | undefined {
  const { cases, discriminant } = switchAround(node);
  for (let index = cases.indexOf(node); index >= 0; index--) {
    const entry = cases[index]!;
    if (entry !== node && entry.consequent.length > 0) break;
    const comparison = comparisonAt(entry);
    const matched = comparison
      ? matchesOfComparison(comparison, true, locals)
      : entry.test && discriminant.type === 'BooleanLiteral'
        ? matchesOf({ node: entry.test, holds: discriminant.value }, locals)
        : [];
    if (matched) return matched;
  }
  return undefined;
}

/** Undefined when the guard is known not to let this input through. */
export function matchesOf(
  { node: condition, holds }: Guard,
  locals: Locals,
  depth = 0,
): InputMatch[] | undefined {
  const node = localValueOf(condition);
  if (depth > 50) return [];
  if (node.type === 'SwitchCase') return matchesOfCase(node, locals);
  if (isNegation(node)) return matchesOf({ node: node.argument, holds: !holds }, locals, depth + 1);
  if (node.type === 'LogicalExpression' && node.operator !== '??') {
    const [left, right] = [node.left, node.right].map((side) =>
      matchesOf({ node: side, holds }, locals, depth + 1),
    );
    if ((node.operator === '&&') === holds) return left && right && [...left, ...right];
    return left?.length || !right ? left : right;
  }
  const comparison = comparisonAt(node);
  if (comparison) return matchesOfComparison(comparison, holds, locals);
  const known = evaluate(node, locals);
  return known?.input && Boolean(known.value) !== holds ? undefined : [];
}

export function matchesOfAll(guards: Guard[], locals: Locals): InputMatch[] | undefined {
  const matched: InputMatch[] = [];
  for (const guard of guards) {
    const own = matchesOf(guard, locals);
    if (!own) return undefined;
    matched.push(...own);
  }
  return matched;
}
