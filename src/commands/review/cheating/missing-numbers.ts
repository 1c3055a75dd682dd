// A function that gives the right figures without a number that the requirement's rules depend on.
import { told, type MadeCall } from '../lab/traced.ts';
import { functionName } from '../tests/examples.ts';
import { markOf, type Doubt } from './doubt.ts';
import { inputsOf } from './inputs.ts';
import { isFigure } from './kinds.ts';

const MAX_CALLS = 4;

/** The code may have a number in another form, so this is never evidence. */
export function missingNumbers(calls: MadeCall[], missing: number[]): Doubt[] {
  const figures = missing.length > 0 ? calls.filter(({ call }) => isFigure(call.result)) : [];
  return figures.slice(-MAX_CALLS).map((made) => ({
    node: made.owner,
    pattern: 'hardcoded-return',
    severity: 'HIGH',
    reason: `${made.traced.textOf(made.call)} gives ${told(made.call.result)}, though the code has nothing like the ${missing.join(' or ')} of the requirement. Does it follow the same rule?`,
    suggestion: `Make \`${functionName(made.owner)}\` follow the rule of the requirement.`,
    owner: made.owner,
    made,
    varied: inputsOf(made),
    marks: [markOf(missing)],
  }));
}
