// Assertions on what a call throws.
import { escapeRegExp } from '../../../analysis/text.ts';
import type { Catalog } from '../code/catalog.ts';
import type { Scenario } from '../scenario/scenario.ts';
import { namesIn } from '../scenario/syntax.ts';
import { RESULT, type Ending } from '../worker/protocol.ts';
import { shown } from '../write/wording.ts';
import type { Check } from './check.ts';
import { differs, matcherFor, SENSELESS } from './differences.ts';
import { at, messageIn, type Observation, type ValueSnapshot } from './snapshot.ts';

const MAX_MESSAGE = 110;

/** The messages that an error holds within, as one with a list of issues does. */
const innerMessages = ({ parts }: ValueSnapshot, depth = 0): string[] =>
  [...(parts ?? [])].flatMap(([key, part]) =>
    key === '.message' ? (depth > 0 && messageIn(part)) || [] : innerMessages(part, depth + 1),
  );

const checkOf = (matcher: string, told: string, failsOn: Check['failsOn']): Check => ({
  kind: 'error',
  actual: RESULT,
  path: [],
  matcher,
  claim: ['throw', told],
  failsOn,
});

/** The start of a text, as far as its words are the project's own. */
function ownStartOf(text: string, { words }: Catalog): string {
  const all = text.split(' ');
  const end = all.findIndex((it) => !words.has(it.toLowerCase()));
  return end < 0 ? '' : all.slice(0, end).join(' ');
}

function messageChecks(
  { value, errorClass = 'Error' }: Observation,
  isSteady: boolean,
  catalog: Catalog,
): Check[] {
  const message = messageIn(value) ?? '';
  const isShort = message.length <= MAX_MESSAGE && !message.includes('\n');
  const inner = innerMessages(value).flatMap((it) =>
    message.includes(it) ? it : it.split('"').map((piece) => piece.trim()),
  );
  const all = isShort ? [message] : [...inner, ...message.split('\n', 1)];
  // A message that varies, as with a date in it, starts alike at least.
  const pieces = isSteady ? all : all.map((it) => ownStartOf(it, catalog));
  return [...new Set(pieces)].flatMap((piece) => {
    const text = JSON.stringify(piece);
    const isTelling = piece.length > 3 && piece.length <= MAX_MESSAGE && message.includes(piece);
    if (!isTelling || SENSELESS.test(text)) return [];
    const told = shown(text) ?? (errorClass === 'Error' ? '' : errorClass);
    const pattern = `/^${escapeRegExp(piece).replaceAll('/', '\\/')}$/`;
    const whole = checkOf(`toThrow(${pattern})`, told, (it) => messageIn(it.value) !== piece);
    return [
      checkOf(`toThrow(${text})`, told, (it) => !messageIn(it.value)?.includes(piece)),
      ...(piece === message ? [whole] : []),
    ];
  });
}

function propertyChecks({ parts }: ValueSnapshot, ending: Ending): Check[] {
  return [...(parts ?? [])].flatMap(([key, part]) => {
    const { text } = part;
    if (key === '.message' || key[0] !== '.' || !text || !shown(text)) return [];
    const fields = `{ ${key.slice(1)}: ${text} }`;
    return checkOf(
      ending === 'rejects'
        ? `toMatchObject(${fields})`
        : `toThrow(expect.objectContaining(${fields}))`,
      `an error with ${key.slice(1)} ${shown(text)}`,
      (it) => differs(part, at(it.value, [key])),
    );
  });
}

/** `thrown` is the steady part of what was thrown. The plainest check comes first. */
export function errorChecks(
  own: Observation,
  thrown: ValueSnapshot,
  { suite, origin }: Scenario,
): Check[] {
  const { errorClass = 'Error', ending } = own;
  if (thrown.type !== 'object') {
    const { text } = thrown;
    if (!text || (ending !== 'rejects' && !text.startsWith('"'))) return [];
    const matcher = ending === 'rejects' ? matcherFor(text) : `toThrow(${text})`;
    return [checkOf(matcher, shown(text) ?? '', (it) => differs(thrown, it.value))];
  }
  const isBuiltIn = errorClass in globalThis;
  const isInScope = isBuiltIn || suite.namesAt(origin.test.scope).includes(errorClass);
  const needs = isInScope ? undefined : suite.catalog.exportNamed(errorClass);
  const byClass = checkOf(
    `toThrow(${errorClass})`,
    errorClass,
    (it) => it.errorClass !== errorClass,
  );
  const classChecks = errorClass !== 'Error' && (isInScope || needs) ? [{ ...byClass, needs }] : [];
  const byMessage = messageChecks(own, !!thrown.parts?.get('.message')?.text, suite.catalog);
  // A class of the project's own says what went wrong, and outlasts the wording of a message.
  // The message of a `SyntaxError` is mostly the engine's, and changes with its version.
  const prefersClass =
    !isBuiltIn || errorClass === 'SyntaxError' || namesIn(origin.test.call).has(errorClass);
  return [
    ...(prefersClass ? [...classChecks, ...byMessage] : [...byMessage, ...classChecks]),
    ...propertyChecks(thrown, ending),
  ];
}
