import type { Node } from '@babel/types';
import { isLoggingCall } from '../surroundings.ts';
import type { Filter } from './filter.ts';

function onlyLogs(node: Node): boolean {
  if (node.type === 'ExpressionStatement') return isLoggingCall(node.expression);
  return node.type === 'BlockStatement' && node.body.length > 0 && node.body.every(onlyLogs);
}

export const logging: Filter = () => ({
  noise: 'logging',
  reasonToIgnore({ path, effect }, { inLoggingCall }) {
    const removesCode =
      effect.kind === 'omission' || (effect.kind === 'prelude' && effect.code === 'return;');
    const isLogging = inLoggingCall || (removesCode && onlyLogs(path.node));
    return isLogging ? 'It only changes logging' : undefined;
  },
});
