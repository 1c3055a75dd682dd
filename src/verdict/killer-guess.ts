import path from 'node:path';
import type { PlacedMutant } from '../model/mutant.ts';
import type { TestFile } from '../model/test-file.ts';
import type { Encounter } from './reach.ts';

export const stemOf = (file: string): string => path.basename(file).split('.')[0]!.toLowerCase();

const MAX_GUESSES = { function: 3, source: 2 };

/** Guesses which test file, and which of its tests, will kill a mutant soonest, from the kills so far. */
export class KillerGuess {
  readonly #lastByFunction = new Map<string, TestFile>();
  readonly #killsBySource = new Map<string, Map<TestFile, number>>();
  /** By test file and then by function or source: the keys of its latest killers, the newest first. */
  readonly #latestTests = new Map<TestFile, Map<string, string[]>>();

  learn({ file, functionName }: PlacedMutant, killer: TestFile, test?: string): void {
    if (test !== undefined) {
      const latest = this.#latestTests.get(killer) ?? new Map<string, string[]>();
      this.#latestTests.set(killer, latest);
      for (const place of [`${file} ${functionName}`, file])
        latest.set(place, [...new Set([test, ...(latest.get(place) ?? [])])]);
    }
    this.#lastByFunction.set(`${file} ${functionName}`, killer);
    const kills = this.#killsBySource.get(file) ?? new Map<TestFile, number>();
    this.#killsBySource.set(file, kills.set(killer, (kills.get(killer) ?? 0) + 1));
  }

  /** The latest killers in one test file, among the tests that could notice the mutant. */
  testsFor(
    { file, functionName }: PlacedMutant,
    { baseline, tests, isStatic }: Encounter,
  ): string[] {
    const latest = this.#latestTests.get(baseline.file);
    if (!latest) return [];
    const touched = new Set(tests.map(({ key }) => key));
    const latestIn = (place: string, count: number): string[] =>
      (latest.get(place) ?? []).filter((key) => isStatic || touched.has(key)).slice(0, count);
    return [
      ...latestIn(`${file} ${functionName}`, MAX_GUESSES.function),
      ...latestIn(file, MAX_GUESSES.source),
    ];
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
      const cost = baseline.leak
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
