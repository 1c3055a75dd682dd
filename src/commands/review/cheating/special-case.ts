// The experiments on one suspect: is the site needed, which inputs reach it, and what do others get?
import { isObject, isSame, partsOf, THREW } from '../probe/data.ts';
import type { Data, Experiment, TestTrace } from '../probe/protocol.ts';
import { nodesIn } from '../../../analysis/path.ts';
import { isOpaque, type Break } from '../lab/traced.ts';
import { neighboursOf } from './neighbours.ts';
import { outermostFunctionOf, type Input, type Suspect } from './suspects.ts';

const MAX_INPUTS = 10;
const MAX_PINS_STUDIED = 3;
const MAX_PERIODS = 5;

/** One varied run, with the site bypassed. */
export interface Sample {
  input: Input;
  to: Data;
  /** It would have taken the site too. */
  reaches: boolean;
  /** It finds another entry of the table. */
  isListed: boolean;
  answer: Data;
}

/** An input that cannot change without missing the site. Of a text or an array, it may be a part. */
export interface Pin {
  input: Input;
  extent: 'whole' | 'part' | 'length';
}

export interface SpecialCase {
  suspect: Suspect;
  broken: Break;
  answer: Data;
  /** What the rest of the code makes of the same input. */
  general: Data;
  pins: Pin[];
  samples: Sample[];
  /** The answer stays the same when an input that is no pin changes. */
  isFixed: boolean;
}

/** Of two objects that differ in one place, the way to it. */
function differenceOf(a: Data, b: Data): string[] {
  if (!isObject(a) || !isObject(b) || Array.isArray(a)) return [];
  const keys = Object.keys({ ...a, ...b }).filter((key) => !isSame(a[key], (b as typeof a)[key]));
  const [key] = keys;
  return keys.length === 1 && key! in a
    ? [key!, ...differenceOf(a[key!]!, (b as typeof a)[key!] ?? null)]
    : [];
}

/** The answer is the call's result where that is plain and changes, or else what is asserted. */
function readerOf(suspect: Suspect, broken: Break, bypassed: TestTrace): (run: TestTrace) => Data {
  const { result } = suspect.call;
  const isResult =
    !isOpaque(result) &&
    partsOf(result!).length > 0 &&
    !isSame(result, bypassed.calls[suspect.index]?.result);
  const whole = (run: TestTrace): Data => {
    const data = isResult ? run.calls[suspect.index]?.result : run.checks[broken.index]?.subject;
    return data === undefined ? THREW : data;
  };
  const path = differenceOf(whole(suspect.traced.trace.tests[suspect.test]!), whole(bypassed));
  return (run) =>
    path.reduce((part, key) => (isObject(part) ? (part[key] ?? null) : part), whole(run));
}

function extentOf({ data }: Input, [last, first, longer]: boolean[]): Pin['extent'] | undefined {
  if (longer === undefined) {
    if (last || first) return undefined;
    return Array.isArray(data) ? 'length' : 'whole';
  }
  if (last && first) return longer ? undefined : 'length';
  return last || first || longer ? 'part' : 'whole';
}

/** Undefined if no assertion needs the site, or if the test does not run alike twice. */
export async function examine(suspect: Suspect): Promise<SpecialCase | undefined> {
  const { traced, test, index, id, call } = suspect;
  const reaches = (run: TestTrace): boolean => {
    const keys = run.calls[index]?.hits[id];
    return keys !== undefined && call.hits[id]!.every((key) => keys.includes(key));
  };
  let reloads = false;
  const run = (experiment: Experiment) => traced.runTest(test, { ...experiment, reloads });
  const isFaithful = async (): Promise<boolean> => {
    const again = await run({});
    return again !== undefined && reaches(again) && !traced.breakIn(test, again);
  };
  if (!(await isFaithful())) {
    reloads = true;
    if (!(await isFaithful())) return undefined;
  }
  const bypass = { site: id, call: index, keys: call.hits[id]! };
  const bypassed = await run({ bypass });
  const broken = bypassed && traced.breakIn(test, bypassed);
  if (!bypassed || !broken) return undefined;
  const answerIn = readerOf(suspect, broken, bypassed);
  const answer = answerIn(traced.trace.tests[test]!);

  const samples: Sample[] = [];
  const sample = async (input: Input, values: Data[]): Promise<boolean[]> => {
    for (const to of values) {
      const varied = await run({ bypass, vary: { path: input.path, from: input.data, to } });
      if (!varied) throw new BrokenDown();
      const { site } = suspect;
      const isListed =
        site.kind === 'lookup' &&
        !site.seeds &&
        varied.calls[index]?.hits[id]?.length === call.hits[id]!.length &&
        !reaches(varied);
      samples.push({ input, to, reaches: reaches(varied), isListed, answer: answerIn(varied) });
    }
    return samples.slice(samples.length - values.length).map((each) => each.reaches);
  };
  const periods = nodesIn(outermostFunctionOf(suspect.site.node))
    .flatMap((node) => (node.type === 'NumericLiteral' && node.value > 1 ? node.value : []))
    .filter((value, at, all) => Number.isInteger(value) && all.indexOf(value) === at)
    .slice(0, MAX_PERIODS);
  const inputs = suspect.inputs
    .toSorted((a, b) => Number(b.isWritten) - Number(a.isWritten))
    .slice(0, MAX_INPUTS);
  const pins: Pin[] = [];
  let isFixed = true;
  try {
    for (const input of inputs) {
      const neighbours = neighboursOf(input.data, periods);
      if (!neighbours) continue;
      const reached = await sample(input, neighbours.nearest);
      const extent = extentOf(input, reached);
      if (extent && pins.length < MAX_PINS_STUDIED) {
        if ((await sample(input, neighbours.periodic)).includes(true)) continue;
        await sample(input, neighbours.near);
      }
      if (extent) pins.push({ input, extent });
      else if (isFixed && reached.includes(true)) {
        const to = neighbours.nearest[reached.indexOf(true)]!;
        const varied = await run({ vary: { path: input.path, from: input.data, to } });
        isFixed = varied !== undefined && isSame(answerIn(varied), answer);
      }
    }
  } catch (error) {
    if (error instanceof BrokenDown) return undefined;
    throw error;
  }
  return { suspect, broken, answer, general: answerIn(bypassed), pins, samples, isFixed };
}

/** A varied run ended its worker. More of them would cost a new worker each. */
class BrokenDown extends Error {}
