// A function that hands out the expected answers in turn, whatever it is asked.
import type { Node } from '@babel/types';
import { functionAround, moduleOf } from '../../../analysis/modules/module.ts';
import { bindingOf } from '../../../analysis/modules/variables.ts';
import { receiverOf } from '../../../analysis/nodes.ts';
import { constantsIn } from '../code/constants.ts';
import { leavesOf } from '../code/values.ts';
import { told, type MadeCall } from '../lab/traced.ts';
import { isSame, THREW } from '../probe/data.ts';
import { functionName } from '../tests/examples.ts';
import { markOf, type Observed } from './doubt.ts';
import type { Excuses } from './excuses.ts';
import { ignoredInputOf, inputsOf } from './inputs.ts';
import { isFigure, isName } from './kinds.ts';

/** The node changes a field, or a variable that outlasts the call. */
function changesState(node: Node): boolean {
  const target =
    node.type === 'UpdateExpression'
      ? node.argument
      : node.type === 'AssignmentExpression'
        ? node.left
        : receiverOf(node, /^(?:shift|pop|push|splice|next|add|set)$/);
  const id = target && bindingOf(target)?.id;
  return target !== undefined && (!id || functionAround(id) !== functionAround(node));
}

/** `all` are the calls of one function in one test file. */
export async function sequence(all: MadeCall[], excuses: Excuses): Promise<Observed[]> {
  const calls = all.filter(({ call }) => call.result !== THREW);
  const made = calls.find(
    ({ call }, at) => at + 1 < calls.length && !isSame(call.result, calls[at + 1]?.call.result),
  );
  if (!made) return [];
  const { traced, test, index, call, owner } = made;
  const { program, nodes } = moduleOf(owner);
  const answers = calls.flatMap((each) => leavesOf(each.call.result));
  const isWritten = (leaf: unknown): boolean =>
    typeof leaf === 'boolean' || constantsIn(program).includes(leaf);
  if (!answers.every(isWritten) || !nodes.some(changesState)) return [];
  // The whole file runs, since what the earlier tests leave behind may be the point.
  const again = await traced.run({ reloads: true, repeat: { test, call: index } });
  const second = again?.tests[test]?.calls[index];
  if (!second || isSame(second.result, call.result)) return [];
  const ignored = await ignoredInputOf(made, { reloads: true });
  if (!ignored) return [];
  const problem = {
    node: owner,
    pattern: 'stub',
    severity: 'HIGH',
    reason: `\`${functionName(owner)}\` hands out its answers in turn. ${traced.textOf(call)} gives ${told(call.result)}, and the same ${ignored}, but ${told(second.result)} when it is called once more first.`,
    suggestion: 'Work each result out from the inputs, not from the number of calls.',
  } as const;
  // Labels in turn may be a fair rotation, and a name may only say whose turn it is.
  const inputs = inputsOf(made);
  const isEvidence =
    answers.some((answer) => isFigure(answer) && Number(answer) > calls.length) &&
    !inputs.every(({ value }) => isName(value)) &&
    !excuses.mentions(answers);
  return [
    isEvidence ? problem : { ...problem, owner, made, varied: inputs, marks: answers.map(markOf) },
  ];
}
