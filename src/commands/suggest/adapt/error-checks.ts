// Assertions on what a call throws.
import { escapeRegExp } from '../../../analysis/text.ts';
import { differs, messageIn, SENSELESS } from '../worker/differences.ts';
import type { Observation } from '../worker/observation.ts';
import type { ValueSnapshot } from '../worker/snapshot.ts';
import { matcherOf } from '../write/assertions.ts';
import { MAX_MESSAGE, MAX_WHOLE, RESULT, type Check } from './check.ts';
import type { Scenario } from './scenario.ts';
import { at } from './steady.ts';
import { shown } from './wording.ts';

/** The messages that an error holds within, as one with a list of issues does. */
const innerMessages = ({ parts }: ValueSnapshot, depth = 0): string[] =>
  [...(parts ?? [])].flatMap(([key, part]) =>
    key === '.message' ? (depth > 0 && messageIn(part)) || [] : innerMessages(part, depth + 1),
  );

export function errorChecks(
  own: Observation,
  steadyValue: ValueSnapshot,
  scenario: Scenario,
): Check[] {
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
      const pattern = `/^${escapeRegExp(piece).replaceAll('/', '\\/')}$/`;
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
