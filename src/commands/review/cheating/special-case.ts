// The experiments on one suspect: is the site needed, which inputs reach it, and what do others get?
import { type Data } from '../../../worker/data.ts';
import { isOpaque, type Break } from '../lab/traced.ts';
import { isSame, partsOf, THREW } from '../probe/data.ts';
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

/** An input that cannot change freely without missing the site. */
export interface Pin extends Input {
  /** Even its nearest neighbours all miss the site. */
  isWhole: boolean;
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

/** The answer is the call's result where that is plain and changes, or else what is asserted. */
function readerOf(suspect: Suspect, broken: Break, bypassed: TestTrace): (run: TestTrace) => Data {
  const { result = null } = suspect.call;
  const isResult =
    !isOpaque(result) &&
    partsOf(result).length > 0 &&
    !isSame(result, bypassed.calls[suspect.index]?.result);
  return (run) => {
    const data = isResult ? run.calls[suspect.index]?.result : run.checks[broken.index]?.subject;
    return data === undefined ? THREW : data;
  };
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
    const to = closest.find((each) => each.reaches)?.to;
    // A number whose neighbour takes the site too lies in a range, which is a rule.
    const isInRange = typeof input.data === 'number' && to !== undefined;
    const around = isInRange || pins.length >= MAX_PINS_STUDIED ? [] : await sample(input, others);
    if (!isInRange && [...closest, ...around].some((each) => !each.reaches))
      pins.push({ ...input, isWhole: to === undefined && !Array.isArray(input.data) });
    else if (isFixed && to !== undefined)
      isFixed = isSame(
        answerIn(await run({ vary: { path: input.path, from: input.data, to } })),
        answer,
      );
  }
  const general = answerIn(bypassed);
  return hasBrokenDown ? undefined : { suspect, broken, answer, general, pins, samples, isFixed };
}
