// The branches and table entries that may be there for one test's sake.
import { groupedBy } from '../../../model/grouped-by.ts';
import { cached } from '../../../model/memoized.ts';
import { valueOf, type Data } from '../../../worker/data.ts';
import { leavesOf } from '../code/values.ts';
import type { Branch, Lookup } from '../lab/sites.ts';
import type { MadeCall, TracedFile } from '../lab/traced.ts';
import { MAX_KEYS } from '../probe/probe.ts';
import { inputsOf, type Input } from './inputs.ts';
import { isName, isParticular, lettersOf } from './kinds.ts';

/** For one site. A table is given more, since any one of its entries may be the odd one. */
const MAX_CALLS = { branch: 2, lookup: 4 };

/** A test's call that takes a site. */
export interface Suspect extends MadeCall {
  id: number;
  site: Branch | Lookup;
  /** The keys that the call found in a table. */
  found: Data[];
  /** What a branch compares with, or the values in the found keys. */
  keys: unknown[];
  /** The inputs that the keys spell out come first. */
  inputs: Input[];
  /** The tests' calls that take the site, one for each list of arguments. */
  takers: MadeCall[];
}

function spellsOut(key: unknown, value: unknown): boolean {
  if (typeof value === 'number')
    return (String(key).match(/-?\d+(?:\.\d+)?/g) ?? []).map(Number).includes(value);
  if (value instanceof Date) return key === +value || spellsOut(key, value.toJSON());
  if (typeof value !== 'string') return false;
  if (typeof key !== 'string') return spellsOut(value, key);
  const [own, other] = [lettersOf(value), lettersOf(key)];
  const words = key
    .split('|')
    .map(lettersOf)
    .filter((word) => word.length > 2);
  return (
    key.includes(value) ||
    (own.length > 1 && other.includes(own)) ||
    words.some((it) => own.includes(it))
  );
}

/** The site spells the value out, in whole or in part. */
export const isWritten = ({ keys }: Pick<Suspect, 'keys'>, value: unknown): boolean =>
  keys.some((key) => spellsOut(key, value));

/** A site that spells out a figure or a free text is likelier to be a cheat than one with a name. */
const weightOf = cached((suspect: Suspect): number => {
  const written = suspect.inputs.map(({ value }) => value).filter((it) => isWritten(suspect, it));
  const isTelling = written.some((value) => isParticular(value) && !isName(value));
  return Number(suspect.takers.length === 1) + 2 * Number(isTelling);
});

const byWeight = (a: Suspect, b: Suspect): number => weightOf(b) - weightOf(a);

/** The likeliest first. */
export function suspectsIn(files: TracedFile[]): Suspect[] {
  const hits = files
    .flatMap(({ calls }) => calls)
    .flatMap((made) => Object.entries(made.call.hits).map(([id, found]) => ({ made, id, found })));
  const suspects = [...groupedBy(hits, ({ id }) => Number(id))].flatMap(([id, own]) => {
    const site = files[0]?.sites[id];
    if (site?.kind !== 'branch' && site?.kind !== 'lookup') return [];
    const byArguments = groupedBy(own, ({ made: { call } }) =>
      JSON.stringify([call.entered, call.args]),
    );
    const distinct = [...byArguments.values()].flatMap((same) => same.slice(0, 1));
    const takers = distinct.map(({ made }) => made);
    const seeds = site.kind === 'lookup' ? site.seeds?.map(String) : undefined;
    return distinct
      .flatMap(({ made, found }) => {
        const keys = site.kind === 'branch' ? site.keys : found.map(valueOf).flatMap(leavesOf);
        // A table that one call reads all over is computed with, not answered from.
        if (found.length > MAX_KEYS || keys.some((key) => seeds && !seeds.includes(String(key))))
          return [];
        const rank = ({ value }: Input): number => Number(isWritten({ keys }, value));
        const inputs = inputsOf(made).toSorted((a, b) => rank(b) - rank(a));
        return inputs.length > 0 ? { ...made, id, site, found, keys, inputs, takers } : [];
      })
      .toSorted(byWeight)
      .slice(0, MAX_CALLS[site.kind]);
  });
  return suspects.toSorted(byWeight);
}
