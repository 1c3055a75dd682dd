import path from 'node:path';
import type { PlacedMutant } from '../model/mutant.ts';
import type { TestFile } from '../model/test-file.ts';
import type { Encounter } from './reach.ts';

export const stemOf = (file: string): string => path.basename(file).split('.')[0]!.toLowerCase();

/** Guesses which test file will kill a mutant soonest, from the kills so far. */
export class KillerGuess {
  readonly #lastByFunction = new Map<string, TestFile>();
  readonly #killsBySource = new Map<string, Map<TestFile, number>>();

  learn({ file, functionName }: PlacedMutant, killer: TestFile): void {
    this.#lastByFunction.set(`${file} ${functionName}`, killer);
    const kills = this.#killsBySource.get(file) ?? new Map<TestFile, number>();
    this.#killsBySource.set(file, kills.set(killer, (kills.get(killer) ?? 0) + 1));
  }

  /** Best chance per millisecond first, after the file that killed it in an earlier run. */
  rank(
    { file, functionName }: PlacedMutant,
    encounters: Encounter[],
    lastKiller?: string,
  ): Encounter[] {
    const last = this.#lastByFunction.get(`${file} ${functionName}`);
    const kills = this.#killsBySource.get(file);
    const stem = stemOf(file);
    const meritOf = ({ baseline, tests }: Encounter): number => {
      if (baseline.file.path === lastKiller) return Number.MAX_VALUE;
      const chance = 1 + Math.sqrt(tests.length) + Math.sqrt(kills?.get(baseline.file) ?? 0);
      const bonus =
        (baseline.file === last ? 10 : 1) * (stemOf(baseline.file.path) === stem ? 5 : 1);
      const cost = baseline.stepDown
        ? 500 + baseline.slowestMilliseconds
        : 1 + baseline.quickestMilliseconds;
      return (chance * bonus) / cost;
    };
    return encounters
      .map((encounter) => ({ encounter, merit: meritOf(encounter) }))
      .toSorted((a, b) => b.merit - a.merit)
      .map(({ encounter }) => encounter);
  }
}
