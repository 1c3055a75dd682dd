import type { Node } from '@babel/types';
import { isNumber, isWritten, propertyName } from '../../analysis/nodes.ts';
import { precedenceOfOperator } from '../../analysis/precedence.ts';
import { textOf } from '../../analysis/text.ts';
import { replace, replaceWithPart } from './changes.ts';
import type { Operator } from './operator.ts';

const isLastIndex = (node: Node | undefined): boolean =>
  node?.type === 'BinaryExpression' &&
  node.operator === '-' &&
  propertyName(node.left) === 'length' &&
  isNumber(node.right, 1);

export const lengthOffset: Operator = {
  name: 'length-offset',
  category: 'boundary',
  *mutate(path, source) {
    const { node } = path;
    if (node.type === 'BinaryExpression' && isLastIndex(node)) {
      yield replaceWithPart(path, source, node.left);
    } else if (propertyName(node) === 'length') {
      const isUsedAsObject = ['object', 'callee', 'tag'].includes(path.key);
      if (isUsedAsObject || isWritten(path) || isLastIndex(path.parent?.node)) return;
      yield replace(path, source, `${textOf(source, node)} - 1`, precedenceOfOperator('-'));
    }
  },
};
