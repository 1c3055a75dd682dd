// A title that states the rule: "sets shipping to 0 when subtotal is exactly 50".
import type { Node } from '@babel/types';
import { dottedName, isCall, isMember, propertyName, rootName } from '../../../analysis/nodes.ts';
import { isFailure } from '../worker/differences.ts';
import type { Check } from './check.ts';
import { fails } from './checks.ts';
import type { Example } from './examples.ts';
import { limitClauseOf, type Condition } from './limits.ts';
import type { Scenario } from './scenario.ts';
import { chainOf } from './suite.ts';
import { originalOf } from './trials.ts';
import { LISTENER, OTHER_METHOD } from './variations.ts';
import { wordsOf } from './values.ts';
import { shown } from './wording.ts';

/** In lines, between a mutant and a comparison that a title may speak of. */
const MAX_DISTANCE = 1;

function conjugated(verb: string, usesShould: boolean): string {
  if (usesShould) return `should ${verb}`;
  if (verb.startsWith('not ')) return `does ${verb}`;
  return `${verb}${/(?:s|sh|ch|x)$/.test(verb) ? 'es' : 's'}`;
}

/** What is called, where the titles around do not say so already. */
function subjectOf({ subject, suite, origin, changes, locals }: Scenario): string {
  const callee = isCall(subject) || subject.type === 'NewExpression' ? subject.callee : subject;
  const name = propertyName(callee) ?? dottedName(callee);
  const root = rootName(callee) ?? '';
  if (
    !name ||
    /^(?:render\w*|mount|shallowMount|rerender|act|fireEvent|user\w*|vi|jest|screen|wrapper|waitFor)$/.test(
      root,
    )
  )
    return '';
  const isOther = changes.some(({ key }) => key === OTHER_METHOD);
  const titles = chainOf(origin.test.scope).map(({ title }) => title);
  if (!isOther && titles.some((title) => title.split(/[^\w$]+/).includes(name))) return '';
  const callers = suite.tests.filter(({ call }) => suite.textOf(call).includes(`${name}(`));
  const isConstant =
    isMember(callee) &&
    !locals.includes(root) &&
    suite.valueOf(root, origin.test.scope)?.isFresh === false;
  if (isConstant && dottedName(callee)) return dottedName(callee)!;
  return callers.length >= 0.8 * suite.tests.length ? '' : name;
}

function clausesOf(
  { run, kills }: Example,
  conditionOf: (mutant: number) => Condition | undefined,
): string[] {
  const { scenario, trace, parent } = run;
  const { changes, subject } = scenario;
  const clauses = changes.map(({ clause }) => clause);
  const change = changes.at(-1);
  if (!change) {
    const input =
      isCall(subject) &&
      subject.arguments.length === 1 &&
      subject.arguments[0]!.type.endsWith('Literal') &&
      shown(scenario.textOf(subject.arguments[0]!));
    return input ? [`for ${input}`] : [];
  }
  const { file, location, functionName } = kills[0]!.target.mutant;
  const limits = trace.comparisons.flatMap((comparison) => {
    const condition = conditionOf(comparison.mutant);
    const isOld = parent?.trace.comparisons.some(
      (it) =>
        it.mutant === comparison.mutant &&
        it.left === comparison.left &&
        it.right === comparison.right,
    );
    if (!condition || isOld || condition.mutant.file !== file) return [];
    const distance = Math.abs(condition.mutant.location.start.line - location.start.line);
    const clause =
      (distance <= MAX_DISTANCE || !functionName || change.oddness <= 0.5) &&
      change.oddness < 2.5 &&
      limitClauseOf(condition, comparison, change);
    return clause
      ? { clause, distance: distance + Number(comparison.left !== comparison.right) / 2 }
      : [];
  });
  const [limit] = limits.toSorted((a, b) => a.distance - b.distance);
  return (limit ? clauses.with(-1, limit.clause) : clauses).filter(Boolean);
}

function claimOf(
  { run: { scenario, seen, base }, checks }: Example,
  clauses: string[],
): Check['claim'] {
  const { claim, kind } = checks[0]!;
  const event = scenario.changes.find(({ key }) => key === LISTENER)?.name;
  if (event && kind === 'calls') return [claim[0] === 'call' ? 'emit' : 'not emit', `"${event}"`];
  if (claim[0] !== 'throw' || !clauses[0]) return claim;
  if (scenario.text.includes(`new Error(${claim[1]})`)) return ['propagate', 'the error'];
  // The message is in the test, and matters to the title only where the neighbour fails too.
  return base && base.seen.ending !== seen.ending && claim[1].startsWith('"')
    ? ['throw', '']
    : claim;
}

const stringIn = (node: Node | undefined): string | undefined =>
  node?.type === 'StringLiteral' ? node.value : undefined;

/** For strings that try a regular expression, what becomes of them. */
function patternClaimOf(example: Example): Check['claim'] | undefined {
  const all = [example, ...(example.alike ?? [])];
  const { pattern } = example.kills[0]!.words;
  const [change, second] = example.run.scenario.changes;
  const values = all.flatMap(({ run, kills }) => {
    const { value } = run.scenario.changes[0] ?? {};
    const text = stringIn(run.scenario.suite.expressionOf(value ?? ''));
    return text === undefined
      ? []
      : (wordsOf(text).find((it) => it.trim() && kills[0]!.words.pattern?.differsOn(it)) ?? text);
  });
  if (!pattern || !change || second || values.length < all.length) return undefined;
  const isRefused =
    isFailure(example.run.seen.ending) ||
    all.every(({ checks }) => /^(?:false|null|undefined)$/.test(checks[0]!.expected ?? ''));
  const coreOf = (word: string): string | undefined =>
    pattern.matches(word)
      ? undefined
      : [word.replace(/^x/, ''), word.replace(/x$/, '')].find(pattern.matches);
  const cores = new Set(values.map(coreOf));
  const subject = change.name.replace(/\(\)$/, '');
  if (!cores.has(undefined)) {
    const list = new Intl.ListFormat('en', { type: 'disjunction' }).format(
      [...cores].map((it) => `"${it}"`),
    );
    return isRefused
      ? ['reject', `${subject && `${subject} with `}extra characters around ${list}`]
      : ['not mistake', `a longer ${subject && `${subject} `}value for ${list}`];
  }
  const list = new Intl.ListFormat('en').format(values.map((it) => `"${it}"`));
  const keeps = all.every(({ checks }, position) =>
    checks[0]!.matcher.includes(`"${values[position]}"`),
  );
  const plural = values.length > 1 ? 's' : '';
  if (isRefused)
    return ['reject', `the malformed ${subject && `${subject} `}value${plural} ${list}`];
  return keeps
    ? ['keep', `the ${subject && `${subject} `}value${plural} ${list} unchanged`]
    : ['parse', `the ${subject && `${subject} `}value${plural} ${list}`];
}

export function titleOf(
  example: Example,
  conditionOf: (mutant: number) => Condition | undefined,
): string {
  const { scenario, seen, base } = example.run;
  const { tests, style } = scenario.suite;
  const usesShould =
    2 * tests.filter(({ title }) => /^should\b/i.test(title ?? '')).length > tests.length;
  const [check] = example.checks;
  const clauses = clausesOf(example, conditionOf);
  // What matters at a limit is often only that the call goes through.
  const other = example.run.mutated.get(example.kills[0]!);
  const isAccepted =
    /returns|resolves/.test(seen.ending) &&
    /throws|rejects/.test(other?.ending ?? '') &&
    base &&
    clauses[0] &&
    !/^(?:return|give|render|show)$/.test(check!.claim[0]);
  const onlyLasts = other?.ending === 'breaks' && check!.kind === 'page' && clauses[0];
  const ofPattern = patternClaimOf(example);
  const [verb, rest] =
    ofPattern ??
    (isAccepted || onlyLasts
      ? [onlyLasts ? 'not fail' : 'succeed', '']
      : claimOf(example, clauses));
  // The change is not the cause of what held without it too.
  const isUnmoved =
    base &&
    !isAccepted &&
    clauses.length === 1 &&
    clauses[0] === scenario.changes[0]?.clause &&
    clauses[0]!.startsWith('when ') &&
    !fails(check!, originalOf(example.run), base.seen);
  if (isUnmoved) clauses[0] = `even ${clauses[0]}`;
  const condition = clauses.map((it, position) =>
    position > 0 && clauses[0]!.startsWith('when ') ? it.replace(/^when /, 'and ') : it,
  );
  const title = [
    subjectOf(scenario),
    conjugated(verb, usesShould),
    rest,
    ...(ofPattern ? [] : condition),
  ]
    .filter(Boolean)
    .join(' ');
  const isCapitalized =
    2 * tests.filter((it) => /^[A-Z][a-z]+ /.test(it.title ?? '')).length > tests.length &&
    !subjectOf(scenario);
  const text = isCapitalized ? title[0]!.toUpperCase() + title.slice(1) : title;
  return style.layout.quote === '"' && !text.includes("'") ? text.replaceAll('"', "'") : text;
}
