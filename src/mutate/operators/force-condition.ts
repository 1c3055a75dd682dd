import { isComparison, isCondition, isConditionalLoop } from '../../analysis/nodes.ts';
import type { Path } from '../../analysis/path.ts';
import type { Operator } from './operator.ts';

const isBooleanOperation = ({ node }: Path): boolean =>
  isComparison(node) || (node.type === 'LogicalExpression' && node.operator !== '??');

function forcedValues(path: Path): boolean[] {
  const parent = path.parent?.node;
  if (isCondition(path)) return isConditionalLoop(parent) ? [false] : [true, false];
  if (!isBooleanOperation(path)) return [];
  // The other value would decide the whole `&&` or `||`, which is forced on its own.
  if (parent?.type !== 'LogicalExpression' || parent.operator === '??') return [true, false];
  return [parent.operator === '&&'];
}

export const forceCondition: Operator = {
  name: 'force-condition',
  category: 'conditional',
  *anyNode(_node, site) {
    const isPlainTernaryTest =
      site.parent?.type === 'ConditionalExpression' && !isBooleanOperation(site.path);
    const stryker = isPlainTernaryTest ? undefined : 'ConditionalExpression';
    for (const value of forcedValues(site.path)) yield { ...site.replace(String(value)), stryker };
  },
};
