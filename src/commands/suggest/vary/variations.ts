// The scenarios that are one change away from another.
import { sourceOf } from '../../../analysis/modules/module.ts';
import { isCall } from '../../../analysis/nodes.ts';
import { contains, isFunction, startOf } from '../../../analysis/path.ts';
import type { Parameter } from '../../../analysis/types/shape.ts';
import type { Change, Scenario } from '../scenario/scenario.ts';
import { methodOf, unusedName } from '../scenario/syntax.ts';
import { isFailure, type Ending, type Trace } from '../worker/protocol.ts';
import { clauseFor } from '../write/wording.ts';
import { measureOf, type Measure } from './measures.ts';
import { samplesFor, type Candidate } from './samples.ts';
import type { Site } from './sites.ts';
import { candidatesFor, movedTo, takesFunction, type Sources } from './values.ts';

export const OTHER_METHOD = 'another method';
export const LISTENER = 'listener';
export const FOLLOW_UP = 'then';
/** A value that is only moved to see which conditions it flows into. */
const NUDGE_ODDNESS = 2;
const MAX_ODDNESS = 3.5;

export interface Variation {
  /** The whole scenario with the change made. */
  text: string;
  change: Change;
  /** Where a value on a scale was moved: its site, its scale, and its new amount. */
  moved?: { site: Site; measure: Measure; amount: number };
}

export function withValue(site: Site, { text, predicate, ...traits }: Candidate): Variation {
  const { key, name, label = name, value } = site;
  const told = predicate ? `when ${label || 'the input'} ${predicate}` : clauseFor(label, text);
  const clause = told || (!value && name && !name.endsWith('()') ? `when ${name} is given` : '');
  return { text: site.put(text), change: { ...traits, key, name, label, clause, value: text } };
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
    const distance = isNear || !name ? 0 : 0.4;
    const change = (clause: string): Change => ({ key, name, clause, oddness: 1 + distance });
    for (const candidate of candidatesFor(site, scenario, sources))
      yield withValue(site, { ...candidate, oddness: candidate.oddness + distance });
    if (sources.words.pattern) continue;
    // A collaborator without one of its methods would show only how the code calls them.
    const isFake = value && contains(value, (it) => isFunction(it) || methodOf(it) === 'fn');
    if (without !== undefined && !(isFake && site.label?.includes('.')))
      yield changed(without, change(clauseFor(site.label ?? name)));
    if (failing) yield changed(failing, change(`when ${name.replace('()', '')} fails`));
    if (!value && takesFunction(site) && !name.endsWith('()')) {
      const spy = unusedName(name, scenario.text);
      yield changed(
        `const ${spy} = ${scenario.suite.style.dialect.mockApi}.fn();\n\n${site.put(spy)}`,
        change(''),
      );
    }
    const measure = value && measureOf(value);
    if (!measure || (measure.unit && !/\.(?:length|size)\b/.test(code))) continue;
    const amount = measure.amount + measure.step;
    for (const it of movedTo(measure, NUDGE_ODDNESS, [amount]))
      yield { ...withValue(site, { ...it, isProbe: true }), moved: { site, measure, amount } };
  }
}

/** A parameter gets what the scenario, or else the suite, gives to others of its name. */
function argumentsFor(
  parameters: Parameter[],
  scenario: Scenario,
  { suiteValues, sites }: Sources,
): string | undefined {
  const texts = parameters
    .filter(({ isOptional }) => !isOptional)
    .map(({ name, shape, isDeclared }) => {
      const own = sites.find((it) => it.name === name && it.value?.type.endsWith('Literal'))?.value;
      const [known] = own
        ? [sourceOf(own)]
        : suiteValues.for({ slot: `named ${name}`, name }, scenario);
      return known ?? samplesFor(shape, name, isDeclared ? undefined : 'any value')[0];
    });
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
  const { text, subject, last, binding, suite, origin } = scenario;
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
  const instead = (name: string): Change => ({ key: OTHER_METHOD, name, clause: '', oddness: 0 });
  const after = { key: FOLLOW_UP, name: '', clause: called && `after ${called}`, oddness: 0.5 };

  for (const { variable = result, path, methods } of trace.receivers)
    for (const name of methods.filter((it) => wanted.includes(it) && catalog.properties.has(it)))
      for (const call of callsOf(variable + path, name)) {
        if (variable !== result) yield changed(before + call, instead(name));
        if (!isFailure(ending))
          yield changed(`${variable === result ? kept : text}\n${call}`, after);
      }
  for (const name of suite.namesAt(origin.test.scope))
    if (wanted.includes(name) && !catalog.classes.has(name))
      for (const call of callsOf('', name)) yield changed(call, instead(name));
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

/** The scenario makes a test's own call with another value. */
export const isVaried = ({ changes, suite }: Scenario): boolean =>
  changes.length > 0 &&
  !suite.isNew &&
  changes.every(({ key }) => key !== OTHER_METHOD && key !== FOLLOW_UP);

export const isFailing = ({ clause }: Change): boolean => clause.endsWith(' fails');

/** A title can tell one changed value, and a limit beside it. More would state no rule. */
export const isContrived = ({ changes, oddness }: Scenario): boolean =>
  oddness > MAX_ODDNESS ||
  changes.some(({ value, clause }) => value && !clause) ||
  changes.filter((it) => it.clause && !it.isTargeted && !it.isProbe).length > 1;

/** The least odd first. */
export function variationsOf(scenario: Scenario, context: Context): Variation[] {
  const rankOf = ({ moved, change }: Variation): number => (moved ? 0 : change.oddness);
  return [
    ...valueChanges(scenario, context),
    ...(context.isReached ? [] : otherCalls(scenario, context)),
    ...listeners(scenario, context),
  ].toSorted((a, b) => rankOf(a) - rankOf(b));
}
