import type { Reach } from '../model/run.ts';

/** A mutant that one test reaches more often counts as changing something, so hot loops stay fast. */
const MAX_CHECKS = 1000;

/** What an unmutated run reaches: mutants since the last harvest, and coverage probes in all. */
export class Recorder {
  readonly maxChecks = MAX_CHECKS;
  readonly counts: Float64Array;
  /** The mutants that make an object, which may change nothing until it is used much later. */
  readonly lasting = new Set<number>();
  /** Per mutant: the times it was reached, counted up to one past the limit. */
  readonly reaches: Int32Array;
  /** Per mutant: the times it was shown to change nothing. */
  readonly #harmless: Int32Array;
  /** Per mutant: 1 once it has been shown to give another value. No harvest clears it. */
  readonly differs: Uint8Array;
  /** By its first mutant: how often an expression has run, or -1 once this test can show no more of it. */
  readonly rounds: Int32Array;
  #touched: number[] = [];
  #guards: number[] = [];
  /** Per lasting mutant: the uses of its object that are not shown to be harmless. */
  readonly #doubts = new Map<number, number>();

  constructor(mutantCount: number, probeCount: number) {
    this.counts = new Float64Array(probeCount);
    this.reaches = new Int32Array(mutantCount);
    this.#harmless = new Int32Array(mutantCount);
    this.differs = new Uint8Array(mutantCount);
    this.rounds = new Int32Array(mutantCount);
  }

  /** Counts a round of the expression with these mutants. Returns whether it has seen enough. */
  countRound(first: number, last: number): boolean {
    const rounds = this.rounds[first]!++;
    if (rounds === 0) this.#guards[this.#guards.length] = first;
    if (rounds === 0 || rounds % MAX_CHECKS !== 0) return false;
    // Keep recording until every mutant in this expression has been reached.
    for (let mutant = first; mutant <= last; mutant++) if (!this.reaches[mutant]) return false;
    this.reaches.fill(MAX_CHECKS + 1, first, last + 1);
    this.rounds[first] = -1;
    return true;
  }

  /** For a mutant that is still checked. */
  reach(mutant: number): void {
    const reaches = this.reaches[mutant]!;
    this.reaches[mutant] = reaches + 1;
    if (reaches === 0) this.#touched[this.#touched.length] = mutant;
  }

  /** For a mutant that a child process has reached, which compares no values. */
  reachElsewhere(mutant: number): void {
    if (this.isChecked(mutant)) this.reach(mutant);
  }

  /** Whether it is still worth asking what the mutant changes. */
  isChecked(mutant: number): boolean {
    return this.reaches[mutant]! <= MAX_CHECKS;
  }

  /** At most once for each time that the mutant is reached, just before or after. */
  harmless(mutant: number): void {
    this.#harmless[mutant]!++;
  }

  /** For a mutant whose value is known exactly. */
  compare(mutant: number, isSame: boolean): void {
    if (isSame) this.harmless(mutant);
    else this.differs[mutant] = 1;
  }

  /** A use of what the mutant made may have gone otherwise. A `change` of -1 takes that back. */
  doubt(mutant: number, change = 1): void {
    this.#doubts.set(mutant, (this.#doubts.get(mutant) ?? 0) + change);
  }

  /** A copy of a regex is made in native code, and its uses cannot be seen. */
  doubtAllLasting(): void {
    for (const mutant of this.lasting) this.doubt(mutant);
  }

  isDoubted(mutant: number): boolean {
    return (this.#doubts.get(mutant) ?? 0) > 0;
  }

  harvest(): Reach {
    const reached = this.#touched;
    const infected: number[] = [];
    for (let position = 0; position < reached.length; position++) {
      const mutant = reached[position]!;
      if (!this.isChecked(mutant) || this.reaches[mutant] !== this.#harmless[mutant]) {
        infected[infected.length] = mutant;
        this.#doubts.delete(mutant);
      }
      this.reaches[mutant] = this.#harmless[mutant] = 0;
    }
    for (const [mutant, doubts] of this.#doubts) if (doubts > 0) infected[infected.length] = mutant;
    this.#doubts.clear();
    for (const first of this.#guards) this.rounds[first] = 0;
    this.#touched = [];
    this.#guards = [];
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
