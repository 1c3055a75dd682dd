// Assertions on the rendered output, written with the queries that the suite itself uses.
import type { Observation, PageElement } from '../worker/observation.ts';
import { CONTAINER, MADE_UP, type Check } from './check.ts';
import type { Scenario } from './scenario.ts';
import { shown } from './wording.ts';

const MAX_CHECKS = 6;
/** Names that a build or a library makes up. */
const GENERATED = /^(?:css|sc|go|jsx|emotion)-?\w*\d|_\w*\d\w*$|[^\w-]|^\d/;
const FLAGS = /^(?:disabled|required|checked)$/;
const ROLES: Record<string, string> = { button: 'button', textarea: 'textbox', select: 'combobox' };

type Page = PageElement[];

const classesOf = ({ attributes }: PageElement): string[] =>
  (attributes['class'] ?? '').split(/\s+/).filter((it) => it && !GENERATED.test(it));

/** The most telling first. */
function selectorsOf(element: PageElement): string[] {
  const { tag, attributes } = element;
  const marks = ['data-testid', 'role'].filter((it) => /^[\w -]+$/.test(attributes[it] ?? ''));
  const isGeneric = /^(?:div|span)$/.test(tag);
  return [
    ...marks.map((it) => `[${it}="${attributes[it]}"]`),
    ...classesOf(element).map((it) => `.${it}`),
    ...(isGeneric ? [] : [tag]),
  ];
}

function indexOf(page: Page): Map<string, PageElement[]> {
  const index = new Map<string, PageElement[]>();
  for (const element of page)
    for (const selector of selectorsOf(element))
      if (!index.get(selector)?.push(element)) index.set(selector, [element]);
  return index;
}

const matching = (it: Observation, selector: string): PageElement[] =>
  (it.page?.elements ?? []).filter((element) => selectorsOf(element).includes(selector));

/** Such as `weekday--weekend` for a long class name. */
const labelOf = (selector: string): string =>
  (/"(.*)"/.exec(selector)?.[1] ?? selector.replace(/^\./, '')).split('__').at(-1)!;

class Writer {
  readonly #wrapper: string | undefined;
  readonly #hasMatchers: boolean;
  readonly #hasScreen: boolean;

  constructor({ suite }: Scenario, page: NonNullable<Observation['page']>) {
    this.#wrapper = page.wrapper;
    this.#hasMatchers = page.hasMatchers && !page.wrapper;
    this.#hasScreen = suite.isImported('screen') && !page.wrapper;
  }

  #one(selector: string, position: number, count: number): string {
    const text = JSON.stringify(selector);
    const id = /^\[data-testid=(".*")\]$/.exec(selector)?.[1];
    if (position > 0) return `${this.#all(selector)}[${position}]`;
    if (this.#wrapper) return `${this.#wrapper}.get(${text})`;
    if (this.#hasScreen && count === 1 && (id || ROLES[selector]))
      return id ? `screen.getByTestId(${id})` : `screen.getByRole("${ROLES[selector]}")`;
    return `${CONTAINER}.querySelector(${text})`;
  }

  #all(selector: string): string {
    const text = JSON.stringify(selector);
    return this.#wrapper
      ? `${this.#wrapper}.findAll(${text})`
      : `${CONTAINER}.querySelectorAll(${text})`;
  }

  #check(
    actual: string,
    path: string[],
    matcher: string,
    claim: Check['claim'],
    failsOn: Check['failsOn'],
  ): Check {
    return { kind: 'page', actual, path, matcher, claim, failsOn };
  }

  #presence(isPresent: boolean): string {
    if (this.#hasMatchers) return `${isPresent ? '' : 'not.'}toBeInTheDocument()`;
    return `${isPresent ? 'not.' : ''}toBeNull()`;
  }

  /** Texts that only one of the pages has. */
  *texts(own: Page, other: Page): Generator<Check> {
    const countIn = (page: Page, text: string): number =>
      page.filter(({ ownText }) => ownText === text).length;
    if (!this.#hasScreen) return;
    for (const text of new Set([...own, ...other].map(({ ownText }) => ownText))) {
      const [count, label] = [countIn(own, text), shown(JSON.stringify(text))];
      if (
        !text ||
        !label ||
        (count === 0 && MADE_UP.test(text)) ||
        count > 1 ||
        count === countIn(other, text)
      )
        continue;
      const query = `screen.${count ? 'get' : 'query'}ByText(${label})`;
      yield this.#check(
        query,
        [],
        this.#presence(count > 0),
        [count ? 'show' : 'not show', label],
        (it) => countIn(it.page?.elements ?? [], text) !== count,
      );
    }
  }

  count(selector: string, count: number, otherCount: number): Check {
    const label = labelOf(selector);
    if (count > 1 || (count === 1 && otherCount > 1))
      return this.#check(
        this.#all(selector),
        [],
        `toHaveLength(${count})`,
        ['render', `${count} ${label} element${count > 1 ? 's' : ''}`],
        (it) => matching(it, selector).length !== count,
      );
    const claim: Check['claim'] = [count ? 'render' : 'not render', `the ${label}`];
    const failsOn = (it: Observation): boolean =>
      Math.sign(matching(it, selector).length) !== count;
    const text = JSON.stringify(selector);
    return this.#wrapper
      ? this.#check(
          `${this.#wrapper}.find(${text}).exists()`,
          [],
          `toBe(${count > 0})`,
          claim,
          failsOn,
        )
      : this.#check(
          `${CONTAINER}.querySelector(${text})`,
          [],
          this.#presence(count > 0),
          claim,
          failsOn,
        );
  }

  /** What differs between the elements at one position among a selector's. */
  *details(selector: string, position: number, all: Page, other: PageElement): Generator<Check> {
    const own = all[position]!;
    const [query, label] = [this.#one(selector, position, all.length), labelOf(selector)];
    const changes =
      (read: (it: PageElement) => unknown): Check['failsOn'] =>
      (it) => {
        const element = matching(it, selector)[position];
        return !element || read(element) !== read(own);
      };
    for (const name of new Set([...classesOf(own), ...classesOf(other)])) {
      const has = (it: PageElement): boolean => classesOf(it).includes(name);
      if (has(own) === has(other) || (!has(own) && MADE_UP.test(name))) continue;
      const [not, text] = [has(own) ? '' : 'not.', JSON.stringify(name)];
      const claim: Check['claim'] = [has(own) ? 'add' : 'not add', `the ${labelOf(name)} class`];
      yield this.#hasMatchers
        ? this.#check(query, [], `${not}toHaveClass(${text})`, claim, changes(has))
        : this.#check(
            query,
            [this.#wrapper ? '.classes()' : '.classList'],
            `${not}toContain(${text})`,
            claim,
            changes(has),
          );
    }
    for (const name of new Set([
      ...Object.keys(own.attributes),
      ...Object.keys(other.attributes),
    ])) {
      const value = own.attributes[name];
      if (name === 'class' || value === other.attributes[name] || (value?.length ?? 0) > 80)
        continue;
      const [key, text] = [JSON.stringify(name), JSON.stringify(value)];
      const isFlag = FLAGS.test(name);
      const claim: Check['claim'] =
        name === 'disabled'
          ? [value === undefined ? 'not disable' : 'disable', `the ${label}`]
          : value === undefined
            ? ['leave', `${name} off the ${label}`]
            : ['set', `the ${label}'s ${name}`];
      const failsOn = changes((it) => it.attributes[name]);
      const not = value === undefined ? 'not.' : '';
      if (this.#hasMatchers) {
        const matcher = isFlag
          ? `toBe${name[0]!.toUpperCase()}${name.slice(1)}()`
          : `toHaveAttribute(${not ? key : `${key}, ${text}`})`;
        yield this.#check(query, [], not + matcher, claim, failsOn);
      } else {
        const absent = this.#wrapper ? 'toBeUndefined()' : 'toBeNull()';
        yield this.#check(
          query,
          [`.${this.#wrapper ? 'attributes' : 'getAttribute'}(${key})`],
          not ? absent : `toBe(${text})`,
          claim,
          failsOn,
        );
      }
    }
    if (
      own.text === undefined ||
      (own.ownText === other.ownText && (own.text === other.text || all.length > 1))
    )
      return;
    const text = JSON.stringify(own.text);
    const claim: Check['claim'] = own.text
      ? ['show', shown(text) ?? `the text of the ${label}`]
      : ['leave', `the ${label} empty`];
    // `toHaveTextContent` takes a part of the text for a match.
    yield this.#hasMatchers && !other.text?.includes(own.text)
      ? this.#check(
          query,
          [],
          `toHaveTextContent(${text})`,
          claim,
          changes((it) => it.text?.includes(own.text!)),
        )
      : this.#check(
          query,
          [this.#wrapper ? '.text()' : '.textContent'],
          `toBe(${text})`,
          claim,
          changes((it) => it.text),
        );
  }
}

export function pageChecks(scenario: Scenario, own: Observation, other: Observation): Check[] {
  if (!own.page) return [];
  const writer = new Writer(scenario, own.page);
  const [mine, theirs] = [own.page.elements, other.page?.elements ?? []];
  const [index, otherIndex] = [indexOf(mine), indexOf(theirs)];
  const [first, counts, absences, later]: [Check[], Check[], Check[], Check[]] = [[], [], [], []];
  for (const selector of new Set([...index.keys(), ...otherIndex.keys()])) {
    const [all, others] = [index.get(selector) ?? [], otherIndex.get(selector) ?? []];
    if (all.length !== others.length) {
      const isMadeUp = all.length === 0 && MADE_UP.test(selector);
      if (!isMadeUp)
        (all.length > 0 ? counts : absences).push(
          writer.count(selector, all.length, others.length),
        );
      continue;
    }
    for (const position of all.keys())
      if (later.length < MAX_CHECKS || position === 0)
        (position === 0 ? first : later).push(
          ...writer.details(selector, position, all, others[position]!),
        );
  }
  const isNegative = ({ matcher }: Check): number => Number(matcher.startsWith('not.'));
  return [...writer.texts(mine, theirs), ...first, ...counts, ...later, ...absences].toSorted(
    (a, b) => isNegative(a) - isNegative(b),
  );
}
