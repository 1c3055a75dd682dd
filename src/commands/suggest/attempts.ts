// What to remember of a mutant that got no proposal. It is called hard to kill only if it has
// often run otherwise than the original, and nothing showed.
import { textOf } from '../../analysis/text.ts';
import { plural } from '../../model/spelling.ts';
import type { Attempt } from '../../store/suggestions.ts';
import type { Adapter } from './adapt/adapt.ts';
import { RESULT } from './adapt/check.ts';
import { checksAgainst } from './adapt/checks.ts';
import { originalOf, type Aim } from './adapt/trials.ts';
import { isOpen, type Goal } from './search/search.ts';

const MIN_COMPARED = 10;

type Hints = NonNullable<Attempt['hints']>;

/** What the free search has made of a mutant. */
export interface FreeSearch {
  goal: Goal;
  breakdown: string | undefined;
}

const firstLine = (text: string): string => text.split('\n')[0]!.replace(/[.:]$/, '');

function explain(
  aim: Aim,
  adapter: Adapter,
  free?: FreeSearch,
  failure?: string,
): [Attempt['outcome'], string] {
  const goal = free?.goal;
  const compared = aim.compared + (goal?.compared ?? 0);
  const obstacle = aim.obstacle ?? goal?.obstacle;
  const breakdown = adapter.breakdowns.get(aim.target) ?? free?.breakdown;
  if (aim.killers[0] || goal?.killers[0]) {
    const why =
      failure ??
      adapter.failures.get(aim.target) ??
      'It depends on earlier calls, or does not type-check';
    return [
      'skipped',
      `An input tells it apart, but no test of that could be proven. ${firstLine(why)}.`,
    ];
  }
  if (breakdown) return ['unfinished', `The search could not run here: ${firstLine(breakdown)}.`];
  if (obstacle && compared === 0) return ['skipped', `The code ${obstacle}.`];
  if (!aim.isExhausted || (goal && isOpen(goal)))
    return [
      'unfinished',
      `The budget ran out after ${plural(aim.inputs + (goal?.inputs ?? 0), 'input')}.`,
    ];
  if (compared === 0 && aim.reached === 0)
    return ['skipped', 'No test and no export could be made to reach it.'];
  if (compared === 0)
    return ['skipped', 'No value was found for which the mutated code gives another result.'];
  // The inputs that met an obstacle may be the very ones that tell it apart.
  const outcome = compared >= MIN_COMPARED && !obstacle ? 'hard' : 'skipped';
  const rest = obstacle
    ? ` On others the code ${obstacle}.`
    : outcome === 'hard'
      ? ''
      : ' That is too few to tell.';
  return [
    outcome,
    `It behaved like the original on ${plural(compared, 'input')} that reached it.${rest}`,
  ];
}

/** What an assertion saw differ, and the comparisons on the mutant's line with their operands. */
function differingValuesOf(aim: Aim, { conditionOf }: Adapter): Hints['differingValues'] {
  const killer = aim.killers[0]?.run;
  const { file, location } = aim.target.mutant;
  const conditions = ((killer ?? aim.nearest)?.trace.comparisons ?? []).flatMap(
    ({ mutant, left, right }) => {
      const condition = conditionOf(mutant);
      const isHere =
        condition?.mutant.file === file &&
        condition.mutant.location.start.line === location.start.line;
      return isHere
        ? { expression: textOf(condition.source, condition.node), operands: [left, right] }
        : [];
    },
  );
  const other = killer?.mutated.get(aim);
  const [check] = other ? checksAgainst(originalOf(killer!), other) : [];
  if (!check) return conditions;
  const { scenario, seen } = killer!;
  const told = ({ ending, value }: typeof seen): string =>
    `${ending} ${value.parts?.get('.message')?.text ?? value.text ?? 'an object'}`;
  const expression =
    check.actual.replace(RESULT, () => scenario.textOf(scenario.subject)) + check.path.join('');
  return [
    {
      expression,
      input: scenario.text,
      holds: check.matcher,
      original: told(seen),
      mutant: told(other!),
    },
    ...conditions,
  ];
}

/** `failure` is that of the last proof of a draft for it. */
export function attemptOf(
  aim: Aim,
  adapter: Adapter,
  free?: FreeSearch,
  failure?: string,
): Attempt {
  const { target } = aim;
  const [outcome, reason] = explain(aim, adapter, free, failure);
  const test = (aim.killers[0]?.run ?? aim.nearest)?.scenario.origin.test;
  const nearestTest = test
    ? { file: test.suite.name, title: test.title ?? '', source: test.suite.textOf(test.statement) }
    : null;
  return {
    ...target.note,
    sources: target.sources,
    outcome,
    inputs: aim.inputs + (free?.goal.inputs ?? 0),
    compared: aim.compared + (free?.goal.compared ?? 0),
    reason,
    hints: { nearestTest, differingValues: differingValuesOf(aim, adapter) },
  };
}
