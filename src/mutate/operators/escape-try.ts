import type { Operator } from './operator.ts';

export const escapeTry: Operator = {
  name: 'escape-try',
  category: 'exception',
  BlockStatement: (_block, site) => site.startCatchWith('throw $error;', 'drop'),
};
