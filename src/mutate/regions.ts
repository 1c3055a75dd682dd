import type { Node } from '@babel/types';
import { digestOf } from '../analysis/digest.ts';
import { endOf, isFunction, startOf, type Path } from '../analysis/path.ts';

/**
 * Divides a file into the parts that can be left as written, one by one: each outermost function,
 * and the rest of each top-level statement. A region's name is a hash of its text, so it lapses when
 * that changes. Expects parents before their children.
 */
export function regionsOf(paths: Path[], source: string): Map<Node, string> {
  const regions = new Map<Node, string>();
  const inFunction = new Set<Node | undefined>();
  for (const { node, parent } of paths) {
    if (!parent) continue;
    const isNested = inFunction.has(parent.node);
    if (isNested || isFunction(node)) inFunction.add(node);
    const begins = !isNested && (isFunction(node) || !parent.parent);
    regions.set(
      node,
      begins ? digestOf(source.slice(startOf(node), endOf(node))) : regions.get(parent.node)!,
    );
  }
  return regions;
}
