// What to remember of a mutant that got no proposal. It is called hard to kill only if it has
// often run otherwise than the original, and nothing showed.
import { digestOf } from '../../analysis/digest.ts';
import { lineOf, sourceOf } from '../../analysis/modules/module.ts';
import { plural } from '../../model/spelling.ts';
import type { Attempt } from '../../store/suggestions.ts';
import { checksAgainst } from './checks/checks.ts';
import type { Observation } from './checks/snapshot.ts';
import { conditionsIn } from './code/limits.ts';
import type { MutantSearch } from './search/runs.ts';
import { RESULT } from './worker/protocol.ts';

const MIN_COMPARED = 10;

type Hints = NonNullable<Attempt['hints']>;

const firstLine = (text: string): string => text.replace(/[.:]?(?:\n[^]*)?$/, '');

function explain(search: MutantSearch): [Attempt['outcome'], string] {
  const { killers, obstacle, breakdown, isExhausted, counts } = search;
  const { failure = 'No test that reads well shows the difference' } = search;
  const { inputs, compared } = counts;
  if (killers[0])
    return [
      'skipped',
      `An input tells it apart, but no test of that could be proven. ${firstLine(failure)}.`,
    ];
  if (breakdown) return ['unfinished', `The search could not run here: ${firstLine(breakdown)}.`];
  // The inputs that met an obstacle may be the very ones that tell the mutant apart.
  if (obstacle && isExhausted) return ['skipped', `The code ${obstacle}.`];
  if (!isExhausted) return ['unfinished', `The budget ran out after ${plural(inputs, 'input')}.`];
  if (!search.isReached) return ['skipped', 'No test and no export could be made to reach it.'];
  if (compared === 0)
    return ['skipped', 'No value was found for which the mutated code gives another result.'];
  const alike = `It behaved like the original on ${plural(compared, 'input')} that reached it.`;
  return compared >= MIN_COMPARED
    ? ['hard', alike]
    : ['skipped', `${alike} That is too few to tell.`];
}

/** What an assertion saw differ, and the comparisons on the mutant's line with their operands. */
function differingValuesOf({
  killers: [killer],
  nearest,
  target,
}: MutantSearch): Hints['differingValues'] {
  const conditions = ((killer?.run ?? nearest)?.trace.comparisons ?? []).flatMap((it) => {
    const node = conditionsIn(target.source).get(it.mutant);
    const isHere = node && lineOf(node) === target.note.line;
    return isHere ? { expression: sourceOf(node), operands: [it.left, it.right] } : [];
  });
  const [check] = killer ? checksAgainst(killer.run, killer.other) : [];
  if (!killer || !check) return conditions;
  const { scenario, seen } = killer.run;
  const told = ({ ending, value }: Observation): string =>
    `${ending} ${value.parts?.get('.message')?.text ?? value.text ?? 'an object'}`;
  const expression =
    check.actual.replace(RESULT, () => sourceOf(scenario.subject)) + check.path.join('');
  const outcomes = { original: told(seen), mutant: told(killer.other) };
  return [{ expression, input: scenario.text, holds: check.matcher, ...outcomes }, ...conditions];
}

export function attemptOf(search: MutantSearch): Attempt {
  const { target, counts, killers, nearest } = search;
  const [outcome, reason] = explain(search);
  const test = (killers[0]?.run ?? nearest)?.scenario.origin.test;
  const nearestTest =
    test && !test.suite.isNew
      ? { file: test.suite.name, title: test.title ?? '', source: sourceOf(test.statement) }
      : null;
  return {
    ...target.note,
    sources: { [target.source.file]: digestOf(target.source.source) },
    outcome,
    inputs: counts.inputs,
    compared: counts.compared,
    reason,
    hints: { nearestTest, differingValues: differingValuesOf(search) },
  };
}
