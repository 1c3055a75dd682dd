// Takes from a killing scenario whatever the kill does not need.
import { endOf, nodesIn, startOf } from '../../../analysis/path.ts';
import { applyEdits, replacing } from '../../../analysis/text.ts';
import { groupedBy } from '../../../model/grouped-by.ts';
import { tokensOf } from '../inputs/vary-text.ts';
import type { Bench } from './bench.ts';
import type { Scenario } from './scenario.ts';
import { declaredBy, namesIn } from './suite.ts';
import { clauseFor } from './wording.ts';
import { compare, runOriginals, type Aim, type Run } from './trials.ts';

const MAX_ROUNDS = 4;

function* smaller(scenario: Scenario): Generator<Scenario | undefined> {
  const { text, setUp, root, changes, suite, origin } = scenario;
  const own = suite.textOf(origin.test.call);
  for (const [position, statement] of setUp.entries()) {
    const later = root.body.slice(position + 1);
    const isNeeded = declaredBy(statement).some((name) =>
      later.some((it) => namesIn(it).has(name)),
    );
    // A statement that is not the test's own holds a change, of which the title may speak.
    if (!isNeeded && own.includes(scenario.textOf(statement)))
      yield scenario.changed(
        text.slice(0, startOf(statement)) + text.slice(endOf(statement)).trimStart(),
      );
  }
  for (const node of nodesIn(root)) {
    const change =
      node.type === 'StringLiteral' &&
      changes.find(({ value }) => value === JSON.stringify(node.value));
    if (!change || change.oddness < 2) continue;
    const tokens = tokensOf(node.value);
    for (let word = 0; word < tokens.length && tokens.length > 1; word += 2) {
      const value = JSON.stringify(tokens.toSpliced(Math.max(word - 1, 0), 2).join(''));
      const clause = clauseFor(change.name, value);
      yield scenario.changed(applyEdits(text, [replacing(node, value)]), {
        ...change,
        clause,
        value,
      });
    }
  }
}

/** A smaller scenario that kills becomes its mutant's best killer, by its lower cost. */
export async function shrink(bench: Bench, aims: Aim[]): Promise<void> {
  const done = new Set<Run>();
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const open = aims.filter(
      ({ killers: [best] }) => best?.run.scenario.changes[0] && !done.has(best.run),
    );
    const proposed = [...groupedBy(open, ({ killers }) => killers[0]!.run)].flatMap(
      ([run, own]) => {
        done.add(run);
        return [...smaller(run.scenario)].flatMap((scenario) =>
          scenario ? { scenario, parent: run.parent, larger: run, own } : [],
        );
      },
    );
    const runs = [...(await runOriginals(bench, proposed))].filter(
      ([{ larger }, run]) => run.seen.ending === larger.seen.ending,
    );
    await compare(
      bench,
      runs.flatMap(([{ own }, run]) => own.map((aim): [Run, Aim] => [run, aim])),
    );
  }
}
