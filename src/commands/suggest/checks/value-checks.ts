// Assertions on a result, or on the state of a variable.
import { plural } from '../../../model/spelling.ts';
import { shown } from '../write/wording.ts';
import { MADE_UP, MAX_MESSAGE, MAX_WHOLE, type Check } from './check.ts';
import { ACCIDENT, differenceIn, differs, matcherFor, SENSELESS } from './differences.ts';
import { at, type Observation, type ValueSnapshot } from './snapshot.ts';

const MAX_PATH = 5;

export interface ValueSubject extends Pick<Check, 'actual'> {
  kind: 'result' | 'state';
  /** What a title calls the value. Empty for the result. */
  label: string;
  of(observation: Observation): ValueSnapshot;
  /** In characters: how much may be asserted whole. */
  maxWhole: number;
}

function claimOf(holder: string, path: string[], expected: string): Check['claim'] {
  const name = path.findLast((it) => !/^\[\d/.test(it) && it !== '.length');
  const [label, value] = [name?.replace(/^\.|^\["|"\]$/g, '') ?? holder, shown(expected)];
  const empty = { '[]': 'list', '{}': 'object', '""': 'string' }[expected];
  if (path.at(-1) === '.length')
    return ['give', label ? `${label} a length of ${expected}` : plural(Number(expected), 'item')];
  if (!label) return ['return', empty ? `an empty ${empty}` : (value ?? 'the result')];
  if (expected === 'undefined' || empty) return ['leave', `${label} ${empty ? 'empty' : 'unset'}`];
  return /^(?:message|error)$/.test(label) && value
    ? ['report', value]
    : ['set', value ? `${label} to ${value}` : label];
}

/** For a long list of plain values, an item that only one of the two has. */
function membershipCheck(
  { kind, actual, of }: ValueSubject,
  own: ValueSnapshot,
  other: ValueSnapshot,
): Check | undefined {
  const itemsOf = ({ type, parts = new Map() }: ValueSnapshot): string[] =>
    type === 'array'
      ? [...parts.values()].slice(1).flatMap(({ text = '' }) => (/^["\d-]/.test(text) ? text : []))
      : [];
  const [mine, theirs] = [itemsOf(own), itemsOf(other)];
  const item =
    mine.find((it) => !theirs.includes(it)) ??
    theirs.find((it) => !mine.includes(it) && !MADE_UP.test(it));
  if (!item || own.type !== 'array' || (own.text?.length ?? Infinity) <= MAX_WHOLE.plain)
    return undefined;
  const isIn = mine.includes(item);
  const claim: Check['claim'] = [isIn ? 'include' : 'omit', shown(item) ?? 'the item'];
  const failsOn = (it: Observation): boolean => itemsOf(of(it)).includes(item) !== isIn;
  return {
    kind,
    actual,
    path: [],
    matcher: `${isIn ? '' : 'not.'}toContain(${item})`,
    claim,
    failsOn,
  };
}

/** `own` is the steady part of the value. With no `other`, the mutant's run has failed. */
export function valueChecks(
  subject: ValueSubject,
  own: ValueSnapshot,
  other: ValueSnapshot | undefined,
): Check[] {
  const { kind, actual, label, of, maxWhole } = subject;
  const membership = other && membershipCheck(subject, own, other);
  const found = differenceIn(own, other, [], maxWhole);
  if (membership || !found) return membership ? [membership] : [];
  const { path, expected, match, detail } = found;
  const isReport = expected.length > MAX_MESSAGE && expected.split('\\n').length > 4;
  if (isReport || path.length > MAX_PATH || SENSELESS.test(expected) || ACCIDENT.test(expected))
    return [];
  const isLength = path.at(-1) === '.length';
  const told =
    (shown(expected) === undefined && detail?.expected !== 'undefined' && detail) || found;
  const emits: Check['claim'] = [expected === 'undefined' ? 'not emit' : 'emit', label];
  return [
    {
      kind,
      actual,
      path: isLength ? path.slice(0, -1) : path,
      matcher: isLength ? `toHaveLength(${expected})` : matcherFor(found),
      expected: isLength ? undefined : expected,
      claim: actual.includes('.emitted(') ? emits : claimOf(label, told.path, told.expected),
      failsOn: (it) => differs(at(own, path), at(of(it), path), match === 'strict'),
    },
  ];
}
