// Names a mutant by its place in the syntax tree. Lines, quotes, parentheses, comments, types and
// the statements around it play no part here, unlike in the mutant's id.
import { hash } from 'node:crypto';
import type { Node } from '@babel/types';
import { isTypeWrapper, writtenName } from '../../analysis/nodes.ts';
import { closest, isFunction, rootPath, walk, type Path } from '../../analysis/path.ts';
import { cached } from '../../model/memoized.ts';
import { declaredName } from '../../mutate/surroundings.ts';

export interface Identity {
  /** Says what is changed, and how. Copies of a statement share it. */
  code: string;
  /** Tells such copies apart, by what lies around and before them. */
  context: string;
}

const STATEMENT = /(?:Statement|Declaration)$|^(?:SwitchCase|CatchClause|StaticBlock|Program)$/;
/** The lists whose items are edited one by one, as statements are. */
const LISTS = /^(?:properties|elements|attributes|children|declarations|members|params|body)$/;
const TYPES = ['typeAnnotation', 'returnType', 'typeParameters', 'typeArguments', 'decorators'];
const TRAITS = ['name', 'value', 'operator', 'pattern', 'computed', 'optional', 'prefix'];

const hex = (parts: unknown[], length: number): string =>
  hash('sha1', parts.join('\n')).slice(0, length);

const siblingsOf = ({ parent, key }: Path): Node[] | undefined => {
  const holder: unknown = parent?.node[key as keyof Node];
  return Array.isArray(holder) ? (holder as Node[]) : undefined;
};
const isStatement = ({ node }: Path): boolean => STATEMENT.test(node.type);
const isItem = (path: Path): boolean => LISTS.test(path.key) && siblingsOf(path) !== undefined;
const isNamedFunction = (path: Path): boolean =>
  isFunction(path.node) && declaredName(path) !== undefined;

/** A unit is a piece that a person changes without changing its neighbours. */
const isUnit = (path: Path): boolean =>
  !path.parent ||
  isNamedFunction(path) ||
  isItem(path) ||
  (isStatement(path) && path.node.type !== 'BlockStatement');

function tokenOf({ node, key, parent }: Path): string {
  if (parent && key === 'key') return `key ${writtenName(parent.node) ?? node.type}`;
  if (isFunction(node)) return 'function';
  // A formatter rewrites JSX text, and the CSS or GraphQL in a tagged template.
  if (node.type === 'JSXText' || (key === 'quasis' && parent?.key === 'quasi')) return node.type;
  if (node.type === 'TemplateElement') return `${node.value.cooked}`;
  const traits = TRAITS.map((name): unknown => node[name as keyof Node]);
  return JSON.stringify([node.type, ...traits.filter((trait) => typeof trait !== 'object')]);
}

/** The code of a node, without the parts that `isLeftOut` names. */
function shapeOf(root: Node, isLeftOut: (path: Path) => boolean): string {
  const tokens: string[] = [];
  walk(rootPath(root), (path) => {
    const { node, key, parent } = path;
    const isSignature = isFunction(parent?.node) && key !== 'body';
    if (parent && (isSignature || TYPES.includes(key) || isLeftOut(path))) return false;
    if (!isTypeWrapper(node)) tokens.push(tokenOf(path));
    return true;
  });
  return hex(tokens, 16);
}

const headOf = cached((node: Node) => shapeOf(node, (path) => isStatement(path) || isItem(path)));
const wholeOf = cached((node: Node) =>
  shapeOf(node, (path) => isStatement(path) || path.key === 'children'),
);

function routeTo(target: Path, unit: Path): string[] {
  const steps: string[] = [];
  for (let path = target; path !== unit && path.parent; path = path.parent) {
    if (!isTypeWrapper(path.parent.node))
      steps.push(`${path.key}${siblingsOf(path)?.indexOf(path.node) ?? ''}`);
  }
  return steps;
}

function contextOf(unit: Path): string[] {
  const parts = [wholeOf(unit.node)];
  if (isNamedFunction(unit)) return parts;
  const siblings = (isStatement(unit) && siblingsOf(unit)) || [];
  const previous = siblings.slice(0, siblings.indexOf(unit.node)).findLast(hasCode);
  parts.push(previous ? headOf(previous) : '');
  for (let path = unit; path.parent && !isNamedFunction(path.parent); path = path.parent) {
    if (['consequent', 'alternate', 'handler', 'finalizer'].includes(path.key))
      parts.push(path.key);
    if (isUnit(path.parent)) parts.push(headOf(path.parent.node));
  }
  return parts;
}

const hasCode = ({ type }: Node): boolean => type !== 'EmptyStatement';

/** `change` tells the mutants of one node apart. */
export function identityOf(
  path: Path,
  change: string,
  unit = closest(path, isUnit) ?? path,
): Identity {
  return {
    code: hex([headOf(unit.node), routeTo(path, unit), change], 8),
    context: hex(contextOf(unit), 4),
  };
}
