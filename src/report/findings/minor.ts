// Mutants that few would write a test for, told by the code around them.
import type { Node } from '@babel/types';
import {
  calleeName,
  dottedName,
  isCall,
  isComparison,
  isMember,
  isNamed,
  isNegation,
  isString,
  rootName,
  withoutTypes,
  writtenName,
} from '../../analysis/nodes.ts';
import { closest, contains, findInFunction, isFunction, type Path } from '../../analysis/path.ts';
import { textOf } from '../../analysis/text.ts';
import { guardOf, guardsBefore } from '../../analysis/guards.ts';
import { isLoggingCall } from '../../mutate/surroundings.ts';
import { statementsOf, wholeTestOf } from './branches.ts';
import type { Site } from './sites.ts';

const PLATFORM =
  /^(?:__DEV__|is(?:Server|Browser|Client|Node|Dev|Development|Prod|Production|SSR)|process\.(?:env\.(?:NODE_ENV|DEBUG)|platform)|import\.meta\.(?:env|hot))$/;
const BUILD = /NODE_ENV|DEV|Dev|import\.meta/;
const GLOBAL = /^(?:window|document|self|global(?:This)?|process|navigator|[A-Z]\w+)$/;
const LOOKS = /^(?:class(?:Name)?|style|sx|css|displayName|placeholder|title|alt|icon)$/;
const STYLES = /^(?:styled|css|keyframes|createGlobalStyle|clsx|cn|cx|classNames|chalk|colors|pc)$/;
const IMPOSSIBLE =
  /unreachable|internal error|(?:should|can) ?(?:never|not) (?:happen|be reached)|assert ?never|exhaustive/i;

const isNullish = (node: Node): boolean =>
  node.type === 'NullLiteral' || isNamed(node, 'undefined');
const isTypeOf = (node: Node): node is Node & { argument: Node } =>
  node.type === 'UnaryExpression' && node.operator === 'typeof';

/** `a` for `a != null`, `typeof a === 'string'` or `a instanceof B`. */
function subjectOf(test: Node): Node | undefined {
  const node = withoutTypes(test);
  if (node.type === 'BinaryExpression' && node.operator === 'instanceof') return node.left;
  if (!isComparison(node)) return undefined;
  if (isTypeOf(node.left)) return node.left.argument;
  return isNullish(node.right) ? node.left : undefined;
}

/** It asks only whether values are there and of which type. */
export function isPresenceCheck(test: Node): boolean {
  const node = withoutTypes(test);
  if (isNegation(node)) return isPresenceCheck(node.argument);
  if (node.type === 'LogicalExpression') return [node.left, node.right].every(isPresenceCheck);
  if (subjectOf(node) || calleeName(node) === 'Array.isArray') return true;
  if (isComparison(node))
    return (
      /\.(?:length|size)$/.test(dottedName(node.left) ?? '') &&
      node.right.type === 'NumericLiteral' &&
      node.right.value === 0
    );
  const name = node.type === 'Identifier' ? node : isMember(node) ? node.property : undefined;
  return (
    name !== undefined && !/^#?_?(?:is|has|should|can|did)[A-Z]|ed$/.test(writtenName(name) ?? '')
  );
}

function isKnownToBeThere(value: Node, path: Path, source: string): boolean {
  const spelling = (node: Node): string =>
    textOf(source, withoutTypes(node)).replace(/\?(?=\.)|\s/g, '');
  const wanted = spelling(value);
  const shows = (node: Node): boolean => `${spelling(node)}.`.startsWith(`${wanted}.`);
  return [...guardsBefore(path)].some(({ test, value: holds }) => {
    const subject = subjectOf(test);
    if (!subject) return holds && shows(test);
    if (!isComparison(test)) return holds && shows(subject);
    const isEqual = holds === test.operator.startsWith('=');
    const namesNothing = isNullish(test.right) || /^.undefined.$/.test(spelling(test.right));
    return isEqual !== namesNothing && shows(subject);
  });
}

/** A `?.`, a fallback or a check of something that an earlier check has found to be there. */
export function isRedundantGuard({ mutant, path }: Site, source: string): boolean {
  const { node } = path;
  if (mutant.operator === 'optional-chaining' && (isMember(node) || isCall(node)))
    return isKnownToBeThere(isCall(node) ? node.callee : node.object, path, source);
  if (mutant.operator !== 'force-condition') return false;
  const bare = isNegation(node) ? node.argument : node;
  return dottedName(bare) !== undefined && isKnownToBeThere(bare, path, source);
}

function isStyling({ node }: Path): boolean {
  if (node.type === 'JSXAttribute')
    return node.name.type === 'JSXIdentifier' && LOOKS.test(node.name.name);
  if (node.type === 'TaggedTemplateExpression') return STYLES.test(rootName(node.tag) ?? '');
  if (node.type === 'AssignmentExpression')
    return /\.(?:displayName|className|style(?:\.\w+)?)$/.test(dottedName(node.left) ?? '');
  if (node.type === 'ObjectProperty') return /^(?:className|style)$/.test(writtenName(node) ?? '');
  if (node.type === 'VariableDeclarator')
    return /(?:^s|S)tyles?$|(?:^c|C)lassNames?$/.test(dottedName(node.id) ?? '');
  return isCall(node) && STYLES.test(rootName(node) ?? '');
}

function isProse(node: Node): boolean {
  if (node.type === 'ConditionalExpression') return false;
  const parts = node.type === 'TemplateLiteral' ? node.quasis.map(({ value }) => value.raw) : [];
  const text = node.type === 'StringLiteral' ? node.value : parts.join('x');
  return /\p{L}[,.:!]? \p{Ll}|^\p{Lu}\p{Ll}+(?:[ .!…:]|$)/u.test(text);
}

/** Wording for people, or styling. */
export function isCosmetic({ mutant, path }: Site): boolean {
  const { node, parent } = path;
  const isCompared = parent && (isComparison(parent.node) || path.key === 'test');
  if (isString(node) && isProse(node) && !isCompared) return true;
  return mutant.category !== 'exception' && closest(path, isStyling) !== undefined;
}

const asksForPlatform = (test: Node): boolean =>
  contains(
    test,
    (node) =>
      PLATFORM.test(dottedName(node) ?? '') ||
      (isTypeOf(node) && GLOBAL.test(dottedName(node.argument) ?? '')),
  );

function isIncidental(branch: Node, source: string): boolean {
  const statements = statementsOf(branch);
  return (
    statements.length > 0 &&
    statements.every((statement) =>
      statement.type === 'ExpressionStatement' && isLoggingCall(statement.expression)
        ? true
        : statement.type !== 'IfStatement' &&
          statements.length === 1 &&
          IMPOSSIBLE.test(textOf(source, statement).slice(0, 200)),
    )
  );
}

/** It depends on the build or the platform, only decides what is logged, or says that it cannot happen. */
export function isOutOfTheWay({ mutant, path }: Site, source: string): boolean {
  const test = wholeTestOf(path.node.type.endsWith('Literal') && path.parent ? path.parent : path);
  const owner = test.parent?.node;
  const part = path.parent && isComparison(path.parent.node) ? path.parent.node : path.node;
  if (
    /^(?:Binary|Logical|Unary|Member)Expression$|^Identifier$/.test(part.type) &&
    asksForPlatform(part)
  )
    return true;
  if (
    test.key === 'test' &&
    owner?.type === 'IfStatement' &&
    !owner.alternate &&
    isIncidental(owner.consequent, source)
  )
    return true;
  const isAside = (outer: Path): boolean => {
    const guard = guardOf(outer);
    // The platform on which the tests get here is one that matters.
    if (guard && asksForPlatform(guard.test))
      return mutant.status === 'NoCoverage' || BUILD.test(textOf(source, guard.test));
    const isBranch = guard || outer.node.type === 'SwitchCase' || isFunction(outer.parent?.node);
    return Boolean(isBranch) && isIncidental(outer.node, source);
  };
  return isAside(path) || findInFunction(path, isAside) !== undefined;
}
