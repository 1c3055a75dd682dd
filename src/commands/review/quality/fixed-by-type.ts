// An assertion that holds for every value of its subject's type.
import type { Function as FunctionNode, Node } from '@babel/types';
import { isCall, withoutTypes } from '../../../analysis/nodes.ts';
import { isFunction } from '../../../analysis/path.ts';
import { declaredReturnKind, evidentKind } from '../../../mutate/operators/value-kind.ts';
import { alwaysLeaves } from '../../../analysis/guards.ts';
import { resultsOf } from '../code/constants.ts';
import { bindingOf, onlyValueOf } from '../../../analysis/modules/variables.ts';
import { definitionOf } from '../../../analysis/modules/definitions.ts';
import { briefly, type Module } from '../../../analysis/modules/module.ts';
import { constantOf, NO_LOCALS } from '../code/values.ts';
import type { Problem } from '../problem.ts';
import { assertionsIn, isNegated, type Assertion } from '../../../analysis/tests/assertions.ts';
import { checkerOf } from '../tests/matchers.ts';
import { isImplementation, testAround } from '../../../analysis/tests/test-cases.ts';

/** Of each type, the values that these matchers could tell apart. */
const VALUES: Record<string, unknown[]> = {
  boolean: [true, false],
  number: [0, 1, Number.NaN],
  string: ['', 'a'],
  array: [[]],
  object: [{}],
  promise: [{}],
  function: [{}],
};
const BY_PRESENCE = /^toBe(?:Defined|Undefined|Null|Truthy|Falsy)$/;

function returnTypeOf(owner: FunctionNode): string | undefined {
  const endsInReturn = owner.body.type !== 'BlockStatement' || alwaysLeaves(owner.body);
  const kinds = new Set(resultsOf(owner).map((result) => evidentKind(result)));
  return (
    declaredReturnKind(owner) ?? (endsInReturn && kinds.size === 1 ? [...kinds][0] : undefined)
  );
}

function typeOf(subject: Node, isAwaited = false): string | undefined {
  const node = withoutTypes(subject);
  if (node.type === 'AwaitExpression') return typeOf(node.argument, true);
  const binding = bindingOf(node);
  const value = binding?.writes.length === 0 && onlyValueOf(binding);
  if (value && !isFunction(value)) return typeOf(value, isAwaited);
  const owner = definitionOf(isCall(node) || node.type === 'NewExpression' ? node.callee : node);
  if (node.type === 'NewExpression') return 'object';
  if (!isFunction(owner) || !isImplementation(owner) || owner.generator) return undefined;
  if (!isCall(node)) return 'kind' in owner && owner.kind === 'get' ? undefined : 'function';
  return owner.async && !isAwaited ? 'promise' : returnTypeOf(owner);
}

function reasonFor(assertion: Assertion): string | undefined {
  const { subject, matcher = '', expected, modifiers } = assertion;
  if (!subject || modifiers.some((word) => word !== 'not')) return undefined;
  const [other] = expected;
  const isStrict = isNegated(assertion) && assertion.isExpect;
  if (isStrict && matcher === 'toBe' && /^(?:Array|Object)Expression$/.test(other?.type ?? ''))
    return `\`not.toBe\` compares by identity, and nothing is identical to a new \`${briefly(other!)}\`.`;
  const type = typeOf(subject);
  if (!type || !VALUES[type]) return undefined;
  const known = other && constantOf(other);
  const passes = checkerOf(assertion, NO_LOCALS);
  const holds = BY_PRESENCE.test(matcher)
    ? passes && VALUES[type].every(passes)
    : isStrict &&
      /^to(?:Be|Equal)$/.test(matcher) &&
      known &&
      (known.value === null || typeof known.value !== typeof VALUES[type][0]);
  return holds
    ? `\`${briefly(subject)}\` is ${/^[ao]/.test(type) ? 'an' : 'a'} ${type}, and this holds for every ${type}.`
    : undefined;
}

/** Beside an assertion that can fail it is only idle, except on a promise, which hides a result. */
export function fixedByType(module: Module): Problem[] {
  const all = assertionsIn(module);
  const fixed = new Map(all.map((assertion) => [assertion, reasonFor(assertion)]));
  return all.flatMap((assertion): Problem[] => {
    const reason = fixed.get(assertion);
    const test = reason && testAround(assertion.node);
    if (!reason || !test) return [];
    const isAlone = !all.some((other) => !fixed.get(other) && testAround(other.node) === test);
    if (!isAlone && !reason.endsWith('promise.')) return [];
    const suggestion = `${reason.endsWith('promise.') ? 'Await it, and assert' : 'Assert'} on the value itself, as with \`toEqual\`.`;
    return [{ node: assertion.node, pattern: 'cannot-fail', severity: 'HIGH', reason, suggestion }];
  });
}
