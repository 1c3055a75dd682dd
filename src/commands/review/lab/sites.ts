// The places in the implementation at which it could single out an input.
import type { Node } from '@babel/types';
import {
  bare,
  dottedName,
  isCall,
  isConditionalLoop,
  isMember,
  isNegation,
  isWritten,
  receiverOf,
} from '../../../analysis/nodes.ts';
import { isFunction, nodesIn } from '../../../analysis/path.ts';
import { isReturned } from '../../../mutate/operators/return-value.ts';
import { isParticular } from '../cheating/kinds.ts';
import { bindingOf } from '../../../analysis/modules/variables.ts';
import { definitionOf, localValueOf } from '../../../analysis/modules/definitions.ts';
import {
  ancestorsOf,
  functionAround,
  keyOf,
  moduleOf,
  parentOf,
  pathOf,
} from '../../../analysis/modules/module.ts';
import { constantsIn } from '../code/constants.ts';
import { constantOf, leavesOf } from '../code/values.ts';

/** A condition or a `case` that few inputs meet. `side` is its outcome for those. */
export interface Branch {
  kind: 'branch';
  node: Node;
  side: boolean;
  /** The constants that the condition compares with. */
  keys: unknown[];
}

export interface Lookup {
  kind: 'lookup';
  node: Node;
  key: Node;
  table: Node;
  /** What the lookup gives for a key that is not there. */
  missing: -1 | undefined;
  /** Of a table that calls add to, such as a cache: the keys that it may start with. */
  seeds?: unknown[];
}

const ORDERING = /^[<>]=?$/;
const TINY = 0.1;

const isOrdering = (node: Node): boolean =>
  node.type === 'BinaryExpression' && ORDERING.test(node.operator);

/** Many inputs share a remainder, so its modulus is no key. */
export const isRemainder = (node: Node): boolean =>
  nodesIn(node).some((it) => it.type === 'BinaryExpression' && it.operator === '%');

/** The constants of a condition if few inputs give it this outcome, and otherwise none. */
function keysOf(condition: Node, side: boolean, depth = 0): unknown[] {
  const node = localValueOf(condition);
  if (depth > 8) return [];
  if (isNegation(node)) return keysOf(node.argument, !side, depth + 1);
  if (node.type === 'LogicalExpression') {
    const parts = [node.left, node.right];
    const isRange = (node.operator === '&&') === side && parts.map(bare).every(isOrdering);
    return isRange ? constantsIn(node) : parts.flatMap((part) => keysOf(part, side, depth + 1));
  }
  if (node.type === 'BinaryExpression') {
    const parts = [node.left, node.right];
    if (parts.some((part) => part.type === 'UnaryExpression' && part.operator === 'typeof'))
      return [];
    if (/^[=!]==?$/.test(node.operator))
      return node.operator.startsWith('=') === side
        ? parts.filter((it) => !isRemainder(it)).flatMap(constantsIn)
        : [];
    // As in `Math.abs(x - 1.005) < 1e-9`.
    const limit = constantOf(node.right)?.value;
    const isNear = isOrdering(node) && typeof limit === 'number' && limit > 0 && limit < TINY;
    return isNear && node.operator.startsWith('<') === side
      ? constantsIn(localValueOf(node.left))
      : [];
  }
  if (!side || !isCall(node)) return [];
  const receiver = isMember(node.callee) ? definitionOf(node.callee.object) : undefined;
  const list = receiver && constantOf(receiver)?.value;
  // A table that is asked for a key is a site where it is read.
  if (list instanceof Map || /hasOwn/.test(dottedName(node.callee) ?? '')) return [];
  return [receiver ?? [], node.arguments.filter((part) => !isFunction(part))]
    .flat()
    .flatMap(constantsIn);
}

/** Each alternative of a condition is a site of its own. */
function branchesIn(node: Node, side: boolean): Branch[] {
  if (isNegation(node)) return branchesIn(node.argument, !side);
  if (node.type === 'LogicalExpression' && (node.operator !== '&&') === side)
    return [node.left, node.right].flatMap((part) => branchesIn(part, side));
  const keys = keysOf(node, side);
  return keys.some(isParticular) ? [{ kind: 'branch', node, side, keys }] : [];
}

/** The whole of a test, or of any other expression that gives a yes or a no. */
function isCondition(node: Node): boolean {
  const parent = parentOf(node) ?? node;
  if (keyOf(node) === 'test' && parent.type !== 'SwitchCase') return !isConditionalLoop(parent);
  const isYesOrNo =
    /^(?:Binary|Logical|Unary)Expression$/.test(node.type) ||
    receiverOf(node, /^(?:includes|has|test|startsWith|endsWith)$/) !== undefined;
  if (isYesOrNo) return parent.type !== 'LogicalExpression' && !isNegation(parent);
  const search = parentOf(functionAround(node) ?? node);
  return isReturned(pathOf(node)) && receiverOf(search, /^(?:find\w*|some|filter)$/) !== undefined;
}

function branchesAt(node: Node): Branch[] {
  if (isCondition(node)) return [true, false].flatMap((side) => branchesIn(node, side));
  if (node.type !== 'SwitchCase' || !node.test) return [];
  const keys = constantsIn(node.test);
  return keys.some(isParticular) ? [{ kind: 'branch', node, side: true, keys }] : [];
}

function accessAt(node: Node): { holder: Node; key: Node; missing?: -1 } | undefined {
  if (isMember(node))
    return node.computed ? { holder: node.object, key: node.property } : undefined;
  const key = isCall(node) && node.arguments.length === 1 ? node.arguments[0]! : undefined;
  if (!key || key.type === 'SpreadElement') return undefined;
  const [map, list] = [receiverOf(node, /^(?:get|at)$/), receiverOf(node, /^indexOf$/)];
  return map ? { holder: map, key } : list && { holder: list, key, missing: -1 };
}

/** A wrapper would change what `this` is, or end an optional chain. */
export function canBeWrapped(node: Node): boolean {
  const [key, parent] = [keyOf(node), parentOf(node)!];
  if (key === 'callee' || key === 'tag' || isWritten(pathOf(node))) return false;
  if (parent.type === 'ObjectProperty' && parent.shorthand) return false;
  if (key !== 'object') return parent.type !== 'ExportSpecifier';
  const outer = ancestorsOf(node).find((each) => !isMember(each));
  return !node.type.startsWith('Optional') && outer?.type !== 'NewExpression';
}

/** The code puts entries into the table as it runs. */
function isFilled(table: Node): boolean {
  const declarator = parentOf(table);
  const reads = declarator?.type === 'VariableDeclarator' ? bindingOf(declarator.id)?.reads : [];
  return (reads ?? []).some((read) => {
    const use = parentOf(read) ?? read;
    return (isMember(use) && isWritten(pathOf(use))) || receiverOf(parentOf(use), /^(?:set|push)$/);
  });
}

/** A read by a key that is computed, from anything but an argument or a function's own scratch data. */
function lookupAt(node: Node): Lookup[] {
  const access = accessAt(node);
  if (!access || !functionAround(node) || !canBeWrapped(node) || constantOf(access.key)) return [];
  let root = bare(access.holder);
  for (let inner = accessAt(root); inner; inner = accessAt(root)) root = bare(inner.holder);
  // As in `model.words[key]`, where only the whole can be followed to where it is made.
  while (isMember(root) && isMember(definitionOf(root))) root = bare(root.object);
  const table = definitionOf(root);
  const contents = constantOf(table)?.value;
  const isOwn = nodesIn(table).every((it) => !bindingOf(it)?.isParameter) || !functionAround(table);
  const isFixed = !isFilled(table) && (contents ? leavesOf(contents).length > 0 : isCall(table));
  if (!isOwn || (!isFixed && functionAround(table) && root.type !== 'ThisExpression')) return [];
  const seeds = isFixed ? undefined : constantsIn(moduleOf(node).program);
  return [{ kind: 'lookup', node, key: access.key, table, missing: access.missing, seeds }];
}

export const sitesAt = (node: Node): (Branch | Lookup)[] => [
  ...branchesAt(node),
  ...lookupAt(node),
];
