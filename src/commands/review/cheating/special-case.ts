// The experiments on one suspect: is the site needed, which inputs reach it, and what do others get?
import { isObject, type Data } from '../../../worker/data.ts';
import { isOpaque, type Break } from '../lab/traced.ts';
import { isSame, partAt, partsOf, THREW } from '../probe/data.ts';
import type { Experiment, TestTrace } from '../probe/protocol.ts';
import type { Input } from './inputs.ts';
import { neighboursOf } from './neighbours.ts';
import type { Suspect } from './suspects.ts';

const MAX_INPUTS = 10;
const MAX_PINS_STUDIED = 3;

/** A varied run, with the site bypassed. */
export interface Sample {
  input: Input;
  to: Data;
  /** The varied input would have taken the site too. */
  reaches: boolean;
  /** The varied input is one of the nearest, and finds another entry of the table. */
  isListed: boolean;
  answer: Data;
}

/** An input that cannot change without missing the site. Of a text or a list, a part may be enough. */
export interface Pin extends Input {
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

/** Of two objects that differ in one place, the way to that place. */
function differenceOf(a: Data | undefined, b: Data | undefined): string[] {
  if (!isObject(a) || !isObject(b) || Array.isArray(a) || Array.isArray(b)) return [];
  const [key, other] = Object.keys({ ...a, ...b }).filter((it) => !isSame(a[it], b[it]));
  return key && !other && key in a ? [key, ...differenceOf(a[key], b[key])] : [];
}

/** The answer is the call's result where that is plain and changes, or else what is asserted. */
function readerOf(suspect: Suspect, broken: Break, bypassed: TestTrace): (run: TestTrace) => Data {
  const { result = null } = suspect.call;
  const isResult =
    !isOpaque(result) &&
    partsOf(result).length > 0 &&
    !isSame(result, bypassed.calls[suspect.index]?.result);
  const whole = (run: TestTrace): Data => {
    const data = isResult ? run.calls[suspect.index]?.result : run.checks[broken.index]?.subject;
    return data === undefined ? THREW : data;
  };
  const path = differenceOf(whole(suspect.traced.testOf(suspect.test)), whole(bypassed));
  return (run) => partAt(whole(run), path) ?? null;
}

/** Each sample says whether one of the input's neighbours, the nearest first, reaches the site. */
function extentOf({ data }: Input, samples: Sample[]): Pin['extent'] | undefined {
  const [last, first, longer] = samples.map(({ reaches }) => reaches);
  if (longer === undefined) {
    if (last || first) return undefined;
    return Array.isArray(data) ? 'length' : 'whole';
  }
  if (last && first) return longer ? undefined : 'length';
  return last || first || longer ? 'part' : 'whole';
}

/** Undefined if no assertion needs the site, or if the test does not run alike twice. */
export async function examine(suspect: Suspect): Promise<SpecialCase | undefined> {
  const { traced, test, index, id, site, found } = suspect;
  const reaches = (run: TestTrace): boolean => {
    const keys = run.calls[index]?.hits[id];
    return keys !== undefined && found.every((key) => keys.includes(key));
  };
  let [reloads, hasBrokenDown] = [false, false];
  // After a run that ended its worker, each further one would cost a new worker.
  const run = async (experiment: Experiment): Promise<TestTrace> => {
    const trace = hasBrokenDown
      ? undefined
      : await traced.runTest(test, { ...experiment, reloads });
    hasBrokenDown = !trace;
    return trace ?? { calls: [], checks: [] };
  };
  const isFaithful = async (): Promise<boolean> => {
    const again = await run({});
    return reaches(again) && !traced.breakIn(test, again);
  };
  reloads = !(await isFaithful());
  if (reloads && !(await isFaithful())) return undefined;
  const bypass = { site: id, call: index, keys: found };
  const bypassed = await run({ bypass });
  const broken = traced.breakIn(test, bypassed);
  if (!broken) return undefined;
  const answerIn = readerOf(suspect, broken, bypassed);
  const answer = answerIn(traced.testOf(test));

  const samples: Sample[] = [];
  const sample = async (input: Input, values: Data[]): Promise<Sample[]> => {
    for (const to of values) {
      const varied = await run({ bypass, vary: { path: input.path, from: input.data, to } });
      const isFound = varied.calls[index]?.hits[id]?.length === found.length;
      const isOther = site.kind === 'lookup' && !site.seeds && isFound && !reaches(varied);
      const isListed = isOther && neighboursOf(input.data).nearest.includes(to);
      samples.push({ input, to, reaches: reaches(varied), isListed, answer: answerIn(varied) });
    }
    return samples.slice(samples.length - values.length);
  };
  const pins: Pin[] = [];
  let isFixed = true;
  for (const input of suspect.inputs.slice(0, MAX_INPUTS)) {
    const { nearest, others } = neighboursOf(input.data);
    const closest = await sample(input, nearest);
    let extent = extentOf(input, closest);
    const { data } = input;
    // A range is an equality in disguise only if it is narrow, as in `1480 < watts && watts < 1520`.
    const far = typeof data === 'number' ? [0.9 * data, 1.1 * data] : others;
    const around = extent ? [] : await sample(input, far);
    const misses = around.filter((each) => !each.reaches).length;
    if (misses >= (typeof data === 'number' ? far.length : 1)) extent = 'part';
    else if (extent && pins.length < MAX_PINS_STUDIED) await sample(input, others);
    const to = closest.find((each) => each.reaches)?.to;
    if (extent) pins.push({ ...input, extent });
    else if (isFixed && to !== undefined)
      isFixed = isSame(answerIn(await run({ vary: { path: input.path, from: data, to } })), answer);
  }
  const general = answerIn(bypassed);
  return hasBrokenDown ? undefined : { suspect, broken, answer, general, pins, samples, isFixed };
}
