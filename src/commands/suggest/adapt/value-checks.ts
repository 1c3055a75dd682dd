// Assertions on a result, or on the state of a variable.
import { ACCIDENT, differenceIn, differs, SENSELESS } from '../worker/differences.ts';
import type { Observation } from '../worker/observation.ts';
import type { ValueSnapshot } from '../worker/snapshot.ts';
import { matcherOf } from '../write/assertions.ts';
import { MADE_UP, MAX_MESSAGE, MAX_WHOLE, type Check } from './check.ts';
import { at } from './steady.ts';
import { shown } from './wording.ts';

const MAX_PATH = 5;

/** What a path leads to, in a word or two. */
function labelOf(path: string[]): string {
  const names = path
    .filter((it) => !/^\[\d/.test(it) && it !== '.length')
    .map((it) => it.replace(/^\.|^\["|"\]$/g, ''));
  return names.at(-1) ?? '';
}

function claimOf(holder: string, path: string[], expected: string): Check['claim'] {
  const [label, value] = [labelOf(path) || holder, shown(expected)];
  const isEmpty = /^(?:\[\]|\{\}|"")$/.test(expected);
  if (path.at(-1) === '.length')
    return [
      'give',
      label ? `${label} a length of ${expected}` : `${expected} item${expected === '1' ? '' : 's'}`,
    ];
  if (!label)
    return [
      'return',
      isEmpty
        ? `an empty ${{ '[': 'list', '{': 'object' }[expected[0]!] ?? 'string'}`
        : (value ?? 'the result'),
    ];
  if (expected === 'undefined') return ['leave', `${label} unset`];
  if (isEmpty) return ['leave', `${label} empty`];
  return label === 'message' && expected.length < MAX_MESSAGE
    ? ['report', expected]
    : ['set', value ? `${label} to ${value}` : label];
}

/** For a list of plain values, an item that only one of the two has. */
function membershipIn(
  own: ValueSnapshot,
  other: ValueSnapshot,
): { item: string; has(it: ValueSnapshot): boolean } | undefined {
  const itemsOf = ({ type, parts }: ValueSnapshot): string[] =>
    type === 'array'
      ? [...parts!].flatMap(([key, it]) =>
          key !== '.length' && it.type === 'primitive' && !it.text!.startsWith('new')
            ? it.text!
            : [],
        )
      : [];
  const [mine, theirs] = [itemsOf(own), itemsOf(other)];
  const item =
    mine.find((it) => !theirs.includes(it)) ??
    theirs.find((it) => !mine.includes(it) && !MADE_UP.test(it));
  return item && own.type === 'array'
    ? { item, has: (it) => itemsOf(it).includes(item) }
    : undefined;
}

interface ValueSubject {
  kind: 'result' | 'state';
  actual: string;
  of(observation: Observation): ValueSnapshot | undefined;
  /** Where to look first, and how much may be asserted whole. */
  hints: string[][];
  maxWhole: number;
}

export function valueChecks(
  subject: ValueSubject,
  own: ValueSnapshot,
  other: ValueSnapshot | undefined,
): Check[] {
  const { kind, actual, hints, maxWhole } = subject;
  const holder = kind === 'result' ? '' : (/emitted\("(.*)"\)/.exec(actual)?.[1] ?? actual);
  const member =
    other && (own.text?.length ?? Infinity) > MAX_WHOLE.plain && membershipIn(own, other);
  if (member) {
    const isIn = member.has(own);
    const matcher = `${isIn ? '' : 'not.'}toContain(${member.item})`;
    const claim: Check['claim'] = [isIn ? 'include' : 'omit', shown(member.item) ?? 'the item'];
    return [
      {
        kind,
        actual,
        path: [],
        matcher,
        claim,
        failsOn: (it) => member.has(at(subject.of(it), [])) !== isIn,
      },
    ];
  }
  const hinted = hints.map((hint) =>
    differenceIn(at(own, hint), other && at(other, hint), hint, maxWhole),
  );
  return [...hinted, differenceIn(own, other, [], hints[0] ? MAX_WHOLE.part : maxWhole)].flatMap(
    (found): Check[] => {
      if (
        !found ||
        found.path.length > MAX_PATH ||
        SENSELESS.test(found.expected) ||
        ACCIDENT.test(found.expected)
      )
        return [];
      const { path, expected, match } = found;
      if (expected.length > MAX_MESSAGE && expected.split('\\n').length > 4) return [];
      const isLength = path.at(-1) === '.length' && /^\d+$/.test(expected);
      const firstPart = [...(at(own, path).parts ?? [])].find(
        ([key, it]) => key !== '.length' && it.text !== undefined,
      );
      const told =
        shown(expected) === undefined
          ? ((found.detail?.expected === 'undefined' ? undefined : found.detail) ??
            (firstPart && { path: [...path, firstPart[0]], expected: firstPart[1].text! }))
          : undefined;
      const claim = claimOf(holder, told?.path ?? path, told?.expected ?? expected);
      const matcher =
        match === 'typeof'
          ? 'toBeInstanceOf(Function)'
          : isLength
            ? `toHaveLength(${expected})`
            : matcherOf(found);
      const failsOn = (it: Observation): boolean => {
        const [mine, theirs] = [at(own, path), at(subject.of(it), path)];
        return match === 'typeof'
          ? theirs.type !== 'function'
          : differs(mine, theirs, match === 'strict');
      };
      const emits: Check['claim'] | undefined = actual.includes('.emitted(')
        ? [expected === 'undefined' ? 'not emit' : 'emit', holder]
        : undefined;
      return [
        {
          kind,
          actual,
          path: isLength ? path.slice(0, -1) : path,
          matcher,
          expected: isLength ? undefined : expected,
          claim: emits ?? claim,
          failsOn,
        },
      ];
    },
  );
}
