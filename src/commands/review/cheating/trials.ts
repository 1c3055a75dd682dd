// Carries each test's inputs into the function that it calls, and on into that function's helpers.
import type { Function as FunctionNode } from '@babel/types';
import { isCall } from '../../../analysis/nodes.ts';
import { isFunction } from '../../../analysis/path.ts';
import type { Statement } from '../alignment/requirement.ts';
import { definitionOf } from '../code/definitions.ts';
import { cached, ownNodesIn } from '../code/module.ts';
import { bindAll, evaluateAll, UNKNOWN, type Known, type Scope } from '../code/values.ts';
import type { Example } from '../tests/examples.ts';

const MAX_DEPTH = 2;

/** A function's parameters as one example sets them. */
export interface Trial {
  example: Example;
  scope: Scope;
  /** The test calls this function itself. */
  isDirect: boolean;
}

/** One function, with all that a check needs to judge it. */
export interface Suspect {
  owner: FunctionNode;
  trials: Trial[];
  statements: Statement[];
}

const helperCallsIn = cached((owner: FunctionNode) =>
  ownNodesIn(owner).flatMap((call) => {
    const helper = isCall(call) ? definitionOf(call.callee) : undefined;
    return isCall(call) && isFunction(helper) && helper !== owner ? [{ call, helper }] : [];
  }),
);

export function suspectsOf(
  examples: Map<FunctionNode, Example[]>,
  statements: Statement[],
): Suspect[] {
  const suspects = new Map<FunctionNode, Suspect>();
  const enter = (
    owner: FunctionNode,
    example: Example,
    inputs: (Known | undefined)[],
    depth: number,
  ): void => {
    const all: Known = { value: inputs.map((known) => (known ? known.value : UNKNOWN)), input: [] };
    const parameters = owner.params.filter(
      (node) => node.type !== 'Identifier' || node.name !== 'this',
    );
    const scope = bindAll(parameters, inputs, new Map([[owner, all]]));
    if (!suspects.has(owner)) suspects.set(owner, { owner, trials: [], statements });
    suspects.get(owner)!.trials.push({ example, scope, isDirect: depth === 0 });
    if (depth === MAX_DEPTH) return;
    for (const { call, helper } of helperCallsIn(owner)) {
      const passed = evaluateAll(call.arguments, scope);
      if (passed.some((known) => known?.input)) enter(helper, example, passed, depth + 1);
    }
  };
  for (const [owner, own] of examples) {
    for (const example of own)
      enter(
        owner,
        example,
        example.inputs.map((known) => known && { value: known.value, input: [] }),
        0,
      );
  }
  return [...suspects.values()];
}
