// Svelte's compiler accepts some code only in one exact form, which an embedded mutant would break.
import type { Node } from '@babel/types';
import { isSvelteFile } from '../../analysis/components.ts';
import { boundNames, calleeName } from '../../analysis/nodes.ts';
import { isFunction, nodesIn, type Path } from '../../analysis/path.ts';
import type { Filter } from './filter.ts';

const PLACED_RUNE = /^\$(?:state(?:\.raw)?|derived(?:\.by)?|effect(?:\.pre)?)$/;

function startsWithTrace(node: Node): boolean {
  const first = isFunction(node) && node.body.type === 'BlockStatement' && node.body.body[0];
  if (!first || first.type !== 'ExpressionStatement') return false;
  return calleeName(first.expression) === '$inspect.trace';
}

function declaresByAssignment({ node, parent }: Path): boolean {
  if (node.type !== 'ExpressionStatement' || node.expression.type !== 'AssignmentExpression')
    return false;
  const isReactive = parent?.node.type === 'LabeledStatement' && parent.node.label.name === '$';
  const { left, right, operator } = node.expression;
  const mayDeclare = isReactive && operator === '=' && boundNames(left).length > 0;
  return mayDeclare || PLACED_RUNE.test(calleeName(right));
}

export const svelteCompiler: Filter = ({ file, paths }) => {
  if (!isSvelteFile(file)) return undefined;
  const traced = new Set(paths.flatMap(({ node }) => (startsWithTrace(node) ? nodesIn(node) : [])));
  return {
    keepsAsWritten: (node) => traced.has(node),
    reasonToIgnore({ path }) {
      if (traced.has(path.node))
        return "Svelte's compiler allows no code in front of $inspect.trace()";
      if (PLACED_RUNE.test(calleeName(path.node)))
        return "Svelte's compiler allows this rune only where it stands";
      return declaresByAssignment(path)
        ? "Svelte's compiler reads this assignment as a declaration"
        : undefined;
    },
  };
};
