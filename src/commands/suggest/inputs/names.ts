import type { Identifier, Node } from '@babel/types';
import { boundNames, isCall, isTypeWrapper, rootName } from '../../../analysis/nodes.ts';
import { isFunction, rootPath, walk, type Path } from '../../../analysis/path.ts';

const ASSERTION = /^(?:expect|assert)(?:TypeOf|Type)?$/;

export const isAssertion = (node: Node): boolean =>
  isCall(node) && ASSERTION.test(rootName(node) ?? '');

/** Code that only the type checker reads. */
export const isTypeOnly = (node: Node): boolean =>
  node.type.startsWith('TS') && !isTypeWrapper(node) && !node.type.startsWith('TSEnum');

function isReference({ node, parent, key }: Path): boolean {
  if (node.type !== 'Identifier' || key === 'label') return false;
  const holder = parent?.node as { computed?: boolean; type: string } | undefined;
  if (key === 'right' && holder?.type === 'TSQualifiedName') return false;
  return (key !== 'key' && key !== 'property') || holder?.computed === true;
}

/** The uses of variables that the code does not declare. It takes no notice of inner scopes. */
function freeReferences(root: Node): Path<Identifier>[] {
  const references: Path<Identifier>[] = [];
  const declared = new Set<string>();
  walk(rootPath(root), (path) => {
    const { node } = path;
    const patterns: (Node | null | undefined)[] = [node.type === 'CatchClause' ? node.param : null];
    if (isFunction(node)) patterns.push(...node.params);
    if (node.type === 'VariableDeclarator' || /^(?:Function|Class|TSEnum)/.test(node.type))
      patterns.push((node as { id?: Node }).id);
    for (const pattern of patterns)
      for (const name of boundNames(pattern ?? null)) declared.add(name);
    if (isReference(path)) references.push(path as Path<Identifier>);
  });
  return references.filter(({ node }) => !declared.has(node.name));
}

export const freeNames = (root: Node): Set<string> =>
  new Set(freeReferences(root).map(({ node }) => node.name));

export function referencesTo(name: string, paths: Path[]): Path[] {
  return paths.filter((path) => isReference(path) && (path.node as Identifier).name === name);
}

/** A name that the text does not use yet. */
export function unusedName(wish: string, text: string): string {
  const isTaken = (name: string): boolean =>
    new RegExp(`(?<![\\w$.'"])${name.replaceAll('$', '\\$')}(?![\\w$:'"])`).test(text);
  let name = wish;
  for (let count = 2; isTaken(name); count++) name = `${wish}${count}`;
  return name;
}
