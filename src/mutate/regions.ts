import type { Node } from '@babel/types';
import { digestOf } from '../analysis/digest.ts';
import { isFunction, type Path } from '../analysis/path.ts';
import { textOf } from '../analysis/text.ts';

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
    const inherited = begins ? undefined : regions.get(parent.node);
    regions.set(node, inherited ?? digestOf(textOf(source, node)));
  }
  return regions;
}
