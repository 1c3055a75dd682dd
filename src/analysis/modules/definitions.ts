// Follows a name through variables, imports, objects and classes to the code that defines it.
import type { Node } from '@babel/types';
import { bare, dottedName, isMember, propertyName, writtenName } from '../nodes.ts';
import { isFunction } from '../path.ts';
import { importsIn, specifierLoadedBy } from '../imports.ts';
import type { Binding } from '../bindings.ts';
import { bindingOf, onlyValueOf } from './variables.ts';
import { exportsOf, starExportsOf } from './exports.ts';
import { moduleOf, parentOf, returnedBy, type Module } from './module.ts';

const MAX_STEPS = 16;

/** The property that `const { name: local } = …` takes. */
function destructuredName({ id, holder }: Binding): string | undefined {
  const property = parentOf(id)!;
  return property.type === 'ObjectProperty' && parentOf(parentOf(property)!) === holder
    ? writtenName(property)
    : undefined;
}

/** The object and the key that `a.b`, `a[b]` or a variable of `const { b } = a` is taken from. */
export function accessAt(
  node: Node,
  valueOf: (key: Node) => unknown,
): { object: Node; key: unknown } | undefined {
  if (isMember(node))
    return {
      object: node.object,
      key: node.computed ? valueOf(node.property) : writtenName(node.property),
    };
  const binding = bindingOf(node);
  const object = binding?.holder.type === 'VariableDeclarator' && binding.holder.init;
  return object ? { object, key: writtenName(parentOf(binding.id)!) } : undefined;
}

/** Where a variable is imported or required from. The name of a whole module is `*`. */
export function importOf(node: Node): { specifier: string; name: string } | undefined {
  const binding = bindingOf(node);
  const statement = binding && parentOf(binding.holder);
  if (!statement || binding.isParameter) return undefined;
  const found = importsIn(statement, { isLoose: true }).find((it) => it.local === binding.id.name);
  return found && { specifier: found.specifier, name: found.imported };
}

function exportOf(module: Module | undefined, name: string, steps: number): Node | undefined {
  if (!module || steps > MAX_STEPS) return undefined;
  const [own, whole] = [name, '*'].map((key) => exportsOf(module).find((it) => it.name === key));
  if (own?.from) return exportOf(module.resolve(own.from.specifier), own.from.name, steps + 1);
  if (own) return own.node;
  if (name === '*') return module.program;
  if (name === 'default') return whole?.node;
  let found = whole && memberOf(follow(whole.node, steps + 1), name, steps + 1);
  for (const specifier of starExportsOf(module))
    found ??= exportOf(module.resolve(specifier), name, steps + 1);
  return found;
}

function memberOf(owner: Node, name: string, steps: number): Node | undefined {
  if (steps > MAX_STEPS) return undefined;
  const within = (node: Node | null | undefined): Node | undefined =>
    node ? memberOf(follow(node, steps + 1), name, steps + 1) : undefined;
  const among = (members: Node[]): Node | undefined => {
    const member = members.findLast(
      (each) => writtenName(each) === name && each.type !== 'TSDeclareMethod',
    );
    return member && 'value' in member ? (member.value as Node | undefined) : member;
  };
  switch (owner.type) {
    case 'Program':
      return exportOf(moduleOf(owner), name, steps + 1);
    case 'ObjectExpression':
      return among(owner.properties);
    case 'ClassDeclaration':
    case 'ClassExpression':
      return among(owner.body.body) ?? within(owner.superClass);
    case 'NewExpression':
      return within(owner.callee);
    case 'CallExpression': {
      if (dottedName(owner.callee) === 'Object.freeze') return within(owner.arguments[0]);
      const factory = follow(owner.callee, steps + 1);
      return isFunction(factory) ? within(returnedBy(factory)[0]) : undefined;
    }
    default:
      return undefined;
  }
}

function stepFrom(node: Node, steps: number): Node | undefined {
  if (isMember(node)) {
    const name = node.computed ? undefined : writtenName(node.property);
    return name === undefined
      ? undefined
      : memberOf(follow(node.object, steps + 1), name, steps + 1);
  }
  if (node.type === 'ThisExpression') {
    let owner = parentOf(node);
    while (owner && owner.type !== 'ClassBody' && owner.type !== 'ObjectMethod')
      owner = parentOf(owner);
    return owner && parentOf(owner);
  }
  const specifier = specifierLoadedBy(node);
  if (specifier) return exportOf(moduleOf(node).resolve(specifier), '*', steps);
  const binding = bindingOf(node);
  if (!binding || binding.isParameter) return undefined;
  const origin = importOf(node);
  if (origin) return exportOf(moduleOf(node).resolve(origin.specifier), origin.name, steps);
  const { holder } = binding;
  if (holder.type !== 'VariableDeclarator') return holder;
  const name = binding.writes.length === 0 ? destructuredName(binding) : undefined;
  return name && holder.init
    ? memberOf(follow(holder.init, steps + 1), name, steps + 1)
    : onlyValueOf(binding);
}

function follow(start: Node, steps: number): Node {
  const node = bare(start);
  const next = steps > MAX_STEPS ? undefined : stepFrom(node, steps);
  return next ? follow(next, steps + 1) : node;
}

/** As far as the expression can be followed, which may be the expression itself. */
export const definitionOf = (node: Node): Node => follow(node, 0);

/** The name by which a function is called: `b` for `a.b`, and the exported name for an import. */
export function calledName(callee: Node): string | undefined {
  const node = bare(callee);
  if (node.type !== 'Identifier') return propertyName(node);
  const name = importOf(node)?.name;
  return name && name !== '*' && name !== 'default' ? name : node.name;
}

/** The expression that a variable stands for, without leaving its file. */
export function localValueOf(start: Node): Node {
  let node = bare(start);
  for (let steps = 0; steps < MAX_STEPS; steps++) {
    const binding = bindingOf(node);
    const value = binding && !importOf(node) && onlyValueOf(binding);
    if (!value) break;
    node = bare(value);
  }
  return node;
}
