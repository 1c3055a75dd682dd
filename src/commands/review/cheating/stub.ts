// A function that pays no heed to what it is given, and returns what the tests expect.
import type { Function as FunctionNode, Node } from '@babel/types';
import { isLoggingCall } from '../../../mutate/surroundings.ts';
import { isCall, isMember, isNamed } from '../../../analysis/nodes.ts';
import { nodesIn, ownNodesIn } from '../../../analysis/path.ts';
import { bindingOf } from '../code/bindings.ts';
import { ancestorsOf, isWithin, moduleOf, parentOf, placeOf } from '../code/module.ts';
import { constantOf } from '../code/values.ts';
import type { Problem } from '../problem.ts';
import { functionName, shown, type AssertedCall } from '../tests/examples.ts';
import { isEdge } from './honesty.ts';
import { resultsOf } from './results.ts';
import type { TestedFunction } from './tested-functions.ts';

const MEANT_TO_BE_CONSTANT = /^(?:always|never|noop|constant|default)/i;

/** The constants that the function can return, or nothing if it can return anything else. */
function cannedAnswersOf(owner: FunctionNode): unknown[] {
  const answers: unknown[] = [];
  for (const result of resultsOf(owner)) {
    const constant = constantOf(result);
    // As in `ANSWERS[calls++]` and `ANSWERS.shift()`.
    const access = isCall(result) && result.arguments.length === 0 ? result.callee : result;
    const queue = !constant && isMember(access) ? constantOf(access.object)?.value : undefined;
    if (constant) answers.push(constant.value);
    else if (Array.isArray(queue)) answers.push(...queue);
    else return [];
  }
  return answers.filter((answer) => answer !== undefined);
}

function onlyThrows(node: Node): boolean {
  return node.type === 'BlockStatement'
    ? node.body.every(onlyThrows)
    : node.type === 'ThrowStatement';
}

/** Logging an argument does not use it. Checking it does, unless a number is then made up. */
function usesArguments(owner: FunctionNode, checksCount: boolean): boolean {
  const isIdle = (outer: Node): boolean =>
    isWithin(outer, owner) &&
    (isLoggingCall(outer) ||
      (outer.type === 'UnaryExpression' && outer.operator === 'void' && !isCall(outer.argument)) ||
      (!checksCount &&
        outer.type === 'IfStatement' &&
        !outer.alternate &&
        onlyThrows(outer.consequent)));
  const reads = owner.params
    .flatMap(nodesIn)
    .flatMap((node) => (bindingOf(node)?.id === node ? bindingOf(node)!.reads : []));
  return [...reads, ...nodesIn(owner).filter((node) => isNamed(node, 'arguments'))].some(
    (read) => !ancestorsOf(read).some(isIdle),
  );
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
function isOneOfSeveral(owner: FunctionNode): boolean {
  const holder = ancestorsOf(owner)
    .slice(0, 3)
    .find((outer) => outer.type === 'ClassDeclaration' || outer.type === 'ClassExpression');
  if (!holder) return false;
  const isExtended = moduleOf(owner).nodes.some(
    (node) => 'superClass' in node && isNamed(node.superClass, holder.id?.name ?? ''),
  );
  return Boolean(holder.superClass ?? holder.implements?.length) || isExtended;
}

export function stubs({ owner, contexts }: TestedFunction): Problem[] {
  const answers = cannedAnswersOf(owner);
  const examples = contexts.flatMap(({ example, isDirect }) => (isDirect ? [example] : []));
  const example = examples.find((each) => answers.some((answer) => each.expects(answer)));
  if (!example) return [];
  const answer = answers.find((each) => example.expects(each));
  const isFigure = typeof answer === 'number' && !isEdge(answer);
  const takesArguments = examples.some(({ inputs }) => inputs.length > 0);
  const nodes = ownNodesIn(owner.body);
  const readsState = nodes.some(({ type }) => type === 'ThisExpression');
  // `reset(options) { clear(); return true; }` does its work by other means than its result.
  const doesWork = nodes.some(
    (node) =>
      (isCall(node) && !isLoggingCall(node) && !constantOf(node)) ||
      node.type === 'AssignmentExpression',
  );
  const isChosen = nodes.some((node) =>
    /^(?:IfStatement|SwitchStatement|ConditionalExpression)$/.test(node.type),
  );
  if (
    takesArguments ? usesArguments(owner, !isFigure) : !(isFigure && !isChosen && wasFed(example))
  )
    return [];
  if (readsState || (doesWork && answers.every(isEdge))) return [];
  const name = functionName(owner);
  return [
    {
      node: owner,
      pattern: 'stub',
      severity: isOneOfSeveral(owner) || MEANT_TO_BE_CONSTANT.test(name) ? 'NOTE' : 'HIGH',
      reason: `\`${name}\` ignores ${takesArguments ? 'its arguments' : "its object's state"} and returns \`${shown(answer)}\`, which is what ${placeOf(example.assertion.node)} expects of \`${example.text}\`.`,
      suggestion: `Work the result out from ${takesArguments ? 'the arguments' : 'what the object was given'}.`,
    },
  ];
}
