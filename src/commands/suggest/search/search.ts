// The search for scenarios that kill: from the project's tests, and then from made-up calls.
import { groupedBy } from '../../../model/grouped-by.ts';
import { relativeTo } from '../../../model/paths.ts';
import { withExperiments } from '../../../workspace/experiments.ts';
import type { Workspace } from '../../../workspace/workspace.ts';
import type { Catalog } from '../code/catalog.ts';
import { vocabularyOf } from '../code/vocabulary.ts';
import { cutTest, type Cut } from '../scenario/cut.ts';
import { madeUpScenarios, uncalledExportsFor } from '../scenario/made-up.ts';
import { standInOf } from '../scenario/stand-in.ts';
import type { Target } from '../targets.ts';
import { seededPicker } from '../vary/random.ts';
import type { OwnWords } from '../worker/protocol.ts';
import { Explorer } from './explore.ts';
import { ScenarioRunner } from './runner.ts';
import type { MutantSearch } from './runs.ts';

/** The share of the budget that is kept for made-up calls. */
const MADE_UP_SHARE = 0.25;

export interface SearchSettings {
  seed: number;
  milliseconds: number;
  onSettled(done: number, total: number): void;
}

const ownWordsOf = (searches: MutantSearch[], catalog: Catalog): OwnWords => ({
  classes: [...catalog.classes],
  properties: [...catalog.properties],
  methods: [...new Set(['on', ...searches.flatMap(({ words }) => words.callers)])],
  strings: [...catalog.strings].filter((it) => /^[\w-]+$/.test(it)),
});

export async function searchFor(
  workspace: Workspace,
  targets: Target[],
  settings: SearchSettings,
): Promise<MutantSearch[]> {
  const { root } = workspace;
  const end = performance.now() + settings.milliseconds;
  const pick = seededPicker(settings.seed);
  const all = targets.map((target): MutantSearch => ({
    target,
    words: vocabularyOf(target.source, target.mutant, target.model.catalog, pick),
    suites: target.suites,
    killers: [],
    counts: { inputs: 0, compared: 0 },
    isExhausted: true,
  }));
  const onStep = (): void =>
    settings.onSettled(all.filter((it) => it.killers[0] || it.isExhausted).length, all.length);

  const explore = async (
    searches: MutantSearch[],
    cuts: Cut[],
    deadline: number,
  ): Promise<void> => {
    const suites = [...new Set(cuts.map(({ whole }) => whole.suite))];
    const standIns = new Map(suites.map((it) => [relativeTo(root, it.host.path), standInOf(it)]));
    if (!suites[0]) return;
    const own = ownWordsOf(searches, suites[0].catalog);
    return withExperiments(workspace, standIns, async (experiments) => {
      const runner = new ScenarioRunner(experiments, root, own);
      runner.deadline = deadline;
      for (const search of searches) search.isExhausted = search.suites.length === 0;
      const explorer = new Explorer(searches, runner);
      await explorer.run(cuts, onStep);
      runner.deadline = Infinity;
      await explorer.finish();
      for (const it of searches) it.breakdown = it.suites[0] && runner.breakdowns.get(it.suites[0]);
    });
  };

  const hasUncalled = all.some((it) => !it.target.isEntered && uncalledExportsFor(root, it)[0]);
  const reserve = hasUncalled ? MADE_UP_SHARE * settings.milliseconds : 0;
  const tests = [...new Set(targets.flatMap(({ suites }) => suites))].flatMap((it) => it.tests);
  await explore(all, tests.flatMap(cutTest), end - reserve);

  const left = all.filter((it) => !it.killers[0] && uncalledExportsFor(root, it).length > 0);
  const madeUp = [...groupedBy(left, ({ target }) => target.source).values()].flatMap((own) => {
    const scenarios = madeUpScenarios(root, own);
    for (const search of own) if (scenarios[0]) search.suites = [scenarios[0].suite];
    return scenarios.map((whole) => ({ whole }));
  });
  const served = left.filter(({ suites }) => suites[0]?.isNew);
  await explore(served, madeUp, Math.max(end, performance.now() + reserve));
  return all;
}
