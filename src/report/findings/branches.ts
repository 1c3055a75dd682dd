// What a surviving condition switches on and off.
import type { Node } from '@babel/types';
import { bare, isCall, isCondition } from '../../analysis/nodes.ts';
import { endOf, startOf } from '../../analysis/path.ts';
import { cached } from '../../model/memoized.ts';
import { isDetected } from '../../model/verdict.ts';
import type { Site, SpanIndex } from './sites.ts';

export const statementsOf: (node: Node) => Node[] = cached((node: Node) => {
  if (node.type === 'BlockStatement') return node.body.flatMap(statementsOf);
  return node.type === 'SwitchCase' ? node.consequent.flatMap(statementsOf) : [node];
});

/** The branch that never runs under a mutant which removes it or forces its whole condition. */
export function lostBranchOf({ mutant, path }: Site): Node | undefined {
  if (/^(?:empty-(?:branch|case)|early-return)$/.test(mutant.operator)) return path.node;
  if (mutant.operator !== 'force-condition' || !isCondition(path)) return undefined;
  const owner = path.parent?.node;
  if (owner?.type === 'IfStatement' || owner?.type === 'ConditionalExpression')
    return (mutant.replacement.includes('true') ? owner.alternate : owner.consequent) ?? undefined;
  return owner && 'body' in owner ? (owner.body as Node) : undefined;
}

export const sitesIn = (node: Node, reached: SpanIndex<Site>): Site[] => [
  ...reached.within({ start: startOf(node), end: endOf(node) }),
];

/** The tests notice when this code goes wrong, so they do look at what it gives. */
export const isChecked = (node: Node, reached: SpanIndex<Site>): boolean =>
  sitesIn(node, reached).some(({ mutant }) => isDetected(mutant.status));

/** In `() => save(a)`, another result takes the call away too. */
export const emptiesFunction = ({ mutant: { operator, replacement }, path }: Site): boolean =>
  operator === 'empty-function' ||
  operator === 'empty-arrow' ||
  (operator === 'return-value' &&
    replacement === 'null' &&
    path.key === 'body' &&
    (isCall(bare(path.node)) || path.node.type === 'AssignmentExpression'));

/** What a statement returns, throws or evaluates. Any other node stands for itself. */
export function valueOf(node: Node): Node {
  if (node.type === 'ExpressionStatement') return bare(node.expression);
  return node.type.endsWith('Statement') && 'argument' in node ? (node.argument ?? node) : node;
}
