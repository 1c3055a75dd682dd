import type { Function as FunctionNode, Node } from '@babel/types';
import { cached } from '../model/memoized.ts';

/** A node together with the way to it from the top of its file. */
export interface Path<N extends Node = Node> {
  node: N;
  parent: Path | undefined;
  /** The parent's property that holds the node. */
  key: string;
}

export const startOf = (node: Node): number => node.start ?? 0;
export const endOf = (node: Node): number => node.end ?? 0;

export const childOf = <N extends Node>(parent: Path, key: string, node: N): Path<N> => ({
  node,
  parent,
  key,
});

const isNode = (value: unknown): value is Node =>
  typeof value === 'object' && value !== null && 'type' in value;

/** Visits a path and then its descendants. Returning false skips the descendants. */
export function walk(root: Path, visit: (path: Path) => boolean | void): void {
  // A stack instead of recursion, because a long `a + b + …` is as deep as it is long.
  const pending = [root];
  for (let path = pending.pop(); path; path = pending.pop()) {
    if (visit(path) === false) continue;
    const children: Path[] = [];
    for (const key in path.node) {
      const value: unknown = path.node[key as keyof Node];
      if (Array.isArray(value)) {
        for (const item of value) if (isNode(item)) children.push(childOf(path, key, item));
      } else if (isNode(value)) children.push(childOf(path, key, value));
    }
    for (let index = children.length - 1; index >= 0; index--) pending.push(children[index]!);
  }
}

export const rootPath = (node: Node): Path => ({ node, parent: undefined, key: '' });

/** The node and its descendants, parents first. `enters` says whose descendants to include. */
export function pathsIn(root: Node, enters?: (path: Path) => boolean): Path[] {
  const paths: Path[] = [];
  walk(rootPath(root), (path) => {
    paths.push(path);
    return enters?.(path);
  });
  return paths;
}

export const nodesIn = cached((root: Node) => pathsIn(root).map(({ node }) => node));

/** Without the insides of nested functions. */
export const ownNodesIn = cached((root: Node) =>
  pathsIn(root, ({ node }) => node === root || !isFunction(node)).map(({ node }) => node),
);

export function contains(node: Node, test: (node: Node) => boolean): boolean {
  let found = false;
  walk(rootPath(node), (path) => !(found ||= test(path.node)));
  return found;
}

export function isFunction(node: Node | undefined): node is FunctionNode {
  switch (node?.type) {
    case 'FunctionDeclaration':
    case 'FunctionExpression':
    case 'ArrowFunctionExpression':
    case 'ObjectMethod':
    case 'ClassMethod':
    case 'ClassPrivateMethod':
      return true;
    default:
      return false;
  }
}

/** The path itself or its nearest ancestor that passes the test. */
export function closest(start: Path | undefined, test: (path: Path) => boolean): Path | undefined {
  for (let path = start; path; path = path.parent) if (test(path)) return path;
  return undefined;
}

/** The nearest ancestor that passes the test, looking no further than the enclosing function. */
export function findInFunction(path: Path, test: (path: Path) => boolean): Path | undefined {
  const found = closest(path.parent, (outer) => test(outer) || isFunction(outer.node));
  return found && test(found) ? found : undefined;
}

export const enclosingFunction = (path: Path): Path<FunctionNode> | undefined =>
  findInFunction(path, ({ node }) => isFunction(node)) as Path<FunctionNode> | undefined;
