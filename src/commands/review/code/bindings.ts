// Which declaration each name in a module refers to.
import type { Identifier, Node } from '@babel/types';
import { isWritten } from '../../../analysis/nodes.ts';
import { isFunction } from '../../../analysis/path.ts';
import { ancestorsOf, cached, keyOf, moduleOf, parentOf, pathOf, type Module } from './module.ts';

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

function isPartOfPattern(node: Node): boolean {
  const parent = parentOf(node)!;
  if (parent.type === 'AssignmentPattern') return keyOf(node) === 'left';
  if (parent.type === 'ObjectProperty') return keyOf(node) === 'value' && isPartOfPattern(parent);
  return PATTERN.test(parent.type);
}

function declarationOf(id: Identifier): { binding: Binding; scope: Node } | undefined {
  let pattern: Node = id;
  while (isPartOfPattern(pattern)) pattern = parentOf(pattern)!;
  const [holder, key] = [parentOf(pattern)!, keyOf(pattern)];
  const isParameter = key === 'params' || key === 'param';
  const isImport = key === 'local' && holder.type.startsWith('Import');
  if (!isParameter && !isImport && key !== 'id') return undefined;
  if (/^TS(?!Enum)/.test(holder.type)) return undefined;
  const declaration = parentOf(holder);
  const isHoisted = declaration?.type === 'VariableDeclaration' && declaration.kind === 'var';
  const scope =
    isParameter || holder.type.endsWith('Expression')
      ? holder
      : ancestorsOf(holder).find((outer) =>
          isHoisted ? isFunction(outer) || outer.type === 'Program' : BLOCK.test(outer.type),
        )!;
  return { binding: { id, holder, isParameter, reads: [], writes: [] }, scope };
}

function isVariable(id: Identifier): boolean {
  const parent = parentOf(id)!;
  return !NOT_A_VARIABLE.has(keyOf(id)) || ('computed' in parent && parent.computed === true);
}

const bindingsIn = cached((module: Module): Map<Node, Binding> => {
  const scopes = new Map<Node, Map<string, Binding>>();
  const bindings = new Map<Node, Binding>();
  const uses: Identifier[] = [];
  for (const node of module.nodes) {
    if (node.type !== 'Identifier' || !isVariable(node)) continue;
    const declared = declarationOf(node);
    if (!declared) {
      uses.push(node);
      continue;
    }
    const names = scopes.get(declared.scope) ?? new Map<string, Binding>();
    // A second `var` of the same name is an assignment to the first.
    names.get(node.name)?.writes.push(node);
    if (!names.has(node.name)) scopes.set(declared.scope, names.set(node.name, declared.binding));
    bindings.set(node, names.get(node.name)!);
  }
  for (const use of uses) {
    let binding: Binding | undefined;
    for (let path = pathOf(use).parent; path && !binding; path = path.parent)
      binding = scopes.get(path.node)?.get(use.name);
    if (!binding) continue;
    bindings.set(use, binding);
    (isWritten(pathOf(use)) ? binding.writes : binding.reads).push(use);
  }
  return bindings;
});

/** Undefined for a global, and for anything that is not a variable. */
export const bindingOf = (node: Node): Binding | undefined =>
  node.type === 'Identifier' ? bindingsIn(moduleOf(node)).get(node) : undefined;

/** The only expression that a variable is ever given, in its declaration or by one assignment. */
export function onlyValueOf({ id, holder, writes }: Binding): Node | undefined {
  if (holder.type !== 'VariableDeclarator' || holder.id !== id) return undefined;
  if (holder.init) return writes.length === 0 ? holder.init : undefined;
  const assignment = writes.length === 1 ? parentOf(writes[0]!) : undefined;
  return assignment?.type === 'AssignmentExpression' && assignment.operator === '='
    ? assignment.right
    : undefined;
}
