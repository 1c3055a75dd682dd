// The search for scenarios that kill: from the project's tests, and then from made-up calls.
import { groupedBy } from '../../../model/grouped-by.ts';
import { relativeTo } from '../../../model/paths.ts';
import { withExperiments } from '../../../workspace/experiments.ts';
import type { Workspace } from '../../../workspace/workspace.ts';
import type { Catalog } from '../code/catalog.ts';
import type { ConditionFinder } from '../code/limits.ts';
import { vocabularyOf } from '../code/vocabulary.ts';
import { cutTest, type Cut } from '../scenario/cut.ts';
import { madeUpScenarios, uncalledExportsFor } from '../scenario/made-up.ts';
import { standInOf } from '../scenario/stand-in.ts';
import type { Target } from '../targets.ts';
import { Random } from '../vary/random.ts';
import type { OwnWords } from '../worker/protocol.ts';
import { Explorer } from './explore.ts';
import { ScenarioRunner } from './runner.ts';
import type { MutantSearch } from './runs.ts';
import { shareKillers, shrink } from './shrink.ts';

/** The share of the budget that is kept for made-up calls. */
const MADE_UP_SHARE = 0.25;

export interface SearchSettings {
  seed: number;
  milliseconds: number;
  conditionOf: ConditionFinder;
  onSettled(done: number, total: number): void;
}

function ownWordsOf(searches: MutantSearch[], { classes, properties }: Catalog): OwnWords {
  const strings = searches.flatMap(({ words }) => words.strings.map((it) => it.toLowerCase()));
  return {
    classes: [...classes],
    properties: [...properties],
    methods: [...new Set(['on', ...searches.flatMap(({ words }) => words.callers)])],
    strings: [...new Set(strings)],
  };
}

export async function searchFor(
  workspace: Workspace,
  targets: Target[],
  settings: SearchSettings,
): Promise<MutantSearch[]> {
  const { root } = workspace;
  const end = performance.now() + settings.milliseconds;
  const random = new Random(settings.seed);
  const all = targets.map((target): MutantSearch => ({
    target,
    words: vocabularyOf(target.source, target.mutant, random),
    suites: target.suites,
    killers: [],
    counts: { inputs: 0, compared: 0 },
    isExhausted: true,
  }));
  const onStep = (): void =>
    settings.onSettled(all.filter((it) => it.killers[0] || it.isExhausted).length, all.length);

  /** Resolves to the time spent on shrinking, which the budget does not count. */
  const explore = async (
    searches: MutantSearch[],
    cuts: Cut[],
    deadline: number,
  ): Promise<number> => {
    const suites = [...new Set(cuts.map(({ whole }) => whole.suite))];
    const standIns = new Map(
      suites.map((it) => [relativeTo(root, it.hosts[0].path), standInOf(it)]),
    );
    if (!suites[0]) return 0;
    const own = ownWordsOf(searches, suites[0].catalog);
    return withExperiments(workspace, standIns, async (experiments) => {
      const runner = new ScenarioRunner(experiments, root, own);
      runner.deadline = deadline;
      for (const search of searches) search.isExhausted = search.suites.length === 0;
      await new Explorer(searches, runner, random, settings.conditionOf).run(cuts, onStep);
      const explored = performance.now();
      runner.deadline = Infinity;
      await shrink(runner, searches);
      await shareKillers(runner, searches);
      for (const it of searches) it.breakdown = it.suites[0] && runner.breakdowns.get(it.suites[0]);
      return performance.now() - explored;
    });
  };

  const hasUncalled = all.some((it) => !it.target.isEntered && uncalledExportsFor(root, it)[0]);
  const reserve = hasUncalled ? MADE_UP_SHARE * settings.milliseconds : 0;
  const tests = [...new Set(targets.flatMap(({ suites }) => suites))].flatMap((it) => it.tests);
  const shrinking = await explore(all, tests.flatMap(cutTest), end - reserve);

  const left = all.filter((it) => !it.killers[0] && uncalledExportsFor(root, it).length > 0);
  const madeUp = [...groupedBy(left, ({ target }) => target.source).values()].flatMap((own) => {
    const scenarios = madeUpScenarios(root, own);
    const suites = scenarios.slice(0, 1).map(({ suite }) => suite);
    if (suites[0]) for (const search of own) search.suites = suites;
    return scenarios.map((whole) => ({ whole }));
  });
  const served = left.filter(({ suites }) => suites[0]?.isNew);
  await explore(served, madeUp, end + shrinking);
  return all;
}
