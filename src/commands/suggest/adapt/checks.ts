// The assertions that tell a mutant's run from the original's.
import {
  ACCIDENT,
  differenceIn,
  differs,
  isFailure,
  messageIn,
  SENSELESS,
} from '../worker/differences.ts';
import type { Observation } from '../worker/observation.ts';
import { UNDEFINED, UNSEEN, type ValueSnapshot } from '../worker/snapshot.ts';
import { matcherOf } from '../write/assertions.ts';
import { MADE_UP, RESULT, type Check } from './check.ts';
import { pageChecks } from './page-checks.ts';
import type { Scenario } from './scenario.ts';
import { shown, times } from './wording.ts';

/** In characters: what is asserted whole, also where the neighbour asserts a whole or a part. */
const MAX_WHOLE = { plain: 70, likeNeighbour: 260, argument: 90, part: 24 };
const MAX_MESSAGE = 110;
const MAX_PATH = 5;
/** That a mock which only answers was asked says less than any effect does. */
const READS = /(?:^|\.)(?:find|get|fetch|load|read|has|is|list)\w*$/;

const at = (value: ValueSnapshot | undefined, path: string[]): ValueSnapshot =>
  path.reduce(
    (part: ValueSnapshot, key) =>
      part.type === 'unseen' ? part : (part.parts?.get(key) ?? UNDEFINED),
    value ?? UNDEFINED,
  );

/** Where a value varies, the class to which it always belongs. */
type Steady = ValueSnapshot & { maker?: string };

const makerOf = ({ text = '' }: ValueSnapshot): string | undefined =>
  text.startsWith('new Date')
    ? 'Date'
    : text.startsWith('"')
      ? 'String'
      : /^-?\d/.test(text)
        ? 'Number'
        : undefined;

/** Without the parts that differ from one run of the original to the next. */
function steady(own: ValueSnapshot, again: ValueSnapshot | undefined): Steady {
  if (again && !differs(own, again, true)) return own;
  if (!again?.parts || !own.parts || own.type !== again.type)
    return { ...UNSEEN, maker: makerOf(own) };
  const parts = [...own.parts].map(
    ([key, part]) => [key, steady(part, again.parts!.get(key))] as const,
  );
  return { type: own.type, parts: new Map(parts) };
}

/** Without the long texts of many lines in it, such as a message that only spells out other parts. */
function withoutReports(own: ValueSnapshot): ValueSnapshot {
  if (!own.parts || own.text !== undefined) return own;
  const isReport = ({ type, text = '' }: ValueSnapshot): boolean =>
    type === 'primitive' && text.length > MAX_WHOLE.plain && text.includes('\\n');
  return {
    ...own,
    parts: new Map(
      [...own.parts].map(([key, it]) => [key, isReport(it) ? UNSEEN : withoutReports(it)]),
    ),
  };
}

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

function valueChecks(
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

/** The messages that an error holds within, as one with a list of issues does. */
const innerMessages = ({ parts }: ValueSnapshot, depth = 0): string[] =>
  [...(parts ?? [])].flatMap(([key, part]) =>
    key === '.message' ? (depth > 0 && messageIn(part)) || [] : innerMessages(part, depth + 1),
  );

function errorChecks(own: Observation, steadyValue: ValueSnapshot, scenario: Scenario): Check[] {
  const { suite, origin } = scenario;
  const base = { kind: 'error' as const, actual: RESULT, path: [] };
  const { errorClass = 'Error', ending } = own;
  const verb = 'throw';
  if (steadyValue.type !== 'object') {
    const { text } = steadyValue;
    const failsOn = (it: Observation): boolean => differs(steadyValue, it.value, false);
    const matcher =
      ending === 'rejects'
        ? matcherOf({ expected: text ?? '', match: 'equal' })
        : `toThrow(${text})`;
    return text && (ending === 'rejects' || text.startsWith('"'))
      ? [{ ...base, matcher, claim: [verb, shown(text) ?? ''], failsOn }]
      : [];
  }
  const message = messageIn(own.value) ?? '';
  const isShort = message.length <= MAX_MESSAGE && !message.includes('\n');
  const pieces = isShort
    ? [message]
    : [
        ...innerMessages(own.value).flatMap((it) =>
          message.includes(it) ? it : it.split('"').map((piece) => piece.trim()),
        ),
        ...message.split('\n').slice(0, 1),
      ];
  const byMessage = [...new Set(pieces)]
    .filter(
      (it) =>
        it.length > 3 &&
        it.length <= MAX_MESSAGE &&
        message.includes(it) &&
        !SENSELESS.test(`"${it}"`),
    )
    .flatMap((piece): Check[] => {
      const text = JSON.stringify(piece);
      const claim: Check['claim'] = [
        verb,
        piece.length <= 60 && !piece.includes('"')
          ? text
          : errorClass === 'Error'
            ? ''
            : errorClass,
      ];
      const part = {
        ...base,
        matcher: `toThrow(${text})`,
        claim,
        failsOn: (it: Observation) => !messageIn(it.value)?.includes(piece),
      };
      const pattern = `/^${piece.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&')}$/`;
      return piece === message
        ? [
            part,
            {
              ...part,
              matcher: `toThrow(${pattern})`,
              failsOn: (it) => messageIn(it.value) !== piece,
            },
          ]
        : [part];
    });
  const isBuiltIn = errorClass in globalThis;
  const isKnown = isBuiltIn || suite.namesAt(origin.test.scope).includes(errorClass);
  const byClass: Check[] =
    errorClass === 'Error'
      ? []
      : [
          {
            ...base,
            matcher: `toThrow(${errorClass})`,
            claim: [verb, errorClass],
            needs: isKnown ? undefined : errorClass,
            failsOn: (it) => it.errorClass !== errorClass,
          },
        ];
  const byProperty = [...steadyValue.parts!].flatMap(([key, part]): Check[] => {
    if (
      key === '.message' ||
      !key.startsWith('.') ||
      !part.text ||
      part.text.length > MAX_WHOLE.argument
    )
      return [];
    const fields = `{ ${key.slice(1)}: ${part.text} }`;
    const matcher =
      ending === 'rejects'
        ? `toMatchObject(${fields})`
        : `toThrow(expect.objectContaining(${fields}))`;
    const claim: Check['claim'] = [
      verb,
      `an error with ${key.slice(1)} ${shown(part.text) ?? 'set'}`,
    ];
    return [
      { ...base, matcher, claim, failsOn: (it) => differs(part, at(it.value, [key]), false) },
    ];
  });
  const prefersClass =
    isKnown && /toThrow\w*\([A-Z]\w*Error\)/.test(suite.textOf(origin.test.call));
  const any: Check = { ...base, matcher: 'toThrow()', claim: [verb, ''], failsOn: () => false };
  return [
    ...(prefersClass ? [...byClass, ...byMessage] : [...byMessage, ...byClass]),
    ...byProperty,
    any,
  ];
}

/** An argument as `toHaveBeenCalledWith` takes it, and whether another matches that. */
function patternOf(
  own: Steady,
  other: ValueSnapshot | undefined,
): [string, (it: ValueSnapshot) => boolean] {
  if (own.text !== undefined && own.text.length <= MAX_WHOLE.argument)
    return [own.text, (it) => !differs(own, it, false)];
  const written = [...(own.type === 'record' ? own.parts! : [])].filter(
    ([key, it]) =>
      key.startsWith('.') && it.text !== undefined && it.text.length <= MAX_WHOLE.argument,
  );
  const differing = written.filter(([key, it]) => other && differs(it, at(other, [key]), false));
  const fields = (differing.length > 0 ? differing : written).slice(0, 3);
  const maker = own.type === 'function' ? 'Function' : own.maker;
  if (fields.length === 0)
    return [
      maker ? `expect.any(${maker})` : 'expect.anything()',
      (it) => !/^(?:null|undefined)$/.test(it.text ?? ''),
    ];
  const text = fields.map(([key, it]) => `${key.slice(1)}: ${it.text}`).join(', ');
  return [
    `expect.objectContaining({ ${text} })`,
    (given) => fields.every(([key, it]) => !differs(it, at(given, [key]), false)),
  ];
}

function callChecks(actual: string, own: ValueSnapshot[][], others: ValueSnapshot[][]): Check[] {
  const base = { kind: 'calls' as const, actual, path: [] };
  const callsIn = (it: Observation): ValueSnapshot[][] => it.calls.get(actual) ?? [];
  const name = actual.split('.').slice(-2).join('.');
  const failsOn = (it: Observation): boolean => callsIn(it).length !== own.length;
  if (own.length === 0)
    return [{ ...base, matcher: 'not.toHaveBeenCalled()', claim: ['not call', name], failsOn }];
  const withArguments = own.slice(0, 4).flatMap((args, position): Check[] => {
    const patterns = args.map((it, index) => patternOf(it, others[position]?.[index]));
    const texts = patterns.map(([text]) => text);
    if (texts.every((it) => it.startsWith('expect.any')) || texts.some((it) => SENSELESS.test(it)))
      return [];
    const matches = (call: ValueSnapshot[]): boolean =>
      call.length === args.length && patterns.every(([, test], index) => test(call[index]!));
    const differing =
      others[position] &&
      texts.find((_, index) => !patterns[index]![1](others[position]![index] ?? UNDEFINED));
    const told = shown(differing ?? texts.findLast((it) => !it.startsWith('expect.any'))!)?.replace(
      /^expect\..*/,
      '',
    );
    return [
      {
        ...base,
        matcher: `toHaveBeenCalledWith(${texts.join(', ')})`,
        claim: ['call', told ? `${name} with ${told}` : name],
        failsOn: (it) => !callsIn(it).some(matches),
      },
    ];
  });
  const count: Check = {
    ...base,
    matcher: `toHaveBeenCalledTimes(${own.length})`,
    claim: [
      'call',
      own.length === 1 && others.length === 0 ? name : `${name} ${times(own.length)}`,
    ],
    failsOn,
  };
  return [...withArguments, count];
}

/** The parts of a result that the mutated code names, and then those that the neighbours assert. */
function hintsFor(
  { suite, origin }: Scenario,
  value: ValueSnapshot,
  mutatedCode: string,
): string[][] {
  const texts = [origin.test.call, origin.test.scope.call ?? suite.program].map((node) =>
    suite.textOf(node),
  );
  const written = texts.join().matchAll(/expect\([\w$]+((?:[!?]?\.\w+|\[\d\])+)\)/g);
  const asserted = [...new Set([...written].map(([, path]) => path!.replace(/[!?]/g, '')))].map(
    (path) => path.split(/(?=[.[])/),
  );
  const paths = [origin.assertion?.path ?? [], ...asserted.slice(0, 40)].filter(
    (path) => path[0] && at(value, path).text !== 'undefined',
  );
  const [assigned] = /[\w$]+(?= [-+*]?= |: )/.exec(mutatedCode) ?? [];
  const named = [...(value.parts?.keys() ?? [])].filter(
    (key) =>
      key.length > 3 && (key === `.${assigned}` || mutatedCode.includes(`\n${key.slice(1)}`)),
  );
  // Where the neighbours assert a result whole, so does the new test.
  return paths[0] ? [...named.map((key) => [key]), ...paths] : [];
}

/** Two runs of the original: `again` was on another day and in another time zone. */
export interface Original {
  scenario: Scenario;
  seen: Observation;
  again: Observation;
}

export const fails = (check: Check, { seen }: Original, other: Observation): boolean =>
  other.ending !== seen.ending || check.failsOn(other);

/** The assertions that hold on the original and not on another run, the most direct first. */
export function checksAgainst(original: Original, other: Observation, mutatedCode = ''): Check[] {
  const { scenario, seen, again } = original;
  const { origin, binding, suite, changes } = scenario;
  if (seen.ending !== again.ending) return [];
  const endsAlike = seen.ending === other.ending;
  const value = withoutReports(steady(seen.value, again.value));
  const isWholeAsserted =
    /\.to(?:Strict)?Equal\(\s*[[{]/.test(suite.textOf(origin.test.call)) && changes.length > 0;
  const maxWhole = isWholeAsserted ? MAX_WHOLE.likeNeighbour : MAX_WHOLE.plain;
  const name = binding?.type === 'Identifier' ? binding.name : undefined;
  const hints = hintsFor(scenario, value, mutatedCode);
  const isRendering =
    Boolean(seen.page?.elements[0]) &&
    /render|mount|fire|user|trigger/i.test(scenario.textOf(scenario.subject));

  const direct = isFailure(seen.ending)
    ? errorChecks(seen, value, scenario)
    : (binding && !name) ||
        (isRendering && !endsAlike) ||
        (value.text === 'undefined' && !endsAlike)
      ? []
      : valueChecks(
          { kind: 'result', actual: RESULT, of: (it) => it.value, hints, maxWhole },
          value,
          endsAlike ? other.value : undefined,
        );
  const calls = [...seen.calls]
    .toSorted(
      ([a, first], [b, second]) =>
        Number(READS.test(a)) - Number(READS.test(b)) ||
        Math.sign(second.length) - Math.sign(first.length),
    )
    .flatMap(([path, own]) => {
      const later = again.calls.get(path) ?? [];
      const lists = own.map((args, call) =>
        args.map((it, index) => steady(it, later[call]?.[index])),
      );
      return callChecks(path, lists, other.calls.get(path) ?? []);
    });
  const expressions = new Set([...seen.variables.keys(), ...other.variables.keys()]);
  const state = [...expressions]
    .filter((it) => it !== name)
    .flatMap((actual) => {
      const of = (it: Observation): ValueSnapshot => it.variables.get(actual) ?? UNDEFINED;
      // A value that the mutant does not change says nothing of the call.
      if (!other.variables.has(actual) && !endsAlike) return [];
      return valueChecks(
        { kind: 'state', actual, of, hints: [], maxWhole },
        steady(of(seen), of(again)),
        of(other),
      );
    })
    .toSorted((a, b) => a.path.length - b.path.length);
  const awaits = seen.ending === 'resolves';
  const survives: Check = {
    kind: 'error',
    actual: RESULT,
    path: [],
    matcher: awaits ? 'toBeUndefined()' : 'not.toThrow()',
    claim: awaits ? ['succeed', ''] : ['not throw', ''],
    failsOn: () => false,
  };
  const last = !isFailure(seen.ending) && (!awaits || value.text === 'undefined') ? [survives] : [];
  const telling = [...direct, ...calls, ...pageChecks(scenario, seen, other), ...state].filter(
    (it) => !it.failsOn(again),
  );
  const sharp = (it: Check): boolean =>
    it.kind === 'error' || it.kind === 'result' ? fails(it, original, other) : it.failsOn(other);
  return [...telling.filter(sharp), ...(endsAlike ? [] : last)];
}
