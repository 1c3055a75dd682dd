import type { Node } from '@babel/types';
import { isCall, isTypeWrapper, rootName } from '../../../analysis/nodes.ts';
import type { Path } from '../../../analysis/path.ts';
import { isVariable } from '../../../analysis/bindings.ts';

const ASSERTION = /^(?:expect|assert)(?:TypeOf|Type)?$/;

export const isAssertion = (node: Node): boolean =>
  isCall(node) && ASSERTION.test(rootName(node) ?? '');

/** Code that only the type checker reads. */
export const isTypeOnly = (node: Node): boolean =>
  node.type.startsWith('TS') && !isTypeWrapper(node) && !node.type.startsWith('TSEnum');

export const referencesTo = (name: string, paths: Path[]): Path[] =>
  paths.filter((path) => isVariable(path) && path.node.name === name);

/** A name that the text does not use yet. */
export function unusedName(wish: string, text: string): string {
  const isTaken = (name: string): boolean =>
    new RegExp(`(?<![\\w$.'"])${name.replaceAll('$', '\\$')}(?![\\w$:'"])`).test(text);
  let name = wish;
  for (let count = 2; isTaken(name); count++) name = `${wish}${count}`;
  return name;
}
