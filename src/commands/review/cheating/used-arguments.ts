// Whether a function's text shows any use of what it is passed.
import type { Function as FunctionNode, Node } from '@babel/types';
import { dottedName, isCall, isNamed } from '../../../analysis/nodes.ts';
import { isFunction, nodesIn } from '../../../analysis/path.ts';
import { isLoggingCall } from '../../../mutate/surroundings.ts';
import { bindingOf } from '../../../analysis/modules/variables.ts';
import { definitionOf } from '../../../analysis/modules/definitions.ts';
import { ancestorsOf, isWithin, moduleOf, sourceOf } from '../../../analysis/modules/module.ts';

const MAX_DEPTH = 3;

function onlyThrows(node: Node): boolean {
  return node.type === 'BlockStatement'
    ? node.body.every(onlyThrows)
    : node.type === 'ThrowStatement';
}

/** As in `this.limit = limit`, where nothing reads `this.limit`. */
function isStoredInVain(node: Node): boolean {
  if (node.type !== 'AssignmentExpression' || !sourceOf(node.left).startsWith('this.'))
    return false;
  const name = sourceOf(node.left).slice('this.'.length);
  return moduleOf(node).nodes.every(
    (other) =>
      isWithin(other, node) ||
      dottedName(other) !== name.replace('#', '') ||
      bindingOf(other) !== undefined ||
      (ancestorsOf(other)[0]!.type === 'ObjectProperty' &&
        isWithin(other, ancestorsOf(node).find(isFunction)!)),
  );
}

/** To log an argument, or hand it to what ignores it, is no use. A check is one, if `checksCount`. */
export function usesArguments(owner: FunctionNode, checksCount: boolean, depth = 0): boolean {
  const ignores = (callee: Node): boolean => {
    const helper = definitionOf(callee);
    return (
      isFunction(helper) && depth < MAX_DEPTH && !usesArguments(helper, checksCount, depth + 1)
    );
  };
  const isIdle = (outer: Node): boolean =>
    isWithin(outer, owner) &&
    (isLoggingCall(outer) ||
      isStoredInVain(outer) ||
      (isCall(outer) && outer.callee.type === 'Identifier' && ignores(outer.callee)) ||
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
