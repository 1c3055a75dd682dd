// Makes up values, as source text.
import type { Catalog, Export } from './catalog.ts';
import type { Random } from './random.ts';
import { OPEN, type Parameter, type Shape } from './shape.ts';
import type { Vocabulary } from './vocabulary.ts';
import type { Import } from '../../../analysis/imports.ts';

const MAX_DEPTH = 4;
const STRINGS = ['a', 'abc', '', 'b', 'Abc', ' a ', 'a b', '1', '0', 'toString'];
const NUMBERS = [1, 0, 2, -1, 3, 10, 0.5, 100, -10, 1000, 1_000_000];
const DATES = ['2020, 0, 15', '2020, 0, 1', '2020, 1, 29', '2019, 11, 31', '2021, 5, 15, 12, 30'];
const FAILURE = 'new Error("failed")';

export const propertyText = (key: string, value: string): string =>
  key === '__proto__'
    ? `["__proto__"]: ${value}`
    : `${/^[A-Za-z_$][\w$]*$/.test(key) ? key : JSON.stringify(key)}: ${value}`;

const objectText = (properties: string[]): string =>
  properties.length > 0 ? `{ ${properties.join(', ')} }` : '{}';

export class Values {
  /** What the values made so far need. */
  readonly imports: Import[] = [];
  readonly random: Random;
  readonly words: Vocabulary;
  readonly catalog: Catalog;
  readonly #importOf: ((item: Export) => Import) | undefined;

  constructor(
    random: Random,
    words: Vocabulary,
    catalog: Catalog,
    importOf?: (item: Export) => Import,
  ) {
    this.random = random;
    this.words = words;
    this.catalog = catalog;
    this.#importOf = importOf;
  }

  /** The name by which a program can use an export. */
  use(item: Export): string {
    const needed = this.#importOf?.(item);
    if (!needed) return item.name;
    if (!this.imports.includes(needed)) this.imports.push(needed);
    return needed.local;
  }

  string(): string {
    const { random, words } = this;
    return random.pickEarly(
      words.strings[0] !== undefined && random.chance(0.7) ? words.strings : STRINGS,
    );
  }

  number(): number {
    const { random, words } = this;
    return words.numbers.length > 0 && random.chance(0.55)
      ? random.pickEarly(words.numbers) + random.pick([0, 0, 1, -1])
      : random.pickEarly(NUMBERS);
  }

  key(): string {
    const { random, words } = this;
    return words.keys[0] && random.chance(0.7)
      ? random.pickEarly(words.keys)
      : this.string() || 'a';
  }

  /** A function that returns, throws, settles or calls back. */
  callback(result: Shape = OPEN, depth = 0): string {
    const value = this.of(result, depth + 1);
    const body = value.startsWith('{') ? `(${value})` : value;
    const isOpen = result.kind === 'open' || result.kind === 'any';
    return this.random.weighted([
      [4, `() => ${body}`],
      [1, `() => { throw ${FAILURE}; }`],
      [isOpen || result.kind === 'promise' ? 1 : 0, `() => Promise.reject(${FAILURE})`],
      [isOpen ? 1 : 0, `async () => ${body}`],
      [isOpen ? 1 : 0, '(value) => value'],
      [isOpen ? 0.5 : 0, `(done) => done(null, ${value})`],
      [isOpen ? 0.5 : 0, `(done) => done(${FAILURE})`],
    ]);
  }

  argumentsFor(parameters: Parameter[], depth = 0): string {
    const needed = parameters.findLastIndex(({ isOptional }) => !isOptional) + 1;
    const count = needed + this.random.below(parameters.length - needed + 1);
    const args = parameters.slice(0, count).map(({ shape }) => this.of(shape, depth));
    // Boundaries often lie where two arguments are equal.
    const [first, second] = [this.random.below(count), this.random.below(count)];
    if (count > 1 && parameters[first]!.shape.kind === parameters[second]!.shape.kind)
      if (this.random.chance(0.3)) args[first] = args[second]!;
    const rest = parameters[count - 1];
    if (rest?.isRest && this.random.chance(0.5)) args.push(this.of(rest.shape, depth));
    return args.join(', ');
  }

  /** A call of an exported function, or a new instance of an exported class. */
  invocation(item: Export, depth = 0): string {
    const name = this.use(item);
    const signature = this.random.pick(this.catalog.signaturesOf(item.name)) ?? [];
    const prefix = this.catalog.isClass(item.name) ? 'new ' : '';
    return `${prefix}${name}(${this.argumentsFor(signature, depth)})`;
  }

  of(shape: Shape, depth = 0): string {
    const { random } = this;
    const inner = (part: Shape): string => this.of(part, depth + 1);
    const some = (make: () => string): string[] =>
      Array.from({ length: depth >= MAX_DEPTH ? 0 : random.pick([0, 1, 1, 1, 2, 2, 3]) }, make);
    switch (shape.kind) {
      case 'string':
        return JSON.stringify(this.string());
      case 'number':
        return String(this.number());
      case 'boolean':
        return String(random.chance(0.5));
      case 'bigint':
        return `BigInt(${Math.trunc(this.number())})`;
      case 'date':
        return `new Date(${random.pick(DATES)})`;
      case 'regexp':
        return random.pick(['/a/', '/^a+$/', '/\\d/g']);
      case 'exactly': {
        const item = shape.needs && this.catalog.exportNamed(shape.needs);
        return item ? this.use(item) + shape.text.slice(shape.needs!.length) : shape.text;
      }
      case 'union':
        return shape.of.length > 0 ? this.of(this.#optionIn(shape.of), depth) : 'undefined';
      case 'tuple':
        return `[${shape.of.map(inner).join(', ')}]`;
      case 'array': {
        const item = shape.of.kind === 'open' ? this.#anyShape(depth + 1) : shape.of;
        return `[${some(() => inner(item)).join(', ')}]`;
      }
      case 'set':
        return `new Set([${some(() => inner(shape.of)).join(', ')}])`;
      case 'map':
        return `new Map([${some(() => `[${inner({ kind: 'string' })}, ${inner(shape.of)}]`).join(', ')}])`;
      case 'record':
        return objectText(
          [...new Set(some(() => this.key()))].map((key) => propertyText(key, inner(shape.of))),
        );
      case 'promise':
        return `Promise.resolve(${inner(shape.of)})`;
      case 'function':
        return this.callback(shape.of, depth);
      case 'object':
        return objectText(
          shape.fields
            .filter(({ isOptional }) => !isOptional || (depth < MAX_DEPTH && random.chance(0.4)))
            .map((field) => propertyText(field.name, inner(field.shape))),
        );
      case 'instance': {
        const item = depth <= MAX_DEPTH + 1 && this.catalog.exportNamed(shape.name);
        return item ? this.invocation(item, depth + 1) : shape.name === 'Error' ? FAILURE : '{}';
      }
      default:
        return this.of(this.#anyShape(depth), depth);
    }
  }

  /** Often the member of a union that the code around the mutant asks for by name. */
  #optionIn(options: Shape[]): Shape {
    const word = this.random.pickEarly(this.words.strings);
    const mentions = (shape: Shape): boolean =>
      shape.kind === 'object'
        ? shape.fields.some((field) => field.shape.kind === 'exactly' && mentions(field.shape))
        : shape.kind === 'exactly' &&
          (shape.text === `"${word}"` || shape.text.endsWith(`.${word}`));
    return options.find(mentions) ?? this.random.pick(options);
  }

  #anyShape(depth: number): Shape {
    const nests = depth < 2 ? 1 : 0;
    return this.random.weighted<Shape>([
      [4, { kind: 'string' }],
      [4, { kind: 'number' }],
      [1.5, { kind: 'boolean' }],
      [1, { kind: 'exactly', text: 'null' }],
      [1, { kind: 'exactly', text: 'undefined' }],
      [1.5 * nests, { kind: 'array', of: OPEN }],
      [2 * nests, { kind: 'record', of: OPEN }],
      [0.7 * nests, { kind: 'function', of: OPEN }],
    ]);
  }
}
