// The assertions that tell a mutant's run from the original's.
import os from 'node:os';
import { isNamed } from '../../../analysis/nodes.ts';
import { escapeRegExp } from '../../../analysis/text.ts';
import type { Scenario } from '../scenario/scenario.ts';
import { isVaried } from '../vary/variations.ts';
import { isFailure, RESULT } from '../worker/protocol.ts';
import { callChecks } from './call-checks.ts';
import { MAX_WHOLE, type Check } from './check.ts';
import { steady } from './differences.ts';
import { errorChecks } from './error-checks.ts';
import { pageChecks } from './page-checks.ts';
import { statusIn, UNDEFINED, type Observation, type ValueSnapshot } from './snapshot.ts';
import { valueChecks } from './value-checks.ts';

/** Mocks with effects are asserted on before getters such as `findUser`. */
const READS = /(?:^|\.)(?:find|get|fetch|load|read|has|is|list)\w*$/;

const PLACES = [os.hostname(), os.homedir(), os.tmpdir(), process.cwd()]
  .filter((it) => it.length > 1)
  .map((it) => new RegExp(`(?<![a-z])${escapeRegExp(JSON.stringify(it).slice(1, -1))}(?![a-z])`));

/** The check holds a name or a path of this machine, which the tests do not hold themselves. */
const isLocal = ({ matcher }: Check, { suite }: Scenario): boolean =>
  PLACES.some((it) => it.test(matcher) && !it.test(suite.module.source));

/** Two runs of the original: `again` was on another day, in another time zone and with other luck. */
export interface Original {
  scenario: Scenario;
  seen: Observation;
  again: Observation;
}

export const fails = (check: Check, { seen }: Original, other: Observation): boolean =>
  other.ending !== seen.ending || check.failsOn(other);

/** How a request or a failing call ends, which every new test of one asserts. */
export function endingCheckOf({ scenario, seen, again }: Original): Check | undefined {
  if (isFailure(seen.ending))
    return errorChecks(seen, steady(seen.value, again.value), scenario)[0];
  const status = statusIn(seen);
  if (!status) return undefined;
  const failsOn = (it: Observation): boolean => statusIn(it) !== status;
  const claim: Check['claim'] = ['respond', `with ${status}`];
  return {
    kind: 'result',
    actual: `${RESULT}.${seen.statusKey}`,
    path: [],
    matcher: `toBe(${status})`,
    claim,
    failsOn,
  };
}

function resultChecks(original: Original, other: Observation): Check[] {
  const { scenario, seen, again } = original;
  const { origin, binding } = scenario;
  const value = steady(seen.value, again.value);
  if (isFailure(seen.ending)) return errorChecks(seen, value, scenario);
  if (binding && binding.type !== 'Identifier') return [];
  if (seen.statusKey) return [endingCheckOf(original) ?? []].flat();
  const endsAlike = seen.ending === other.ending;
  // What rendering returns is the test library's. `undefined` is news only as the effect of a change.
  const isVoid = value.text === 'undefined' && (!endsAlike || !isVaried(scenario));
  if (isVoid || (!endsAlike && seen.page?.elements[0])) return [];
  // An assertion that is added to a test says only what that test leaves out.
  const maxWhole =
    scenario.isAsWritten && (binding ?? origin.assertion?.path[0])
      ? MAX_WHOLE.part
      : MAX_WHOLE.result;
  return valueChecks(
    { actual: RESULT, maxWhole },
    (it) => it.value,
    value,
    endsAlike ? other.value : undefined,
  );
}

function mockChecks({ seen, again }: Original, other: Observation): Check[] {
  const rankOf = ([path, calls]: [string, unknown[]]): number =>
    2 * Number(READS.test(path)) + Number(calls.length === 0);
  return [...seen.calls]
    .toSorted((a, b) => rankOf(a) - rankOf(b))
    .flatMap(([path, own]) => {
      const later = again.calls.get(path) ?? [];
      const lists = own.map((args, call) =>
        args.map((it, index) => steady(it, later[call]?.[index])),
      );
      return callChecks(path, lists, other.calls.get(path) ?? []);
    });
}

function variableChecks({ scenario, seen, again }: Original, other: Observation): Check[] {
  const names = new Set([...seen.variables.keys(), ...other.variables.keys()]);
  return [...names]
    .filter((it) => !isNamed(scenario.binding, it) && seen.ending === other.ending)
    .flatMap((actual) => {
      const of = (it: Observation): ValueSnapshot => it.variables.get(actual) ?? UNDEFINED;
      return valueChecks(
        { actual, maxWhole: MAX_WHOLE.argument },
        of,
        steady(of(seen), of(again)),
        of(other),
      );
    });
}

/** Asserts that the call goes through, for a mutant with which it does not. */
function survivalCheck({ ending, value }: Observation): Check[] {
  const awaits = ending === 'resolves';
  if (isFailure(ending) || (awaits && value.text !== 'undefined')) return [];
  const matcher = awaits ? 'toBeUndefined()' : 'not.toThrow()';
  const claim: Check['claim'] = ['not throw', ''];
  return [{ kind: 'error', actual: RESULT, path: [], matcher, claim, failsOn: () => false }];
}

/** The assertions that hold on the original and not on another run, the most direct first. */
export function checksAgainst(original: Original, other: Observation): Check[] {
  const { scenario, seen, again } = original;
  if (seen.ending !== again.ending || (isFailure(seen.ending) && !endingCheckOf(original)))
    return [];
  const effects = [
    ...mockChecks(original, other),
    ...pageChecks(scenario, seen, other),
    ...variableChecks(original, other),
  ];
  const rankOf = ({ kind, path }: Check): number =>
    kind === 'state' ? 2 + path.length : Number(kind !== 'result');
  return [
    ...resultChecks(original, other).filter((it) => fails(it, original, other)),
    ...effects.filter((it) => it.failsOn(other)).toSorted((a, b) => rankOf(a) - rankOf(b)),
    ...(seen.ending === other.ending || !isVaried(scenario) ? [] : survivalCheck(seen)),
  ].filter((it) => !it.failsOn(again) && !isLocal(it, scenario));
}
