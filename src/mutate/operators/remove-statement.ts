import { isCall, withoutTypes } from '../../analysis/nodes.ts';
import { omit } from './changes.ts';
import type { Operator } from './operator.ts';

export const removeStatement: Operator = {
  name: 'remove-statement',
  category: 'deletion',
  *mutate(path) {
    if (path.node.type !== 'ExpressionStatement') return;
    let action = withoutTypes(path.node.expression);
    if (action.type === 'AwaitExpression') action = action.argument;
    if (action.type === 'UnaryExpression' && action.operator === 'void') action = action.argument;
    const removable = isCall(action)
      ? action.callee.type !== 'Super'
      : action.type === 'AssignmentExpression' ||
        action.type === 'UpdateExpression' ||
        (action.type === 'UnaryExpression' && action.operator === 'delete');
    const stryker = path.node.expression.type === 'CallExpression' ? 'CallExpression' : undefined;
    if (removable) yield { ...omit(path), stryker };
  },
};
