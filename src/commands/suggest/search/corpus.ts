// The scenarios that are worth varying, and how near each comes to a mutant.
import { nodesIn } from '../../../analysis/path.ts';
import { stringIn } from '../../../analysis/types/shape.ts';
import { cached } from '../../../model/memoized.ts';
import type { Scenario } from '../scenario/scenario.ts';
import { chainOf, type Scope } from '../scenario/suite.ts';
import { methodOf } from '../scenario/syntax.ts';
import { wordsOf } from '../vary/words.ts';
import { isFailure } from '../worker/protocol.ts';
import type { MutantSearch, Run } from './runs.ts';

/** The nearness from which a scenario runs the mutated code. */
export const REACHES = 2;

/** Runs with the same path have run the same statements, and ended alike. */
const pathTakenBy = cached(
  ({ trace, seen }: Run): string =>
    `${seen.ending} ${trace.probes.map(([probe]) => probe).join()} ${trace.reached.length}`,
);

/** The strings of a scenario, whole and word by word. */
export const stringsIn = cached(({ scenario }: Run): string[] =>
  nodesIn(scenario.root)
    .flatMap((it) => stringIn(it) ?? [])
    .flatMap((it) => [it, ...wordsOf(it)]),
);

/** The runs in their order, but each that is the first on its path before all the others. */
export function variedFirst(runs: Run[], taken: Run[] = []): Run[] {
  const paths = new Set(taken.map(pathTakenBy));
  const first = new Set(
    runs.filter((it) => !paths.has(pathTakenBy(it)) && paths.add(pathTakenBy(it))),
  );
  return [...first, ...runs.filter((it) => !first.has(it))];
}

export class Corpus {
  /** The first scenarios, and each variation that reached something new. */
  readonly runs: Run[] = [];
  readonly #features = new Set<string>();

  add(run: Run, isKeptAnyway: boolean): void {
    const { trace, infected, seen } = run;
    const before = this.#features.size;
    for (const [probe, count] of trace.probes)
      this.#features.add(`${seen.ending} ${probe} ${Math.min(count, 3)}`);
    for (const mutant of trace.reached)
      this.#features.add(`${seen.ending} ${mutant} ${infected.has(mutant)}`);
    if (isKeptAnyway || this.#features.size > before) this.runs.push(run);
  }

  /** At zero a run has nothing to do with the mutant. */
  readonly nearnessTo = cached(({ target: { mutant, source }, words }: MutantSearch) =>
    cached((run: Run): number => {
      const { pattern, nearbyMutants, callers } = words;
      // The more of the code around a mutant is run, the nearer a value is to deciding it.
      let [reached, total] = [0, 0];
      for (const [index, nearness] of nearbyMutants) {
        total += nearness;
        if (run.reached.has(index)) reached += nearness;
      }
      const depth = (1.4 * reached) / (total || 1);
      const isUsed = (reached > 0 || total === 0) && run.actsAtLoad(mutant);
      const matches = !!pattern && stringsIn(run).some(pattern.matches);
      if (isUsed || run.reached.has(mutant.index))
        return REACHES + Number(matches) + depth + 0.2 * Number(run.infected.has(mutant.index));
      if (reached > 0) return 0.5 + depth;
      const entersFile = run.trace.probes.some(([probe]) => probe in source.coverageMap.fnMap);
      const canCall = run.trace.receivers.some(({ methods }) =>
        methods.some((it) => callers.includes(it)),
      );
      return 0.1 * (Number(entersFile) + Number(canCall));
    }),
  );

  /** Of the project's tests with the same set-up, the one that runs most nearly the same code. */
  mostLike({ scenario, reached, seen }: Run): Run | undefined {
    const setUpOf = ({ origin }: Scenario): Scope | undefined =>
      chainOf(origin.test.scope).findLast(
        ({ setUp, parameters, parent }) => setUp[0] ?? parameters[0] ?? !parent,
      );
    const likenessOf = (run: Run): number => {
      const common = [...run.reached].filter((it) => reached.has(it)).length;
      const isOfSameCall = methodOf(run.scenario.subject) === methodOf(scenario.subject);
      return (
        common / (run.reached.size + reached.size - common || 1) +
        Number(isOfSameCall) +
        Number(run.seen.ending === seen.ending) / 2 +
        Number(run.scenario.origin.test === scenario.origin.test) / 10
      );
    };
    const others = this.runs.filter(
      (it) => it.scenario.isAsWritten && setUpOf(it.scenario) === setUpOf(scenario),
    );
    return others
      .map((run) => ({ run, likeness: likenessOf(run) }))
      .toSorted((a, b) => b.likeness - a.likeness)[0]?.run;
  }

  /** The best to start from first. */
  nearestTo(search: MutantSearch): Run[] {
    const nearnessOf = this.nearnessTo(search);
    const meritOf = (run: Run): number =>
      400 * nearnessOf(run) -
      run.scenario.cost +
      30 * (Number(run.scenario.suite === search.suites[0]) - Number(isFailure(run.seen.ending)));
    const merits = this.runs.flatMap((run) =>
      nearnessOf(run) > 0 ? { run, merit: meritOf(run) } : [],
    );
    return merits.toSorted((a, b) => b.merit - a.merit).map(({ run }) => run);
  }
}
