// Assertions on the rendered output, written with the queries that the suite itself uses.
import { cached } from '../../../model/memoized.ts';
import { plural } from '../../../model/spelling.ts';
import type { Scenario } from '../scenario/scenario.ts';
import type { Page, PageElement } from '../worker/protocol.ts';
import { shown } from '../write/wording.ts';
import { CONTAINER, MADE_UP, type Check } from './check.ts';
import type { Observation } from './snapshot.ts';

/** Among the elements of one selector, only the first few are looked at. */
const MAX_POSITIONS = 8;
const MAX_ATTRIBUTE = 80;
/** Class names that a build or a library makes up. */
const GENERATED = /^(?:css|sc|go|jsx|emotion)-?\w*\d|_\w*\d\w*$|[^\w-]|^\d/;
const FLAGS: Record<string, string> = {
  disabled: 'toBeDisabled()',
  required: 'toBeRequired()',
  checked: 'toBeChecked()',
};
const ROLES: Record<string, string> = { button: 'button', textarea: 'textbox', select: 'combobox' };

const quote = (text: string | undefined): string => JSON.stringify(text);

/** What the suite has for looking at a page. */
type Tools = Omit<Page, 'elements'> & { hasScreen: boolean };
/** A check without its kind and its query. */
type Detail = Pick<Check, 'matcher' | 'claim'> & {
  path?: string[];
  read(element: PageElement): unknown;
};

const classesOf = ({ attributes }: PageElement): string[] =>
  (attributes['class'] ?? '').split(/\s+/).filter((it) => it && !GENERATED.test(it));

/** The most telling first. */
function selectorsOf(element: PageElement): string[] {
  const { tag, attributes } = element;
  const marks = ['data-testid', 'role'].filter((it) => /^[\w -]+$/.test(attributes[it] ?? ''));
  return [
    ...marks.map((it) => `[${it}="${attributes[it]}"]`),
    ...classesOf(element).map((it) => `.${it}`),
    ...(tag === 'div' || tag === 'span' ? [] : [tag]),
  ];
}

const indexOf = cached(({ page }: Observation): Map<string, PageElement[]> => {
  const index = new Map<string, PageElement[]>();
  for (const element of page?.elements ?? [])
    for (const selector of selectorsOf(element))
      if (!index.get(selector)?.push(element)) index.set(selector, [element]);
  return index;
});

const matching = (it: Observation, selector: string): PageElement[] =>
  indexOf(it).get(selector) ?? [];

/** Such as `weekday--weekend` for a long class name. */
const labelOf = (selector: string): string =>
  (/"(.*)"/.exec(selector)?.[1] ?? selector.replace(/^\./, '')).replace(/.*__/, '');

const allOf = (selector: string, { wrapper }: Tools): string =>
  `${wrapper ? `${wrapper}.findAll` : `${CONTAINER}.querySelectorAll`}(${quote(selector)})`;

function oneOf(selector: string, count: number, { wrapper, hasScreen }: Tools): string {
  const id = /^\[data-testid=(".*")\]$/.exec(selector)?.[1];
  if (wrapper) return `${wrapper}.get(${quote(selector)})`;
  if (hasScreen && count === 1 && (id || ROLES[selector]))
    return id ? `screen.getByTestId(${id})` : `screen.getByRole("${ROLES[selector]}")`;
  return `${CONTAINER}.querySelector(${quote(selector)})`;
}

const presence = (isThere: boolean, { hasMatchers }: Tools): string =>
  hasMatchers
    ? `${isThere ? '' : 'not.'}toBeInTheDocument()`
    : `${isThere ? 'not.' : ''}toBeNull()`;

/** For texts that only one of the pages has. */
function* textChecks(own: Observation, other: Observation, tools: Tools): Generator<Check> {
  const textsOf = ({ page }: Observation): string[] => page?.elements.map((it) => it.ownText) ?? [];
  for (const text of new Set([own, other].flatMap(textsOf))) {
    const countIn = (it: Observation): number => textsOf(it).filter((each) => each === text).length;
    const [count, label] = [countIn(own), text && shown(quote(text))];
    if (!label || count > 1 || count === countIn(other) || (count === 0 && MADE_UP.test(text)))
      continue;
    yield {
      kind: 'page',
      actual: `screen.${count ? 'get' : 'query'}ByText(${quote(text)})`,
      path: [],
      matcher: presence(count > 0, tools),
      claim: [count ? 'show' : 'not show', label],
      failsOn: (it) => countIn(it) !== count,
    };
  }
}

function countCheck(selector: string, count: number, otherCount: number, tools: Tools): Check {
  const isCounted = count > 1 || (count === 1 && otherCount > 1);
  const [actual, matcher] = isCounted
    ? [allOf(selector, tools), `toHaveLength(${count})`]
    : tools.wrapper
      ? [`${tools.wrapper}.find(${quote(selector)}).exists()`, `toBe(${count > 0})`]
      : [oneOf(selector, count, tools), presence(count > 0, tools)];
  const told = isCounted
    ? plural(count, `${labelOf(selector)} element`)
    : `the ${labelOf(selector)}`;
  const failsOn = (it: Observation): boolean =>
    Math.min(matching(it, selector).length, isCounted ? Infinity : 1) !== count;
  return {
    kind: 'page',
    actual,
    path: [],
    matcher,
    claim: [count ? 'render' : 'not render', told],
    failsOn,
  };
}

/** What could be asserted of an element's classes, attributes and text, given its counterpart. */
function* detailsOf(
  own: PageElement,
  other: PageElement,
  label: string,
  tools: Tools,
): Generator<Detail> {
  const { hasMatchers, wrapper } = tools;
  for (const name of new Set([own, other].flatMap(classesOf))) {
    const read = (it: PageElement): boolean => classesOf(it).includes(name);
    if (!read(own) && MADE_UP.test(name)) continue;
    const matcher = `${read(own) ? '' : 'not.'}${hasMatchers ? 'toHaveClass' : 'toContain'}(${quote(name)})`;
    const path = hasMatchers ? [] : [wrapper ? '.classes()' : '.classList'];
    yield {
      read,
      matcher,
      path,
      claim: [read(own) ? 'add' : 'not add', `the ${labelOf(name)} class`],
    };
  }
  for (const name of Object.keys({ ...own.attributes, ...other.attributes })) {
    const read = (it: PageElement): string | undefined => it.attributes[name];
    const value = read(own);
    if (name === 'class' || (value?.length ?? 0) > MAX_ATTRIBUTE) continue;
    const not = value === undefined ? 'not ' : '';
    const claim: Check['claim'] =
      name === 'disabled'
        ? [`${not}disable`, `the ${label}`]
        : [`${not}set`, `the ${label}'s ${name}`];
    const args = not ? quote(name) : `${quote(name)}, ${quote(value)}`;
    const plain = not ? (wrapper ? 'toBeUndefined()' : 'toBeNull()') : `toBe(${quote(value)})`;
    const path = [`.${wrapper ? 'attributes' : 'getAttribute'}(${quote(name)})`];
    yield hasMatchers
      ? { read, claim, matcher: (not && 'not.') + (FLAGS[name] ?? `toHaveAttribute(${args})`) }
      : { read, claim, matcher: plain, path };
  }
  const { text } = own;
  if (text === undefined) return;
  const claim: Check['claim'] = text
    ? ['show', shown(quote(text)) ?? `the text of the ${label}`]
    : ['leave', `the ${label} empty`];
  // `toHaveTextContent` takes a part of the text for a match.
  yield hasMatchers && !other.text?.includes(text)
    ? { claim, matcher: `toHaveTextContent(${quote(text)})`, read: (it) => it.text?.includes(text) }
    : {
        claim,
        matcher: `toBe(${quote(text)})`,
        path: [wrapper ? '.text()' : '.textContent'],
        read: (it) => it.text,
      };
}

function* selectorChecks(
  selector: string,
  own: Observation,
  other: Observation,
  tools: Tools,
): Generator<[rank: number, Check]> {
  const [all, others] = [matching(own, selector), matching(other, selector)];
  if (all.length !== others.length) {
    if (all[0] || !MADE_UP.test(selector))
      yield [all[0] ? 2 : 4, countCheck(selector, all.length, others.length, tools)];
    return;
  }
  for (const [position, element] of all.slice(0, MAX_POSITIONS).entries()) {
    const actual =
      position > 0 ? `${allOf(selector, tools)}[${position}]` : oneOf(selector, all.length, tools);
    for (const { read, path = [], ...rest } of detailsOf(
      element,
      others[position] ?? element,
      labelOf(selector),
      tools,
    )) {
      const failsOn = (it: Observation): boolean => {
        const counterpart = matching(it, selector)[position];
        return !counterpart || read(counterpart) !== read(element);
      };
      if (failsOn(other))
        yield [position > 0 ? 3 : 1, { kind: 'page', actual, path, failsOn, ...rest }];
    }
  }
}

/** The checks that say what is there come first. */
export function pageChecks({ suite }: Scenario, own: Observation, other: Observation): Check[] {
  if (!own.page) return [];
  const { wrapper, hasMatchers } = own.page;
  const hasScreen = !wrapper && suite.importNamed('screen') !== undefined;
  const tools = { wrapper, hasScreen, hasMatchers: hasMatchers && !wrapper };
  const selectors = new Set([own, other].flatMap((it) => [...indexOf(it).keys()]));
  const ranked = [...selectors]
    .flatMap((it) => [...selectorChecks(it, own, other, tools)])
    .toSorted(([a], [b]) => a - b);
  const isNegative = ({ claim }: Check): number => Number(claim[0].startsWith('not '));
  return [
    ...(hasScreen ? textChecks(own, other, tools) : []),
    ...ranked.map(([, check]) => check),
  ].toSorted((a, b) => isNegative(a) - isNegative(b));
}
