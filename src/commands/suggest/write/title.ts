// A title that states the rule: "sets shipping to 0 when subtotal is exactly 50".
import { localValueOf } from '../../../analysis/modules/definitions.ts';
import { sourceOf } from '../../../analysis/modules/module.ts';
import { dottedName, isMember, isString, propertyName, rootName } from '../../../analysis/nodes.ts';
import { contains, nodesIn } from '../../../analysis/path.ts';
import type { Check } from '../checks/check.ts';
import { fails } from '../checks/checks.ts';
import { messageIn } from '../checks/snapshot.ts';
import { limitClauseOf, type ConditionFinder } from '../code/limits.ts';
import { literalOf } from '../code/shape.ts';
import type { Scenario } from '../scenario/scenario.ts';
import { chainOf } from '../scenario/suite.ts';
import { isCallOrNew, methodOf } from '../scenario/syntax.ts';
import type { Run } from '../search/runs.ts';
import { isFailing, LISTENER, OTHER_METHOD } from '../vary/variations.ts';
import { isFailure } from '../worker/protocol.ts';
import type { Example } from './examples.ts';
import { clauseFor, shown } from './wording.ts';

/** In lines, between a mutant and a comparison that a title may speak of. */
const MAX_DISTANCE = 1;
const OF_TEST_LIBRARY =
  /^(?:render\w*|mount|shallowMount|rerender|act|fireEvent|user(?:Event)?|vi|jest|screen|wrapper|waitFor)$/;
const HTTP_METHOD = /^(?:get|post|put|patch|delete|head|options)$/i;

type Claim = Check['claim'];

function conjugated(verb: string, usesShould: boolean): string {
  if (usesShould) return `should ${verb}`;
  if (verb.startsWith('not ')) return `does ${verb}`;
  return `${verb}${/(?:s|sh|ch|x)$/.test(verb) ? 'es' : 's'}`;
}

/** Such as `POST /notes`, for a call that makes a request. */
function requestIn({ subject }: Scenario): string {
  const nodes = nodesIn(subject);
  const strings = nodes.filter(isString).map((it) => sourceOf(it).slice(1, -1));
  const method = [...strings, ...nodes.map(methodOf)].find((it) => HTTP_METHOD.test(it)) ?? 'GET';
  const url = strings.find((it) => it.startsWith('/'));
  return url ? `${method.toUpperCase()} ${url.replace(/\$\{(?:[^}]*\.)?(.*?)\}/g, ':$1')}` : '';
}

/** What is called, where the titles around do not say so already. */
function subjectOf({ scenario, seen }: Run): string {
  const { subject, suite, origin, changes, locals } = scenario;
  const titles = chainOf(origin.test.scope).map(({ title }) => title);
  if (seen.response)
    return titles.some((it) => it.includes(requestIn(scenario))) ? '' : requestIn(scenario);
  const callee = isCallOrNew(subject) ? subject.callee : subject;
  const [name, root = ''] = [propertyName(callee) ?? dottedName(callee), rootName(callee)];
  if (!name || OF_TEST_LIBRARY.test(root)) return '';
  const isOther = changes.some(({ key }) => key === OTHER_METHOD);
  if (!isOther && titles.some((title) => title.split(/[^\w$]+/).includes(name))) return '';
  const isConstant =
    !locals.includes(root) && suite.valueOf(root, origin.test.scope)?.isFresh === false;
  if (isConstant && isMember(callee)) return dottedName(callee) ?? name;
  const callers = suite.tests.filter(({ call }) => contains(call, (it) => methodOf(it) === name));
  return callers.length >= 0.8 * suite.tests.length ? '' : name;
}

/** The limit of a comparison near the mutant, if the last change has put a value on or beside it. */
function limitOf({ run, search }: Example, conditionOf: ConditionFinder): string | undefined {
  const { scenario, trace, parent } = run;
  const { file, line, functionName } = search.target.note;
  const change = scenario.changes.at(-1);
  const old = new Set(parent?.trace.comparisons.map((it) => JSON.stringify(it)));
  if (!change || change.oddness >= 2.5) return undefined;
  const limits = trace.comparisons.flatMap((comparison) => {
    const condition = conditionOf(comparison.mutant);
    if (condition?.mutant.file !== file || old.has(JSON.stringify(comparison))) return [];
    const distance = Math.abs(condition.mutant.location.start.line - line);
    const isNear = distance <= MAX_DISTANCE || !functionName || change.oddness <= 0.5;
    const clause = isNear && limitClauseOf(condition, comparison, change);
    return clause
      ? { clause, distance: distance + Number(comparison.left !== comparison.right) / 2 }
      : [];
  });
  return limits.toSorted((a, b) => a.distance - b.distance)[0]?.clause;
}

/** Such as `for "a" and 3`, where the arguments are plain and short. */
function inputOf({ subject }: Scenario): string[] {
  const args = isCallOrNew(subject) ? subject.arguments.map(localValueOf) : [];
  const texts = args.map((it) => (literalOf(it) ? shown(sourceOf(it)) : undefined));
  const isTold = texts.length > 0 && texts.length <= 3 && !texts.includes(undefined);
  return isTold ? [`for ${new Intl.ListFormat('en').format(texts.map(String))}`] : [];
}

function claimOf(
  { run: { scenario, seen, base }, other }: Example,
  check: Check,
  hasCause: boolean,
): Claim {
  const { claim, kind } = check;
  const event = scenario.changes.find(({ key }) => key === LISTENER)?.name;
  if (event && kind === 'calls') return [claim[0] === 'call' ? 'emit' : 'not emit', `"${event}"`];
  if (!hasCause || !base) return claim;
  if (other.ending === 'breaks' && kind === 'page') return ['not fail', ''];
  // What matters at a limit is often only that the call goes through.
  const isAccepted = !isFailure(seen.ending) && isFailure(other.ending);
  if (isAccepted && !/^(?:return|give|render|show)$/.test(claim[0])) return ['succeed', ''];
  if (claim[0] !== 'throw') return claim;
  if (scenario.changes.some(isFailing) && scenario.text.includes(claim[1]))
    return ['propagate', 'the error'];
  // The message is in the test, and matters to the title only where the neighbour fails too.
  return base.seen.ending !== seen.ending && claim[1].startsWith('"') ? ['throw', ''] : claim;
}

function titleWith(example: Example, [verb, rest]: Claim, clauses: string[]): string {
  const { tests, style } = example.run.scenario.suite;
  const mostly = (pattern: RegExp): boolean =>
    2 * tests.filter(({ title = '' }) => pattern.test(title)).length > tests.length;
  const subject = subjectOf(example.run);
  const causes = clauses.map((it, position) =>
    position > 0 && clauses[0]?.startsWith('when ') ? it.replace(/^when /, 'and ') : it,
  );
  const title = [subject, conjugated(verb, mostly(/^should\b/i)), rest, ...causes]
    .filter(Boolean)
    .join(' ');
  const text =
    !subject && mostly(/^[A-Z][a-z]+ /) ? title.replace(/^./, (it) => it.toUpperCase()) : title;
  return style.layout.quote === '"' && !text.includes("'") ? text.replaceAll('"', "'") : text;
}

/** The best title first, and then others for where that is taken. */
export function titlesFor(example: Example, conditionOf: ConditionFinder): string[] {
  const { run, checks, other } = example;
  const { scenario, base, seen } = run;
  const limit = limitOf(example, conditionOf);
  // A changed address is in the title already.
  const changes = scenario.changes.filter(
    ({ value }) => !(seen.response && value?.startsWith('"/')),
  );
  const told = changes
    .map((it) => (limit && it === changes.at(-1) ? limit : it.clause))
    .filter(Boolean);
  const literal = changes.map(({ name, value, clause }) =>
    value ? clauseFor(name, value) : clause,
  );
  const message = isFailure(seen.ending) && shown(JSON.stringify(messageIn(seen.value) ?? ''));
  const input = seen.response || (message && !scenario.suite.isNew) ? [] : inputOf(scenario);
  const isMadeUp = scenario.suite.isNew && !limit && input[0];
  // Where no change is the cause of an error of some class, its message tells the cause best.
  const untold = !input[0] && message && !checks[0].claim[1].startsWith('"') ? [message] : input;
  const clauses = told[0] && !isMadeUp ? told : untold;
  // Every test of a request has the status, so the title only has one that is news.
  const isNews = (check: Check): boolean =>
    [other, base?.seen].some((it) => it && fails(check, run, it));
  const main = (seen.response && checks.find(isNews)) || checks[0];
  const titleOf = (check: Check, causes: string[]): string =>
    titleWith(example, claimOf(example, check, causes.length > 0), causes);
  return [
    titleOf(main, clauses),
    titleOf(main, changes[0] ? literal.filter(Boolean) : input),
    ...checks.map((it) => titleWith(example, it.claim, clauses)),
  ];
}
