/** A small seeded generator (a linear congruence with a scrambled output), so that runs repeat. */
export class Random {
  #state: number;

  constructor(seed: number) {
    this.#state = seed | 0;
  }

  /** From 0 up to, but not including, 1. */
  next(): number {
    this.#state = (Math.imul(this.#state, 747796405) + 2891336453) | 0;
    const word = Math.imul((this.#state >>> ((this.#state >>> 28) + 4)) ^ this.#state, 277803737);
    return (((word >>> 22) ^ word) >>> 0) / 2 ** 32;
  }

  below(limit: number): number {
    return Math.floor(this.next() * limit);
  }

  chance(probability: number): boolean {
    return this.next() < probability;
  }

  /** Undefined only for an empty list. */
  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)]!;
  }

  /** Prefers the start of the list. */
  pickEarly<T>(items: readonly T[]): T {
    return items[Math.floor(this.next() ** 2.5 * items.length)]!;
  }
}
