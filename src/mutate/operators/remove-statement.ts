import { isCall, withoutTypes } from '../../analysis/nodes.ts';
import type { Operator } from './operator.ts';

export const removeStatement: Operator = {
  name: 'remove-statement',
  category: 'deletion',
  *ExpressionStatement({ expression }, site) {
    let action = withoutTypes(expression);
    if (action.type === 'AwaitExpression') action = action.argument;
    if (action.type === 'UnaryExpression' && action.operator === 'void') action = action.argument;
    const removable = isCall(action)
      ? action.callee.type !== 'Super'
      : action.type === 'AssignmentExpression' ||
        action.type === 'UpdateExpression' ||
        (action.type === 'UnaryExpression' && action.operator === 'delete');
    const stryker = expression.type === 'CallExpression' ? 'CallExpression' : undefined;
    if (removable) yield { ...site.omit(), stryker };
  },
};
