// Finds the assertion that tells a mutant's run from the original's.
import type { Ending, Fact } from './protocol.ts';
import { UNDEFINED, type ValueSnapshot } from './snapshot.ts';

/** A longer value is asserted by the part of it that differs. */
const MAX_WHOLE = 240;
const MAX_STRING = 400;
const MAX_MESSAGE = 160;

export interface ProgramOutcome {
  /** `breaks` is a failure before the last call, or one that nothing handles. */
  ending: Ending | 'hangs' | 'breaks';
  /** The result, or what was thrown. */
  value: ValueSnapshot;
  variables: Map<string, ValueSnapshot>;
  logs: Map<string, ValueSnapshot>;
}

export type Difference = Omit<Fact, 'on'>;

/** Errors that JavaScript itself throws: the input made no sense, and the error is nobody's intention. */
export const ACCIDENT =
  /is not (?:a function|iterable|defined|a constructor|async iterable)|Cannot (?:read|set|destructure|convert|use 'in'|access|create property|assign to|mix BigInt)|called on |without 'new'|call stack|Invalid (?:array|string) length/;
export const SENSELESS = /NaN|\[object |"[^"]*(?:\wundefined|undefined\w)|[{,] undefined:|=>/;

export const isFailure = (ending: string): boolean => ending === 'throws' || ending === 'rejects';

export function differs(a: ValueSnapshot, b: ValueSnapshot, isStrict: boolean): boolean {
  if (a.type === 'unseen' || b.type === 'unseen') return false;
  if (a.type !== b.type) return true;
  if (a.text !== undefined && a.text === b.text) return false;
  if (!a.parts || !b.parts || (a.type === 'collection' && a.text && b.text)) return true;
  for (const key of new Set([...a.parts.keys(), ...b.parts.keys()])) {
    const [left, right] = [a.parts.get(key), b.parts.get(key)];
    if (isStrict && !(left && right)) return true;
    if (differs(left ?? UNDEFINED, right ?? UNDEFINED, isStrict)) return true;
  }
  return false;
}

const sizeOf = ({ path, expected }: Difference): number =>
  10 * path.length + (expected === 'undefined' ? 30 : 0) + Math.min(expected.length, 60) / 10;

/** With no `other`, the mutant's run has failed, and any assertion would show that. */
export function differenceIn(
  own: ValueSnapshot,
  other: ValueSnapshot | undefined,
  path: string[],
  maxWhole = MAX_WHOLE,
): Difference | undefined {
  if (own.type === 'unseen' || (other && !differs(own, other, true))) return undefined;
  if (own.text !== undefined && own.text.length <= (own.parts ? maxWhole : MAX_STRING)) {
    const match = !other || differs(own, other, false) ? 'equal' : 'strict';
    const detail = own.parts && maxWhole > 0 ? differenceIn(own, other, path, 0) : undefined;
    return { path, expected: own.text, match, detail };
  }
  const isSameType = other?.type === own.type;
  const keys = new Set([
    ...(own.parts?.keys() ?? []),
    ...((isSameType && other.parts?.keys()) || []),
  ]);
  const [best] = [...keys]
    .flatMap((key) => {
      const part = own.parts?.get(key) ?? UNDEFINED;
      const counterpart = other && (other.parts?.get(key) ?? UNDEFINED);
      // A function's name says little where the function is missing altogether.
      if (own.type === 'function' && !isSameType && key !== '.mock.calls') return [];
      return differenceIn(part, counterpart, [...path, key], maxWhole) ?? [];
    })
    .toSorted((a, b) => sizeOf(a) - sizeOf(b));
  if (best || own.type !== 'function' || isSameType) return best;
  return { path, expected: '"function"', match: 'typeof' };
}

export const messageIn = (thrown: ValueSnapshot): string | undefined => {
  const text = (thrown.parts?.get('.message') ?? thrown).text;
  return text?.startsWith('"') ? (JSON.parse(text) as string) : undefined;
};

/** The matchers for errors see the message, or else one property. */
function findInError(own: ValueSnapshot, other: ValueSnapshot | undefined): Difference | undefined {
  if (own.type !== 'object') return undefined;
  const [message, otherMessage] = [messageIn(own), other && messageIn(other)];
  if (message && message !== otherMessage && message.length <= MAX_MESSAGE && !/\n/.test(message)) {
    const match = otherMessage?.includes(message) ? 'whole' : 'equal';
    return { path: ['.message'], expected: JSON.stringify(message), match };
  }
  for (const [key, part] of own.parts!) {
    if (key === '.message' || !part.text || part.text.length > MAX_WHOLE) continue;
    if (!other || differs(part, other.parts?.get(key) ?? UNDEFINED, false))
      return { path: [key], expected: part.text, match: 'equal' };
  }
  return undefined;
}

const NO_CALLS: ValueSnapshot = {
  type: 'array',
  text: '[]',
  parts: new Map([['.length', { type: 'primitive', text: '0' }]]),
};

/** What holds for `own` and not for `other`, the most direct first. */
export function factBetween(own: ProgramOutcome, other: ProgramOutcome): Fact | undefined {
  const endsAlike = own.ending === other.ending;
  const otherValue = endsAlike ? other.value : undefined;
  const isPlainRejection = own.ending === 'rejects' && own.value.text !== undefined;
  const isError = isFailure(own.ending) && !isPlainRejection;
  const found = isError
    ? findInError(own.value, otherValue)
    : differenceIn(own.value, otherValue, []);
  const direct: Fact | undefined = found && {
    ...found,
    on: { kind: isError ? 'error' : 'result' },
  };
  // A call that returns nothing is made for its effects.
  if (direct && (endsAlike || direct.expected !== 'undefined')) return direct;
  if (isFailure(own.ending) && !findInError(own.value, undefined)) return direct;

  for (const [name, value] of [...own.variables].toReversed()) {
    const inVariable = differenceIn(value, endsAlike ? other.variables.get(name) : undefined, []);
    const isOwnFunction = value.type === 'function' && inVariable?.path[0] !== '.mock.calls';
    if (inVariable && !isOwnFunction) return { ...inVariable, on: { kind: 'variable', name } };
  }
  if (!endsAlike) return direct;
  for (const name of new Set([...own.logs.keys(), ...other.logs.keys()])) {
    const inLog = differenceIn(
      own.logs.get(name) ?? NO_CALLS,
      other.logs.get(name) ?? NO_CALLS,
      [],
    );
    if (inLog) return { ...inLog, on: { kind: 'console', name } };
  }
  return undefined;
}
