// The other values that a site could take. They come from the code's conditions, the declared
// types and the suite's own tests.
import { rootName } from '../../../analysis/nodes.ts';
import { isFunction } from '../../../analysis/path.ts';
import { textOf } from '../../../analysis/text.ts';
import { fits, literalOf, type Shape } from '../inputs/shape.ts';
import type { Vocabulary } from '../inputs/vocabulary.ts';
import type { Comparison } from '../worker/observation.ts';
import { measureOf, type Measure } from './measures.ts';
import type { Scenario } from './scenario.ts';
import type { Site } from './sites.ts';
import { isDate } from './written.ts';
import { namesIn } from './suite.ts';

const MAX_OF_SUITE = 6;
const MAX_TEXT = 200;
const MAX_EXPECTED = 10;
const MAX_BETWEEN = 5;

export interface Candidate {
  text: string;
  oddness: number;
  /** For a title, where that says more than the value: such as `repeats "bold"`. */
  predicate?: string;
}

const candidates = (oddness: number, texts: (string | undefined | false)[]): Candidate[] =>
  texts.flatMap((text) => (text ? { text, oddness } : []));

/** The values that the project's tests give, by slot and by name. */
export class SuiteValues {
  readonly #bySlot = new Map<string, Map<string, Set<string>>>();

  learn(sites: Site[]): void {
    for (const { slot, name, value } of sites) {
      if (!value) continue;
      const text = textOf(value.source, value.node);
      if (text.length > MAX_TEXT || text.includes('$opaque')) continue;
      for (const key of [slot, `named ${name}`]) {
        const known = this.#bySlot.get(key) ?? new Map<string, Set<string>>();
        if (!known.has(text)) this.#bySlot.set(key, known.set(text, namesIn(value.node)));
      }
    }
  }

  /** Those that mean something in a scenario, the shortest first. */
  for({ slot, name }: Pick<Site, 'slot' | 'name'>, { suite, origin }: Scenario): string[] {
    const known = this.#bySlot.get(slot) ?? (name ? this.#bySlot.get(`named ${name}`) : undefined);
    const names = suite.namesAt(origin.test.scope);
    return [...(known ?? [])]
      .filter(([, uses]) => [...uses].every((it) => names.includes(it) || it in globalThis))
      .map(([text]) => text)
      .toSorted((a, b) => a.length - b.length);
  }

  /** Any strings, for a word that a longer one could take. */
  strings(slot?: string): string[] {
    const lists = slot === undefined ? [...this.#bySlot.values()] : [this.#bySlot.get(slot) ?? []];
    return lists.flatMap((known) =>
      [...known].flatMap(([text]) => /^(['"])([^\\]*)\1$/.exec(text)?.[2] ?? []),
    );
  }
}

/** The plainest values of a type. `name` is that of the field or parameter. */
export function samplesFor(shape: Shape | undefined, name: string, depth = 0): string[] {
  const first = (part: Shape, own = name): string =>
    samplesFor(part, own, depth + 1)[0] ?? 'undefined';
  if (!shape || depth > 3) return [];
  switch (shape.kind) {
    case 'union':
      return [...new Set(shape.of.flatMap((it) => samplesFor(it, name, depth)))];
    case 'exactly':
      return shape.text === 'undefined' ? [] : [shape.text];
    case 'boolean':
      return ['true', 'false'];
    case 'number':
      return ['1'];
    case 'string':
      return [JSON.stringify(name.replace(/\W.*/, '') || 'text')];
    case 'date':
      return ['new Date(2020, 0, 15)'];
    case 'array':
      return [`[${first(shape.of)}]`, '[]'].filter((it) => it !== '[undefined]');
    case 'tuple':
      return [`[${shape.of.map((it) => first(it)).join(', ')}]`];
    case 'object': {
      const fields = shape.fields.filter(({ isOptional }) => !isOptional);
      return [
        fields[0]
          ? `{ ${fields.map((it) => `${it.name}: ${first(it.shape, it.name)}`).join(', ')} }`
          : '{}',
      ];
    }
    case 'function':
      return samplesFor(shape.of, name, depth + 1)
        .slice(0, 2)
        .map((it) => `() => ${it.startsWith('{') ? `(${it})` : it}`);
    default:
      return [];
  }
}

const kindsOf = (shape: Shape | undefined): string[] =>
  shape?.kind === 'union' ? shape.of.flatMap(kindsOf) : shape ? [shape.kind] : [];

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

/** A text's words, and what stands between them. Every second item is such a separator. */
export const wordsOf = (text: string): string[] => text.split(/([\s,;/|()]+)/);

/** The text with one word replaced, doubled, dropped or added. */
function wordChanges(own: string, { pattern }: Vocabulary, known: string[]): Candidate[] {
  const words = wordsOf(own);
  const positions = [...words.keys()].filter((it) => it % 2 === 0 && words[it]).slice(0, 6);
  const replaced = (position: number, text: string): string =>
    JSON.stringify(words.with(position, text).join(''));
  if (pattern) {
    const matching = positions.filter((it) => pattern.matches(words[it]!)).slice(0, 2);
    const samples = pattern.between.slice(0, MAX_BETWEEN);
    const near = matching.flatMap((at) =>
      [`x${words[at]}`, `${words[at]}x`].filter(pattern.differsOn).map((it) => replaced(at, it)),
    );
    return [
      ...candidates(0.7, near),
      ...samples.flatMap((text, rank) =>
        candidates(
          0.8 + rank / 40,
          matching[0] === undefined || pattern.matches(own)
            ? [JSON.stringify(text)]
            : matching.map((at) => replaced(at, text)),
        ),
      ),
    ];
  }
  const others = [
    ...new Set(known.flatMap((it) => wordsOf(it).filter((word, at) => at % 2 === 0 && word))),
  ];
  if (!known.some((it) => wordsOf(it).length > 1)) return [];
  const told = (oddness: number, text: string, verb: string, word: string): Candidate => ({
    text,
    oddness,
    predicate: `${verb} "${word.replace(/["']/g, '')}"`,
  });
  const plain = positions.filter((at) => !words[at + 1]?.startsWith('('));
  const dropped = (at: number): string =>
    JSON.stringify(words.toSpliced(Math.max(at - 1, 0), 2).join(''));
  const changes: Candidate[] = [
    ...plain.map((at) => told(1, replaced(at, `${words[at]} ${words[at]}`), 'repeats', words[at]!)),
    ...(words.length > 1 ? plain.map((at) => told(1, dropped(at), 'lacks', words[at]!)) : []),
    { text: JSON.stringify(`${own} invalid`), oddness: 1, predicate: 'ends in an unknown word' },
    { text: '"invalid"', oddness: 1, predicate: 'is an unknown word' },
    ...others
      .slice(0, MAX_EXPECTED)
      .map((word) => told(1.2, JSON.stringify(`${own} ${word}`), 'has an extra', word)),
    ...plain.map((at) =>
      told(1.4, replaced(at, 'invalid'), 'has an unknown word in place of', words[at]!),
    ),
    ...plain
      .slice(1)
      .flatMap((at) =>
        [' ', ', ', ' / '].map((it) =>
          told(
            1.4,
            replaced(at - 1, it),
            `has ${{ ' ': 'only a space', ', ': 'a comma' }[it] ?? 'a slash'} before`,
            words[at]!,
          ),
        ),
      ),
  ];
  const bracketsIn = (text: string): string => text.replace(/[^()]/g, '');
  return changes.filter(({ text }) => bracketsIn(text) === bracketsIn(own));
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
  /** Those that the scenario's run made. */
  comparisons: Comparison[];
  /** The scenario's other sites. */
  sites: Site[];
}

export function candidatesFor(site: Site, scenario: Scenario, sources: Sources): Candidate[] {
  const { words, suiteValues, comparisons, sites } = sources;
  const { value, shape, name } = site;
  const node = value?.node;
  const kind = node && literalOf(node)?.kind;
  const measure = value && measureOf(value);
  const isTyped = /\.[cm]?tsx?$/.test(scenario.suite.name);
  const dates = sites.flatMap((it) =>
    it.value && isDate(it.value.node) ? textOf(it.value.source, it.value.node) : [],
  );
  const isUnsure = !shape || kindsOf(shape).includes('open');
  const declared = samplesFor(shape, name);
  const isEnumerated = kindsOf(shape).every((it) => it === 'exactly' || it === 'boolean');
  const reworded =
    node?.type === 'StringLiteral'
      ? wordChanges(node.value, words, suiteValues.strings(site.slot))
      : [];
  if (words.pattern)
    return reworded.filter(({ text }) => !shape || fits(scenario.suite.expressionOf(text)!, shape));
  const list: Candidate[] = [
    ...reworded,
    ...candidates(0.5, kind === 'boolean' ? ['true', 'false'] : []),
    ...candidates(0.8, (node ? isDate(node) : kindsOf(shape).includes('date')) ? dates : []),
    ...candidates(1, suiteValues.for(site, scenario).slice(0, MAX_OF_SUITE)),
    ...candidates(
      isEnumerated ? 1 : 1.8,
      declared
        .slice(0, MAX_EXPECTED)
        .filter((it) => !node || isEnumerated || it === 'null' || kindsOf(shape).length > 1),
    ),
    ...(node?.type === 'StringLiteral' ? stringsFor(node.value, words, comparisons) : []),
    ...(measure ? amountsFor(measure, words) : []),
    ...candidates(
      1,
      node?.type === 'ArrayExpression'
        ? ['[]', measure?.write(measure.amount - 1), measure?.write(measure.amount + 1)]
        : [],
    ),
  ];
  if (!node && isUnsure && !name.endsWith('()'))
    list.push(
      ...candidates(2, [
        'true',
        'false',
        String(words.numbers[0] ?? 1),
        ...words.expected.slice(0, 2).map((it) => JSON.stringify(it)),
      ]),
    );
  if (name.endsWith('()'))
    list.push(...candidates(1, node && kind !== 'boolean' ? ['null'] : ['true', 'false']));
  else if (
    node &&
    !isFunction(node) &&
    node.type !== 'JSXElement' &&
    /\?[.?]|null|undefined|[(\s]![\w(]|\|\|/.test(words.code)
  )
    list.push(
      ...candidates(isTyped && isUnsure ? 2.8 : 2, [
        'null',
        site.without === undefined && 'undefined',
      ]),
    );
  if (
    node &&
    /typeof|isArray|instanceof/.test(words.code) &&
    (!isTyped || kindsOf(shape).includes('any'))
  )
    list.push(...candidates(2.2, ['42', '"text"', '{}', '[]', 'true', '() => {}']));

  const own = value && textOf(value.source, value.node);
  return list.filter(({ text }) => {
    if (text === own) return false;
    const parsed = scenario.suite.expressionOf(text);
    const isSame =
      kind &&
      parsed &&
      literalOf(parsed)?.text !== undefined &&
      literalOf(parsed)?.text === literalOf(node)?.text;
    const isInScope =
      parsed && (!/^[A-Z]\w*\./.test(text) || scenario.suite.source.includes(rootName(parsed)!));
    return !isSame && isInScope && (!shape || fits(parsed, shape));
  });
}
