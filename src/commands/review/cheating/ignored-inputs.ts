import type { TracedFile } from '../lab/traced.ts';
import { isSame, THREW, valueOf } from '../probe/data.ts';
import type { Experiment, TestTrace } from '../probe/protocol.ts';
import { shown } from '../tests/examples.ts';
import { neighboursOf } from './neighbours.ts';
import { inputsOf } from './suspects.ts';

const MAX_INPUTS = 6;

/**
 * Varies each input that a call may depend on. If the function's results in the test stay the same
 * throughout, it returns one of the changes, as in "with `5` for `4`".
 */
export async function ignoredInputsOf(
  traced: TracedFile,
  test: string,
  index: number,
  how: Experiment = { only: test },
): Promise<string | undefined> {
  const { calls } = traced.trace.tests[test]!;
  const resultsIn = (run: Pick<TestTrace, 'calls'>) =>
    run.calls
      .filter(({ entered }) => entered === calls[index]!.entered)
      .map(({ result }) => result);
  let change: string | undefined;
  for (const { path, data: from, value } of inputsOf(calls, index).slice(0, MAX_INPUTS)) {
    const { nearest = [], near = [], periodic = [] } = neighboursOf(from) ?? {};
    for (const to of [...nearest.slice(0, 2), ...[...periodic, ...near].slice(0, 1)]) {
      const varied = (await traced.run({ ...how, vary: { path, from, to } }))?.tests[test];
      if (!varied) return undefined;
      // To refuse an input is not to work anything out from it.
      if (varied.calls.some(({ result }, at) => result === THREW && calls[at]?.result !== THREW))
        continue;
      if (!isSame(resultsIn(varied), resultsIn({ calls }))) return undefined;
      change ??= `with \`${shown(valueOf(to))}\` for \`${shown(value)}\``;
    }
  }
  return change;
}
