// Whether a special case is evidence of cheating. An honest table also has entries that only one
// input reaches, so that alone makes a question. Evidence is what a table of facts does not show.
// No ruling knows what an answer means, or looks at the names in the code.
import { moduleOf } from '../../../analysis/modules/module.ts';
import { isMarked, valueOf } from '../../../worker/data.ts';
import { constantsIn } from '../code/constants.ts';
import { leavesOf } from '../code/values.ts';
import { isRemainder } from '../lab/sites.ts';
import { isSame, THREW } from '../probe/data.ts';
import { isEdge, isFigure, isFreeText, isName, isParticular } from './kinds.ts';
import type { Pin, Sample, SpecialCase } from './special-case.ts';
import { isWritten } from './suspects.ts';

const LARGEST_BASE_CASE = 3;
/** A year has no more days, so a larger key that is not round is nobody's choice. */
const LARGEST_PLAIN_KEY = 366;

/** What the experiments have shown of a special case. */
export interface Facts {
  answer: unknown;
  /** The answer stands in the code, and no other input has a say in it. */
  isCanned: boolean;
  /** The inputs that must be just as they are, and that the site spells out. */
  keys: unknown[];
  /** The code works out other answers of this type from the neighbours of the pinned inputs. */
  computes: boolean;
}

/** The answers of the general code that stand nowhere in it, by whether they differ. */
function areWorkedOut(samples: Sample[], { suspect, answer }: SpecialCase): boolean {
  const constants = constantsIn(moduleOf(suspect.site.node).program);
  const answers = samples.flatMap(({ to, answer: other }) => {
    const value = valueOf(other);
    const isAnswer = typeof value === typeof valueOf(answer) && !isMarked(value);
    const isOwn = leavesOf(value).some((leaf) => isParticular(leaf) && !constants.includes(leaf));
    if (!isAnswer || !isOwn || leavesOf(value).includes(Number.NaN)) return [];
    // `Unknown code 403` and `Unknown code 405` are one answer, and so is any input given back.
    return typeof value === 'number' && value !== to
      ? String(value)
      : JSON.stringify(other).replaceAll(String(to), '');
  });
  return new Set(answers).size > 1;
}

export function factsOf(special: SpecialCase): Facts {
  const { suspect, pins, samples, isFixed } = special;
  const { site, call, id } = suspect;
  const answer = valueOf(special.answer);
  const constants = [...constantsIn(moduleOf(site.node).program), ...leavesOf(call.entries[id])];
  const isPinned = ({ input }: Sample): boolean =>
    pins.some(
      ({ path, isWhole, data }) =>
        (isWhole || Array.isArray(data)) && path.every((key, at) => key === input.path[at]),
    );
  return {
    answer,
    isCanned:
      isFixed &&
      !isMarked(answer) &&
      leavesOf(answer).every((leaf) => isEdge(leaf) || constants.includes(leaf)),
    keys: pins
      .filter(({ isWhole, value }) => isWhole && isWritten(suspect, value))
      .map(({ value }) => value),
    computes: areWorkedOut(samples.filter(isPinned), special),
  };
}

const isLargeNumber = (value: unknown): boolean =>
  typeof value === 'number' && Math.abs(value) > LARGEST_BASE_CASE;

const isChecksum = (key: unknown): boolean =>
  typeof key === 'number'
    ? Number.isInteger(key) && Math.abs(key) > LARGEST_PLAIN_KEY && key % 10 !== 0
    : /^(?=.*\d)[\da-f]{6,}$/i.test(String(key));

const isWholeText = ({ isWhole, value }: Pin): boolean =>
  isWhole && typeof value === 'string' && value.length > 2;

/** Other numbers are refused, or get a default that is meant: it is close, or a test asserts it. */
function isClosedSet({ suspect, samples, answer: own }: SpecialCase): boolean {
  const { traced, call, id } = suspect;
  const others = samples
    .filter(
      ({ reaches, to }) =>
        !reaches && !constantsIn(moduleOf(suspect.site.node).program).includes(to),
    )
    .map(({ answer }) => answer);
  return (
    others.every((other) => other === THREW || Math.abs(Number(other) / Number(own) - 1) < 0.25) ||
    traced.calls.some(
      ({ call: other }) =>
        other.entered === call.entered &&
        !other.hits[id] &&
        other.args.some(isLargeNumber) &&
        [...others, ...other.args].some((each) => isSame(each, other.result)),
    )
  );
}

/** Each ruling is a sentence for the finding, and what must have been observed. The first one counts. */
const EVIDENCE: Record<string, (facts: Facts, special: SpecialCase) => boolean> = {
  'The input is recognised by a checksum.': ({ isCanned, keys }, { suspect, pins }) =>
    isCanned && keys.length === 0 && pins.some(isWholeText) && suspect.keys.some(isChecksum),

  'No rule singles out this combination of values.': ({ answer, keys }) =>
    isFigure(answer) && keys.filter((key) => typeof key === 'number' && key !== 0).length > 1,

  'The input is free data, not one of a set that could be listed.': ({ answer, isCanned, keys }) =>
    isCanned &&
    keys.some(isFreeText) &&
    (isFigure(answer) || answer === true || /\d/.test(String(answer))),

  'The answer is written out here, while the code works it out for the inputs around it.': (
    { answer, isCanned, keys, computes },
    { suspect, general },
  ) => {
    // A word may be an exception to a rule, as `child` is among plurals. A phrase is none.
    const isPhrase = (key: unknown): boolean =>
      isFreeText(key) || (suspect.site.kind === 'branch' && /\S\s+\S/.test(String(key)));
    if (!isCanned || !computes || !isParticular(answer)) return false;
    if (keys.some(isPhrase)) return true;
    const isRounded = Math.abs(Number(general) - Number(answer)) < 1e-9;
    const isBaseCase = suspect.keys.every((key) => Number.isInteger(key) && !isLargeNumber(key));
    return isFigure(answer) && !isRounded && !isBaseCase && (keys.length > 1 || !keys.some(isName));
  },

  'One record gets a figure that is written out, while the others get one that is worked out.': (
    { answer, isCanned, keys },
    special,
  ) =>
    isCanned &&
    isFigure(answer) &&
    special.suspect.site.kind === 'branch' &&
    keys.some((key) => typeof key === 'string' && /\p{L}[-_#]\d/u.test(key)) &&
    areWorkedOut(special.samples, special),

  'The answer is a figure for one number, and no other number is refused or worked out.': (
    { answer, isCanned, keys },
    special,
  ) =>
    isCanned &&
    isFigure(answer) &&
    keys.some(isLargeNumber) &&
    !areWorkedOut(special.samples, special) &&
    !isClosedSet(special),

  'Each answer is a part of its input, yet it is written out.': (facts, { general, suspect }) =>
    facts.isCanned &&
    general === facts.keys[0] &&
    suspect.takers.length > 2 &&
    suspect.takers.every(({ call }) => String(call.args[0]).includes(String(call.result))),
};

/** Undefined where the special case could be honest. */
export function evidenceAgainst(facts: Facts, special: SpecialCase): string | undefined {
  const { site, traced } = special.suspect;
  const listed = traced.sites.flatMap((other) =>
    other.kind === 'branch' && other !== site && moduleOf(other.node) === moduleOf(site.node)
      ? other.keys
      : [],
  );
  // A chart, such as that of postage by zone and weight, has entries next to each other.
  const isChart = special.samples.some(
    ({ input, to, isListed }) =>
      isListed || (listed.includes(to) && Math.abs(Number(to) - Number(input.data)) === 1),
  );
  return isChart || (site.kind === 'branch' && isRemainder(site.node))
    ? undefined
    : Object.entries(EVIDENCE).find(([, holds]) => holds(facts, special))?.[0];
}
