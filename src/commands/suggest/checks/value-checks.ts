// Assertions on a result, or on the state of a variable.
import { plural } from '../../../model/spelling.ts';
import { RESULT } from '../worker/protocol.ts';
import { shown } from '../write/wording.ts';
import type { Check } from './check.ts';
import {
  ACCIDENT,
  differenceIn,
  differs,
  matcherFor,
  SENSELESS,
  type Difference,
} from './differences.ts';
import { at, type Observation, type ValueSnapshot } from './snapshot.ts';

const MAX_PATH = 5;

function claimOf(actual: string, { path, expected }: Difference): Check['claim'] {
  const names = [actual.replace(RESULT, ''), ...path].filter(
    (it) => !/^\[\d/.test(it) && it !== '.length',
  );
  const [label, value] = [/[\w$-]+(?=\W*$)/.exec(names.at(-1) ?? '')?.[0], shown(expected)];
  if (actual.includes('.emitted('))
    return [expected === 'undefined' ? 'not emit' : 'emit', label ?? ''];
  const empty = { '[]': 'list', '{}': 'object', '""': 'string' }[expected];
  if (path.at(-1) === '.length')
    return label
      ? ['leave', `${plural(Number(expected), 'item')} in ${label}`]
      : ['give', plural(Number(expected), 'item')];
  if (path[0] && (!label || label === 'undefined')) return ['return', 'the result'];
  if (!label) return ['return', empty ? `an empty ${empty}` : (value ?? 'the result')];
  if (expected === 'undefined' || empty) return ['leave', `${label} ${empty ? 'empty' : 'unset'}`];
  return /^(?:message|error)$/.test(label) && value
    ? ['report', value]
    : ['set', value ? `${label} to ${value}` : label];
}

/** `own` is the steady part of the value. With no `other`, the mutant's run has failed. */
export function valueChecks(
  { actual, maxWhole }: { actual: string; maxWhole: number },
  of: (observation: Observation) => ValueSnapshot,
  own: ValueSnapshot,
  other: ValueSnapshot | undefined,
): Check[] {
  const found = differenceIn(own, other, [], maxWhole);
  if (!found) return [];
  const { path, expected } = found;
  if (path.length > MAX_PATH || SENSELESS.test(expected) || ACCIDENT.test(expected)) return [];
  const isLength = path.at(-1) === '.length';
  // A title cannot hold a long value, so it names the part that differs.
  const told = (shown(expected) === undefined && differenceIn(own, other, [], 0)) || found;
  return [
    {
      kind: actual.includes(RESULT) ? 'result' : 'state',
      actual,
      path: isLength ? path.slice(0, -1) : path,
      matcher: isLength ? `toHaveLength(${expected})` : matcherFor(expected),
      expected: isLength ? undefined : expected,
      claim: claimOf(actual, told),
      failsOn: (it) => differs(at(own, path), at(of(it), path)),
    },
  ];
}
