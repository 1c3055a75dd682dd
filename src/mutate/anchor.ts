import type { Node } from '@babel/types';
import {
  isMember,
  isOptionalChain,
  isParenthesized,
  isTypeWrapper,
  isWritten,
  writtenName,
} from '../analysis/nodes.ts';
import type { Path } from '../analysis/path.ts';

function isReference(node: Node): boolean {
  return isTypeWrapper(node) ? isReference(node.expression) : isMember(node);
}

function continuesChain(path: Path): boolean {
  if (isParenthesized(path.node) || !path.parent) return false;
  if (path.parent.node.type === 'TSNonNullExpression') return continuesChain(path.parent);
  return isOptionalChain(path.parent.node) && (path.key === 'object' || path.key === 'callee');
}

function isUsedAsReference(path: Path): boolean {
  if (path.parent && isTypeWrapper(path.parent.node)) return isUsedAsReference(path.parent);
  return path.key === 'callee' || path.key === 'tag' || isWritten(path);
}

/**
 * The smallest expression around a change that can be one arm of a ternary without changing its
 * meaning. A link of an optional chain would lose its short circuit, and a method its `this`.
 */
export function anchorOf(path: Path): Path {
  while (path.parent) {
    const isLink =
      continuesChain(path) && !/Literal$|^(?:Array|Object)Expression$/.test(path.node.type);
    if (!isLink && !(isReference(path.node) && isUsedAsReference(path))) break;
    path = path.parent;
  }
  return path;
}

/** The name that JavaScript gives an anonymous function from the place where it stands. */
export function inferredName(path: Path): string | undefined {
  while (path.parent && isTypeWrapper(path.parent.node)) path = path.parent;
  const holder = path.parent?.node;
  if (holder?.type === 'ExportDefaultDeclaration') return 'default';
  let target: Node | undefined;
  if (holder?.type === 'VariableDeclarator') target = holder.id;
  else if (holder?.type === 'AssignmentExpression' || holder?.type === 'AssignmentPattern') {
    target = holder.left;
  } else if (holder && path.key === 'value' && 'key' in holder) target = holder.key;
  return target && writtenName(target);
}

export const hasComputedName = ({ parent, key }: Path): boolean =>
  key === 'value' &&
  parent !== undefined &&
  'computed' in parent.node &&
  parent.node.computed === true;
