// Assertions on the rendered output, written with the queries that the suite itself uses.
import { cached } from '../../../model/memoized.ts';
import { plural } from '../../../model/spelling.ts';
import type { Scenario } from '../scenario/scenario.ts';
import type { Page, PageElement } from '../worker/protocol.ts';
import { shown } from '../write/wording.ts';
import { MAX_WHOLE, type Check } from './check.ts';
import type { Observation } from './snapshot.ts';

/** Class names that a build or a library makes up. */
const GENERATED = /^(?:css|sc|go|jsx|emotion)-?\w*\d|_\w*\d\w*$|[^\w-]|^\d/;
/** A name that only a mutant makes up is nothing that a test would look for. */
const MADE_UP = /undefined|false|true|null|flipmut|^\.[-_]|[-_]$/;
/** Starts a selector that finds an element by its own text. */
const TEXT = 'text=';

/** What a test has for looking at its page. */
type Tools = Page & { holder: string };

const quote = (text: string): string => JSON.stringify(text);

/** The most telling first. */
function selectorsOf({ tag, attributes, ownText }: PageElement): string[] {
  const marks = ['data-testid', 'role'].filter((it) => /^[\w -]+$/.test(attributes[it] ?? ''));
  const classes = (attributes['class'] ?? '')
    .split(/\s+/)
    .filter((it) => it && !GENERATED.test(it));
  return [
    ...(ownText && shown(quote(ownText)) ? [TEXT + ownText] : []),
    ...marks.map((it) => `[${it}="${attributes[it]}"]`),
    ...classes.map((it) => `.${it}`),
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

/** A title's name for the elements of a selector, and the expressions for the first and for all. */
function queriesFor(
  selector: string,
  { wrapper, holder }: Tools,
): [label: string, one: string, all: string] {
  const text = quote(selector.replace(TEXT, ''));
  if (selector.startsWith(TEXT))
    return [text, `screen.queryByText(${text})`, `screen.queryAllByText(${text})`];
  const label = /"(.*)"/.exec(selector)?.[1] ?? selector.replace(/^\.|.*__/g, '');
  return wrapper
    ? [label, `${wrapper}.get(${text})`, `${wrapper}.findAll(${text})`]
    : [label, `${holder}.querySelector(${text})`, `${holder}.querySelectorAll(${text})`];
}

function countCheck(selector: string, count: number, otherCount: number, page: Tools): Check {
  const [label, one, all] = queriesFor(selector, page);
  const isCounted = count + otherCount > 1 && count > 0;
  const [actual, matcher] =
    page.hasMatchers && !isCounted
      ? [one, `${count ? '' : 'not.'}toBeInTheDocument()`]
      : [all, `toHaveLength(${count})`];
  const told = isCounted
    ? plural(count, `${label} element`)
    : label.startsWith('"')
      ? label
      : `the ${label}`;
  const failsOn = (it: Observation): boolean => matching(it, selector).length !== count;
  return {
    kind: 'page',
    actual,
    path: [],
    matcher,
    claim: [count ? 'render' : 'not render', told],
    failsOn,
  };
}

/** For the attributes and the text of a selector's first element. */
function* detailChecks(
  selector: string,
  own: PageElement,
  other: PageElement,
  page: Tools,
): Generator<Check> {
  const { hasMatchers, wrapper } = page;
  const [label, actual] = queriesFor(selector, page);
  const checkOf = (read: (it: PageElement) => unknown) => ({
    kind: 'page' as const,
    actual,
    failsOn: (it: Observation) =>
      matching(it, selector)
        .slice(0, 1)
        .every((first) => read(first) !== read(own)),
  });
  for (const name of Object.keys({ ...own.attributes, ...other.attributes })) {
    const value = own.attributes[name];
    if (name === 'class' || (value?.length ?? 0) > MAX_WHOLE.argument) continue;
    const [verb, rest] =
      name === 'disabled' ? ['disable', `the ${label}`] : ['set', `the ${label}'s ${name}`];
    const [ofJestDom, plain] =
      value === undefined
        ? [`not.toHaveAttribute(${quote(name)})`, wrapper ? 'toBeUndefined()' : 'toBeNull()']
        : [`toHaveAttribute(${quote(name)}, ${quote(value)})`, `toBe(${quote(value)})`];
    yield {
      ...checkOf((it) => it.attributes[name]),
      path: hasMatchers ? [] : [`.${wrapper ? 'attributes' : 'getAttribute'}(${quote(name)})`],
      matcher: hasMatchers ? ofJestDom : plain,
      claim: [value === undefined ? `not ${verb}` : verb, rest],
    };
  }
  if (own.text !== undefined)
    yield {
      ...checkOf((it) => it.text),
      path: [wrapper ? '.text()' : '.textContent'],
      matcher: `toBe(${quote(own.text)})`,
      claim: ['show', shown(quote(own.text)) ?? `the text of the ${label}`],
    };
}

/** The checks that say what is there come first. */
export function pageChecks(
  { suite, locals }: Scenario,
  own: Observation,
  other: Observation,
): Check[] {
  if (!own.page) return [];
  const holder = locals.includes('container') ? 'container' : 'document';
  const page = { ...own.page, holder, hasMatchers: own.page.hasMatchers && !own.page.wrapper };
  const selectors = new Set([own, other].flatMap((it) => [...indexOf(it).keys()]));
  const checks = [...selectors].flatMap((selector) => {
    const [all, others] = [matching(own, selector), matching(other, selector)];
    const isText = selector.startsWith(TEXT);
    if ((isText && !suite.importNamed('screen')) || (!all[0] && MADE_UP.test(selector))) return [];
    if (all.length !== others.length) return countCheck(selector, all.length, others.length, page);
    return all[0] && others[0] && !isText
      ? [...detailChecks(selector, all[0], others[0], page)]
      : [];
  });
  const rankOf = ({ claim: [verb, rest] }: Check): number =>
    2 * Number(verb.startsWith('not ')) + Number(/^\d/.test(rest));
  return checks.toSorted((a, b) => rankOf(a) - rankOf(b));
}
