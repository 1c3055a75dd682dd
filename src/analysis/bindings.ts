// Scope analysis: which declaration each name refers to. It works on any piece of a tree, and
// knows TypeScript's enums and parameter properties.
import type { Identifier, Node } from '@babel/types';
import { isWritten } from './nodes.ts';
import { closest, isFunction, pathsIn, type Path } from './path.ts';

export interface Binding {
  id: Identifier;
  /** The declarator, function, class, import specifier or `catch` clause that introduces it. */
  holder: Node;
  isParameter: boolean;
  reads: Identifier[];
  writes: Identifier[];
}

const BLOCK =
  /^(?:Program|BlockStatement|StaticBlock|TSModuleBlock|SwitchStatement|For\w*Statement)$/;
const PATTERN = /^(?:ObjectPattern|ArrayPattern|RestElement|TSParameterProperty)$/;
const NOT_A_VARIABLE = new Set(['key', 'property', 'label', 'imported', 'exported', 'meta']);

/** False for a name that is a property, a label or the like. */
export function isVariable(path: Path): path is Path<Identifier> {
  const holder = path.parent?.node as { type: string; computed?: boolean } | undefined;
  if (path.node.type !== 'Identifier') return false;
  if (holder?.type === 'TSQualifiedName') return path.key === 'left';
  return !NOT_A_VARIABLE.has(path.key) || holder?.computed === true;
}

function isPartOfPattern({ parent, key }: Path): boolean {
  if (parent?.node.type === 'AssignmentPattern') return key === 'left';
  if (parent?.node.type === 'ObjectProperty') return key === 'value' && isPartOfPattern(parent);
  return PATTERN.test(parent?.node.type ?? '');
}

function declarationAt(path: Path<Identifier>): { binding: Binding; scope: Node } | undefined {
  const { parent, key } = closest(path, (it) => !isPartOfPattern(it))!;
  if (!parent || /^TS(?!Enum)/.test(parent.node.type)) return undefined;
  const holder = parent.node;
  const isParameter = key === 'params' || key === 'param';
  const isImport = key === 'local' && holder.type.startsWith('Import');
  if (!isParameter && !isImport && key !== 'id') return undefined;
  const declaration = parent.parent?.node;
  const isHoisted = declaration?.type === 'VariableDeclaration' && declaration.kind === 'var';
  const isScope = ({ node, parent: outer }: Path): boolean =>
    !outer || (isHoisted ? isFunction(node) : BLOCK.test(node.type));
  const isOwnScope = isParameter || holder.type.endsWith('Expression');
  const scope = isOwnScope ? holder : (closest(parent.parent, isScope)?.node ?? holder);
  return { binding: { id: path.node, holder, isParameter, reads: [], writes: [] }, scope };
}

/** `free` has the names that the code uses without declaring them. */
export function bindingsIn(root: Node): { bindings: Map<Node, Binding>; free: Set<string> } {
  const scopes = new Map<Node, Map<string, Binding>>();
  const bindings = new Map<Node, Binding>();
  const uses: Path<Identifier>[] = [];
  for (const path of pathsIn(root).filter(isVariable)) {
    const { node } = path;
    const declared = declarationAt(path);
    if (!declared) {
      uses.push(path);
      continue;
    }
    const names = scopes.get(declared.scope) ?? new Map<string, Binding>();
    // A second `var` of the same name is an assignment to the first.
    names.get(node.name)?.writes.push(node);
    if (!names.has(node.name)) scopes.set(declared.scope, names.set(node.name, declared.binding));
    bindings.set(node, names.get(node.name)!);
  }
  const free = new Set<string>();
  for (const use of uses) {
    const { name } = use.node;
    const scope = closest(use, ({ node }) => scopes.get(node)?.has(name) === true);
    const binding = scope && scopes.get(scope.node)!.get(name);
    if (binding) bindings.set(use.node, binding);
    else free.add(name);
    binding?.[isWritten(use) ? 'writes' : 'reads'].push(use.node);
  }
  return { bindings, free };
}

export const freeNames = (root: Node): Set<string> => bindingsIn(root).free;
