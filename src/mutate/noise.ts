import type { Node } from '@babel/types';
import type { NoiseKind } from '../model/mutant.ts';
import type { Change } from './operators/operator.ts';
import { isString } from '../analysis/nodes.ts';
import { textOf } from '../analysis/text.ts';
import { isLoggingCall, type Surroundings } from './surroundings.ts';

const BUILT_IN_ERROR = /^(?:Type|Range|Syntax|Reference|URI|Eval)?Error$/;

export const NOISE_REASONS: Record<NoiseKind, string> = {
  logging: 'It only changes logging',
  'error-message': 'It only changes the wording of an error message',
  equivalent: 'It provably changes nothing',
};

function onlyLogs(node: Node): boolean {
  if (node.type === 'ExpressionStatement') return isLoggingCall(node.expression);
  return node.type === 'BlockStatement' && node.body.length > 0 && node.body.every(onlyLogs);
}

export function noiseKindOf(
  { path: { node }, effect, equivalent }: Change,
  { inLoggingCall, errorClass }: Surroundings,
  source: string,
): NoiseKind | undefined {
  if (equivalent) return 'equivalent';
  const removesCode =
    effect.kind === 'omission' || (effect.kind === 'prelude' && effect.code === 'return;');
  if (inLoggingCall || (removesCode && onlyLogs(node))) return 'logging';
  // A class of the project's own may take a code, such as "NOT_FOUND", in place of a message.
  if (errorClass && isString(node)) {
    if (BUILT_IN_ERROR.test(errorClass) || /\s/.test(textOf(source, node))) return 'error-message';
  }
  return undefined;
}
