import type { Node } from '@babel/types';
import { removesCode } from '../candidates.ts';
import { loggingCallsIn } from '../surroundings.ts';
import type { Filter } from './filter.ts';

/** Whether a statement, or each statement of a block, is a call that `logs`. */
export function onlyLogs(node: Node, logs: (call: Node) => boolean): boolean {
  if (node.type !== 'BlockStatement')
    return logs(node.type === 'ExpressionStatement' ? node.expression : node);
  return node.body.length > 0 && node.body.every((statement) => onlyLogs(statement, logs));
}

export const logging: Filter = ({ paths }) => {
  const logs = loggingCallsIn(paths);
  return {
    noise: 'logging',
    reasonToIgnore: (candidate, { inLoggingCall }) =>
      inLoggingCall || (removesCode(candidate) && onlyLogs(candidate.path.node, logs))
        ? 'It only changes logging'
        : undefined,
  };
};
