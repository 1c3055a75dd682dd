// The other values that a site could take. They come from the code's conditions, the declared
// types and the suite's own tests.
import type { Node } from '@babel/types';
import { sourceOf } from '../../../analysis/modules/module.ts';
import { isMember, rootName } from '../../../analysis/nodes.ts';
import { isTypeScript } from '../../../analysis/parse.ts';
import { isFunction } from '../../../analysis/path.ts';
import { fits, literalOf, optionsOf, type Shape } from '../code/shape.ts';
import type { Vocabulary } from '../code/vocabulary.ts';
import type { Scenario } from '../scenario/scenario.ts';
import { isDate, namesIn } from '../scenario/syntax.ts';
import type { Comparison } from '../worker/protocol.ts';
import { measureOf, type Measure } from './measures.ts';
import { candidates, KINDS, samplesFor, type Candidate } from './samples.ts';
import type { Site } from './sites.ts';
import { contrastingTexts, rewordings } from './words.ts';

const MAX_OF_SUITE = 6;
const MAX_TEXT = 200;
const MAX_EXPECTED = 10;

/** The values that the project's tests give, by slot and by name. */
export class SuiteValues {
  readonly #bySlot = new Map<string, Map<string, Set<string>>>();

  learn(sites: Site[]): void {
    for (const { slot, name, value } of sites) {
      if (!value) continue;
      const text = sourceOf(value);
      if (text.length > MAX_TEXT || text.includes('$opaque')) continue;
      for (const key of [slot, `named ${name}`]) {
        const known = this.#bySlot.get(key) ?? new Map<string, Set<string>>();
        if (!known.has(text)) this.#bySlot.set(key, known.set(text, namesIn(value)));
      }
    }
  }

  /** The values that mean something in a scenario, the shortest first. */
  for({ slot, name }: Pick<Site, 'slot' | 'name'>, { suite, origin }: Scenario): string[] {
    const known = this.#bySlot.get(slot) ?? (name ? this.#bySlot.get(`named ${name}`) : undefined);
    const names = suite.namesAt(origin.test.scope);
    return [...(known ?? [])]
      .filter(([, uses]) => [...uses].every((it) => names.includes(it) || it in globalThis))
      .map(([text]) => text)
      .toSorted((a, b) => a.length - b.length);
  }

  /** The strings of one slot, or of all. */
  strings(slot?: string): string[] {
    const lists = slot === undefined ? [...this.#bySlot.values()] : [this.#bySlot.get(slot) ?? []];
    return lists.flatMap((known) =>
      [...known].flatMap(([text]) => /^(['"])([^\\]*)\1$/.exec(text)?.[2] ?? []),
    );
  }
}

const kindsOf = (shape: Shape | undefined): string[] => optionsOf(shape).map(({ kind }) => kind);

export const takesFunction = ({ shape, name }: Site): boolean =>
  kindsOf(shape).includes('function') || /^on[A-Z]/.test(name);

/** A limit and its neighbours. */
export function around({ write, step }: Measure, limit: number): Candidate[] {
  const [below, above] = [Math.floor(limit), Math.ceil(limit)];
  if (below === above)
    return [
      ...candidates(0, [write(limit)]),
      ...candidates(0.5, [write(limit + step), write(limit - step)]),
    ];
  return [...candidates(1, [write(below), write(above)]), ...candidates(2, [write(limit)])];
}

function stringsFor(
  own: string,
  { expected, code }: Vocabulary,
  comparisons: Comparison[],
): Candidate[] {
  const others = comparisons.flatMap(({ left, right }) =>
    left === own ? right : right === own ? left : [],
  );
  const json = (texts: (string | number | false)[]): (string | false)[] =>
    texts.map((it) => it !== false && JSON.stringify(it));
  return [
    ...candidates(0, json(others)),
    ...candidates(1, json(['', /trim/.test(code) && ` ${own} `])),
    ...candidates(1.5, json([/trim/.test(code) && ' '])),
    ...candidates(
      1,
      json(/Case\(|\/[gu]*i\b/.test(code) ? [own.toLowerCase(), own.toUpperCase()] : []),
    ),
    ...candidates(expected.includes(own) ? 1 : 2, json(expected.slice(0, MAX_EXPECTED))),
  ];
}

function amountsFor(measure: Measure, { numbers, code }: Vocabulary): Candidate[] {
  const { kind, amount, write } = measure;
  if (kind === 'date') return [];
  const limits = numbers
    .slice(0, 3)
    .flatMap((it) => around(measure, it))
    .map((it) => ({ ...it, oddness: it.oddness + 1.5 }));
  if (kind === 'length') return /\.(?:length|size)\b/.test(code) ? limits : [];
  const rounds = /Math\.|toFixed|isInteger|parseInt|%/.test(code);
  return [
    ...candidates(1, ['0']),
    ...candidates(1.5, ['-1', rounds && write(amount + 0.5), rounds && write(amount + 0.99)]),
    ...candidates(2, [write(amount * 2), write(amount * 10)]),
    ...limits,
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
  { value, name, shape, without }: Site,
  { code }: Vocabulary,
  isTyped: boolean,
): Candidate[] {
  if (name.endsWith('()'))
    return candidates(1, value && value.type !== 'BooleanLiteral' ? ['null'] : ['true', 'false']);
  if (!value) return [];
  const expectsNothing = /\?[.?]|null|undefined|[(\s]![\w(]|\|\|/.test(code);
  const mayBeNothing = expectsNothing && !isFunction(value) && value.type !== 'JSXElement';
  const checksKinds =
    /typeof|isArray|instanceof/.test(code) && (!isTyped || kindsOf(shape).includes('any'));
  const isUnsure = isTyped && (!shape || kindsOf(shape).includes('open'));
  return [
    ...candidates(
      isUnsure ? 2.8 : 2,
      mayBeNothing ? ['null', without === undefined && 'undefined'] : [],
    ),
    ...[...(checksKinds ? KINDS : [])].map(([text, kind]) => ({
      text,
      oddness: 1.9,
      predicate: `is ${kind}`,
    })),
  ];
}

function regularValuesFor(site: Site, scenario: Scenario, sources: Sources): Candidate[] {
  const { words, suiteValues, comparisons, sites } = sources;
  const { value, shape, name, slot } = site;
  const measure = value && measureOf(value);
  const kinds = kindsOf(shape);
  const isEnumerated = kinds.every((it) => it === 'exactly' || it === 'boolean');
  const declared = samplesFor(shape, name)
    .slice(0, MAX_EXPECTED)
    .filter((it) => !value || isEnumerated || it === 'null' || kinds.length > 1);
  const dates = sites.flatMap((it) => (it.value && isDate(it.value) ? sourceOf(it.value) : []));
  const lengths = [measure?.write(measure.amount - 1), measure?.write(measure.amount + 1)];
  const guesses = [
    'true',
    'false',
    String(words.numbers[0] ?? 1),
    ...words.expected.slice(0, 2).map((it) => JSON.stringify(it)),
  ];
  const text = value?.type === 'StringLiteral' ? value.value : undefined;
  return [
    ...(text === undefined ? [] : rewordings(text, suiteValues.strings(slot), words)),
    ...candidates(0.5, value?.type === 'BooleanLiteral' ? ['true', 'false'] : []),
    ...candidates(0.8, (value ? isDate(value) : kinds.includes('date')) ? dates : []),
    ...candidates(1, suiteValues.for(site, scenario).slice(0, MAX_OF_SUITE)),
    ...candidates(isEnumerated ? 1 : 1.8, declared),
    ...(text === undefined ? [] : stringsFor(text, words, comparisons)),
    ...(measure ? amountsFor(measure, words) : []),
    ...candidates(1, value?.type === 'ArrayExpression' ? ['[]', ...lengths] : []),
    ...candidates(
      2,
      !value && (!shape || kinds.includes('open')) && !name.endsWith('()') ? guesses : [],
    ),
  ];
}

export function candidatesFor(site: Site, scenario: Scenario, sources: Sources): Candidate[] {
  const { value, shape } = site;
  const { suite, origin } = scenario;
  const { words } = sources;
  const textOf = (node: Node): string => literalOf(node)?.text ?? sourceOf(node);
  const list = !words.pattern
    ? [
        ...regularValuesFor(site, scenario, sources),
        ...irregularValuesFor(site, words, isTypeScript(suite.name)),
      ]
    : value?.type === 'StringLiteral'
      ? contrastingTexts(value.value, words.pattern)
      : [];
  return list.filter(({ text }) => {
    const node = suite.expressionOf(text);
    if (!node || (value && textOf(node) === textOf(value))) return false;
    const isInScope =
      !isMember(node) || suite.namesAt(origin.test.scope).includes(rootName(node) ?? '');
    return isInScope && (!shape || fits(node, shape));
  });
}
