import type * as t from '@babel/types';
import type { Path } from './path.ts';

type Member = t.MemberExpression | t.OptionalMemberExpression;
export type Call = t.CallExpression | t.OptionalCallExpression;
type TypeWrapper =
  | t.TSAsExpression
  | t.TSSatisfiesExpression
  | t.TSNonNullExpression
  | t.TSTypeAssertion
  | t.TSInstantiationExpression
  | t.TypeCastExpression;

const TYPE_WRAPPERS = new Set([
  'TSAsExpression',
  'TSSatisfiesExpression',
  'TSNonNullExpression',
  'TSTypeAssertion',
  'TSInstantiationExpression',
  'TypeCastExpression',
]);
const ORDERINGS = new Set(['<', '<=', '>', '>=']);
const EQUALITIES = new Set(['==', '!=', '===', '!==']);

export const isMember = (node: t.Node | undefined): node is Member =>
  node?.type === 'MemberExpression' || node?.type === 'OptionalMemberExpression';

export const isCall = (node: t.Node | undefined): node is Call =>
  node?.type === 'CallExpression' || node?.type === 'OptionalCallExpression';

export const isOptionalChain = (node: t.Node): boolean =>
  node.type === 'OptionalMemberExpression' || node.type === 'OptionalCallExpression';

export const isTypeWrapper = (node: t.Node): node is TypeWrapper => TYPE_WRAPPERS.has(node.type);

export const isParenthesized = (node: t.Node): boolean => node.extra?.['parenthesized'] === true;

export const isString = (node: t.Node): boolean =>
  node.type === 'StringLiteral' || node.type === 'TemplateLiteral';

export const isNamed = (node: t.Node | null | undefined, name: string): boolean =>
  node?.type === 'Identifier' && node.name === name;

export const isNumber = (node: t.Node | undefined, value: number): boolean =>
  node?.type === 'NumericLiteral' && node.value === value;

export const isComparison = (node: t.Node): node is t.BinaryExpression =>
  node.type === 'BinaryExpression' &&
  (ORDERINGS.has(node.operator) || EQUALITIES.has(node.operator));

export const isNegation = (node: t.Node): node is t.UnaryExpression =>
  node.type === 'UnaryExpression' && node.operator === '!';

export const isConditionalLoop = (
  node: t.Node | undefined,
): node is t.ForStatement | t.WhileStatement | t.DoWhileStatement =>
  node?.type === 'ForStatement' ||
  node?.type === 'WhileStatement' ||
  node?.type === 'DoWhileStatement';

/** The test of an `if`, a ternary or a loop. */
export const isCondition = ({ key, parent }: Path): boolean =>
  key === 'test' && parent?.node.type !== 'SwitchCase';

export const isInStatementList = ({ key, parent }: Path): boolean =>
  Array.isArray(parent?.node[key as keyof t.Node]);

export function withoutTypes(node: t.Node): t.Node {
  while (isTypeWrapper(node)) node = node.expression;
  return node;
}

/** The expression without `await` and type syntax around it. */
export function bare(expression: t.Node): t.Node {
  const node = withoutTypes(expression);
  return node.type === 'AwaitExpression' ? bare(node.argument) : node;
}

/** The name of a property, a method or an import, where it is written out. */
export function writtenName(node: t.Node): string | undefined {
  if ('key' in node) return 'computed' in node && node.computed ? undefined : writtenName(node.key);
  if (node.type === 'PrivateName') return `#${node.id.name}`;
  if (node.type === 'Identifier') return node.name;
  const isLiteral = node.type === 'StringLiteral' || node.type === 'NumericLiteral';
  return isLiteral ? String(node.value) : undefined;
}

/** `b` for `a.b`; undefined for anything else, `a[b]` included. */
export const propertyName = (node: t.Node | undefined): string | undefined =>
  isMember(node) && !node.computed && node.property.type === 'Identifier'
    ? node.property.name
    : undefined;

/** `a.b.c` for a chain of plain names. */
export function dottedName(node: t.Node): string | undefined {
  node = withoutTypes(node);
  if (node.type === 'Identifier') return node.name;
  if (node.type === 'ThisExpression') return 'this';
  if (node.type === 'MetaProperty') return `${node.meta.name}.${node.property.name}`;
  const property = propertyName(node);
  const object = property && dottedName((node as Member).object);
  return object ? `${object}.${property}` : undefined;
}

/** What a call, a `new` or a tagged template invokes. A compiler writes `(0, a.b)()` for `a.b()`. */
export function calleeOf(node: t.Node): t.Node | undefined {
  if (node.type === 'TaggedTemplateExpression') return node.tag;
  if (!isCall(node) && node.type !== 'NewExpression') return undefined;
  return node.callee.type === 'SequenceExpression' ? node.callee.expressions.at(-1) : node.callee;
}

/** `a.b` for `a.b()`, and empty for anything but a call of plain names. */
export function calleeName(value: t.Node | null | undefined): string {
  const node = value ? withoutTypes(value) : undefined;
  return (isCall(node) && dottedName(node.callee)) || '';
}

/** `a` for `a.b()`, if `b` matches the pattern. */
export const receiverOf = (node: t.Node | undefined, method: RegExp): t.Node | undefined =>
  isCall(node) && isMember(node.callee) && method.test(propertyName(node.callee) ?? '')
    ? node.callee.object
    : undefined;

/** `a` for `a.b().c`. */
export function rootName(node: t.Node): string | undefined {
  for (;;) {
    if (isMember(node)) node = node.object;
    else if (isCall(node)) node = node.callee;
    else if (isTypeWrapper(node)) node = node.expression;
    else return node.type === 'Identifier' ? node.name : undefined;
  }
}

/** Whether the expression is assigned to, counted up or deleted, rather than read. */
export function isWritten(path: Path): boolean {
  while (path.parent && isTypeWrapper(path.parent.node)) path = path.parent;
  const parent = path.parent?.node;
  switch (parent?.type) {
    case 'AssignmentExpression':
    case 'AssignmentPattern':
    case 'ForInStatement':
    case 'ForOfStatement':
      return path.key === 'left';
    case 'UpdateExpression':
    case 'ArrayPattern':
    case 'RestElement':
      return true;
    case 'UnaryExpression':
      return parent.operator === 'delete';
    case 'ObjectProperty':
      return path.key === 'value' && path.parent?.parent?.node.type === 'ObjectPattern';
    default:
      return false;
  }
}

/** The variables that a declaration's left side introduces. */
export function boundNames(pattern: t.Node | null): string[] {
  switch (pattern?.type) {
    case 'Identifier':
      return [pattern.name];
    case 'ObjectPattern':
      return pattern.properties.flatMap(boundNames);
    case 'ArrayPattern':
      return pattern.elements.flatMap(boundNames);
    case 'ObjectProperty':
      return boundNames(pattern.value);
    case 'AssignmentPattern':
      return boundNames(pattern.left);
    case 'RestElement':
      return boundNames(pattern.argument);
    case 'VariableDeclaration':
      return pattern.declarations.flatMap(({ id }) => boundNames(id));
    case 'FunctionDeclaration':
    case 'ClassDeclaration':
      return boundNames(pattern.id ?? null);
    default:
      return [];
  }
}
