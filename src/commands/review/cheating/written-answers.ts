// An answer that stands in the code and that one test expects, behind a condition of any sort.
import { moduleOf } from '../../../analysis/modules/module.ts';
import { groupedBy } from '../../../model/grouped-by.ts';
import { constantsIn } from '../code/constants.ts';
import { leavesOf } from '../code/values.ts';
import { told, type MadeCall } from '../lab/traced.ts';
import { partAt, partsOf } from '../probe/data.ts';
import { doubtOn, type Doubt } from './doubt.ts';
import type { Excuses } from './excuses.ts';
import { changeInVain, inputsOf } from './inputs.ts';
import { isEdge, isName, isParticular } from './kinds.ts';

const MAX_ANSWERS_TRIED = 4;

/** What the assertions right after a call find and expect. A getter or an iterator gives it too. */
function answersAfter(made: MadeCall) {
  const { traced, test, index } = made;
  const next = traced.calls.find((other) => other.test === test && other.index > index);
  return [...traced.testOf(test).checks.entries()]
    .filter(([, { after }]) => after > index && after <= (next?.index ?? Infinity))
    .flatMap(([check, { subject, expected }]) =>
      partsOf(subject)
        .filter(({ value }) => isParticular(value) && leavesOf(expected).includes(value))
        .map((part) => ({ made, check, ...part })),
    );
}

/** `calls` are those of one function. Such an answer may be a threshold's, so it is never evidence. */
export async function writtenAnswers(calls: MadeCall[], excuses: Excuses): Promise<Doubt[]> {
  const constants = calls[0] ? constantsIn(moduleOf(calls[0].owner).program) : [];
  const isWritten = (value: unknown): boolean =>
    constants.some(
      (it) =>
        it === value ||
        (isName(value) &&
          String(it)
            .split(/[=&,;|]/)
            .includes(String(value))),
    );
  const answers = calls
    .flatMap(answersAfter)
    .filter(({ value }) => isWritten(value) && !excuses.mentions(value))
    .filter(({ value }) => excuses.hasRules || !isName(value));
  const lone = [...groupedBy(answers, ({ value }) => value).values()]
    .filter((same) => new Set(same.map(({ made }) => JSON.stringify(made.call.args))).size === 1)
    .flatMap((same) => same.slice(0, 1))
    .filter(({ made }) => !inputsOf(made).every(({ value }) => isEdge(value)))
    .filter(({ made, value }) => !inputsOf(made).some(({ data }) => data === value));
  const doubts: Doubt[] = [];
  for (const { made, check, path, value } of lone.slice(0, MAX_ANSWERS_TRIED)) {
    // A number may stand in the code by chance, which shows when the next ones are worked out.
    const change =
      typeof value === 'string' ||
      (await changeInVain(made, (varied) => {
        const other = partAt(varied.checks[check]?.subject, path);
        return isParticular(other) && !constants.includes(other);
      }));
    const reason = `leads to ${told(value)}, which is written out in the code. Is ${told(value)} a fixed part of the rule?`;
    if (change) doubts.push(doubtOn(made, reason, value));
  }
  return doubts;
}
