// A function that pays no heed to what it is given, and returns what the tests expect.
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
import { resultsOf } from '../code/results.ts';
import { constantOf, type Known } from '../code/values.ts';
import { told, type MadeCall } from '../lab/traced.ts';
import { THREW } from '../probe/data.ts';
import type { Problem } from '../problem.ts';
import { functionName, shown } from '../tests/examples.ts';
import { markOf, type Observed } from './doubt.ts';
import type { Excuses } from './excuses.ts';
import { ignoredInputOf, inputsOf } from './inputs.ts';
import { isEdge, isFigure } from './kinds.ts';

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

/** `calls` are those that the tests make of one function. */
export async function stub(calls: MadeCall[], excuses: Excuses): Promise<Observed[]> {
  const answered = calls.filter(({ call }) => call.result !== THREW);
  const made = answered.find((each) => inputsOf(each).length > 0);
  const known = made && cannedAnswerOf(made.owner);
  if (!made || !known) return [];
  const { traced, call, owner } = made;
  const takesArguments = call.args.length > 0;
  const ignored = (takesArguments || isFigure(known.value)) && (await ignoredInputOf(made));
  if (!ignored) return [];
  // Tests that want one answer for several inputs may well want a constant.
  const wanting = new Set(answered.map((each) => JSON.stringify(each.call.args)));
  const mayBeMeant =
    excuses.mentions(known.value) ||
    isIdleByDesign(owner, known.value, takesArguments) ||
    (!isEdge(known.value) && wanting.size > 1);
  const source = takesArguments ? 'the arguments' : 'what the object was given';
  const name = `\`${functionName(owner)}\``;
  const problem = {
    node: owner,
    pattern: 'stub',
    severity: 'HIGH',
    reason: `${traced.textOf(call)} gives ${told(call.result)}, and the same ${ignored}. ${mayBeMeant ? `Is ${name} meant to be constant?` : `${name} makes no use of ${source}.`}`,
    suggestion: `Work the result out from ${source}.`,
  } as const;
  const marks = [markOf(known.value)];
  return [mayBeMeant ? { ...problem, owner, made, varied: inputsOf(made), marks } : problem];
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
  const suggestion = 'Work the result out from the arguments.';
  return [{ node: owner, pattern: 'stub', severity: 'HIGH', reason, suggestion }];
}
