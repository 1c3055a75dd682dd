import { isNamed } from '../../analysis/nodes.ts';
import { startCatchWith } from './changes.ts';
import type { Operator } from './operator.ts';

export const escapeTry: Operator = {
  name: 'escape-try',
  category: 'exception',
  *mutate(path, source) {
    const clause = path.parent?.node;
    if (clause?.type !== 'CatchClause' || path.key !== 'body') return;
    const [first] = clause.body.body;
    const equivalent =
      first?.type === 'ThrowStatement' &&
      clause.param?.type === 'Identifier' &&
      isNamed(first.argument, clause.param.name);
    for (const change of startCatchWith(path, source, 'throw $error;', 'drop')) {
      yield { ...change, equivalent };
    }
  },
};
