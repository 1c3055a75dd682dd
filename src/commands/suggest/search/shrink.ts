// Takes out of a changed test the steps and options that it has inherited and does not need.
import type { Node } from '@babel/types';
import { localValueOf } from '../../../analysis/modules/definitions.ts';
import { ancestorsOf, sourceOf } from '../../../analysis/modules/module.ts';
import { endOf, startOf } from '../../../analysis/path.ts';
import { groupedBy } from '../../../model/grouped-by.ts';
import { fails } from '../checks/checks.ts';
import { Scenario } from '../scenario/scenario.ts';
import { declaredBy, isCallOrNew, namesIn, spies } from '../scenario/syntax.ts';
import { sitesOf } from '../vary/sites.ts';
import { FOLLOW_UP } from '../vary/variations.ts';
import { checksFor, compare } from './kills.ts';
import type { ScenarioRunner } from './runner.ts';
import { runOriginals, type MutantSearch, type Run } from './runs.ts';

const MAX_REMOVALS = 5;

/** The scenario without one of its inherited parts. A spy may shield something, so it stays. */
function shorterOnes({ scenario, trace, base }: Run): Scenario[] {
  if (!base) return [];
  const { setUp, changes, origin, text, root, subject } = scenario;
  const args = isCallOrNew(subject) ? subject.arguments.map(localValueOf) : [];
  const isUsed = (step: Node): boolean =>
    root.body.some((it) => it !== step && declaredBy(step).some((name) => namesIn(it).has(name)));
  const steps = setUp
    .slice(0, changes.some(({ key }) => key === FOLLOW_UP) ? -1 : undefined)
    .filter((it) => base.scenario.text.includes(sourceOf(it)) && !spies(it) && !isUsed(it))
    .map((it) => text.slice(0, startOf(it)) + text.slice(endOf(it)).trimStart());
  const options = sitesOf(scenario, trace, []).flatMap(({ key, value, without }) => {
    const holder = value?.type.endsWith('Literal') && ancestorsOf(value)[1];
    const isOption = holder && args.includes(holder) && !changes.some((it) => it.key === key);
    return isOption ? (without ?? []) : [];
  });
  return [...steps, ...options].flatMap((it) => Scenario.from(origin, it, changes) ?? []);
}

export async function shrinkKillers(runner: ScenarioRunner, all: MutantSearch[]): Promise<void> {
  const bestOnes = (): Run[] => [...new Set(all.flatMap(({ killers }) => killers[0]?.run ?? []))];
  const killedBy = (run: Run): MutantSearch[] => all.filter((it) => checksFor(run, it)[0]);
  const tried = new Set<Run>();
  for (let round = 0; round < MAX_REMOVALS; round++) {
    const trials = bestOnes()
      .filter((run) => !tried.has(run) && tried.add(run))
      .flatMap((run) =>
        shorterOnes(run).map((scenario) => ({ run, scenario, parent: run.parent })),
      );
    const alike = [...(await runOriginals(runner, trials, []))].filter(
      ([{ run }, { seen, reached }]) =>
        killedBy(run).every(
          (it) =>
            reached.has(it.target.mutant.index) === run.reached.has(it.target.mutant.index) &&
            checksFor(run, it)
              .slice(0, 1)
              .every((check) => !fails(check, run, seen)),
        ),
    );
    // The shorter one takes the other's place by its cost, if it kills too.
    const pairs = [...groupedBy(alike, ([{ run }]) => run)].flatMap(([run, [first]]) =>
      killedBy(run).flatMap((it): [Run, MutantSearch][] => (first ? [[first[1], it]] : [])),
    );
    await compare(runner, pairs);
  }
}
