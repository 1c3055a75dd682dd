// The long-term part of the store: each mutant's last verdict, and the scores over time.
import fs from 'node:fs';
import path from 'node:path';
import type { RunHistory, RunResult } from '../model/result.ts';
import { countStatuses, isDetected, isUndetected, scoreOf } from '../model/verdict.ts';
import type { RememberedMutant, Store, TrendPoint } from './format.ts';

const MAX_TREND_POINTS = 200;

export const scoreOfAll = (mutants: RememberedMutant[]): number | null =>
  scoreOf(countStatuses(mutants));

export function byModule({ mutants }: Store): Map<string, RememberedMutant[]> {
  const modules = new Map<string, RememberedMutant[]>();
  for (const mutant of Object.values(mutants))
    (modules.get(mutant.file) ?? modules.set(mutant.file, []).get(mutant.file)!).push(mutant);
  return modules;
}

/** A run that changes no score adds no point. */
function extendTrend(store: Store, at: string): void {
  const score = scoreOfAll(Object.values(store.mutants));
  const before: TrendPoint['modules'] = Object.assign(
    {},
    ...store.trend.map(({ modules }) => modules),
  );
  const changed = [...byModule(store)]
    .map(([file, mutants]) => [file, scoreOfAll(mutants)!] as const)
    .filter(([file, own]) => before[file] !== own);
  if (score === null || (changed.length === 0 && store.trend.at(-1)?.score === score)) return;
  store.trend.push({ at, score, modules: Object.fromEntries(changed) });
  while (store.trend.length > MAX_TREND_POINTS) {
    const { modules } = store.trend.shift()!;
    store.trend[0]!.modules = { ...modules, ...store.trend[0]!.modules };
  }
}

export interface RecordSettings {
  /** All the ids of each file whose mutants this run has listed in full. */
  living: Map<string, Set<string>>;
  /** A shard leaves the trend to `merge`. */
  extendsTrend: boolean;
}

/** Writes a run's verdicts into the store, and says how they compare with those before. */
export function recordRun(
  store: Store,
  { root, files, tests, counts }: Pick<RunResult, 'root' | 'files' | 'tests' | 'counts'>,
  { living, extendsTrend }: RecordSettings,
): RunHistory {
  const at = new Date().toISOString();
  const before = { ...store.mutants };
  const all = files.flatMap(({ mutants }) => mutants);
  const judged = all.filter(({ status }) => isDetected(status) || isUndetected(status));
  const gone = [...byModule(store).keys()].filter((file) => !fs.existsSync(path.join(root, file)));
  const replaced: RememberedMutant[] = [];
  for (const [id, mutant] of Object.entries(before)) {
    const isReplaced = living.get(mutant.file)?.has(id) === false;
    if (isReplaced) replaced.push(mutant);
    if (isReplaced || gone.includes(mutant.file)) delete store.mutants[id];
  }
  for (const { id, status } of all) if (status === 'Ignored') delete store.mutants[id];

  const testsById = new Map(tests.map(({ id, ...test }) => [id, test]));
  for (const {
    id,
    file,
    location,
    functionName,
    operator,
    status,
    coveredBy,
    killedBy,
  } of judged) {
    const earlier = before[id];
    const since = earlier && isDetected(earlier.status) === isDetected(status) ? earlier.since : at;
    const killer = testsById.get(killedBy?.[0] ?? '');
    store.mutants[id] = {
      file,
      line: location.start.line,
      functionName,
      operator,
      status,
      since,
      tests: coveredBy.length,
      killer,
    };
  }
  if (extendsTrend) extendTrend(store, at);

  const wasUndetected = ({ id }: { id: string }): boolean =>
    id in before && isUndetected(before[id]!.status);
  const hasPast = Object.keys(before).length > 0;
  return {
    trend: store.trend.map((point) => ({ at: point.at, score: point.score })),
    previousScore: scoreOfAll([
      ...judged.flatMap(({ id }) => before[id] ?? []),
      ...(counts.Pending === 0 ? replaced : []),
    ]),
    newlyUndetected: judged
      .filter((mutant) => hasPast && isUndetected(mutant.status) && !wasUndetected(mutant))
      .map(({ id }) => id),
    newlyDetected: judged
      .filter((mutant) => isDetected(mutant.status) && wasUndetected(mutant))
      .map(({ id }) => id),
  };
}
