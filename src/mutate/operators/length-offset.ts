import type { Node } from '@babel/types';
import { isNumber, isWritten, propertyName } from '../../analysis/nodes.ts';
import { precedenceOfOperator } from '../../analysis/precedence.ts';
import type { Operator } from './operator.ts';

const isLastIndex = (node: Node | undefined): boolean =>
  node?.type === 'BinaryExpression' &&
  node.operator === '-' &&
  propertyName(node.left) === 'length' &&
  isNumber(node.right, 1);

export const lengthOffset: Operator = {
  name: 'length-offset',
  category: 'boundary',
  *anyNode(node, site) {
    if (node.type === 'BinaryExpression' && isLastIndex(node))
      yield site.replaceWithPart(node.left);
    if (propertyName(node) !== 'length') return;
    const isUsedAsObject = ['object', 'callee', 'tag'].includes(site.path.key);
    if (isUsedAsObject || isWritten(site.path) || isLastIndex(site.parent)) return;
    yield site.replace(`${site.textOf(node)} - 1`, precedenceOfOperator('-'));
  },
};
