// The places in the implementation at which it could single out an input.
import type { Node } from '@babel/types';
import { distance } from 'fastest-levenshtein';
import {
  bare,
  dottedName,
  isCall,
  isMember,
  isNegation,
  isWritten,
  receiverOf,
} from '../../../analysis/nodes.ts';
import { isFunction, nodesIn } from '../../../analysis/path.ts';
import { cached } from '../../../model/memoized.ts';
import { isReturned } from '../../../mutate/operators/return-value.ts';
import { isParticular, lettersOf } from '../cheating/kinds.ts';
import { bindingOf } from '../../../analysis/modules/variables.ts';
import { definitionOf, localValueOf } from '../../../analysis/modules/definitions.ts';
import {
  ancestorsOf,
  functionAround,
  isWithin,
  keyOf,
  parentOf,
  pathOf,
  returnedBy,
} from '../../../analysis/modules/module.ts';
import { constantOf, leavesOf } from '../code/values.ts';

/** A condition or a `case` that few inputs meet. `side` is its outcome for those. */
export interface Branch {
  kind: 'branch';
  node: Node;
  side: boolean;
  /** The constants that it compares with. */
  keys: unknown[];
}

export interface Lookup {
  kind: 'lookup';
  node: Node;
  key: Node;
  table: Node;
  /** What it gives for a key that is not there. */
  missing: -1 | undefined;
  /** Of a table that calls add to, such as a cache: the keys and values that it starts with. */
  seeds?: unknown[];
}

const ORDERING = /^[<>]=?$/;
const TINY = 0.1;

/** The values in a constant, and the keys of its tables. */
function contentsOf(value: unknown): unknown[] {
  if (value instanceof Map || value instanceof Set || Array.isArray(value))
    return [...value].flatMap(contentsOf);
  if (typeof value !== 'object' || value === null) return leavesOf(value);
  return Object.entries(value).flatMap(([key, part]) => [
    /^-?\d+(?:\.\d+)?$/.test(key) ? Number(key) : key,
    ...contentsOf(part),
  ]);
}

/** The list whose items a callback's parameter or a loop's variable stands for. */
function listBehind(node: Node): Node | undefined {
  const holder = bindingOf(node)?.holder;
  if (isFunction(holder)) return receiverOf(parentOf(holder), /^(?:find\w*|some|filter)$/);
  const loop = holder?.type === 'VariableDeclarator' ? parentOf(parentOf(holder)!) : undefined;
  return loop?.type === 'ForOfStatement' ? loop.right : undefined;
}

/** It reads a table, be it by key or by searching its rows. */
export const readsTable = (site: Branch | Lookup): boolean =>
  site.kind === 'lookup' || nodesIn(site.node).some(listBehind);

/** The constants that some code is written with, also through names. */
export const constantsIn = cached((root: Node): unknown[] => {
  const found: unknown[] = [];
  let taken: Node | undefined;
  for (const node of nodesIn(root)) {
    if (taken && isWithin(node, taken)) continue;
    const parent = parentOf(node);
    const isModulus = parent?.type === 'BinaryExpression' && parent.operator === '%';
    if (isModulus && keyOf(node) === 'right') continue;
    if (node.type === 'RegExpLiteral') found.push(node.pattern.replace(/^\^|\$$|\\(?=\W)/g, ''));
    if (node.type === 'TemplateElement') found.push(node.value.cooked);
    if (!/Expression$|Literal$|^Identifier$/.test(node.type) || isFunction(node)) continue;
    const list = listBehind(node);
    const known = constantOf(list ?? node);
    // Rows that hold a regex or a function are no constant as a whole.
    const rows = list && !known ? definitionOf(list) : undefined;
    if (rows?.type === 'ArrayExpression' && !isWithin(node, rows)) found.push(...constantsIn(rows));
    if (!known) continue;
    taken = node;
    for (const value of contentsOf(known.value)) found.push(value);
  }
  return found;
});

const isOrdering = (node: Node): boolean =>
  node.type === 'BinaryExpression' && ORDERING.test(node.operator);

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
      return node.operator.startsWith('=') === side ? constantsIn(node) : [];
    // As in `Math.abs(x - 1.005) < 1e-9`.
    const limit = constantOf(node.right)?.value;
    const isNear = isOrdering(node) && typeof limit === 'number' && limit > 0 && limit < TINY;
    return isNear && node.operator.startsWith('<') === side
      ? constantsIn(localValueOf(node.left))
      : [];
  }
  if (!side || !isCall(node)) return [];
  const receiver = isMember(node.callee) ? localValueOf(node.callee.object) : undefined;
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

function isCondition(node: Node): boolean {
  const parent = parentOf(node);
  if (keyOf(node) === 'test')
    return parent?.type === 'IfStatement' || parent?.type === 'ConditionalExpression';
  const isYesOrNo =
    /^(?:Binary|Logical|Unary)Expression$/.test(node.type) ||
    receiverOf(node, /^(?:includes|has|test|startsWith|endsWith)$/) !== undefined;
  if (isYesOrNo && isCall(parent) && dottedName(parent.callee) === 'Number') return true;
  if (!isReturned(pathOf(node))) return false;
  return (
    isYesOrNo ||
    receiverOf(parentOf(functionAround(node) ?? node), /^(?:find\w*|some)$/) !== undefined
  );
}

/** The second argument of `text.replace(a, b)`, where `a` is a date or a phrase and `b` nearly that. */
export function isReplacement(node: Node): boolean {
  const call = parentOf(node);
  if (node.type !== 'StringLiteral' || !isCall(call) || call.arguments[1] !== node) return false;
  const [old] = call.arguments;
  return (
    receiverOf(call, /^replace(?:All)?$/) !== undefined &&
    old?.type === 'StringLiteral' &&
    !node.value.includes('$') &&
    /^(?:\S+ ){2,}\S+$|^\d{4}-\d\d-\d\d$|^(?:\p{L}+-){3,}\p{L}+$/u.test(old.value) &&
    distance(lettersOf(old.value), lettersOf(node.value)) <= old.value.length / 2 &&
    (lettersOf(old.value) === lettersOf(node.value) || !old.value.includes(' '))
  );
}

function branchesAt(node: Node): Branch[] {
  if (isReplacement(node))
    return [{ kind: 'branch', node, side: true, keys: constantsIn(parentOf(node)!) }];
  if (isCondition(node)) return [true, false].flatMap((side) => branchesIn(node, side));
  // As in `const isLeap = year % 4 === 0 && year !== 1900`, where one part is the special case.
  if (node.type === 'LogicalExpression' && keyOf(node) === 'init')
    return branchesIn(node, node.operator !== '&&').filter(
      (site) => site.node.type === 'BinaryExpression',
    );
  if (node.type !== 'SwitchCase' || !node.test) return [];
  const { discriminant } = parentOf(node) as Node & { discriminant: Node };
  if (discriminant.type === 'BooleanLiteral') return branchesIn(node.test, discriminant.value);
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

/** The statements that put something into a table. */
function fillsOf(table: Node): Node[] {
  const declarator = parentOf(table);
  const reads = declarator?.type === 'VariableDeclarator' ? bindingOf(declarator.id)?.reads : [];
  return (reads ?? []).flatMap((read) => {
    const use = parentOf(read)!;
    const isFilled =
      (isMember(use) && isWritten(pathOf(use))) ||
      receiverOf(parentOf(use), /^(?:set|push)$/) === read;
    return isFilled ? [parentOf(use)!] : [];
  });
}

/** Undefined unless it holds something that its author, not its callers, put there. */
const tableAt = cached((table: Node): Pick<Lookup, 'seeds'> | undefined => {
  const fills = fillsOf(table);
  if (fills.some(functionAround)) {
    const factory = isCall(table) ? definitionOf(table.callee) : table;
    const isFixed = (fill: Node): boolean =>
      !functionAround(fill) || (isCall(fill) && fill.arguments.every((part) => constantOf(part)));
    // The whole statement, since calls of `set` can be chained.
    const statements = fills
      .filter(isFixed)
      .map((fill) => ancestorsOf(fill).find(({ type }) => type === 'ExpressionStatement') ?? fill);
    const seeds = [factory, ...statements].flatMap(constantsIn);
    return seeds.some(isParticular) ? { seeds } : undefined;
  }
  const contents = constantOf(table)?.value;
  if (typeof contents === 'object' && leavesOf(contents).length > 0) return {};
  const isLoaded =
    isCall(table) && dottedName(table.callee) === 'JSON.parse'
      ? !nodesIn(table).some((node) => bindingOf(node)?.isParameter)
      : !functionAround(table) && parentOf(table)?.type === 'VariableDeclarator';
  return isLoaded ? {} : undefined;
});

/** A wrapper would change what `this` is, or end an optional chain. */
export function canBeWrapped(node: Node): boolean {
  const [key, parent] = [keyOf(node), parentOf(node)!];
  if (key === 'callee' || key === 'tag' || isWritten(pathOf(node))) return false;
  if (parent.type === 'ObjectProperty' && parent.shorthand) return false;
  if (key !== 'object') return parent.type !== 'ExportSpecifier';
  const outer = ancestorsOf(node).find((each) => !isMember(each));
  return !node.type.startsWith('Optional') && outer?.type !== 'NewExpression';
}

/** What a constructor sets `this.name` to. Methods may add to it. */
function fieldValueOf(node: Node): Node | undefined {
  const name = dottedName(node);
  const body =
    name?.startsWith('this.') && ancestorsOf(node).find(({ type }) => type === 'ClassBody');
  const assignment =
    body &&
    nodesIn(body).find(
      (each) => each.type === 'AssignmentExpression' && dottedName(each.left) === name,
    );
  return assignment && 'right' in assignment && constantsIn(assignment.right).some(isParticular)
    ? assignment.right
    : undefined;
}

/** What a variable is set to on first use, also behind a function that returns it. */
function lazyValueOf(node: Node): Node {
  const getter =
    isCall(node) && node.arguments.length === 0 ? definitionOf(node.callee) : undefined;
  const result = isFunction(getter) ? returnedBy(getter)[0] : node;
  const variable = result?.type === 'AssignmentExpression' ? result.left : result;
  const [write, other] = (variable && bindingOf(variable)?.writes) ?? [];
  const assignment = write && !other ? parentOf(write) : undefined;
  return assignment?.type === 'AssignmentExpression' ? assignment.right : node;
}

function lookupAt(node: Node): Lookup[] {
  const access = accessAt(node);
  if (!access || !functionAround(node) || !canBeWrapped(node)) return [];
  if (access.key.type.endsWith('Literal') && access.key.type !== 'TemplateLiteral') return [];
  let root = bare(access.holder);
  for (let inner = accessAt(root); inner; inner = accessAt(root)) root = bare(inner.holder);
  const field = fieldValueOf(root);
  // As in `model.words[key]`, where only the whole can be followed to where it is made.
  while (!field && isMember(root) && isMember(definitionOf(root))) root = bare(root.object);
  const table = field ?? lazyValueOf(definitionOf(root));
  const { key, missing } = access;
  const known = field ? { seeds: constantsIn(field) } : tableAt(table);
  return known ? [{ kind: 'lookup', node, key, table, missing, ...known }] : [];
}

export const sitesAt = (node: Node): (Branch | Lookup)[] => [
  ...branchesAt(node),
  ...lookupAt(node),
];
