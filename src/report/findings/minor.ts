// Mutants that few would write a test for, told by the code around them.
import type { Node } from '@babel/types';
import { guardOf } from '../../analysis/guards.ts';
import {
  bare,
  calleeName,
  dottedName,
  isCall,
  isComparison,
  isCondition,
  rootName,
  writtenName,
} from '../../analysis/nodes.ts';
import {
  closest,
  contains,
  enclosingFunction,
  isFunction,
  type Path,
} from '../../analysis/path.ts';
import { onlyLogs } from '../../mutate/filters/logging.ts';
import type { Site } from './sites.ts';
import { statementOf } from './structure.ts';

const BUILD =
  /^(?:__DEV__|process\.(?:env\.(?:NODE_ENV|DEBUG)|platform)|import\.meta\.(?:env|hot))$/;
const STYLING = /^(?:class(?:Name)?|style|sx|css|styled|clsx|cn|classNames|chalk|displayName)$/;
const WIRING =
  /(?:^|\.)(?:use|listen|(?:register|setup|configure)(?:[A-Z]\w*)?)$|^process\.on(?:ce)?$/;
const PROSE = /\p{L}[,.:!]? \p{Ll}|^\p{Lu}\p{Ll}+(?:[ .!…:]|$)/u;

export const isConstant = (node: Node): boolean =>
  (node.type.endsWith('Literal') && (node.type !== 'TemplateLiteral' || !node.expressions[0])) ||
  dottedName(node) === 'undefined' ||
  (node.type === 'ArrayExpression' && node.elements.length === 0) ||
  (node.type === 'ObjectExpression' && node.properties.length === 0);

function isStyling({ node }: Path): boolean {
  if (node.type === 'JSXAttribute')
    return node.name.type === 'JSXIdentifier' && STYLING.test(node.name.name);
  if (node.type === 'ObjectProperty') return STYLING.test(writtenName(node) ?? '');
  const callee = node.type === 'TaggedTemplateExpression' ? node.tag : isCall(node) && node;
  return callee && STYLING.test(rootName(callee) ?? '');
}

function isProse({ node, parent }: Path): boolean {
  const parts = node.type === 'TemplateLiteral' ? node.quasis.map(({ value }) => value.raw) : [];
  const text = node.type === 'StringLiteral' ? node.value : parts.join('x');
  return PROSE.test(text) && !(parent && isComparison(parent.node));
}

const asksForBuild = (test: Node | undefined): boolean =>
  test !== undefined && contains(test, (node) => BUILD.test(dottedName(node) ?? ''));

/** Wording, styling, the choice of what is logged, and code for another build or platform. */
export function isIncidental({ mutant, path }: Site, logs: (call: Node) => boolean): boolean {
  if (isProse(path) || closest(path, isStyling)) return true;
  const test = closest(path, (it) => isCondition(it) || isFunction(it.node));
  const owner = test && isCondition(test) ? test.parent?.node : undefined;
  if (owner?.type === 'IfStatement' && !owner.alternate && onlyLogs(owner.consequent, logs))
    return true;
  if (owner && asksForBuild((closest(path, ({ node }) => isComparison(node)) ?? path).node))
    return true;
  const isOtherBuild = (outer: Path): boolean => asksForBuild(guardOf(outer)?.test);
  return mutant.status === 'NoCoverage' && closest(path, isOtherBuild) !== undefined;
}

/** A default of a parameter, or `b` in `a ?? b` with the choice of it. */
function isDefault({ node, key, parent }: Path): boolean {
  const owner = node.type === 'LogicalExpression' ? node : parent?.node;
  if (owner?.type === 'AssignmentPattern') return key === 'right';
  return owner?.type === 'LogicalExpression' && owner.operator !== '&&' && isConstant(owner.right);
}

/** `{ strict: true }` as an argument. */
function isOption({ node, parent }: Path): boolean {
  const holder = closest(parent, (it) => !it.node.type.startsWith('Object'));
  const isArgument = holder !== parent && holder !== undefined && 'callee' in holder.node;
  return isConstant(node) && isArgument;
}

function isWiring(path: Path): boolean {
  const { node } = path;
  if (node.type === 'ExpressionStatement') return WIRING.test(calleeName(bare(node.expression)));
  // A handler that is given to `use` has logic of its own, unlike one for a signal.
  return closest(path, (it) => calleeName(it.node).startsWith('process.on')) !== undefined;
}

/** Descriptions, defaults and wiring. Logic inside them is none of these. */
export function isSetting({ mutant, path }: Site): boolean {
  if (isDefault(path) || isOption(path) || isWiring(path)) return true;
  const owner = enclosingFunction(path);
  if (owner) {
    // `{ port: (config) => config.port }` only says where a value is.
    const onlyNames = isConstant(owner.node.body) || dottedName(owner.node.body) !== undefined;
    return onlyNames && owner.key === 'value' && !enclosingFunction(owner);
  }
  // Code outside functions that no test runs is the start-up of an entry file.
  if (mutant.status === 'NoCoverage') return true;
  const comparison = closest(path, ({ node }) => isComparison(node))?.node;
  const decides = comparison ?? (statementOf(path)?.node.type === 'IfStatement' && path.node);
  const isFromEnvironment = (node: Node): boolean => dottedName(node) === 'process.env';
  return !decides || contains(decides, isFromEnvironment);
}
