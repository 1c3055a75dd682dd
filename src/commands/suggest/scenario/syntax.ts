// Small questions about test code, and edits to its text. Nodes belong to a `Module`.
import type * as t from '@babel/types';
import { freeNames } from '../../../analysis/bindings.ts';
import { Module, moduleOf, sourceOf } from '../../../analysis/modules/module.ts';
import {
  bare,
  boundNames,
  dottedName,
  isCall,
  isMember,
  isNamed,
  isTypeWrapper,
  propertyName,
  rootName,
  type Call,
} from '../../../analysis/nodes.ts';
import { contains, endOf, nodesIn, startOf } from '../../../analysis/path.ts';
import { assertionAt } from '../../../analysis/tests/assertions.ts';
import { applyEdits, escapeRegExp } from '../../../analysis/text.ts';
import type { Edit } from '../../../model/mutant.ts';

/** Calls that only look at what was rendered. */
const QUERY =
  /^(?:querySelector(?:All)?|(?:get|query)(?:All)?By\w+|getElements?By\w+|getAttribute|closest|emitted|html)$/;
const MOCKING = /^(?:fn|spyOn|mocked|mock[A-Z]\w*|use(?:Fake|Real)Timers)$/;

export type CallOrNew = Call | t.NewExpression;

export const isCallOrNew = (node: t.Node | undefined): node is CallOrNew =>
  isCall(node) || node?.type === 'NewExpression';

export const isDate = (node: t.Node): node is t.NewExpression =>
  node.type === 'NewExpression' && isNamed(node.callee, 'Date');

/** Code that only the type checker reads. */
export const isTypeOnly = (node: t.Node): boolean =>
  node.type.startsWith('TS') && !isTypeWrapper(node) && !node.type.startsWith('TSEnum');

/** `b` for `a.b()` and `b()`, and empty for what is no call. */
export const methodOf = (node: t.Node): string =>
  (isCallOrNew(node) && (propertyName(node.callee) ?? dottedName(node.callee))) || '';

export const isQuery = (node: t.Node): boolean => QUERY.test(methodOf(node));

/** Making a mock, a date or a query does nothing to the code under test. */
export const isInert = (node: t.Node): boolean =>
  !isCallOrNew(node) ||
  isQuery(node) ||
  MOCKING.test(methodOf(node)) ||
  ['Date', 'Error', 'Map', 'Set'].some((it) => isNamed(node.callee, it));

/** Supertest's `request(app).get('/').expect(200)`. */
export const isChainedExpect = (node: t.Node): node is Call & { callee: t.MemberExpression } =>
  isCall(node) && isMember(node.callee) && methodOf(node) === 'expect' && !assertionAt(node);

/** Any part of a check, also of one that has no subject, such as `expect.assertions(1)`. */
export const isChecking = (node: t.Node): boolean =>
  assertionAt(node) !== undefined ||
  (isCall(node) && /^(?:expect|assert)(?:TypeOf|Type)?$/.test(rootName(node) ?? ''));

export const spies = (node: t.Node): boolean => contains(node, (it) => methodOf(it) === 'spyOn');

/** For `a().b[0]`, the call and the accessors `.b` and `[0]`. */
export function accessorsIn(expression: t.Node): { start: t.Node; path: string[] } {
  const node = bare(expression);
  if (!isMember(node)) return { start: node, path: [] };
  const { start, path } = accessorsIn(node.object);
  const key = sourceOf(node.property);
  return { start, path: [...path, node.computed ? `[${key}]` : `.${key}`] };
}

export function componentAt(node: t.Node): string[] {
  let name = node.type === 'JSXOpeningElement' ? node.name : undefined;
  while (name?.type === 'JSXMemberExpression') name = name.object;
  return name?.type === 'JSXIdentifier' && /^[A-Z]/.test(name.name) ? [name.name] : [];
}

/** The names that code uses without declaring them, components included. */
export const namesIn = (node: t.Node): Set<string> =>
  new Set([...freeNames(node), ...nodesIn(node).flatMap(componentAt)]);

export function declaredBy(statement: t.Node): string[] {
  const node = statement.type === 'ExportNamedDeclaration' ? statement.declaration : statement;
  return boundNames(node?.type === 'TSEnumDeclaration' ? node.id : (node ?? null));
}

export const declaratorsIn = (statements: t.Node[]): t.VariableDeclarator[] =>
  statements.flatMap((it) => (it.type === 'VariableDeclaration' ? it.declarations : []));

/** Undefined for text that does not parse. */
export function moduleOrNone(file: string, text: string): Module | undefined {
  try {
    return new Module(file, text);
  } catch {
    return undefined;
  }
}

/** A name that the text does not use yet. */
export function unusedName(wish: string, text: string): string {
  const isTaken = (name: string): boolean =>
    new RegExp(`(?<![\\w$.'"])${escapeRegExp(name)}(?![\\w$:'"])`).test(text);
  let name = wish;
  for (let count = 2; isTaken(name); count++) name = `${wish}${count}`;
  return name;
}

export const insertion = (start: number, text: string): Edit => ({ start, end: start, text });

/** The text of a node after some edits within it. */
export const edited = (node: t.Node, ...edits: Edit[]): string =>
  applyEdits(moduleOf(node).source.slice(0, endOf(node)), edits).slice(startOf(node));

/** The text of a list's holder, such as an object or a call, without one of its items. */
export function withoutItem(holder: t.Node, items: t.Node[], item: t.Node): string {
  const [before, after] = [items[items.indexOf(item) - 1], items[items.indexOf(item) + 1]];
  const start = before ? endOf(before) : startOf(item);
  const text = edited(holder, {
    start,
    end: !before && after ? startOf(after) : endOf(item),
    text: '',
  });
  return before || after ? text : text.replace(/([[{(])[\s,]*([\]})])$/, '$1$2');
}

/** Adds an item to a list, on a line of its own if the last has one. */
export function insertionAfterItem(last: t.Node, text: string): Edit {
  const isOnOwnLine = moduleOf(last).source.endsWith(`\n${marginOf(last)}`, startOf(last));
  return insertion(endOf(last), `,${isOnOwnLine ? `\n${marginOf(last)}` : ' '}${text}`);
}

export function withItem(holder: t.Node, items: t.Node[], text: string): string {
  const last = items.at(-1);
  if (last) return edited(holder, insertionAfterItem(last, text));
  if (holder.type === 'ObjectExpression') return `{ ${text} }`;
  return edited(holder, insertion(endOf(holder) - 1, text));
}

/** The white space in front of the line on which a node starts. */
export function marginOf(node: t.Node): string {
  const { source } = moduleOf(node);
  return /^[ \t]*/.exec(source.slice(source.lastIndexOf('\n', startOf(node)) + 1))?.[0] ?? '';
}

export const followsBlankLine = (text: string, node: t.Node): boolean =>
  /\n\s*\n[\s;]*$/.test(text.slice(Math.max(0, startOf(node) - 200), startOf(node)));
