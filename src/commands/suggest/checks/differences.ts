// Finds the part of a value in which two runs differ.
import { at, UNSEEN, type ValueSnapshot } from './snapshot.ts';

/** In characters. */
const MAX_STRING = 400;

/** Something that holds on the original, and not on the other run. */
export interface Difference {
  /** Accessors such as `.issues` and `[0]`. */
  path: string[];
  /** The value as source text. */
  expected: string;
}

/** Errors that JavaScript itself throws: the input made no sense, and the error is nobody's intention. */
export const ACCIDENT =
  /is not (?:a function|iterable|defined|a constructor|async iterable)|Cannot (?:read|set|destructure|convert|use 'in'|access|create property|assign to|mix BigInt)|called on |without 'new'|call stack|Invalid (?:array|string) length/;
/** Source text of a value that only a senseless input gives. */
export const SENSELESS =
  /NaN|^-0$|\[undefined|\[object |"[^"]*(?:\wundefined|undefined\w)|[{,] undefined:|=>/;

export function differs(a: ValueSnapshot, b: ValueSnapshot): boolean {
  if (a.type === 'unseen' || b.type === 'unseen') return false;
  if (a.type !== b.type) return true;
  if (a.text !== undefined && a.text === b.text) return false;
  if (!a.parts || !b.parts || (a.type === 'collection' && a.text && b.text)) return true;
  const keys = [...a.parts.keys(), ...b.parts.keys()];
  return [...new Set(keys)].some((key) => differs(at(a, [key]), at(b, [key])));
}

/** A text of many lines, such as a message that spells out other parts, is too brittle to assert. */
const isReport = (text: string): boolean =>
  text.length > MAX_STRING || text.split('\\n').length > 4;

const sizeOf = ({ path, expected }: Difference): number =>
  10 * path.length + (expected === 'undefined' ? 30 : 0) + Math.min(expected.length, 60) / 10;

/**
 * A value whose text is longer than `maxWhole` is asserted by a part. With no `other`, the mutant's
 * run has failed, and any assertion would show that.
 */
export function differenceIn(
  own: ValueSnapshot,
  other: ValueSnapshot | undefined,
  path: string[],
  maxWhole: number,
): Difference | undefined {
  if (own.type === 'unseen' || (other && !differs(own, other))) return undefined;
  // A position in a list of plain values says nothing to a reader.
  const isPlain =
    !own.parts || (own.type === 'array' && [...own.parts.values()].every((it) => !it.parts));
  if (own.text !== undefined && (isPlain ? !isReport(own.text) : own.text.length <= maxWhole))
    return { path, expected: own.text };
  const isSameType = other?.type === own.type;
  // A function's name says little where the function is missing altogether.
  if (own.type === 'function' && !isSameType) return undefined;
  const keys = [...(own.parts?.keys() ?? []), ...((isSameType && other.parts?.keys()) || [])];
  return [...new Set(keys)]
    .flatMap(
      (key) =>
        differenceIn(at(own, [key]), other && at(other, [key]), [...path, key], maxWhole) ?? [],
    )
    .toSorted((a, b) => sizeOf(a) - sizeOf(b))[0];
}

function makerOf({ text = '' }: ValueSnapshot): string | undefined {
  if (text.startsWith('new Date')) return 'Date';
  return text.startsWith('"') ? 'String' : /^-?\d/.test(text) ? 'Number' : undefined;
}

/** Without the parts that differ from one run of the original to the next. */
export function steady(own: ValueSnapshot, again: ValueSnapshot | undefined): ValueSnapshot {
  if (again && !differs(own, again)) return own;
  const later = again?.type === own.type && again.parts;
  if (!later || !own.parts) return { ...UNSEEN, maker: makerOf(own) };
  const parts = [...own.parts].map(([key, part]) => [key, steady(part, later.get(key))] as const);
  return { type: own.type, parts: new Map(parts) };
}

export function matcherFor(expected: string): string {
  if (expected === 'undefined') return 'toBeUndefined()';
  if (expected === 'null') return 'toBeNull()';
  return `${/^(?:[[{/]|new )/.test(expected) ? 'toEqual' : 'toBe'}(${expected})`;
}
