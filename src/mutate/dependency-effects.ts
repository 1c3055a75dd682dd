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
 * Finds the code that decides whether, or how, a statement like `configure(options)` runs, with
 * the packages or globals that it acts on. Where a reload keeps those, an earlier run may have left
 * the statement's effect, and only a fresh process shows that a mutant there goes unnoticed.
 */
export function codeSettingUp(
  paths: Path[],
  packageBehind: (name: string) => string | undefined,
): (path: Path) => string[] {
  const whole = new Map<Node, Set<string>>();
  const enclosing = new Map<Node, Set<string>>();
  const add = (table: typeof whole, node: Node, name: string): unknown =>
    table.set(node, (table.get(node) ?? new Set<string>()).add(name));
  for (const path of paths) {
    const target = targetOf(path.node);
    const root = target && rootName(target);
    const name = root && (packageBehind(root) ?? (LASTING_GLOBALS.has(root) && root));
    if (!name) continue;
    add(whole, path.node, name);
    for (let outer = path.parent; outer; outer = outer.parent) {
      add(enclosing, outer.node, name);
      if ('test' in outer.node && outer.node.test) add(whole, outer.node.test, name);
    }
  }
  return (path) => {
    const names = new Set(enclosing.get(path.node));
    for (let at: Path | undefined = path; at && whole.size > 0; at = at.parent)
      for (const name of whole.get(at.node) ?? []) names.add(name);
    return [...names];
  };
}
