// The assertions that tell a mutant's run from the original's.
import { isNamed } from '../../../analysis/nodes.ts';
import { nodesIn } from '../../../analysis/path.ts';
import { assertionAt } from '../../../analysis/tests/assertions.ts';
import { cached } from '../../../model/memoized.ts';
import type { Scenario } from '../scenario/scenario.ts';
import type { SuiteTest } from '../scenario/suite.ts';
import { isFailure, RESULT } from '../worker/protocol.ts';
import { callChecks } from './call-checks.ts';
import { MAX_WHOLE, type Check } from './check.ts';
import { steady } from './differences.ts';
import { errorChecks } from './error-checks.ts';
import { pageChecks } from './page-checks.ts';
import { statusIn, UNDEFINED, UNSEEN, type Observation, type ValueSnapshot } from './snapshot.ts';
import { valueChecks } from './value-checks.ts';

/** Mocks with effects are asserted on before getters such as `findUser`. */
const READS = /(?:^|\.)(?:find|get|fetch|load|read|has|is|list)\w*$/;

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

const assertsWhole = cached(({ call }: SuiteTest): boolean =>
  nodesIn(call).some((node) => {
    const type = assertionAt(node)?.expected[0]?.type;
    return type === 'ObjectExpression' || type === 'ArrayExpression';
  }),
);

/** Two runs of the original: `again` was on another day, in another time zone and with other luck. */
export interface Original {
  scenario: Scenario;
  seen: Observation;
  again: Observation;
}

export const fails = (check: Check, { seen }: Original, other: Observation): boolean =>
  other.ending !== seen.ending || check.failsOn(other);

const isVaried = ({ changes, suite }: Scenario): boolean => changes.length > 0 && !suite.isNew;

/** The status is what a client looks at first, so every test of a request has it. */
export function statusCheck(seen: Observation): Check[] {
  const [status, path] = [statusIn(seen), [...(seen.value.parts?.keys() ?? [])]];
  if (!status) return [];
  const failsOn = (it: Observation): boolean => statusIn(it) !== status;
  const claim: Check['claim'] = ['respond', `with ${status}`];
  return [{ kind: 'result', actual: RESULT, path, matcher: `toBe(${status})`, claim, failsOn }];
}

function responseChecks({ seen, again }: Original, other: Observation): Check[] {
  const parts = [...(seen.response ?? [])].flatMap(([actual, own], position) => {
    const of = (it: Observation): ValueSnapshot => it.response?.get(actual) ?? UNDEFINED;
    const label = position === 0 ? 'the body' : `the ${/[\w-]+(?=\W*$)/.exec(actual)?.[0]} header`;
    const subject = { actual, label, of, maxWhole: MAX_WHOLE.argument };
    return valueChecks({ kind: 'result', ...subject }, steady(own, of(again)), of(other));
  });
  return [...statusCheck(seen), ...parts];
}

function resultChecks(original: Original, other: Observation): Check[] {
  const { scenario, seen, again } = original;
  const { origin, binding, changes } = scenario;
  const value = withoutReports(steady(seen.value, again.value));
  if (isFailure(seen.ending)) return errorChecks(seen, value, scenario);
  if (binding && binding.type !== 'Identifier') return [];
  if (seen.response) return responseChecks(original, other);
  const endsAlike = seen.ending === other.ending;
  // What rendering returns is the test library's. `undefined` is news only as the effect of a change.
  const isVoid = value.text === 'undefined' && (!endsAlike || !isVaried(scenario));
  if (isVoid || (!endsAlike && seen.page?.elements[0])) return [];
  const isWhole = changes.length > 0 && assertsWhole(origin.test);
  // A test that asserts its result part by part goes on in that way.
  const isByPart = !assertsWhole(origin.test) && (binding ?? origin.assertion?.path[0]);
  const maxWhole = MAX_WHOLE[isWhole ? 'likeNeighbour' : isByPart ? 'part' : 'plain'];
  return valueChecks(
    { kind: 'result', actual: RESULT, label: '', of: (it) => it.value, maxWhole },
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

function stateChecks({ scenario, seen, again }: Original, other: Observation): Check[] {
  const names = new Set([...seen.variables.keys(), ...other.variables.keys()]);
  return [...names]
    .filter((it) => !isNamed(scenario.binding, it) && seen.ending === other.ending)
    .flatMap((actual) => {
      const of = (it: Observation): ValueSnapshot => it.variables.get(actual) ?? UNDEFINED;
      const label = /emitted\("(.*)"\)/.exec(actual)?.[1] ?? actual;
      const subject = { actual, label, of, maxWhole: MAX_WHOLE.plain };
      return valueChecks({ kind: 'state', ...subject }, steady(of(seen), of(again)), of(other));
    })
    .toSorted((a, b) => a.path.length - b.path.length);
}

/** Asserts that the call goes through, for a mutant with which it does not. */
function survivalCheck({ ending, value }: Observation): Check[] {
  const awaits = ending === 'resolves';
  if (isFailure(ending) || (awaits && value.text !== 'undefined')) return [];
  const matcher = awaits ? 'toBeUndefined()' : 'not.toThrow()';
  const claim: Check['claim'] = [awaits ? 'succeed' : 'not throw', ''];
  return [{ kind: 'error', actual: RESULT, path: [], matcher, claim, failsOn: () => false }];
}

/** The assertions that hold on the original and not on another run, the most direct first. */
export function checksAgainst(original: Original, other: Observation): Check[] {
  const { scenario, seen, again } = original;
  if (seen.ending !== again.ending) return [];
  const effects = [
    ...mockChecks(original, other),
    ...pageChecks(scenario, seen, other),
    ...stateChecks(original, other),
  ];
  return [
    ...resultChecks(original, other).filter((it) => fails(it, original, other)),
    ...effects.filter((it) => it.failsOn(other)),
    ...(seen.ending === other.ending || !isVaried(scenario) ? [] : survivalCheck(seen)),
  ].filter((it) => !it.failsOn(again));
}
