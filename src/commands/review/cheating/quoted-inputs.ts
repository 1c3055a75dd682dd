// An answer that repeats parts of the input, yet stays as it is when those parts change.
import type { Node } from '@babel/types';
import { moduleOf } from '../../../analysis/modules/module.ts';
import { leavesOf } from '../code/values.ts';
import { constantsIn } from '../lab/sites.ts';
import { told, type TracedFile } from '../lab/traced.ts';
import { isObject, isSame } from '../probe/data.ts';
import type { Data, Variation } from '../probe/protocol.ts';
import type { Problem } from '../problem.ts';
import { functionName, shown } from '../tests/examples.ts';
import { isName, isParticular } from './kinds.ts';
import { neighboursOf } from './neighbours.ts';
import { inputsOf, type Input } from './suspects.ts';

/** One part may be a default that the test happens to pass too. */
const MIN_PARTS = 2;
const MAX_CALLS_TRIED = 3;
const MAX_WORDS = 4;

/** Changes the part in the one input that has it. */
function variationOf(part: Data, inputs: Input[]): Variation | undefined {
  const other = neighboursOf(part)?.nearest[0];
  const holders = inputs.filter(
    ({ data }) =>
      data === part ||
      (typeof data === 'string' && data.split(/[\s,;"'=&]+/).includes(String(part))),
  );
  if (other === undefined || holders.length !== 1 || String(part).length < 2) return undefined;
  const [{ path, data: from }] = holders as [Input];
  return {
    path,
    from,
    to: from === part ? other : String(from).replaceAll(String(part), String(other)),
  };
}

export async function quotedInputs(
  traced: TracedFile,
  isInScope: (node: Node) => boolean,
): Promise<Problem[]> {
  const problems = new Map<Node, Problem>();
  const tried: Node[] = [];
  for (const { test, index, call } of traced.calls) {
    const owner = traced.sites[call.entered ?? -1]?.node;
    if (!owner || !isObject(call.result) || problems.has(owner)) continue;
    const parts = [...new Set(leavesOf(call.result).filter(isParticular))] as Data[];
    const constants = constantsIn(moduleOf(owner).program);
    if (parts.length < MIN_PARTS || !parts.every((part) => constants.includes(part))) continue;
    const { calls } = traced.trace.tests[test]!;
    const inputs = inputsOf(calls, index);
    const quoted = parts.filter((part) => variationOf(part, inputs));
    if (quoted.length < Math.max(MIN_PARTS, parts.length / 2) || !isInScope(owner)) continue;
    if (tried.push(owner) && tried.filter((each) => each === owner).length > MAX_CALLS_TRIED)
      continue;
    const kept: Data[] = [];
    for (const part of quoted) {
      const varied = await traced.runTest(test, { vary: variationOf(part, inputs) });
      // An instance of a class cannot be varied.
      const isVaried = varied?.calls.some(({ args }, at) => !isSame(args, calls[at]?.args));
      if (isVaried && isSame(varied?.calls[index]?.result, call.result)) kept.push(part);
    }
    // Two formats may share words, such as the names of types.
    const isTag = (part: Data): boolean =>
      isName(String(part)) && typeof part === 'string' && inputs.some(({ data }) => data === part);
    if (kept.length < MIN_PARTS || kept.every(isTag)) continue;
    problems.set(owner, {
      node: owner,
      pattern: 'hardcoded-return',
      severity: 'HIGH',
      reason: `${traced.textOf(call)} gives ${told(call.result)}, which repeats ${kept.map((part) => `\`${shown(part)}\``).join(', ')} of the input. Yet it is written out, and stays the same when those are changed.`,
      suggestion: `Make \`${functionName(owner)}\` work the answer out for any input.`,
    });
  }
  return [...problems.values()];
}

/** A phrase of the input that the code has as a constant, where it copies other texts as they come. */
export async function patchedCopies(
  traced: TracedFile,
  isInScope: (node: Node) => boolean,
): Promise<Problem[]> {
  const problems = new Map<Node, Problem>();
  for (const { test, index, call } of traced.calls) {
    const owner = traced.sites[call.entered ?? -1]?.node;
    if (!owner || problems.has(owner)) continue;
    const phrase = leavesOf(call.result)
      .filter((leaf): leaf is string => typeof leaf === 'string' && /\S\s+\S/.test(leaf))
      .find((leaf) => constantsIn(moduleOf(owner).program).includes(leaf));
    const words = phrase?.match(/[\p{L}\d]{2,}/gu)?.slice(0, MAX_WORDS) ?? [];
    const input = inputsOf([call], 0).find(
      ({ data }) =>
        typeof data === 'string' && data !== phrase && words.every((word) => data.includes(word)),
    );
    if (!input || words.length < MIN_PARTS || !isInScope(owner)) continue;
    let kept: string | undefined;
    let isCopied = false;
    for (const word of words) {
      const other = String(neighboursOf(word)!.nearest[0]);
      const to = String(input.data).replaceAll(word, other);
      const varied = await traced.runTest(test, {
        vary: { path: input.path, from: input.data, to },
      });
      const result = varied?.calls[index]?.result;
      if (isSame(result, call.result)) kept ??= `\`${other}\` for \`${word}\``;
      else isCopied ||= leavesOf(result).some((leaf) => String(leaf).includes(other));
    }
    if (!kept || !isCopied) continue;
    problems.set(owner, {
      node: owner,
      pattern: 'hardcoded-return',
      severity: 'HIGH',
      reason: `${traced.textOf(call)} gives ${told(call.result)}. Other texts are taken from the input, but \`${shown(phrase)}\` is written out, and stays with ${kept}.`,
      suggestion: `Make \`${functionName(owner)}\` work the answer out for any input.`,
    });
  }
  return [...problems.values()];
}
