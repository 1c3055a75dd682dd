// Carries each test's inputs into the function that it calls, and on into that function's helpers.
import type { Function as FunctionNode } from '@babel/types';
import { isCall } from '../../../analysis/nodes.ts';
import { isFunction, ownNodesIn } from '../../../analysis/path.ts';
import { cached } from '../../../model/memoized.ts';
import type { Statement } from '../alignment/requirement.ts';
import { definitionOf } from '../code/definitions.ts';
import { bindAll, evaluateAll, UNKNOWN, type Known, type Locals } from '../code/values.ts';
import type { AssertedCall } from '../tests/examples.ts';

const MAX_DEPTH = 2;

/** A function's parameters as one example sets them. */
export interface CallContext {
  example: AssertedCall;
  locals: Locals;
  /** The test calls this function itself. */
  isDirect: boolean;
}

/** One function, with all that a check needs to judge it. */
export interface TestedFunction {
  owner: FunctionNode;
  contexts: CallContext[];
  statements: Statement[];
}

const helperCallsIn = cached((owner: FunctionNode) =>
  ownNodesIn(owner).flatMap((call) => {
    const helper = isCall(call) ? definitionOf(call.callee) : undefined;
    return isCall(call) && isFunction(helper) && helper !== owner ? [{ call, helper }] : [];
  }),
);

export function testedFunctionsOf(
  examples: Map<FunctionNode, AssertedCall[]>,
  statements: Statement[],
): TestedFunction[] {
  const functions = new Map<FunctionNode, TestedFunction>();
  const enter = (
    owner: FunctionNode,
    example: AssertedCall,
    inputs: (Known | undefined)[],
    depth: number,
  ): void => {
    const all: Known = { value: inputs.map((known) => (known ? known.value : UNKNOWN)), input: [] };
    const parameters = owner.params.filter(
      (node) => node.type !== 'Identifier' || node.name !== 'this',
    );
    const locals = bindAll(parameters, inputs, new Map([[owner, all]]));
    if (!functions.has(owner)) functions.set(owner, { owner, contexts: [], statements });
    functions.get(owner)!.contexts.push({ example, locals, isDirect: depth === 0 });
    if (depth === MAX_DEPTH) return;
    for (const { call, helper } of helperCallsIn(owner)) {
      const passed = evaluateAll(call.arguments, locals);
      if (passed.some((known) => known?.input)) enter(helper, example, passed, depth + 1);
    }
  };
  for (const [owner, own] of examples) {
    for (const example of own) {
      const inputs = example.inputs.map((known) => known && { value: known.value, input: [] });
      enter(owner, example, inputs, 0);
    }
  }
  return [...functions.values()];
}
