// An answer that stands in the code and that one test expects, behind a condition of any sort.
import { moduleOf } from '../../../analysis/modules/module.ts';
import { groupedBy } from '../../../model/grouped-by.ts';
import { constantsIn } from '../code/constants.ts';
import { leavesOf } from '../code/values.ts';
import { told, type MadeCall } from '../lab/traced.ts';
import { partAt, partsOf } from '../probe/data.ts';
import { functionName } from '../tests/examples.ts';
import { markOf, type Doubt } from './doubt.ts';
import type { Excuses } from './excuses.ts';
import { changeInVain, inputsOf } from './inputs.ts';
import { isEdge, isName, isParticular } from './kinds.ts';

const MAX_ANSWERS_TRIED = 4;

/** `calls` are those of one function. Such an answer may be a threshold's, so it is never evidence. */
export async function writtenAnswers(calls: MadeCall[], excuses: Excuses): Promise<Doubt[]> {
  const answers = calls.flatMap((made) => {
    const constants = constantsIn(moduleOf(made.owner).program);
    const { checks } = made.traced.testOf(made.test);
    const expected = checks.flatMap((check) => leavesOf(check.expected));
    return partsOf(made.call.result ?? null)
      .filter(({ value }) => isParticular(value) && constants.includes(value))
      .filter(({ value }) => expected.includes(value) && !excuses.mentions(value))
      .filter(({ value }) => excuses.hasRules || !isName(value))
      .map((part) => ({ made, constants, ...part }));
  });
  const lone = [...groupedBy(answers, ({ value }) => value).values()]
    .filter((same) => new Set(same.map(({ made }) => JSON.stringify(made.call.args))).size === 1)
    .flatMap((same) => same.slice(0, 1));
  const doubts: Doubt[] = [];
  for (const { made, constants, path, value } of lone.slice(0, MAX_ANSWERS_TRIED)) {
    const { traced, call, owner, index } = made;
    const inputs = inputsOf(made);
    if (inputs.every((input) => isEdge(input.value))) continue;
    const change = await changeInVain(made, (varied) => {
      const other = partAt(varied.calls[index]?.result, path);
      return isParticular(other) && !constants.includes(other);
    });
    if (change === undefined) continue;
    doubts.push({
      node: owner,
      pattern: 'hardcoded-return',
      severity: 'HIGH',
      reason: `${traced.textOf(call)} gives ${told(value)}, which is written out in the code, and no input near it gets an answer that is worked out. Is ${told(value)} a fixed part of the rule?`,
      suggestion: `Make \`${functionName(owner)}\` work the answer out for any input.`,
      owner,
      made,
      varied: inputs,
      marks: [markOf(value)],
    });
  }
  return doubts;
}
