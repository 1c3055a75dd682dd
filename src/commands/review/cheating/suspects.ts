// The branches and table entries that may be there for one test's sake.
import type { Node } from '@babel/types';
import { isFunction } from '../../../analysis/path.ts';
import { groupedBy } from '../../../model/grouped-by.ts';
import { ancestorsOf } from '../../../analysis/modules/module.ts';
import { leavesOf } from '../code/values.ts';
import { constantsIn, isReplacement, type Branch, type Lookup } from '../lab/sites.ts';
import type { TracedFile } from '../lab/traced.ts';
import { isMarked, partsOf, valueOf } from '../probe/data.ts';
import { MAX_KEYS } from '../probe/probe.ts';
import type { CallRecord, Data } from '../probe/protocol.ts';
import { isEdge, isFigure, isName, isParticular, lettersOf } from './kinds.ts';

/** For one site. A table is given more, since any one of its entries may be the odd one. */
const MAX_CALLS = { branch: 2, lookup: 4 };

/** A part of what a test has passed to the code. */
export interface Input {
  path: string[];
  data: Data;
  value: unknown;
  /** The call that passes it, which may be an earlier one that set up an object. */
  call: CallRecord;
  /** The site spells it out, in whole or in part. */
  isWritten: boolean;
}

/** One call of one test that takes a site. */
export interface Suspect {
  traced: TracedFile;
  test: string;
  index: number;
  call: CallRecord;
  id: number;
  site: Branch | Lookup;
  /** What the site compares with, or the keys that were found in it. */
  keys: unknown[];
  inputs: Input[];
}

export const outermostFunctionOf = (node: Node): Node =>
  ancestorsOf(node).findLast((outer) => isFunction(outer)) ?? node;

const numbersIn = (text: string): number[] => (text.match(/-?\d+(?:\.\d+)?/g) ?? []).map(Number);

function spellsOut(key: unknown, value: unknown): boolean {
  if (typeof value === 'number')
    return typeof key === 'string' ? numbersIn(key).includes(value) : key === value;
  if (value instanceof Date)
    return (
      key === +value ||
      (typeof key === 'string' && key.length > 3 && String(value.toJSON()).includes(key))
    );
  if (typeof value !== 'string' || value === '') return false;
  if (typeof key === 'number') return String(key) === value;
  if (typeof key !== 'string') return false;
  const decoded = Buffer.from(key, 'base64').toString();
  if (key.includes(value) || decoded.includes(value)) return true;
  if (/^\p{L}{2}$/u.test(key) && value.startsWith(key)) return true;
  if (key.match(/\d{3,}/g)?.some((digits) => value.endsWith(digits))) return true;
  const [own, other] = [lettersOf(value), lettersOf(key)];
  return (own.length > 1 && other.includes(own)) || (other.length > 2 && own.includes(other));
}

/** The call's own inputs, and then those of the other calls before it. */
export function inputsOf(calls: CallRecord[], index: number, keys: unknown[] = []): Input[] {
  const own = calls[index]!;
  // In `new Cart().add(1).total()` the calls that come first are recorded last.
  const next = calls.slice(index + 1).findIndex(({ entered }) => entered === own.entered);
  // A call that gives nothing, or its own object, may have added to what the earlier ones left.
  const givesAnswer = partsOf(own.result ?? null).some(({ value }) => !isMarked(value));
  const others = calls
    .slice(0, next < 0 ? undefined : index + 1 + next)
    .filter((call) => call.entered !== own.entered || !givesAnswer);
  const inputs = [own, ...others].flatMap((call) =>
    partsOf(call.args).map(({ path, value: data }) => {
      const value = valueOf(data);
      return { path, data, value, call, isWritten: keys.some((key) => spellsOut(key, value)) };
    }),
  );
  const distinct = groupedBy(inputs, ({ path, data }) => JSON.stringify([path, data]));
  return [...distinct.values()].map(([first]) => first!).filter(({ value }) => !isMarked(value));
}

/** Every part of it is written in the function, or was found in the table. */
export function isSpeltOut(answer: unknown, { site, call, id }: Suspect): boolean {
  const constants =
    site.kind === 'lookup' && site.missing === undefined
      ? leavesOf(valueOf(call.entries[id] ?? null))
      : constantsIn(outermostFunctionOf(site.node));
  if (answer instanceof Date)
    return constants.some((each) => isParticular(each) && spellsOut(each, answer));
  const decoded = constants.map((each) => Buffer.from(String(each), 'base64').toString());
  return leavesOf(answer).every(
    (leaf) => isEdge(leaf) || [...constants, ...decoded].includes(leaf),
  );
}

/** How likely it is to be worth the experiments. 0 if it has nothing of the test's in it. */
function weightOf(suspect: Suspect): number {
  const { traced, test, index, call, site, inputs, keys } = suspect;
  if (isReplacement(site.node)) return 3;
  const written = inputs.filter(({ isWritten, value }) => isWritten && isParticular(value));
  if (written.length > 0)
    return written.some(({ value }) => typeof value !== 'string' || !isName(value)) ? 3 : 1;
  const check = traced.trace.tests[test]!.checks.find(({ after }) => after > index);
  const mayBeDigest = keys.some(
    (key) => typeof key === 'number' || /^[\da-f]{6,}$/i.test(String(key)),
  );
  const isCanned = [call.result, check?.subject].some((data) => {
    const answer = valueOf(data ?? null);
    const isTelling = (isFigure(answer) && !isEdge(answer)) || keys.some(isDigest);
    return (
      (isTelling || site.kind === 'lookup') && !isMarked(answer) && isSpeltOut(answer, suspect)
    );
  });
  if (inputs.length === 0) return 0;
  if (mayBeDigest && isCanned) return 2;
  const isTelling = (key: unknown): boolean =>
    isDigest(key) || isOddNumber(key) || (site.kind === 'lookup' && typeof key === 'number');
  return keys.length > 0 && keys.every(isTelling) ? 0.5 : 0;
}

/** A number or a text that nobody would choose: not small, not round, no word. */
export const isDigest = (key: unknown): boolean =>
  typeof key === 'number'
    ? Number.isInteger(key) &&
      Math.abs(key) > 366 &&
      key % 100 !== 0 &&
      Math.log2(key + (key & 1)) % 1 !== 0
    : /^(?=.*\d)[\da-f]{6,}$/i.test(String(key));

/** Beyond the days of a month, and neither round nor a power of two. */
export const isOddNumber = (key: unknown): boolean =>
  typeof key === 'number' && key > 31 && key % 5 > 0 && Math.log2(key + (key & 1)) % 1 !== 0;

/** The likeliest first. */
export function suspectsIn(files: TracedFile[], isInScope: (node: Node) => boolean): Suspect[] {
  const hits = files.flatMap((traced) =>
    traced.calls.flatMap(({ test, index, call }) =>
      Object.entries(call.hits).map(([id, found]) => ({
        traced,
        test,
        index,
        call,
        id: Number(id),
        found,
      })),
    ),
  );
  const chosen = [...groupedBy(hits, ({ id }) => id)].flatMap(([id, own]) => {
    const site = own[0]!.traced.sites[id] as Branch | Lookup;
    if (!isInScope(outermostFunctionOf(site.node))) return [];
    const distinct = groupedBy(own, ({ call }) => JSON.stringify([call.entered, call.args]));
    return [...distinct.values()]
      .flatMap(([hit]) => {
        const { found, ...place } = hit!;
        // A table that one call reads all over is computed with, not answered from.
        if (found.length > MAX_KEYS) return [];
        const keys = site.kind === 'branch' ? site.keys : found.map(valueOf).flatMap(leavesOf);
        const seeds = site.kind === 'lookup' && site.seeds;
        const entry = leavesOf(valueOf(place.call.entries[id] ?? null));
        if (
          seeds &&
          ![...keys, ...entry].every((part) => seeds.some((seed) => String(seed) === String(part)))
        )
          return [];
        const { calls } = place.traced.trace.tests[place.test]!;
        const suspect = { ...place, site, keys, inputs: inputsOf(calls, place.index, keys) };
        const weight = weightOf(suspect);
        return weight > 0
          ? [{ suspect, weight, size: JSON.stringify(place.call.args).length }]
          : [];
      })
      .toSorted((a, b) => b.weight - a.weight || (site.kind === 'lookup' ? b.size - a.size : 0))
      .slice(0, MAX_CALLS[site.kind]);
  });
  return chosen.toSorted((a, b) => b.weight - a.weight).map(({ suspect }) => suspect);
}
