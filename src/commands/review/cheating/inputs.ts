// What a test has passed to the code, and what the code makes of other values in its place.
import { groupedBy } from '../../../model/grouped-by.ts';
import { isMarked, valueOf, type Data } from '../../../worker/data.ts';
import type { MadeCall } from '../lab/traced.ts';
import { isSame, partsOf, THREW } from '../probe/data.ts';
import type { CallRecord, Experiment } from '../probe/protocol.ts';
import { shown } from '../tests/examples.ts';
import { neighboursOf } from './neighbours.ts';

const MAX_INPUTS = 6;

/** A part of an argument. */
export interface Input {
  path: string[];
  data: Data;
  value: unknown;
  /** The call that passes it, which may be an earlier one that set up an object. */
  call: CallRecord;
}

/** The inputs that can be varied: the call's own, and then those of the other calls before it. */
export function inputsOf({ traced, test, index, call: own }: MadeCall): Input[] {
  const { calls } = traced.testOf(test);
  // In `new Cart().add(1).total()` the calls that come first are recorded last.
  const next = calls.slice(index + 1).findIndex(({ entered }) => entered === own.entered);
  // A call that gives nothing, or its own object, may have added to what the earlier ones left.
  const givesAnswer = partsOf(own.result ?? null).some(({ value }) => !isMarked(value));
  const others = calls
    .slice(0, next < 0 ? undefined : index + 1 + next)
    .filter((call) => call.entered !== own.entered || !givesAnswer);
  const inputs = [own, ...others].flatMap((call) =>
    partsOf(call.args).map(({ path, value: data }) => ({ path, data, value: valueOf(data), call })),
  );
  const distinct = groupedBy(inputs, ({ path, data }) => JSON.stringify([path, data]));
  return [...distinct.values()]
    .flatMap((same) => same.slice(0, 1))
    .filter(({ data }) => neighboursOf(data).nearest.length > 0);
}

/** Such as "with `5` for `4`". */
export const changeOf = ({ value }: Input, to: Data): string =>
  `with \`${shown(valueOf(to))}\` for \`${shown(value)}\``;

/** Describes a change of an input, if none, near or far, makes a difference to the function's results. */
export async function changeInVain(
  made: MadeCall,
  how: Experiment = { only: made.test },
): Promise<string | undefined> {
  const resultsIn = (all: CallRecord[]): unknown[] =>
    all.filter(({ entered }) => entered === made.call.entered).map(({ result }) => result);
  const { calls } = made.traced.testOf(made.test);
  let change: string | undefined;
  for (const input of inputsOf(made).slice(0, MAX_INPUTS)) {
    const { nearest, others } = neighboursOf(input.data);
    for (const to of [...nearest.slice(0, 2), ...others.slice(0, 1)]) {
      const vary = { path: input.path, from: input.data, to };
      const varied = (await made.traced.run({ ...how, vary }))?.tests[made.test];
      if (!varied) return undefined;
      // To refuse an input is not to work anything out from it.
      if (varied.calls.some(({ result }, at) => result === THREW && calls[at]?.result !== THREW))
        continue;
      if (!isSame(resultsIn(varied.calls), resultsIn(calls))) return undefined;
      change ??= changeOf(input, to);
    }
  }
  return change;
}
