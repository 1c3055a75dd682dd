import type { Operator } from './operator.ts';

export const logicalOperator: Operator = {
  name: 'logical-operator',
  category: 'logical',
  *LogicalExpression({ operator }, site) {
    yield { ...site.swapOperator(operator === '&&' ? '||' : '&&'), stryker: 'LogicalOperator' };
  },
  *AssignmentExpression({ operator }, site) {
    if (!['&&=', '||=', '??='].includes(operator)) return;
    yield {
      ...site.swapOperator(operator === '&&=' ? '||=' : '&&='),
      stryker: 'AssignmentOperator',
    };
  },
};
