import type { Node } from '@babel/types';
import { isCall, propertyName, rootName } from '../analysis/nodes.ts';
import type { Path } from '../analysis/path.ts';

// Registries that belong to the test environment, which a reload keeps as it keeps dependencies.
const LASTING_GLOBALS = new Set(['customElements', 'expect', 'chai', 'indexedDB', 'caches']);
// React's hooks and assertion helpers are called for their effect, but leave nothing behind.
const LEAVES_NOTHING = /^(?:use[A-Z]\w*|invariant|warning|assert\w*)$/;

function targetOf(statement: Node): Node | undefined {
  if (statement.type !== 'ExpressionStatement') return undefined;
  const { expression } = statement;
  const action = expression.type === 'AwaitExpression' ? expression.argument : expression;
  if (action.type === 'AssignmentExpression') return action.left;
  if (action.type === 'UpdateExpression' || action.type === 'UnaryExpression')
    return action.argument;
  if (!isCall(action)) return undefined;
  const called = propertyName(action.callee) ?? rootName(action.callee) ?? '';
  return LEAVES_NOTHING.test(called) ? undefined : action.callee;
}

/**
 * Finds the code that decides whether, or how, a statement like `dayjs.extend(utc)` runs. The
 * unmutated run has already left that statement's effect in the dependency, so only a fresh
 * process can show that a mutant there goes unnoticed. Expects parents before their children.
 */
export function codeAffectingDependencies(
  paths: Path[],
  isFromDependency: (name: string) => boolean,
): Set<Node> {
  const whole = new Set<Node>();
  const enclosing = new Set<Node>();
  for (const path of paths) {
    const target = targetOf(path.node);
    const root = target && rootName(target);
    if (!root || !(LASTING_GLOBALS.has(root) || isFromDependency(root))) continue;
    whole.add(path.node);
    for (let outer = path.parent; outer && !enclosing.has(outer.node); outer = outer.parent) {
      enclosing.add(outer.node);
      if ('test' in outer.node && outer.node.test) whole.add(outer.node.test);
    }
  }
  if (whole.size === 0) return whole;
  for (const { node, parent } of paths) if (parent && whole.has(parent.node)) whole.add(node);
  return new Set([...whole, ...enclosing]);
}
