// The assertions that tell a mutant's run from the original's.
import { isFailure } from '../worker/differences.ts';
import type { Observation } from '../worker/observation.ts';
import { UNDEFINED, UNSEEN, type ValueSnapshot } from '../worker/snapshot.ts';
import { callChecks } from './call-checks.ts';
import { MAX_WHOLE, RESULT, type Check } from './check.ts';
import { errorChecks } from './error-checks.ts';
import { pageChecks } from './page-checks.ts';
import type { Scenario } from './scenario.ts';
import { at, steady } from './steady.ts';
import { valueChecks } from './value-checks.ts';

/** That a mock which only answers was asked says less than any effect does. */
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

/** Two runs of the original: `again` was on another day, in another time zone and with other luck. */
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
