// Vue's and Svelte's compilers accept some code only in one exact form, which a switch would break.
import type { Node } from '@babel/types';
import { isComponent, scriptBlocksOf } from '../analysis/components.ts';
import { boundNames, dottedName, isCall, isNamed, withoutTypes } from '../analysis/nodes.ts';
import {
  contains,
  endOf,
  isFunction,
  rootPath,
  startOf,
  walk,
  type Path,
} from '../analysis/path.ts';

/** Each maps a node to the reason why its mutants cannot be embedded. */
export interface CompilerRules {
  /** Code that takes no probes either. It includes each node's descendants. */
  frozen: Map<Node, string>;
  /** Code that must keep its place, while its parts may change. */
  pinned: Map<Node, string>;
}

const SVELTE_FILE = /\.svelte(?:\.[^/.]+)*$/;
const HOISTED_VUE_MACRO = /^(?:define(?:Props|Emits|Options|Model)|withDefaults)$/;
const PLACED_RUNE = /^\$(?:state(?:\.raw)?|derived(?:\.by)?|effect(?:\.pre)?)$/;

/** Reading a plain name there can subscribe to it, so a mutant that skips the read has an effect. */
export const hasReactiveNames = (file: string): boolean =>
  isComponent(file) || SVELTE_FILE.test(file);

function calleeOf(value: Node | null | undefined): string {
  const node = value ? withoutTypes(value) : undefined;
  return (isCall(node) && dottedName(node.callee)) || '';
}

/** Vue moves these macros out of `setup`, along with their defaults and the literals they name. */
function addVueRules(file: string, source: string, paths: Path[], { frozen }: CompilerRules): void {
  const setup = scriptBlocksOf(file, source).find(({ attributes }) => attributes.has('setup'));
  if (!setup) return;
  const isInSetup = (node: Node): boolean =>
    setup.start <= startOf(node) && endOf(node) <= setup.end;
  const declarators = paths.flatMap(({ node, parent }) =>
    node.type === 'VariableDeclarator' && parent?.parent?.node.type === 'Program' && isInSetup(node)
      ? [node]
      : [],
  );
  const hoisted: Node[] = declarators.filter(({ init }) => HOISTED_VUE_MACRO.test(calleeOf(init)));
  const reason = "Vue's compiler reads it as part of a macro";
  for (const declarator of hoisted) frozen.set(declarator, reason);

  walk(rootPath(paths[0]!.node), ({ node }) => {
    if (node.type === 'ExpressionStatement' && HOISTED_VUE_MACRO.test(calleeOf(node.expression)))
      hoisted.push(node);
    return node.type === 'Program';
  });
  const isHoisted = (name: string): boolean =>
    hoisted.some((macro) => contains(macro, (node) => isNamed(node, name)));
  for (const declarator of declarators) {
    const { id, init } = declarator;
    const isLiteral = init && !contains(withoutTypes(init), ({ type }) => type === 'Identifier');
    if (isLiteral && boundNames(id).some(isHoisted)) frozen.set(declarator, reason);
  }
}

function addSvelteRules(paths: Path[], { frozen, pinned }: CompilerRules): void {
  for (const { node, parent } of paths) {
    if (PLACED_RUNE.test(calleeOf(node)))
      pinned.set(node, "Svelte's compiler allows this rune only where it stands");
    if (node.type === 'ExpressionStatement' && node.expression.type === 'AssignmentExpression') {
      const isReactive = parent?.node.type === 'LabeledStatement' && parent.node.label.name === '$';
      const { left, right, operator } = node.expression;
      const mayDeclare = isReactive && operator === '=' && boundNames(left).length > 0;
      if (mayDeclare || PLACED_RUNE.test(calleeOf(right)))
        pinned.set(node, "Svelte's compiler reads this assignment as a declaration");
    }
    const first = isFunction(node) && node.body.type === 'BlockStatement' && node.body.body[0];
    const opening = first && first.type === 'ExpressionStatement' ? first.expression : undefined;
    if (calleeOf(opening) === '$inspect.trace')
      frozen.set(node, "Svelte's compiler allows no code in front of $inspect.trace()");
  }
}

/** Expects parents before their children, starting with the program. */
export function compilerRulesOf(file: string, source: string, paths: Path[]): CompilerRules {
  const rules: CompilerRules = { frozen: new Map(), pinned: new Map() };
  if (file.endsWith('.vue')) {
    addVueRules(file, source, paths, rules);
    // Vue cuts off all that stands before this value, an opening parenthesis too.
    const exported = paths.find(({ parent }) => parent?.node.type === 'ExportDefaultDeclaration');
    if (exported) rules.pinned.set(exported.node, "Vue's compiler rewrites the default export");
  } else if (SVELTE_FILE.test(file)) addSvelteRules(paths, rules);
  if (rules.frozen.size === 0) return rules;
  for (const { node, parent } of paths) {
    const reason = parent && rules.frozen.get(parent.node);
    if (reason) rules.frozen.set(node, reason);
  }
  return rules;
}
