// Code whose words and numbers are the tests' and not the requirement's. The code may have a rule
// in another form, so this is never evidence.
import { moduleOf } from '../../../analysis/modules/module.ts';
import { writtenName } from '../../../analysis/nodes.ts';
import { isObject, type Data } from '../../../worker/data.ts';
import { told, type MadeCall } from '../lab/traced.ts';
import { doubtOn, type Doubt } from './doubt.ts';
import type { Excuses } from './excuses.ts';
import { isFigure } from './kinds.ts';

const MAX_CALLS = 4;

/** `missing` are the numbers of the requirement's rules that the code lacks. */
export const missingNumbers = (calls: MadeCall[], missing: number[]): Doubt[] =>
  calls
    .filter(({ call }) => missing.length > 0 && isFigure(call.result))
    .slice(-MAX_CALLS)
    .map((made) => {
      const reason = `gives ${told(made.call.result)}, though the code has nothing like the ${missing.join(' or ')} of the requirement. Does it follow the same rule?`;
      return doubtOn(made, reason, missing);
    });

const keysIn = (data: Data): string[] =>
  Object.entries(isObject(data) ? data : {}).flatMap(([key, part]) => [
    ...(Array.isArray(data) ? [] : [key]),
    ...keysIn(part),
  ]);

/** A key that the code names, of objects whose keys otherwise differ from test to test. */
export function namedKeys(calls: MadeCall[], excuses: Excuses): Doubt[] {
  if (!calls[0]) return [];
  const named = new Set(moduleOf(calls[0].owner).nodes.map(writtenName));
  const all = calls.map((made) => ({ made, keys: new Set(keysIn(made.call.args)) }));
  // A record's fields are passed in test after test, and the code knows them all.
  if (!all.some(({ keys }) => keys.size > 0 && ![...keys].some((key) => named.has(key)))) return [];
  return all.flatMap(({ made, keys }) =>
    [...keys]
      .filter((key) => key.length > 1 && named.has(key) && !excuses.mentions(key))
      .map((key) => {
        const reason = `has the key \`${key}\`, which the code names and the requirement does not. Is that key special?`;
        return { ...doubtOn(made, reason, key), renamed: key };
      }),
  );
}
