// Assertions on the calls of a mock.
import { shown, times } from '../write/wording.ts';
import { MAX_WHOLE, type Check } from './check.ts';
import { differs, SENSELESS } from './differences.ts';
import { at, UNDEFINED, type Observation, type ValueSnapshot } from './snapshot.ts';

/** An argument as `toHaveBeenCalledWith` takes it, and whether another matches that. */
function patternOf(
  own: ValueSnapshot,
  other: ValueSnapshot | undefined,
): [string, (it: ValueSnapshot) => boolean] {
  if (own.text !== undefined && own.text.length <= MAX_WHOLE.argument)
    return [own.text, (it) => !differs(own, it, false)];
  const written = [...((own.type === 'record' && own.parts) || [])].filter(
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

/** An argument in a title: itself, or the first field of an object. */
function toldOf(text: string): string | undefined {
  const [, name, value] =
    /^(?:expect\.objectContaining\()?\{ (\w+): ("[^"]*"|[\w.-]+)[, ]/.exec(text) ?? [];
  return name ? `${name} ${value}` : text.startsWith('expect.') ? undefined : shown(text);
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
    const told = toldOf(differing ?? texts.findLast((it) => !it.startsWith('expect.any'))!);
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
