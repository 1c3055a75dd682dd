// Assertions on the calls of a mock.
import { shown, times } from '../write/wording.ts';
import { MAX_WHOLE, type Check } from './check.ts';
import { differs, SENSELESS } from './differences.ts';
import { at, UNSEEN, type Observation, type ValueSnapshot } from './snapshot.ts';

const MAX_CALLS = 4;
const MAX_FIELDS = 3;

/** An argument as `toHaveBeenCalledWith` takes it, and as a title tells it. */
interface Pattern {
  text: string;
  told?: string;
  matches(other: ValueSnapshot): boolean;
}

const isShort = ({ text }: ValueSnapshot): boolean => !!text && text.length <= MAX_WHOLE.argument;

function patternOf(own: ValueSnapshot, other = UNSEEN): Pattern {
  const written = [...((own.type === 'record' && own.parts) || [])].filter(
    ([key, it]) => key.startsWith('.') && isShort(it) && it.text !== 'undefined',
  );
  const differing = written.filter(([key, it]) => differs(it, at(other, [key])));
  const fields = (differing[0] ? differing : written).slice(0, MAX_FIELDS);
  const texts = fields.map(([key, it]) => `${key.slice(1)}: ${it.text}`);
  const told =
    shown(own.text ?? '') ||
    (differing[0] && other.parts && shown(texts[0]?.replace(':', '') ?? ''));
  if (own.text && isShort(own)) return { text: own.text, told, matches: (it) => !differs(own, it) };
  const matches = (given: ValueSnapshot): boolean =>
    fields.every(([key, it]) => !differs(it, at(given, [key])));
  if (fields[0]) return { text: `expect.objectContaining({ ${texts.join(', ')} })`, told, matches };
  const maker = own.type === 'function' ? 'Function' : own.maker;
  const text = maker ? `expect.any(${maker})` : 'expect.anything()';
  return { text, matches: (it) => it.text !== 'null' && it.text !== 'undefined' };
}

export function callChecks(
  actual: string,
  own: ValueSnapshot[][],
  others: ValueSnapshot[][],
): Check[] {
  const base = { kind: 'calls' as const, actual, path: [] };
  const callsIn = (it: Observation): ValueSnapshot[][] => it.calls.get(actual) ?? [];
  const name = actual.split('.').slice(-2).join('.');
  const failsOn = (it: Observation): boolean => callsIn(it).length !== own.length;
  if (own.length === 0)
    return [{ ...base, matcher: 'not.toHaveBeenCalled()', claim: ['not call', name], failsOn }];
  const withArguments = own.slice(0, MAX_CALLS).flatMap((args, position): Check[] => {
    const other = others[position] ?? [];
    const patterns = args.map((it, index) => patternOf(it, other[index]));
    if (
      patterns.every(({ text }) => text.startsWith('expect.any')) ||
      patterns.some(({ text }) => SENSELESS.test(text))
    )
      return [];
    const missedBy = (call: ValueSnapshot[]): Pattern | undefined =>
      patterns.find((it, index) => !it.matches(at(call[index], [])));
    const told = (other[0] ? missedBy(other) : patterns.findLast((it) => it.told))?.told;
    const matcher = `toHaveBeenCalledWith(${patterns.map(({ text }) => text).join(', ')})`;
    const isMissing = (it: Observation): boolean =>
      callsIn(it).every((call) => call.length !== args.length || missedBy(call));
    return [
      {
        ...base,
        matcher,
        claim: ['call', told ? `${name} with ${told}` : name],
        failsOn: isMissing,
      },
    ];
  });
  const claim: Check['claim'] = ['call', `${name} ${times(own.length)}`];
  return [
    ...withArguments,
    { ...base, matcher: `toHaveBeenCalledTimes(${own.length})`, claim, failsOn },
  ];
}
