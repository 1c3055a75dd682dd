// Takes from a killing scenario whatever the kill does not need.
import { sourceOf } from '../../../analysis/modules/module.ts';
import { endOf, nodesIn, startOf } from '../../../analysis/path.ts';
import { applyEdits, replacing } from '../../../analysis/text.ts';
import { groupedBy } from '../../../model/grouped-by.ts';
import type { Scenario } from '../scenario/scenario.ts';
import { declaredBy, namesIn } from '../scenario/syntax.ts';
import { isUnbalanced, withoutWord, wordsOf } from '../vary/words.ts';
import { clauseFor } from '../write/wording.ts';
import { stringsIn } from './corpus.ts';
import type { ScenarioRunner } from './runner.ts';
import { compare, runOriginals, type MutantSearch, type Run } from './runs.ts';

const MAX_ROUNDS = 4;

function* smallerThan(scenario: Scenario): Generator<Scenario | undefined> {
  const { text, setUp, root, changes, origin } = scenario;
  const own = sourceOf(origin.test.call);
  for (const [position, statement] of setUp.entries()) {
    const later = root.body.slice(position + 1);
    const isNeeded = declaredBy(statement).some((name) =>
      later.some((it) => namesIn(it).has(name)),
    );
    // A statement that is not the test's own holds a change, of which the title may speak.
    if (!isNeeded && own.includes(sourceOf(statement)))
      yield scenario.changed(
        text.slice(0, startOf(statement)) + text.slice(endOf(statement)).trimStart(),
      );
  }
  for (const node of nodesIn(root).filter((it) => it.type === 'StringLiteral')) {
    const change = changes.find(({ value }) => value === JSON.stringify(node.value));
    const words = wordsOf(node.value);
    for (let at = 0; change && change.oddness >= 2 && words[1] && at < words.length; at += 2) {
      const value = JSON.stringify(withoutWord(words, at));
      const shorter = { ...change, value, clause: clauseFor(change.name, value) };
      if (!isUnbalanced(withoutWord(words, at)))
        yield scenario.changed(applyEdits(text, [replacing(node, value)]), shorter);
    }
  }
}

/** A smaller scenario that kills becomes its mutant's best killer, by its lower cost. */
export async function shrink(runner: ScenarioRunner, searches: MutantSearch[]): Promise<void> {
  const done = new Set<Run>();
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const byRun = groupedBy(searches, ({ killers }) => killers[0]?.run);
    const proposed = [...byRun].flatMap(([run, own]) => {
      if (!run?.scenario.changes[0] || done.has(run)) return [];
      done.add(run);
      return [...smallerThan(run.scenario)].flatMap((scenario) =>
        scenario ? { scenario, parent: run.parent, larger: run, own } : [],
      );
    });
    const pairs = [...(await runOriginals(runner, proposed, []))]
      .filter(([{ larger }, run]) => run.seen.ending === larger.seen.ending)
      .flatMap(([{ own }, run]) => own.map((search): [Run, MutantSearch] => [run, search]));
    await compare(runner, pairs);
  }
}

/** Tries each mutant's best killer on the other mutants, since one test may then do for several. */
export function shareKillers(runner: ScenarioRunner, searches: MutantSearch[]): Promise<void> {
  const best = new Set(searches.flatMap(({ killers }) => killers[0]?.run ?? []));
  const pairs = searches.flatMap((search) => {
    const { target, killers, words } = search;
    const suite = killers[0]?.run.scenario.suite;
    const mayKill = (run: Run): boolean =>
      run.infected.has(target.mutant.index) ||
      (run.scenario.suite === suite &&
        runner.actsAtLoad(target.mutant, suite) &&
        (!words.pattern || stringsIn(run).some(words.pattern.differsOn)));
    return [...best]
      .filter((run) => suite && mayKill(run))
      .map((run): [Run, MutantSearch] => [run, search]);
  });
  return compare(runner, pairs);
}
