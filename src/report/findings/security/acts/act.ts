import type { Node } from '@babel/types';
import { isCall, isComparison, isMember, propertyName } from '../../../../analysis/nodes.ts';
import type { Path } from '../../../../analysis/path.ts';
import type { Security } from '../../../../model/finding.ts';
import type { Flow } from '../flow.ts';

export interface Context {
  flow: Flow;
  /** The function or top-level statement that the node is in. */
  unit: Node;
  /** The node's text, for use in a sentence. */
  code(node: Node): string;
}

/** Recognizes one thing that only security code does, whatever its function is called. */
export type Act = (path: Path, context: Context) => Security | undefined;

const MATCHES = /^(?:equals?|is[A-Z]\w*|includes|has|contains|indexOf|startsWith|endsWith|test)$/;

/** The two things that `a === b`, `a.equals(b)` or `a.includes(b)` holds against each other. */
export function sidesOf(node: Node): [Node, Node] | undefined {
  if (isComparison(node)) return /^[=!]=/.test(node.operator) ? [node.left, node.right] : undefined;
  if (!isCall(node) || !isMember(node.callee) || !node.arguments[0]) return undefined;
  return MATCHES.test(propertyName(node.callee) ?? '')
    ? [node.callee.object, node.arguments[0]]
    : undefined;
}

export const bothWays = <Side>([a, b]: [Side, Side]): [Side, Side][] => [
  [a, b],
  [b, a],
];
