/** Picks an item at random. Undefined only for an empty list. */
export type Picker = <Item>(items: readonly Item[]) => Item;

/** A linear congruence, so that runs with the same seed repeat. */
export function seededPicker(seed: number): Picker {
  let state = seed;
  return (items) => {
    state = (Math.imul(state, 747796405) + 2891336453) >>> 0;
    return items[Math.floor((state / 2 ** 32) * items.length)]!;
  };
}
