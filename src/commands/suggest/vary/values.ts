// The other values that a site could take. They come from the code's conditions, the declared
// types and the suite's own tests.
import type { Node } from '@babel/types';
import { sourceOf } from '../../../analysis/modules/module.ts';
import { isMember, rootName } from '../../../analysis/nodes.ts';
import { isTypeScript } from '../../../analysis/parse.ts';
import { fits, literalOf, optionsOf, stringIn, type Shape } from '../../../analysis/types/shape.ts';
import { plural } from '../../../model/spelling.ts';
import type { Vocabulary } from '../code/vocabulary.ts';
import type { Scenario } from '../scenario/scenario.ts';
import { isDate, namesIn } from '../scenario/syntax.ts';
import type { Comparison } from '../worker/protocol.ts';
import { measureOf, type Measure } from './measures.ts';
import { candidates, KINDS, samplesFor, type Candidate } from './samples.ts';
import type { Site } from './sites.ts';
import { contrastingTexts, rewordings, UNKNOWN } from './words.ts';

const MAX_OF_SUITE = 6;
const MAX_TEXT = 200;
const MAX_EXPECTED = 10;

/** The values that the project's tests give, by slot and by name. */
export class SuiteValues {
  readonly #bySlot = new Map<string, Map<string, Node>>();

  learn(sites: Site[]): void {
    for (const { slot, name, value } of sites) {
      if (!value) continue;
      const text = sourceOf(value);
      if (text.length > MAX_TEXT || text.includes('$opaque')) continue;
      for (const key of [slot, `named ${name}`]) {
        const known = this.#bySlot.get(key) ?? new Map<string, Node>();
        if (!known.has(text)) this.#bySlot.set(key, known.set(text, value));
      }
    }
  }

  /** The values that mean something in a scenario, the shortest first. */
  for({ slot, name }: Pick<Site, 'slot' | 'name'>, { suite, origin }: Scenario): string[] {
    const known = this.#bySlot.get(slot) ?? (name ? this.#bySlot.get(`named ${name}`) : undefined);
    const names = suite.namesAt(origin.test.scope);
    return [...(known ?? [])]
      .filter(([, value]) =>
        [...namesIn(value)].every((it) => names.includes(it) || it in globalThis),
      )
      .map(([text]) => text)
      .toSorted((a, b) => a.length - b.length);
  }

  strings(slot: string): string[] {
    return [...(this.#bySlot.get(slot)?.values() ?? [])].flatMap((it) => stringIn(it) ?? []);
  }
}

const kindOf = (node: Node | undefined): string | undefined => node && literalOf(node)?.kind;
const kindsOf = (shape: Shape | undefined): string[] => optionsOf(shape).map(({ kind }) => kind);

export const takesFunction = ({ shape, name }: Site): boolean =>
  kindsOf(shape).includes('function') || /^on[A-Z]/.test(name);

/** A value at other places on its scale. */
export const movedTo = (
  { write, unit }: Measure,
  oddness: number,
  amounts: number[],
): Candidate[] =>
  amounts.flatMap((amount) =>
    candidates(oddness, [write(amount)]).map((it) =>
      unit && amount ? { ...it, predicate: `has ${plural(amount, unit)}` } : it,
    ),
  );

/** A limit and its neighbours. */
export const around = (measure: Measure, limit: number, oddness = 0): Candidate[] => [
  ...movedTo(measure, oddness + (Number.isInteger(limit) ? 0 : 2), [limit]),
  ...movedTo(measure, oddness + 0.5, [
    Math.floor(limit) + measure.step,
    Math.ceil(limit) - measure.step,
  ]),
];

function stringsFor(own: string, { words: { expected, code }, comparisons }: Sources): Candidate[] {
  const quoted = (oddness: number, texts: (string | number)[]): Candidate[] =>
    candidates(
      oddness,
      texts.map((it) => JSON.stringify(String(it))),
    );
  const others = comparisons.flatMap(({ left, right }) =>
    left === own ? right : right === own ? left : [],
  );
  const padded = {
    text: JSON.stringify(` ${own} `),
    oddness: 1,
    predicate: 'has spaces around it',
  };
  return [
    ...quoted(0, others),
    { text: JSON.stringify(UNKNOWN), oddness: 0.9, predicate: 'is unknown', isMalformed: true },
    ...quoted(1, [
      '',
      ...(/Case\(|\/[gu]*i\b/.test(code) ? [own.toLowerCase(), own.toUpperCase()] : []),
    ]),
    ...(code.includes('trim')
      ? [padded, { text: '" "', oddness: 1.5, predicate: 'is blank' }]
      : []),
    // The code nearby may compare something else with these.
    ...quoted(expected.includes(own) ? 1 : 2, expected.slice(0, MAX_EXPECTED)).map((it) => ({
      ...it,
      isMalformed: !expected.includes(own) && !/^"[a-z]\w+"$/i.test(it.text),
    })),
  ];
}

function amountsFor(measure: Measure, { numbers, code }: Vocabulary): Candidate[] {
  const { kind, amount, unit } = measure;
  if (unit === 'item') return movedTo(measure, 1, [0]);
  if (kind !== 'number') return [];
  const rounds = /Math\.|toFixed|isInteger|parseInt|%/.test(code);
  return [
    ...movedTo(measure, 1, [0]),
    ...movedTo(measure, 1.5, [-1, ...(rounds ? [amount + 0.5] : [])]),
    ...movedTo(measure, 2, [amount * 10]),
    ...numbers.slice(0, 3).flatMap((it) => around(measure, it, 1.5)),
  ];
}

export interface Sources {
  words: Vocabulary;
  suiteValues: SuiteValues;
  /** The comparisons that the scenario's run made. */
  comparisons: Comparison[];
  /** The scenario's other sites. */
  sites: Site[];
}

/** Nothing, or a value of another kind, where the code nearby is ready for that. */
function irregularValuesFor(
  { value, name, shape }: Site,
  { code }: Vocabulary,
  isTyped: boolean,
): Candidate[] {
  if (name.endsWith('()'))
    return candidates(1, value && value.type !== 'BooleanLiteral' ? ['null'] : ['true', 'false']);
  if (!value) return [];
  // In a typed test, the type checker will say whether null is allowed. Another kind hardly is.
  const mayBeAny = !isTyped || kindsOf(shape).includes('any');
  const kinds = [...(mayBeAny && /typeof|isArray|instanceof/.test(code) ? KINDS : [])];
  return [
    ...candidates(2, /\?[.?]|null|undefined|[(\s]![\w(]|\|\|/.test(code) ? ['null'] : []),
    ...kinds.map(([text, kind]) => ({ text, oddness: 1.9, predicate: `is ${kind}` })),
  ];
}

function regularValuesFor(site: Site, scenario: Scenario, sources: Sources): Candidate[] {
  const { words, suiteValues, sites } = sources;
  const { value, shape, name, slot } = site;
  const measure = value && measureOf(value);
  const kinds = kindsOf(shape);
  const isEnumerated = kinds.every((it) => it === 'exactly' || it === 'boolean');
  const declared = !value || isEnumerated || kinds[1] ? samplesFor(shape, name) : [];
  const dates = sites.flatMap((it) => (it.value && isDate(it.value) ? sourceOf(it.value) : []));
  const isFlag = value ? value.type === 'BooleanLiteral' : kinds.every((it) => it === 'open');
  const text = stringIn(value);
  // Another test may give a value of the wrong kind on purpose.
  const isOfKind = (other: string): boolean =>
    !kindOf(value) ||
    (kindOf(scenario.suite.expressionOf(other)) ?? kindOf(value)) === kindOf(value);
  return [
    ...(text === undefined
      ? []
      : [...rewordings(text, suiteValues.strings(slot), words), ...stringsFor(text, sources)]),
    ...candidates(value ? 0.5 : 2, isFlag ? ['true', 'false'] : []),
    ...candidates(0.8, (value ? isDate(value) : kinds.includes('date')) ? dates : []),
    ...candidates(1, suiteValues.for(site, scenario).filter(isOfKind).slice(0, MAX_OF_SUITE)),
    ...candidates(isEnumerated ? 1 : 1.8, declared.slice(0, MAX_EXPECTED)),
    ...(measure ? amountsFor(measure, words) : []),
  ];
}

export function candidatesFor(site: Site, scenario: Scenario, sources: Sources): Candidate[] {
  const { value, shape } = site;
  const { suite, origin } = scenario;
  const { words } = sources;
  const textOf = (node: Node): string => literalOf(node)?.text ?? sourceOf(node);
  const isTyped = isTypeScript(suite.name);
  const list = !words.pattern
    ? [...regularValuesFor(site, scenario, sources), ...irregularValuesFor(site, words, isTyped)]
    : contrastingTexts(stringIn(value), words.pattern);
  return list.filter(({ text }) => {
    const node = suite.expressionOf(text);
    if (!node || (value && textOf(node) === textOf(value))) return false;
    const isInScope =
      !isMember(node) || suite.namesAt(origin.test.scope).includes(rootName(node) ?? '');
    return isInScope && (!shape || fits(node, shape));
  });
}
