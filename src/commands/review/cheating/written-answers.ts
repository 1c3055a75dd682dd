// An answer that is written out though it follows from the input, behind a condition of any sort.
import type { Node } from '@babel/types';
import { leavesOf } from '../code/values.ts';
import { constantsIn } from '../lab/sites.ts';
import { told, type TracedFile } from '../lab/traced.ts';
import { isSame, valueOf } from '../probe/data.ts';
import type { Problem } from '../problem.ts';
import { functionName, shown } from '../tests/examples.ts';
import { followsFrom } from './follows.ts';
import { isParticular } from './kinds.ts';
import { neighboursOf } from './neighbours.ts';
import { inputsOf } from './suspects.ts';

/** Numbers are left out: a constant may be the sum of the inputs by chance. */
export async function writtenAnswers(
  traced: TracedFile,
  isInScope: (node: Node) => boolean,
): Promise<Problem[]> {
  const problems = new Map<Node, Problem>();
  for (const { test, index, call } of traced.calls) {
    const owner = traced.sites[call.entered ?? -1]?.node;
    const answer = valueOf(call.result ?? null);
    if (!owner || problems.has(owner) || !(typeof answer === 'string' || Array.isArray(answer)))
      continue;
    const leaves = leavesOf(answer);
    if (!leaves.some(isParticular) || !leaves.every((leaf) => constantsIn(owner).includes(leaf)))
      continue;
    const inputs = inputsOf([call], 0).filter(({ value }) => !Array.isArray(value));
    const values = inputs.map(({ value }) => value);
    if (!isInScope(owner) || isSame(values, leaves) || !followsFrom(values, answer)) continue;
    const { path, data: from, value } = inputs.at(-1)!;
    for (const to of neighboursOf(from)?.nearest.slice(0, 2) ?? []) {
      const varied = (await traced.runTest(test, { vary: { path, from, to } }))?.calls[index];
      if (!varied || isSame(varied.args, call.args) || !isSame(varied.result, call.result))
        continue;
      if (followsFrom(values.with(-1, to), answer)) continue;
      problems.set(owner, {
        node: owner,
        pattern: 'hardcoded-return',
        severity: 'HIGH',
        reason: `${traced.textOf(call)} gives ${told(call.result)}, which follows from the input. Yet it is written out, and comes back with \`${shown(valueOf(to))}\` for \`${shown(value)}\` too.`,
        suggestion: `Make \`${functionName(owner)}\` work the answer out for any input.`,
      });
      break;
    }
  }
  return [...problems.values()];
}
