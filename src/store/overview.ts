import { isUndetected } from '../model/verdict.ts';
import type { Store } from './format.ts';
import { byModule, scoreOfAll } from './record.ts';
import type { Attempt } from './suggestions.ts';

export type Overview = ReturnType<typeof overviewOf>;

/** What `flipmut history` prints. Each list has the weakest, oldest or hardest first. */
export function overviewOf(store: Store, searched: Attempt[] = []) {
  const undetected = Object.entries(store.mutants)
    .map(([id, mutant]) => ({ id, ...mutant }))
    .filter(({ status }) => isUndetected(status));
  const modules = [...byModule(store)].map(([file, mutants]) => ({
    file,
    score: scoreOfAll(mutants) ?? 0,
    undetected: mutants.filter(({ status }) => isUndetected(status)).length,
    trend: store.trend.flatMap(({ at, modules: { [file]: score } }) =>
      score === undefined ? [] : { at, score },
    ),
  }));
  const inputs = new Map(searched.map(({ id, compared }) => [id, compared]));
  // Hard to kill: `suggest` gave up on the mutant, or several tests run it without noticing.
  const hard = undetected.filter(({ id, tests }) => tests > 1 || inputs.has(id));
  return {
    trend: store.trend.map(({ at, score }) => ({ at, score })),
    modules: modules.toSorted((a, b) => a.score - b.score || b.undetected - a.undetected),
    survivors: undetected.toSorted((a, b) => a.since.localeCompare(b.since)),
    hardToKill: hard
      .toSorted((a, b) => Number(inputs.has(b.id)) - Number(inputs.has(a.id)) || b.tests - a.tests)
      .map((mutant) => ({ ...mutant, inputsTried: inputs.get(mutant.id) ?? 0 })),
  };
}
