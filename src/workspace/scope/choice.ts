// Which of the mutants in scope are judged, and in what order.
import type { Settings } from '../../config/options.ts';
import type { Store } from '../../store/format.ts';
import { byModule, scoreOfAll } from '../../store/record.ts';
import { FlipmutError } from '../../model/errors.ts';
import { CATEGORIES, type PlacedMutant } from '../../model/mutant.ts';
import { newSeed, sampleOf } from './sample.ts';

const PRIORITIES = 4;

/** Error handling, branches, return values, boundaries, and then all the rest alike. */
const priorityOf = ({ category }: PlacedMutant): number =>
  Math.min(CATEGORIES.indexOf(category), PRIORITIES);

/** The seed, if the settings draw mutants at random. */
export function seedOf({ sample, extreme, seed, shard }: Settings): number | undefined {
  if (!sample && !extreme) return undefined;
  if (shard && seed === undefined)
    throw new FlipmutError(
      'Shards of a random choice must draw the same mutants. Give each the same --seed.',
    );
  return seed ?? newSeed();
}

function cappedPerFunction(mutants: PlacedMutant[], limit: number): PlacedMutant[] {
  const counts = new Map<string, number>();
  const kept = mutants
    .toSorted((a, b) => priorityOf(a) - priorityOf(b))
    .filter(({ file, functionName }) => {
      const key = `${file} ${functionName}`;
      return counts.set(key, (counts.get(key) ?? 0) + 1).get(key)! <= limit;
    });
  const isKept = new Set(kept);
  return mutants.filter((mutant) => isKept.has(mutant));
}

function onOneLine(mutants: PlacedMutant[], seed: number): PlacedMutant[] {
  const lineOf = ({ file, location }: PlacedMutant): string => `${file}:${location.start.line}`;
  const [line] = sampleOf(
    [...new Set(mutants.map(lineOf))].map((id) => ({ id })),
    1,
    seed,
  );
  return mutants.filter((mutant) => lineOf(mutant) === line?.id);
}

/** What the whole run judges, over all its shards. */
export function choose(
  all: PlacedMutant[],
  { maxPerFunction, extreme, sample }: Settings,
  seed: number | undefined,
): PlacedMutant[] {
  let mutants = all.filter(({ ignored }) => !ignored);
  if (maxPerFunction) mutants = cappedPerFunction(mutants, maxPerFunction);
  if (extreme) mutants = onOneLine(mutants, seed!);
  return sample ? sampleOf(mutants, sample, seed!) : mutants;
}

/** Neighbours cost about the same, so dealing them out in turn makes even shards. */
export const shardOf = (mutants: PlacedMutant[], shard: Settings['shard']): PlacedMutant[] =>
  shard ? mutants.filter((_, position) => position % shard.total === shard.index - 1) : mutants;

/** Weak and unknown modules come first. Under a budget, priority comes before that. */
export function inOrderOfValue(
  mutants: PlacedMutant[],
  store: Store,
  hasBudget: boolean,
): PlacedMutant[] {
  const scores = new Map(
    [...byModule(store)].map(([file, remembered]) => [file, scoreOfAll(remembered)!]),
  );
  const scoreOf = ({ file }: PlacedMutant): number => scores.get(file) ?? 0;
  return mutants.toSorted(
    (a, b) => (hasBudget ? priorityOf(a) - priorityOf(b) : 0) || scoreOf(a) - scoreOf(b),
  );
}
