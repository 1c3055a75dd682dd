// Where a template's compiler goes by the form of an expression, a switch would change what it does.
import type { Node } from '@babel/types';
import { isCall, isMember, withoutTypes } from '../analysis/nodes.ts';
import { isFunction, pathsIn } from '../analysis/path.ts';
import type { Snippet } from '../analysis/templates/snippet.ts';
import type { Template } from '../analysis/templates/template.ts';
import { anchorOf } from './anchor.ts';
import type { Candidate } from './candidates.ts';

/** Vue calls a handler that is a name or a function, and runs any other. */
function handlerFormOf(root: Node | undefined): 'name' | 'function' | 'statements' {
  const node = root && withoutTypes(root);
  if (node?.type === 'Identifier' || isMember(node)) return 'name';
  return isFunction(node) ? 'function' : 'statements';
}

const namesIn = (root: Node): string[] =>
  pathsIn(root).flatMap(({ node, key, parent }) => {
    const isComputed = parent && 'computed' in parent.node && parent.node.computed;
    const isLabel = (key === 'key' || key === 'property') && !isComputed;
    return node.type === 'Identifier' && !isLabel ? [node.name] : [];
  });

/** Vue makes an object without variables once, while an instrumented one would be new on every render. */
const isConstantObject = (root: Node): boolean =>
  ['ObjectExpression', 'ArrayExpression'].includes(withoutTypes(root).type) &&
  namesIn(root).length === 0;

/** Whether the edit leaves something that the compiler accepts in the expression's place. */
export function isValid({ expression: { role }, root }: Snippet, { path }: Candidate): boolean {
  if (role === 'call')
    return anchorOf(path).node !== root || path.node.type === 'OptionalCallExpression';
  return role !== 'target' || path.node !== root;
}

/** Whether only a compile of the edited text gives the mutant's plain verdict. */
export function needsCompiling(
  template: Template,
  snippet: Snippet,
  { path, edit }: Candidate,
): boolean {
  const { root, expression } = snippet;
  if (!root) return false;
  const { role, delimiter, selectsStyles } = expression;
  if (role === 'target' || selectsStyles) return true;
  const replacesRoot = anchorOf(path).node === root;
  if (role === 'call' && replacesRoot) return true;
  if (role === 'handler') {
    const form = handlerFormOf(root);
    if (form !== 'statements') return form === 'name' || replacesRoot;
    return replacesRoot && handlerFormOf(snippet.rootAfter(edit)) !== form;
  }
  if (delimiter !== '}') return isConstantObject(root);
  if (!template.hasStaticDependencies || isFunction(root)) return false;
  // A call is no longer made again when the variable that the edit removes changes.
  const after = snippet.rootAfter(edit);
  if (!after || !pathsIn(after).some(({ node }) => isCall(node))) return false;
  const kept = namesIn(after);
  return namesIn(root).some((name) => !kept.includes(name));
}
