// A function that pays no heed to what it is given, and returns what the tests expect.
import type { ClassDeclaration, Function as FunctionNode, Node } from '@babel/types';
import { isLoggingCall } from '../../../mutate/surroundings.ts';
import { isCall, isMember, writtenName } from '../../../analysis/nodes.ts';
import { isFunction, nodesIn, ownNodesIn } from '../../../analysis/path.ts';
import { definitionOf } from '../../../analysis/modules/definitions.ts';
import { isImplementation } from '../../../analysis/tests/test-cases.ts';
import { bindingOf } from '../../../analysis/modules/variables.ts';
import {
  ancestorsOf,
  briefly,
  moduleOf,
  parentOf,
  placeOf,
  returnedBy,
} from '../../../analysis/modules/module.ts';
import { constantOf, leavesOf } from '../code/values.ts';
import { told, type TracedFile } from '../lab/traced.ts';
import type { Problem } from '../problem.ts';
import { functionName, shown, type AssertedCall } from '../tests/examples.ts';
import { ignoredInputsOf } from './ignored-inputs.ts';
import type { Excuses } from './excuses.ts';
import { followsFrom } from './follows.ts';
import { isEdge } from './kinds.ts';
import { usesArguments } from './used-arguments.ts';
import { resultsOf } from './results.ts';

/** The constants that the function can return, or nothing if it can return anything else. */
function cannedAnswersOf(owner: FunctionNode): unknown[] {
  const constants = resultsOf(owner).map((result) => constantOf(result));
  if (constants.includes(undefined)) return [];
  return constants.map((known) => known!.value).filter((answer) => answer !== undefined);
}

/** The test gave data to the object before it asked, as in `cart.add(item)` and then `cart.total()`. */
function wasFed({ call }: AssertedCall): boolean {
  const receiver = isMember(call.callee) ? bindingOf(call.callee.object) : undefined;
  return (receiver?.reads ?? []).some((read) => {
    const use = parentOf(parentOf(read)!);
    return (
      isCall(use) && isMember(use.callee) && use.callee.object === read && use.arguments.length > 0
    );
  });
}

/** One of several implementations of a method may rightly have nothing to work out. */
export function isOneOfSeveral(owner: FunctionNode): boolean {
  const [member, holder] = 'key' in owner ? [owner, parentOf(owner)!] : ancestorsOf(owner);
  if (!member || !('key' in member)) return false;
  const { superClass, implements: contracts } = parentOf(holder!) as Partial<ClassDeclaration>;
  const hasNamesake = moduleOf(owner).nodes.some(
    (node) => node !== member && 'key' in node && writtenName(node) === writtenName(member),
  );
  return Boolean(superClass ?? contracts?.length) || hasNamesake;
}

/** It is a method, and none of those beside it uses an argument either. */
function isInIdleObject(owner: FunctionNode): boolean {
  const member = 'key' in owner ? owner : parentOf(owner)!;
  const methods = nodesIn(parentOf(member)!).filter((node) => isFunction(node));
  return (
    'key' in member &&
    methods.every(
      (method) =>
        method.params.length === 0 ||
        (!usesArguments(method, true) && !('kind' in method && method.kind === 'constructor')),
    )
  );
}

/** The example that it answers with a constant, if its text shows that it heeds nothing. */
function suspectedOf(owner: FunctionNode, examples: AssertedCall[]) {
  const answers = cannedAnswersOf(owner);
  const example = examples.find((each) => answers.some((answer) => each.expects(answer)));
  if (!example) return undefined;
  const answer = answers.find((each) => example.expects(each));
  const isFigure = typeof answer === 'number' && !isEdge(answer);
  const takesArguments = examples.some(({ inputs }) => inputs.length > 0);
  const nodes = ownNodesIn(owner.body);
  // `reset(options) { clear(); return true; }` does its work by other means than its result.
  const doesWork = nodes.some(
    (node) =>
      (isCall(node) && !isLoggingCall(node) && !constantOf(node)) ||
      node.type === 'AssignmentExpression',
  );
  const isChosen = nodes.some((node) =>
    /^(?:IfStatement|SwitchStatement|ConditionalExpression)$/.test(node.type),
  );
  const heeds = takesArguments
    ? usesArguments(owner, !isFigure)
    : !(isFigure && !isChosen && wasFed(example));
  const readsState = nodes.some(({ type }) => type === 'ThisExpression');
  if (heeds || (readsState && !isFigure) || (doesWork && answers.every(isEdge))) return undefined;
  // A null object, or a predicate that lets all through, answers so on purpose.
  const isIdleByDesign = isEdge(answer) && (owner.params.length === 0 || isInIdleObject(owner));
  // Tests that want one answer for several inputs may well want a constant.
  const wanting = examples.filter((each) => each.expects(answer));
  const isWantedForAll = !isEdge(answer) && new Set(wanting.map(({ text }) => text)).size > 1;
  const follows = followsFrom(leavesOf(example.inputs.map((known) => known?.value)), answer);
  const mayBeMeant = isOneOfSeveral(owner) || isIdleByDesign || (isWantedForAll && !follows);
  return { example, answer, takesArguments, mayBeMeant };
}

export async function stubs(
  owner: FunctionNode,
  examples: AssertedCall[],
  files: TracedFile[],
  excuses: Excuses,
): Promise<Problem[]> {
  const suspected = suspectedOf(owner, examples);
  if (!suspected) return [];
  const { example, answer, takesArguments, mayBeMeant } = suspected;
  if (excuses.isConstant(answer)) return [];
  for (const traced of files) {
    const made = traced.calls.find(({ call }) => traced.sites[call.site]!.node === example.call);
    const ignored = made && (await ignoredInputsOf(traced, made.test, made.index));
    if (!made || !ignored) continue;
    const seen = `${traced.textOf(made.call)} gives ${told(made.call.result)}, as ${placeOf(example.assertion.node)} expects, and the same ${ignored}.`;
    const source = takesArguments ? 'the arguments' : 'what the object was given';
    const name = functionName(owner);
    return [
      {
        node: owner,
        pattern: 'stub',
        ...(mayBeMeant
          ? {
              severity: 'NOTE',
              question: true,
              reason: `${seen} Is \`${name}\` meant to be constant?`,
            }
          : { severity: 'HIGH', reason: `${seen} \`${name}\` makes no use of ${source}.` }),
        suggestion: `${mayBeMeant ? 'If not, work' : 'Work'} the result out from ${source}.`,
      },
    ];
  }
  return [];
}

/** Helpers that the code hands its work to, and that just say yes, give a figure or find nothing. */
export function stubbedHelpers(traced: TracedFile, isInScope: (node: Node) => boolean): Problem[] {
  return Object.keys(traced.trace.reached).flatMap((id): Problem[] => {
    const { kind, node: owner } = traced.sites[Number(id)]!;
    if (kind !== 'function' || !isFunction(owner) || owner.params.length === 0) return [];
    const [result, other] = returnedBy(owner);
    const answer = result && !other ? constantOf(result)?.value : undefined;
    // As in `const errors = []; return errors;`.
    const isEmptyList = Array.isArray(answer) && answer.length === 0;
    if (answer !== true && !isEmptyList && (typeof answer !== 'number' || isEdge(answer)))
      return [];
    const isBare =
      owner.body.type !== 'BlockStatement' ||
      owner.body.body.length === 1 ||
      (isEmptyList && !usesArguments(owner, true) && !nodesIn(owner).some(isCall));
    const call = moduleOf(owner).nodes.find(
      (node) =>
        isCall(node) &&
        node.callee.type === 'Identifier' &&
        node.arguments.length > 0 &&
        isImplementation(node) &&
        definitionOf(node.callee) === owner,
    );
    if (!isBare || !call || !isInScope(owner)) return [];
    return [
      {
        node: owner,
        pattern: 'stub',
        severity: 'HIGH',
        reason: `${traced.file} runs \`${briefly(call)}\`, which gives \`${shown(answer)}\` whatever it is passed.`,
        suggestion: 'Work the result out from the arguments.',
      },
    ];
  });
}
