// Code that pays no heed to what it is given: it returns a constant, or the expected answers in turn.
import type { ClassDeclaration, Function as FunctionNode, Node } from '@babel/types';
import { definitionOf } from '../../../analysis/modules/definitions.ts';
import {
  ancestorsOf,
  briefly,
  isWithin,
  moduleOf,
  parentOf,
} from '../../../analysis/modules/module.ts';
import { bindingOf } from '../../../analysis/modules/variables.ts';
import { isCall, isNamed, writtenName } from '../../../analysis/nodes.ts';
import { isFunction, nodesIn } from '../../../analysis/path.ts';
import { isLoggingCall } from '../../../mutate/surroundings.ts';
import { constantsIn, resultsOf } from '../code/constants.ts';
import { constantOf, leavesOf, type Known } from '../code/values.ts';
import { told, type MadeCall } from '../lab/traced.ts';
import { isSame, THREW } from '../probe/data.ts';
import type { Problem } from '../problem.ts';
import { functionName, shown } from '../tests/examples.ts';
import type { Excuses } from './excuses.ts';
import { changeInVain, inputsOf } from './inputs.ts';
import { isEdge, isFigure, isName } from './kinds.ts';
import { doubtOn, type Suspicion } from './suspicion.ts';

const STUB = { pattern: 'stub', suggestion: 'Work the result out from the inputs.' };

/** To log an argument is no use of it. Nor is a check that can only throw, unless `checksCount`. */
function usesArguments(owner: FunctionNode, checksCount = true): boolean {
  const isIdle = (outer: Node): boolean =>
    isLoggingCall(outer) ||
    (outer.type === 'UnaryExpression' && outer.operator === 'void' && !isCall(outer.argument)) ||
    (!checksCount && outer.type === 'IfStatement' && !nodesIn(outer).some(isReturn));
  const isReturn = ({ type }: Node): boolean => type === 'ReturnStatement';
  const reads = owner.params.flatMap(nodesIn).flatMap((node) => bindingOf(node)?.reads ?? []);
  return [...reads, ...nodesIn(owner).filter((node) => isNamed(node, 'arguments'))].some(
    (read) => !ancestorsOf(read).some((outer) => isWithin(outer, owner) && isIdle(outer)),
  );
}

/** The one constant that a function returns, if it heeds nothing and does no other work. */
function cannedAnswerOf(owner: FunctionNode): Known | undefined {
  const [result, other] = resultsOf(owner);
  const known = result && !other ? constantOf(result) : undefined;
  if (known?.value === undefined || usesArguments(owner, !isFigure(known.value))) return undefined;
  // `reset(options) { clear(); return true; }` does its work by other means than its result.
  const doesWork = nodesIn(owner.body).some(
    (node) =>
      (isCall(node) && !isLoggingCall(node) && !constantOf(node)) ||
      node.type === 'AssignmentExpression' ||
      node.type === 'ThisExpression',
  );
  return doesWork && !isFigure(known.value) ? undefined : known;
}

/** A method may rightly have nothing to work out: as one of several, or in a null object. */
function isIdleByDesign(owner: FunctionNode, answer: unknown, takesArguments: boolean): boolean {
  const [member, holder] = 'key' in owner ? [owner, parentOf(owner)] : ancestorsOf(owner);
  if (!member || !holder || !('key' in member))
    return !takesArguments || (isEdge(answer) && owner.params.length === 0);
  const { superClass, implements: contracts } = parentOf(holder) as Partial<ClassDeclaration>;
  const hasNamesake = moduleOf(owner).nodes.some(
    (node) => node !== member && 'key' in node && writtenName(node) === writtenName(member),
  );
  if (superClass || contracts?.length || hasNamesake) return true;
  const isAllIdle = nodesIn(holder).every((node) => !isFunction(node) || !usesArguments(node));
  return isEdge(answer) ? isAllIdle || !takesArguments : !takesArguments && !isAllIdle;
}

async function constantAnswer(calls: MadeCall[], excuses: Excuses): Promise<Suspicion | undefined> {
  const made = calls.find((each) => inputsOf(each).length > 0);
  const known = made && cannedAnswerOf(made.owner);
  if (!made || !known) return undefined;
  const { traced, call, owner } = made;
  const takesArguments = call.args.length > 0;
  const ignored = (takesArguments || isFigure(known.value)) && (await changeInVain(made));
  if (!ignored) return undefined;
  // Tests that want one answer for several inputs may well want a constant.
  const isEvidence =
    !excuses.mentions(known.value) &&
    !isIdleByDesign(owner, known.value, takesArguments) &&
    (isEdge(known.value) || calls.every((other) => isSame(other.call.args, call.args)));
  const name = `\`${functionName(owner)}\``;
  const source = takesArguments ? 'the arguments' : 'what the object was given';
  const reason = `${traced.textOf(call)} gives ${told(call.result)}, and the same ${ignored}. ${isEvidence ? `${name} makes no use of ${source}.` : `Is ${name} meant to be constant?`}`;
  return { ...doubtOn(made, reason, [known.value]), ...STUB, isEvidence };
}

async function answersInTurn(calls: MadeCall[], excuses: Excuses): Promise<Suspicion | undefined> {
  const made = calls.find(
    ({ call }, at) => !isSame(call.result, (calls[at + 1]?.call ?? call).result),
  );
  if (!made) return undefined;
  const { traced, test, index, call, owner } = made;
  const answers = calls.flatMap((each) => leavesOf(each.call.result));
  const constants = [true, false, ...constantsIn(moduleOf(owner).program)];
  const isWritten = answers.every((answer) => constants.includes(answer));
  if (!isWritten) return undefined;
  // The whole file runs, since what the earlier tests leave behind may be the point.
  const again = await traced.run({ reloads: true, repeat: { test, call: index } });
  const { result = call.result } = again?.tests[test]?.calls[index] ?? {};
  const ignored = !isSame(result, call.result) && (await changeInVain(made, { reloads: true }));
  if (!ignored) return undefined;
  const reason = `\`${functionName(owner)}\` hands out its answers in turn. ${traced.textOf(call)} gives ${told(call.result)}, and the same ${ignored}, but ${told(result)} when it is called once more first.`;
  // Labels in turn may be a fair rotation, and a name may only say whose turn it is.
  const isEvidence =
    answers.some((answer) => isFigure(answer) && Number(answer) > calls.length) &&
    !inputsOf(made).every(({ value }) => isName(value)) &&
    !excuses.mentions(answers);
  return { ...doubtOn(made, reason, answers), ...STUB, isEvidence };
}

/** `all` are the calls that the tests make of one function. */
export async function stub(all: MadeCall[], excuses: Excuses): Promise<Suspicion | undefined> {
  const calls = all.filter(({ call }) => call.result !== THREW);
  return (await constantAnswer(calls, excuses)) ?? answersInTurn(calls, excuses);
}

/** A helper that the code hands its work to, and that just says yes, gives a figure or finds nothing. */
export function stubbedHelper(owner: FunctionNode, excuses: Excuses): Problem[] {
  const answer = owner.params.length > 0 ? cannedAnswerOf(owner)?.value : undefined;
  const isTelling =
    answer === true || isFigure(answer) || (Array.isArray(answer) && isEdge(answer));
  if (!isTelling || usesArguments(owner) || excuses.mentions(answer)) return [];
  const call = moduleOf(owner).nodes.find(
    (node) =>
      isCall(node) && node.callee.type === 'Identifier' && definitionOf(node.callee) === owner,
  );
  if (!call) return [];
  const reason = `The tests run \`${briefly(call)}\`, which gives \`${shown(answer)}\` whatever it is passed.`;
  return [{ node: owner, severity: 'HIGH', reason, ...STUB }];
}
