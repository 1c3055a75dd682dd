// The scenarios that are one change away from another.
import { functionAround, sourceOf } from '../../../analysis/modules/module.ts';
import { isCall, isMember } from '../../../analysis/nodes.ts';
import { nodesIn, startOf } from '../../../analysis/path.ts';
import { applyEdits, replacing } from '../../../analysis/text.ts';
import type { Parameter } from '../code/shape.ts';
import type { Change, Scenario } from '../scenario/scenario.ts';
import { methodOf, unusedName } from '../scenario/syntax.ts';
import { isFailure, type Ending, type Trace } from '../worker/protocol.ts';
import { clauseFor } from '../write/wording.ts';
import { measureOf, type Measure } from './measures.ts';
import { samplesFor, type Candidate } from './samples.ts';
import type { Site } from './sites.ts';
import { candidatesFor, takesFunction, type Sources } from './values.ts';

export const OTHER_METHOD = 'another method';
export const LISTENER = 'listener';
export const FOLLOW_UP = 'then';
export const SECOND_CALL = 'again';
/** A value that is only moved to see which conditions it flows into. */
const NUDGE_ODDNESS = 3;
const MAX_SIBLINGS = 4;

export interface Variation {
  /** The whole scenario with the change made. */
  text: string;
  change: Change;
  /** The site's slot, where a string was changed. */
  slot?: string;
  /** Where a value on a scale was moved: its site, its scale, and its new amount. */
  moved?: { site: Site; measure: Measure; amount: number };
}

export function withValue(site: Site, { text, oddness, predicate }: Candidate): Variation {
  const { key, name, value } = site;
  const slot = value?.type === 'StringLiteral' ? site.slot : undefined;
  const clause = predicate ? `when ${name || 'the input'} ${predicate}` : clauseFor(name, text);
  return { text: site.put(text), change: { key, name, oddness, clause, value: text }, slot };
}

const changed = (text: string, change: Change): Variation => ({ text, change });

const mentions = (code: string, name: string): boolean =>
  name !== '' && code.includes(name.replace(/[[(].*/, ''));

function* valueChanges(scenario: Scenario, sources: Sources): Generator<Variation> {
  const { code } = sources.words;
  for (const site of sources.sites) {
    const { key, name, value, without, failing } = site;
    const isNear = mentions(code, name);
    if (!value && !isNear) continue;
    const distance =
      isNear ||
      !name ||
      sources.sites.filter((it) => it.value?.type.endsWith('Literal')).length === 1
        ? 0
        : 0.4;
    const change = (clause: string): Change => ({ key, name, clause, oddness: 0.8 + distance });
    for (const candidate of candidatesFor(site, scenario, sources))
      yield withValue(site, { ...candidate, oddness: candidate.oddness + distance });
    if (sources.words.pattern) continue;
    if (without !== undefined) yield changed(without, change(clauseFor(name, undefined)));
    if (failing) yield changed(failing, change(`when ${name.replace('()', '')} fails`));
    if (!value && takesFunction(site) && !name.endsWith('()')) {
      const spy = unusedName(name, scenario.text);
      yield changed(
        `const ${spy} = ${scenario.suite.style.dialect.mockApi}.fn();\n\n${site.put(spy)}`,
        change(''),
      );
    }
    const measure = value && measureOf(value);
    const text = measure?.write(measure.amount + measure.step);
    if (!measure || !text || (measure.kind === 'length' && !/\.(?:length|size)\b/.test(code)))
      continue;
    const nudged = withValue(site, {
      text,
      oddness: measure.kind === 'length' ? NUDGE_ODDNESS : 2,
    });
    yield { ...nudged, moved: { site, measure, amount: measure.amount + measure.step } };
  }
}

/** The same interaction with another of a component's handlers, or another event. */
function* otherEvents(scenario: Scenario, code: string): Generator<Variation> {
  const { text } = scenario;
  const fired = /\bfireEvent\.(\w+)\(/.exec(text)?.[1];
  const handler = /\b(on[A-Z]\w*)=\{\1\}/.exec(text)?.[1];
  if (!fired) return;
  const handlers = new Set(code.match(/\bon[A-Z]\w*/g));
  for (const attribute of new Set(code.match(/\bon[A-Z]\w*(?==\{)/g))) {
    const event = attribute.charAt(2).toLowerCase() + attribute.slice(3);
    const firing = text.replace(`fireEvent.${fired}(`, `fireEvent.${event}(`);
    const change = {
      key: 'event',
      name: event,
      clause: `on ${event.replace(/[A-Z]/g, (it) => ` ${it.toLowerCase()}`)}`,
      oddness: 1,
    };
    for (const other of handler ? handlers : [undefined])
      yield changed(
        other ? firing.replace(new RegExp(`\\b${handler}\\b`, 'g'), other) : firing,
        change,
      );
  }
}

function argumentsFor(
  parameters: Parameter[],
  scenario: Scenario,
  { suiteValues }: Sources,
): string | undefined {
  const texts = parameters
    .filter(({ isOptional }) => !isOptional)
    .map(
      ({ name, shape }) =>
        suiteValues.for({ slot: `named ${name}`, name }, scenario)[0] ?? samplesFor(shape, name)[0],
    );
  return texts.includes(undefined) ? undefined : texts.join(', ');
}

interface Context extends Sources {
  trace: Trace;
  ending: Ending;
  /** The scenario runs the mutated code already, and calling something else comes later. */
  isReached: boolean;
}

/** Calls of the functions that lead to the mutant, in place of the last call or after it. */
function* otherCalls(scenario: Scenario, context: Context): Generator<Variation> {
  const { text, subject, last, binding, suite, origin, root } = scenario;
  const { words, trace, ending } = context;
  const { catalog } = suite;
  const before = text.slice(0, startOf(last));
  const awaited = `${ending === 'resolves' ? 'await ' : ''}${sourceOf(subject)}`;
  const result = binding?.type === 'Identifier' ? binding.name : unusedName('result', text);
  const kept = binding ? text : `${before}const ${result} = ${awaited};`;
  const callsOf = (receiver: string, name: string): string[] =>
    catalog
      .signaturesOf(receiver ? `.${name}` : name)
      .slice(0, 2)
      .flatMap((signature) => argumentsFor(signature, scenario, context) ?? [])
      .map((args) => `${receiver}${receiver && '.'}${name}(${args});`);
  const called = isCall(subject) ? methodOf(subject) : '';
  const wanted = words.callers.filter((it) => it !== called);
  const instead = (name: string, clause = ''): Change => ({
    key: OTHER_METHOD,
    name,
    clause,
    oddness: 0,
  });
  const after = { key: FOLLOW_UP, name: '', clause: called && `after ${called}`, oddness: 0.5 };

  for (const { variable = result, path, methods } of trace.receivers)
    for (const name of methods.filter((it) => wanted.includes(it)))
      for (const call of callsOf(variable + path, name)) {
        if (variable !== result) yield changed(before + call, instead(name));
        if (!isFailure(ending))
          yield changed(`${variable === result ? kept : text}\n${call}`, after);
      }
  // A sibling of a method, such as `race` for `all`, takes the same arguments.
  const siblings = wanted.filter((it) => catalog.properties.has(it)).slice(0, MAX_SIBLINGS);
  for (const call of nodesIn(root).filter(isCall)) {
    const isNested = call !== subject && functionAround(call) !== undefined;
    if (!isMember(call.callee) || !catalog.properties.has(methodOf(call))) continue;
    for (const name of isNested || (call === subject && !trace.receivers[0]) ? siblings : []) {
      const change = isNested
        ? { ...instead(name, `for ${name}`), key: `${methodOf(call)}?` }
        : instead(name);
      yield changed(applyEdits(text, [replacing(call.callee.property, name)]), change);
    }
  }
  for (const name of suite.namesAt(origin.test.scope))
    if (wanted.includes(name) && !catalog.classes.has(name))
      for (const call of callsOf('', name)) yield changed(call, instead(name));
  if (!isFailure(ending) && isCall(subject) && !/^(?:render|mount)/.test(called))
    yield changed(`${before}${awaited};\n${sourceOf(last)}`, {
      key: SECOND_CALL,
      name: '',
      clause: 'on a second call',
      oddness: 1,
    });
}

/** A listener for each event that the code emits nearby. */
function* listeners(scenario: Scenario, { words, trace }: Context): Generator<Variation> {
  const { text, last, suite } = scenario;
  const emitters = trace.receivers.filter((it) => it.variable && it.methods.includes('on'));
  for (const [, event = ''] of words.code.matchAll(/\.emit\(\s*['"]([\w:.-]+)['"]/g))
    for (const { variable, path } of emitters) {
      const name = unusedName(
        `on-${event}`.replace(/\W+(.)/g, (_, it: string) => it.toUpperCase()),
        text,
      );
      const listening = `const ${name} = ${suite.style.dialect.mockApi}.fn();\n${variable}${path}.on("${event}", ${name});\n\n`;
      yield changed(text.slice(0, startOf(last)) + listening + text.slice(startOf(last)), {
        key: LISTENER,
        name: event,
        clause: '',
        oddness: 0,
      });
    }
}

export const isFailing = ({ clause }: Change): boolean => clause.endsWith(' fails');

/** Two failures at once, or a first call that is unlike the second, make a test that states no rule. */
export const isContrived = ({ changes }: Scenario): boolean =>
  changes.filter(isFailing).length > 1 ||
  changes.slice(0, -1).some(({ key }) => key === SECOND_CALL);

/** The least odd first. */
export function variationsOf(scenario: Scenario, context: Context): Variation[] {
  const rankOf = ({ moved, change }: Variation): number => (moved ? 0 : change.oddness);
  return [
    ...valueChanges(scenario, context),
    ...otherEvents(scenario, context.words.code),
    ...(context.isReached ? [] : otherCalls(scenario, context)),
    ...listeners(scenario, context),
  ].toSorted((a, b) => rankOf(a) - rankOf(b));
}
