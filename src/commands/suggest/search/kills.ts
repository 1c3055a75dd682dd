// Which assertions of a run kill a mutant, and how well a test of them would read.
import { memoized } from '../../../model/memoized.ts';
import type { Check } from '../checks/check.ts';
import { checksAgainst, fails } from '../checks/checks.ts';
import { observationOf, statusIn, type Observation } from '../checks/snapshot.ts';
import type { Change } from '../scenario/scenario.ts';
import { isVaried } from '../vary/variations.ts';
import { isFailure } from '../worker/protocol.ts';
import { fitsIntoTest } from '../write/forms.ts';
import type { ScenarioRunner } from './runner.ts';
import type { MutantSearch, Run } from './runs.ts';

const MAX_KILLERS = 6;
const NOTHING = ['false', 'null', 'undefined', '""', '[]', '{}'];
/** The nearness from which two mutants count as parts of one condition. */
const SAME_CONDITION = 0.5;

/** The check sees something that the run's changes have brought about. */
export const isEffect = (check: Check, run: Run): boolean =>
  !!run.base &&
  (check.kind === 'error' ? fails(check, run, run.base.seen) : check.failsOn(run.base.seen));

/** The code fails on a changed value, makes nothing of it, or hands it back untouched. */
function isRefused({ value = '' }: Change, seen: Observation): boolean {
  const { text = '' } = seen.value;
  return (
    isFailure(seen.ending) ||
    Number(statusIn(seen)) >= 400 ||
    NOTHING.includes(text) ||
    text.includes(value)
  );
}

/** The assertions that kill a mutant in a run. What a change brings about comes first. */
export function checksFor(run: Run, search: MutantSearch): Check[] {
  const [other, { base, seen }] = [run.mutated.get(search), run];
  const checks = other ? checksAgainst(run, other) : [];
  const { changes } = run.scenario;
  if (!other || !base) return checks;
  if (changes.some((it) => it.isProbe || (it.isMalformed && !isRefused(it, seen)))) return [];
  const isOnLimit = changes.some(
    ({ limitOf = -1 }) => (search.words.nearbyMutants.get(limitOf) ?? 0) > SAME_CONDITION,
  );
  // What shows without the change too has nothing to do with it, unless on the mutant's own limit.
  if (base.mutated.get(search) && isVaried(run.scenario) && !isOnLimit) return [];
  // Where the mutant ends otherwise, any assertion kills it.
  const ofChange = other.ending === seen.ending || !checks[0] ? [] : checksAgainst(run, base.seen);
  return [
    ...[...ofChange.filter(({ kind }) => kind !== 'state'), ...checks].filter((it) =>
      isEffect(it, run),
    ),
    ...checks,
  ];
}

/** What a test of this run and check costs its reader. */
function costOf(run: Run, { target }: MutantSearch, other: Observation, check: Check): number {
  const { base, scenario } = run;
  const isIndirect = other.ending === 'hangs' || other.ending === 'breaks';
  const isVague = check.kind === 'error' && /^not|objectContaining|MatchObject/.test(check.matcher);
  const heldBefore = !!base && scenario.oddness > 0.5 && !isEffect(check, run);
  const needsCopy = scenario.isAsWritten && !fitsIntoTest(run, [check], target.mutant);
  const flaws = [needsCopy, isVague, heldBefore, isIndirect, check.kind === 'state'];
  const length = 8 * check.path.length + check.matcher.length / 16;
  return scenario.cost + length + 80 * flaws.filter(Boolean).length;
}

/** Runs each scenario with its mutant, and where that shows, the original once more. */
export async function compare(runner: ScenarioRunner, pairs: [Run, MutantSearch][]): Promise<void> {
  const orderOf = (run: Run) => ({ run, scenario: run.scenario, known: run.digest });
  const all = memoized<Set<Run>, MutantSearch>(() => new Set());
  // Whether a change matters shows only beside the scenario without it.
  const orders = pairs
    .flatMap(([run, search]): [Run, MutantSearch][] => {
      const { mutant } = search.target;
      const mayShow = run.base?.infected.has(mutant.index) || run.actsAtLoad(mutant);
      return [...(run.base && mayShow ? [run.base] : []), run].map((it) => [it, search]);
    })
    .filter(
      ([run, search]) => !run.mutated.has(search) && !all(search).has(run) && all(search).add(run),
    )
    .map(([run, search]) => ({
      ...orderOf(run),
      patience: run.patience,
      search,
      on: search.target.mutant,
    }));
  const differing = (await runner.run(orders)).flatMap(
    ([{ run, search }, { report, obstacle }]) => {
      run.mutated.set(search, undefined);
      search.counts.compared++;
      return report && !obstacle ? { run, search, other: observationOf(report) } : [];
    },
  );
  const repeats = [...new Set(differing.map(({ run }) => run))]
    .filter(({ isRepeated }) => !isRepeated)
    .map((run) => ({ ...orderOf(run), on: 'elsewhere' as const }));
  for (const [{ run }, { report }] of await runner.run(repeats))
    Object.assign(run, { isRepeated: true, again: report ? observationOf(report) : run.seen });

  for (const { run, search, other } of differing.filter((it) => it.run.isRepeated)) {
    if (checksAgainst(run, other)[0]) run.mutated.set(search, other);
    else if (run.again !== run.seen) search.obstacle ??= 'gives other results from run to run';
    const [check] = checksFor(run, search);
    if (!check) continue;
    search.killers.push({ run, other, cost: costOf(run, search, other, check) });
    search.killers = search.killers.toSorted((a, b) => a.cost - b.cost).slice(0, MAX_KILLERS);
  }
}
