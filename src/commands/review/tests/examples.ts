// The inputs that tests give to the implementation, and the answers that they expect.
import type { Function as FunctionNode, Node } from '@babel/types';
import { inspect } from 'node:util';
import { declaredName } from '../../../mutate/surroundings.ts';
import { isCall, isMember, rootName, type Call } from '../../../analysis/nodes.ts';
import { isFunction, ownNodesIn } from '../../../analysis/path.ts';
import {
  accessAt,
  calledName,
  definitionOf,
  importOf,
  localValueOf,
} from '../../../analysis/modules/definitions.ts';
import { briefly, pathOf, type Module } from '../../../analysis/modules/module.ts';
import { evaluate, evaluateAll, UNKNOWN, type Locals } from '../code/values.ts';
import { assertionsIn, type Assertion } from '../../../analysis/tests/assertions.ts';
import { isExact } from './matchers.ts';
import { localsAt } from './rows.ts';
import { isImplementation } from '../../../analysis/tests/test-cases.ts';

/** An asserted call of a function. A table gives one for each row. */
export interface AssertedCall {
  assertion: Assertion;
  call: Call;
  /** Each may be `UNKNOWN`. */
  inputs: unknown[];
  /** Such as `add(2, 3)`. */
  text: string;
  /** The keys that lead from the call's result to what is asserted. */
  keys: unknown[];
}

export const shown = (value: unknown): string => briefly(inspect(value, { breakLength: Infinity }));
export const functionName = (owner: Node): string =>
  declaredName(pathOf(owner))?.replace(/^(?:module\.)?exports\./, '') ?? 'the function';

/** The call behind a subject, and the keys that lead from its result to the subject. */
function callBehind(
  subject: Node,
  locals: Locals,
  keys: unknown[] = [],
): { call: Call; keys: unknown[] } | undefined {
  const node = localValueOf(subject);
  if (keys.length > 8) return undefined;
  if (isCall(node)) return { call: node, keys };
  // As in `expect(() => parse('')).toThrow()`.
  if (isFunction(node)) {
    const call = ownNodesIn(node).find((inner) => isCall(inner));
    return call && { call, keys };
  }
  const { object, key } = accessAt(node, (it) => evaluate(it, locals)?.value) ?? {};
  return object && key !== undefined ? callBehind(object, locals, [key, ...keys]) : undefined;
}

/** Where an import cannot be followed, as through a runner's alias, a name that only one function has will do. */
function functionFinder(sources: Module[]): (callee: Node) => FunctionNode | undefined {
  const byName = new Map<string, FunctionNode | undefined>();
  for (const node of sources.flatMap(({ nodes }) => nodes)) {
    if (!isFunction(node)) continue;
    const name = functionName(node);
    byName.set(name, byName.has(name) ? undefined : node);
  }
  return (callee) => {
    const definition = definitionOf(callee);
    if (isFunction(definition)) return definition;
    let root = localValueOf(isMember(callee) ? callee.object : callee);
    if (root.type === 'NewExpression' || isCall(root)) root = root.callee;
    return rootName(root) && importOf(root) ? byName.get(calledName(callee) ?? '') : undefined;
  };
}

export function exampleOf(assertion: Assertion, locals: Locals): AssertedCall | undefined {
  const found = assertion.subject && callBehind(assertion.subject, locals);
  if (!found) {
    // As in `expect(5).toBe(add(2, 3))`.
    const [subject, other] = [assertion.subject, assertion.expected[0]];
    return subject && other && isExact(assertion) && callBehind(other, locals)
      ? exampleOf({ ...assertion, subject: other, expected: [subject] }, locals)
      : undefined;
  }
  const { call, keys } = found;
  const inputs = evaluateAll(call.arguments, locals);
  const texts = inputs.map((value, index) =>
    value === UNKNOWN ? briefly(call.arguments[index] ?? '…') : shown(value),
  );
  return {
    assertion,
    call,
    inputs,
    keys,
    text: `${calledName(call.callee)}(${texts.join(', ')})`,
  };
}

/** The asserted calls, by the function of the implementation that they call. */
export function examplesIn(tests: Module[], sources: Module[]): Map<FunctionNode, AssertedCall[]> {
  const functionCalledAs = functionFinder(sources);
  const examples = new Map<FunctionNode, AssertedCall[]>();
  for (const assertion of tests.flatMap(assertionsIn)) {
    for (const locals of localsAt(assertion.node)) {
      const example = exampleOf(assertion, locals);
      const target = example && functionCalledAs(example.call.callee);
      if (!target || !isImplementation(target)) break;
      examples.set(target, [...(examples.get(target) ?? []), example]);
    }
  }
  return examples;
}
