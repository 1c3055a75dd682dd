import { hash, randomInt } from 'node:crypto';

export const newSeed = (): number => randomInt(1_000_000);

/** Draws by a hash of seed and id, so the same seed picks the same items in any order. */
export function sampleOf<Item extends { id: string }>(
  items: Item[],
  size: number,
  seed: number,
): Item[] {
  const drawn = items
    .map((item) => ({ item, lot: hash('sha1', `${seed} ${item.id}`) }))
    .toSorted((a, b) => (a.lot < b.lot ? -1 : 1))
    .slice(0, size);
  const chosen = new Set(drawn.map(({ item }) => item));
  return items.filter((item) => chosen.has(item));
}
