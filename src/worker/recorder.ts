import type { Reach } from '../model/runner.ts';

/** What an unmutated run reaches: mutants since the last harvest, and coverage probes in all. */
export class Recorder {
  readonly counts: Float64Array;
  /** Per mutant: the times it was reached, less the times it was then shown to change nothing. */
  readonly #unexplained: Float64Array;
  readonly #isTouched: Uint8Array;
  #touched: number[] = [];

  constructor(mutantCount: number, probeCount: number) {
    this.counts = new Float64Array(probeCount);
    this.#unexplained = new Float64Array(mutantCount);
    this.#isTouched = new Uint8Array(mutantCount);
  }

  reach(mutant: number): void {
    this.#unexplained[mutant]!++;
    if (this.#isTouched[mutant]) return;
    this.#isTouched[mutant] = 1;
    this.#touched[this.#touched.length] = mutant;
  }

  harmless(mutant: number): void {
    if (this.#unexplained[mutant]! > 0) this.#unexplained[mutant]!--;
  }

  harvest(): Reach {
    const reached = this.#touched;
    const infected: number[] = [];
    for (let position = 0; position < reached.length; position++) {
      const mutant = reached[position]!;
      if (this.#unexplained[mutant]! > 0) infected[infected.length] = mutant;
      this.#unexplained[mutant] = this.#isTouched[mutant] = 0;
    }
    this.#touched = [];
    return { reached, infected };
  }

  probes(): [number, number][] {
    const probes: [number, number][] = [];
    for (let probe = 1; probe < this.counts.length; probe++) {
      if (this.counts[probe]) probes.push([probe, this.counts[probe]!]);
    }
    return probes;
  }
}
