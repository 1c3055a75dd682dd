// The long-term part of the store: each mutant's last verdict, and the scores over time.
import fs from 'node:fs';
import path from 'node:path';
import { groupedBy } from '../model/grouped-by.ts';
import type { JudgedMutant, RunHistory, RunResult } from '../model/result.ts';
import { isJudged, mutantsOf } from '../model/summary.ts';
import { countStatuses, isDetected, isUndetected, scoreOf } from '../model/verdict.ts';
import type { StoredMutant, Store, TrendPoint } from './format.ts';
import { selectionOf } from './selection.ts';

const MAX_TREND_POINTS = 200;

export const scoreOfAll = (mutants: StoredMutant[]): number | null =>
  scoreOf(countStatuses(mutants));

export const byModule = ({ mutants }: Store) =>
  groupedBy(Object.values(mutants), ({ file }) => file);

const scoresAfter = (points: TrendPoint[]): TrendPoint['modules'] =>
  Object.assign({}, ...points.map(({ modules }) => modules));

/** A run that changes no score adds no point. */
function extendTrend(store: Store, at: string): void {
  const score = scoreOfAll(Object.values(store.mutants));
  const before = scoresAfter(store.trend);
  const changed = [...byModule(store)]
    .map(([file, mutants]) => [file, scoreOfAll(mutants) ?? 0] as const)
    .filter(([file, own]) => before[file] !== own);
  if (score === null || (changed.length === 0 && store.trend.at(-1)?.score === score)) return;
  store.trend.push({ at, score, modules: Object.fromEntries(changed) });
  const dropped = store.trend.splice(0, store.trend.length - MAX_TREND_POINTS);
  const [oldest] = store.trend;
  if (oldest) oldest.modules = scoresAfter([...dropped, oldest]);
}

export interface RecordSettings {
  /** All the ids of each file whose mutants this run has listed in full. */
  living: Map<string, { has(id: string): boolean }>;
  /** All the files that the project mutates, if this run can tell. */
  scope?: Set<string>;
  /** Under `since`, the commit that the run compares with. */
  base?: string;
  /** A shard leaves the trend to `merge`. */
  extendsTrend: boolean;
}

/**
 * Writes a run's verdicts into the store, and says how they compare with those before. A kill holds
 * whichever tests ran, but a mutant that a narrowed run misses may be killed by a test left out.
 */
export function recordRun(
  store: Store,
  run: Pick<RunResult, 'root' | 'invocation' | 'files' | 'tests' | 'counts'>,
  { living, scope, base, extendsTrend }: RecordSettings,
): RunHistory {
  const at = new Date().toISOString();
  const before = { ...store.mutants };
  const selection = selectionOf(run.invocation);
  const mayReplace = (earlier: StoredMutant): boolean =>
    !selection || earlier.selection === selection;
  // Beside a whole run's scores, a narrowed run's misses would lower them and its kills alone inflate them.
  const mayAdd = !selection || Object.values(before).every((earlier) => earlier.selection);
  const wasUndetected = ({ id }: JudgedMutant): boolean =>
    isUndetected(before[id]?.status ?? 'Pending');
  /** Another narrowed run missed the mutant, which says nothing of what the tests of this run did then. */
  const wasOutOfView = (mutant: JudgedMutant): boolean =>
    wasUndetected(mutant) && ![undefined, selection].includes(before[mutant.id]?.selection);

  const all = mutantsOf(run);
  const judged = all.filter(isJudged);
  const gone = [...byModule(store).keys()].filter(
    (file) => scope?.has(file) === false || !fs.existsSync(path.join(run.root, file)),
  );
  const replaced: StoredMutant[] = [];
  for (const [id, mutant] of Object.entries(before)) {
    const isReplaced = mayAdd && living.get(mutant.file)?.has(id) === false;
    if (isReplaced) replaced.push(mutant);
    if (isReplaced || gone.includes(mutant.file)) delete store.mutants[id];
  }
  for (const { id, status } of all)
    if (status === 'Ignored' || status === 'CompileError') delete store.mutants[id];

  const recorded = judged.filter((mutant) => {
    const earlier = before[mutant.id];
    if (!earlier) return mayAdd;
    if (mayReplace(earlier)) return true;
    return isDetected(mutant.status) && (wasUndetected(mutant) || earlier.selection);
  });
  const testsById = new Map(run.tests.map(({ id, ...test }) => [id, test]));
  for (const mutant of recorded) {
    const { id, file, location, functionName, operator, status, coveredBy, killedBy } = mutant;
    const earlier = before[id];
    const lost =
      earlier && isDetected(earlier.status)
        ? { killer: earlier.killer?.file, base }
        : earlier?.lost;
    store.mutants[id] = {
      file,
      line: location.start.line,
      functionName,
      operator,
      status,
      since: earlier && isDetected(earlier.status) === isDetected(status) ? earlier.since : at,
      tests: coveredBy.length,
      killer: testsById.get(killedBy?.[0] ?? ''),
      lost: isUndetected(status) ? lost : undefined,
      selection: earlier && !earlier.selection ? undefined : selection,
    };
  }
  // A run that is cut short has all its unreached mutants and only some of its kills.
  const isLopsided = all.some(({ id, unfinished }) => unfinished && !store.mutants[id]);
  if (extendsTrend && !isLopsided) extendTrend(store, at);

  const isComparable = judged.every((mutant) => {
    const now = store.mutants[mutant.id];
    return now && isDetected(now.status) === isDetected(mutant.status) && !wasOutOfView(mutant);
  });
  const previous = [
    ...judged.flatMap(({ id }) => before[id] ?? []),
    ...(run.counts.Pending === 0 ? replaced : []),
  ];
  const hasPast = Object.keys(before).length > 0;
  return {
    trend: store.trend.map((point) => ({ at: point.at, score: point.score })),
    previousScore:
      isComparable && !all.some(({ unfinished }) => unfinished) ? scoreOfAll(previous) : null,
    newlyUndetected: recorded
      .filter((mutant) => hasPast && isUndetected(mutant.status) && !wasUndetected(mutant))
      .map(({ id }) => id),
    newlyDetected: recorded
      .filter(
        (mutant) => isDetected(mutant.status) && wasUndetected(mutant) && !wasOutOfView(mutant),
      )
      .map(({ id }) => id),
  };
}
