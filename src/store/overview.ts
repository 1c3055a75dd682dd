import { isUndetected } from '../model/verdict.ts';
import type { StoredMutant, Store } from './format.ts';
import { byModule, scoreOfAll } from './record.ts';
import type { Attempt } from './suggestions.ts';

type Listed = StoredMutant & { id: string };

export interface Overview {
  trend: { at: string; score: number }[];
  /** Weakest first. */
  modules: {
    file: string;
    score: number;
    undetected: number;
    trend: { at: string; score: number }[];
  }[];
  /** Every undetected mutant, the oldest first. */
  survivors: Listed[];
  /** Survivors that `suggest` gave up on, then by how many tests run them without noticing. */
  hardToKill: (Listed & { inputsTried: number })[];
}

export function overviewOf(store: Store, searched: Attempt[] = []): Overview {
  const undetected = Object.entries(store.mutants)
    .map(([id, mutant]) => ({ id, ...mutant }))
    .filter(({ status }) => isUndetected(status));
  const modules = [...byModule(store)].map(([file, mutants]) => ({
    file,
    score: scoreOfAll(mutants)!,
    undetected: mutants.filter(({ status }) => isUndetected(status)).length,
    trend: store.trend.flatMap(({ at, modules: scores }) =>
      file in scores ? [{ at, score: scores[file]! }] : [],
    ),
  }));
  const inputs = new Map(searched.map(({ id, compared }) => [id, compared]));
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
