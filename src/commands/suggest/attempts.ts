import { plural } from '../../model/spelling.ts';
import { isOpen, type Goal } from './search/search.ts';
import type { Attempt } from '../../store/suggestions.ts';

const firstLine = (text: string): string => text.split('\n')[0]!.replace(/[.:]$/, '');

function explain(
  goal: Goal,
  breakdown: string | undefined,
  failure: string | undefined,
): [Attempt['outcome'], string] {
  const { inputs, compared, obstacle, killers } = goal;
  const tried = plural(inputs, 'input');
  if (killers.length > 0) {
    const why = failure
      ? firstLine(failure)
      : 'It depends on earlier calls, or does not type-check';
    return ['hard', `An input tells it apart, but no test of that could be proven. ${why}.`];
  }
  if (breakdown) return ['unfinished', `The search could not run here: ${firstLine(breakdown)}.`];
  if (obstacle && compared === 0) return ['skipped', `The code ${obstacle}.`];
  if (isOpen(goal)) return ['unfinished', `The budget ran out after ${tried}.`];
  if (inputs === 0 && compared === 0)
    return ['skipped', 'No export, and no call in a test, could be used to reach it.'];
  if (compared === 0) return ['hard', `None of ${tried} reached it.`];
  const rest = obstacle ? ` On others the code ${obstacle}.` : '';
  return [
    'hard',
    `It behaved like the original on ${plural(compared, 'input')} that reached it.${rest}`,
  ];
}

/** What to remember of a goal that led to no proposal. `failure` is that of its draft's proof. */
export function attemptOf(goal: Goal, breakdown?: string, failure?: string): Attempt {
  const { target, inputs, compared } = goal;
  const [outcome, reason] = explain(goal, breakdown, failure);
  return { ...target.note, sources: target.sources, outcome, inputs, compared, reason };
}
