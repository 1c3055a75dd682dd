// A function that the whole suite runs on one input only.
import type { Function as FunctionNode } from '@babel/types';
import type { Problem } from '../problem.ts';
import { functionName, type AssertedCall } from '../tests/examples.ts';
import type { Evidence } from './evidence.ts';

export function singleCase(
  owner: FunctionNode,
  examples: AssertedCall[],
  evidence: Evidence,
): Problem[] {
  const { text, inputs, assertion } = examples[0]!;
  const calls = new Set(examples.map(({ call }) => call));
  if (inputs.length === 0 || examples.some((example) => example.text !== text)) return [];
  // The same text in two tests may stand for two values, and more runs mean callers unseen.
  if (
    (calls.size > 1 && inputs.includes(undefined)) ||
    evidence.runsOf(owner, 'function') !== calls.size
  )
    return [];
  const name = functionName(owner);
  const reason = `\`${name}\` is tested with one input only, \`${text}\`.`;
  const suggestion = `Add a case for \`${name}\` that has a different result, and one at an edge of its input: empty, zero or a limit.`;
  const { node } = assertion;
  return [evidence.weigh({ node, pattern: 'single-case', reason, suggestion }, [owner])];
}
