// A title that states the rule: "sets shipping to 0 when subtotal is exactly 50".
import { localValueOf } from '../../../analysis/modules/definitions.ts';
import { sourceOf } from '../../../analysis/modules/module.ts';
import { isCall, isString } from '../../../analysis/nodes.ts';
import { nodesIn } from '../../../analysis/path.ts';
import { literalOf } from '../../../analysis/types/shape.ts';
import type { Check } from '../checks/check.ts';
import { conditionsIn, limitClauseOf } from '../code/limits.ts';
import type { Scenario } from '../scenario/scenario.ts';
import { chainOf } from '../scenario/suite.ts';
import { isCallOrNew, methodOf } from '../scenario/syntax.ts';
import { isEffect } from '../search/kills.ts';
import type { Run } from '../search/runs.ts';
import { isFailing, LISTENER } from '../vary/variations.ts';
import { isFailure, type Comparison } from '../worker/protocol.ts';
import type { Example } from './examples.ts';
import { placeOf } from './forms.ts';
import { clauseFor, shown } from './wording.ts';

/** The nearness to a mutant from which a title may speak of a comparison. */
const NEAR = 0.2;
const HTTP_METHOD = /^(?:get|post|put|patch|delete|head|options)$/i;

type Claim = Check['claim'];

function conjugated(verb: string, usesShould: boolean): string {
  if (usesShould) return `should ${verb}`;
  if (verb.startsWith('not ')) return `does ${verb}`;
  return `${verb}${/(?:s|sh|ch|x)$/.test(verb) ? 'es' : 's'}`;
}

/** The request that a call makes, such as `POST /notes`. */
function requestIn({ subject }: Scenario): string {
  const nodes = nodesIn(subject);
  const strings = nodes.filter(isString).map((it) => sourceOf(it).slice(1, -1));
  const method = [...strings, ...nodes.map(methodOf)].find((it) => HTTP_METHOD.test(it)) ?? 'GET';
  const url = strings.find((it) => it.startsWith('/'));
  return url ? `${method.toUpperCase()} ${url.replace(/\$\{(?:[^}]*\.)?(.*?)\}/g, ':$1')}` : '';
}

/** The project's function or route that is called, where the titles around do not say so already. */
function subjectOf(run: Run): string {
  const { scenario, seen } = run;
  const { subject, suite } = scenario;
  const titles = chainOf(placeOf(run).scope).map(({ title }) => title);
  if (seen.statusKey)
    return titles.some((it) => it.includes(requestIn(scenario))) ? '' : requestIn(scenario);
  const name = methodOf(subject);
  const isOwn = isCallOrNew(subject) && suite.catalog.signaturesAt(subject).length > 0;
  return isOwn && !titles.some((title) => title.split(/[^\w$]+/).includes(name)) ? name : '';
}

/** The limit of a comparison near the mutant, if the last change has put a value on or beside it. */
function limitClauseFor({ run: { scenario, trace, parent }, search }: Example): string | undefined {
  const change = scenario.changes.at(-1);
  if (!change?.value) return undefined;
  const old = new Set(parent?.trace.comparisons.map((it) => JSON.stringify(it)));
  const nearnessOf = (it: Comparison): number => search.words.nearbyMutants.get(it.mutant) ?? 0;
  const clauses = trace.comparisons
    .filter((it) => !old.has(JSON.stringify(it)))
    .toSorted((a, b) => nearnessOf(b) - nearnessOf(a))
    .map((it) => {
      const node = conditionsIn(search.target.source).get(it.mutant);
      const isMeant = nearnessOf(it) >= NEAR || change.oddness <= 0.5;
      return node && isMeant ? limitClauseOf(node, it, change) : undefined;
    });
  // The code's comparisons mostly concern a part of a string, under a name that no test knows.
  const isText = /^["']/.test(change.value);
  return clauses.find((it) => it && (!isText || it.startsWith(`when ${change.name} has`)));
}

/** The arguments, such as `for "a" and 3`, if they are plain and short. */
function inputOf({ subject, suite }: Scenario): string[] {
  const takesSome = isCallOrNew(subject) && suite.catalog.signaturesAt(subject)[0]?.[0];
  if (takesSome && !subject.arguments[0]) return ['without arguments'];
  const args = isCallOrNew(subject) ? subject.arguments.map(localValueOf) : [];
  const texts = args.map((it) => literalOf(it) && shown(sourceOf(it)));
  const isTold = texts.length > 0 && texts.length <= 3 && !texts.includes(undefined);
  return isTold ? [`for ${new Intl.ListFormat('en').format(texts.map(String))}`] : [];
}

function claimOf({ run, other }: Example, check: Check): Claim {
  const { scenario, seen, base } = run;
  const { kind, claim } = check;
  const event = scenario.changes.find(({ key }) => key === LISTENER)?.name;
  if (event && kind === 'calls') return [claim[0] === 'call' ? 'emit' : 'not emit', `"${event}"`];
  if (!base) return claim;
  if (other.ending === 'breaks' && kind === 'page') return ['not fail', ''];
  // What matters at a limit is often only that the call goes through.
  const isAccepted = !isFailure(seen.ending) && isFailure(other.ending);
  const isOfValue = /^(?:return|give|render|show|not throw)$/.test(claim[0]);
  const isOnLimit = scenario.changes.some(({ limitOf }) => limitOf !== undefined);
  const isOfChange = isEffect(check, run) && !isOnLimit;
  if (isAccepted && !isOfValue && !isOfChange && kind !== 'calls') return ['succeed', ''];
  if (claim[0] !== 'throw') return claim;
  if (scenario.changes.some(isFailing) && scenario.text.includes(claim[1]))
    return ['propagate', 'the error'];
  // The message is in the test, and matters to the title only where the neighbour fails too.
  return base.seen.ending !== seen.ending && claim[1].startsWith('"') ? ['throw', ''] : claim;
}

function titleWith(example: Example, [verb, rest]: Claim, clauses: string[]): string {
  const { tests } = example.run.scenario.suite;
  const mostly = (pattern: RegExp): boolean =>
    2 * tests.filter(({ title = '' }) => pattern.test(title)).length > tests.length;
  const subject = subjectOf(example.run);
  const causes = clauses.map((it, position) =>
    position > 0 && clauses[0]?.startsWith('when ') ? it.replace(/^when /, 'and ') : it,
  );
  const title = [subject, conjugated(verb, mostly(/^should\b/i)), rest, ...causes]
    .filter(Boolean)
    .join(' ');
  return !subject && mostly(/^[A-Z][a-z]+ /)
    ? title.replace(/^./, (it) => it.toUpperCase())
    : title;
}

/** A new test needs a case for its title to name. A constructor or a constant has none. */
export function hasCause({ scenario, seen }: Run, [check]: Check[]): boolean {
  const { subject, suite, isAsWritten, hasSetUp } = scenario;
  if (suite.isNew) return isCall(subject) || isFailure(seen.ending);
  if (!isAsWritten || seen.statusKey || check?.kind === 'page') return true;
  return check?.kind !== 'state' && !hasSetUp && inputOf(scenario).length > 0;
}

/** The best title first, and then others for where that is taken. */
export function titlesFor([example, second]: [Example, ...Example[]]): string[] {
  const { scenario, seen } = example.run;
  const { changes, suite } = scenario;
  const [check] = example.checks;
  if (second) {
    const { label, isMalformed, value = '' } = changes[0] ?? {};
    const forms = `forms of ${label || 'the input'}`;
    const claim: Claim = isMalformed
      ? ['not accept', `malformed ${forms}`]
      : ['accept', `other ${forms}`];
    return [[], [`such as ${shown(value)}`]].map((it) => titleWith(example, claim, it));
  }
  const [limit, input] = [limitClauseFor(example), seen.statusKey ? [] : inputOf(scenario)];
  const told = changes.map((it) => (it === changes.at(-1) && limit) || it.clause).filter(Boolean);
  const literal = changes.map(
    (it) => (it.value && clauseFor(it.label ?? it.name, it.value)) || it.clause,
  );
  // What a mock is asked, or a page shows, seldom follows from the arguments alone.
  const given = check.kind === 'calls' && !suite.isNew ? [] : input;
  const causes = told[0] && (limit || !suite.isNew || !input[0]) ? told : given;
  return [
    titleWith(example, claimOf(example, check), causes),
    titleWith(example, claimOf(example, check), changes[0] ? literal.filter(Boolean) : input),
  ];
}
