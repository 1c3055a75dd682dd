// A number that the tests pass, and that makes no difference to anything that they assert.
import { groupedBy } from '../../../model/grouped-by.ts';
import type { MadeCall } from '../lab/traced.ts';
import { isSame, THREW } from '../probe/data.ts';
import { doubtOn, type Doubt } from './doubt.ts';
import { inputsOf, type Input } from './inputs.ts';

const MAX_CALLS_TRIED = 8;
const MAX_VALUES_TRIED = 12;

/** `tested` are the numbers that the tests pass in the same place, and so lie around any limit. */
async function matters(
  { traced, test, index }: MadeCall,
  { path, data: from }: Input,
  tested: number[],
): Promise<boolean> {
  const { checks } = traced.testOf(test);
  const subjectsOf = (all: typeof checks): unknown[] => all.map(({ subject }) => subject);
  for (const to of new Set([3 * Number(from) + 7, 0, ...tested])) {
    const varied = await traced.runTest(test, { vary: { path, from, to } });
    if (!varied) return true;
    // To refuse an odd input is not to work anything out from it.
    const isRefused = varied.calls[index]?.result === THREW && !tested.includes(to);
    if (!isRefused && !isSame(subjectsOf(varied.checks), subjectsOf(checks))) return true;
  }
  return false;
}

/** `calls` are those of one function. The tests may just be too few, so this is never evidence. */
export async function idleArguments(calls: MadeCall[]): Promise<Doubt[]> {
  const numbers = calls.flatMap((made) =>
    inputsOf(made)
      .filter(
        ({ call, path, data }) =>
          call === made.call && path.length === 1 && typeof data === 'number',
      )
      .map((input) => ({ made, input })),
  );
  const doubts: Doubt[] = [];
  for (const [position, all] of groupedBy(numbers, ({ input }) => Number(input.path[0]))) {
    const tried = all.filter(({ made }) => made.call.result !== THREW).slice(-MAX_CALLS_TRIED);
    const tested = all.slice(0, MAX_VALUES_TRIED).map(({ input }) => Number(input.data));
    let isIdle = tried.length > 1;
    for (const { made, input } of tried) isIdle &&= !(await matters(made, input, tested));
    const reason = `passes its test whatever number argument ${position + 1} is, and so do the other calls. Is that argument meant to be ignored?`;
    for (const { made, input } of isIdle ? tried : [])
      doubts.push({
        ...doubtOn(made, reason, ['argument', position]),
        pattern: 'stub',
        varied: [input],
      });
  }
  return doubts;
}
