// The rendered output, as far as a test would query it.
import { isObject } from '../../../worker/data.ts';
import { isDomNode, read } from './lens.ts';
import type { Page, PageElement } from './protocol.ts';

const MAX_ELEMENTS = 600;
const MAX_TEXT = 80;
const TEXT_NODE = 3;

interface DomElement {
  localName: string;
  textContent: string;
  attributes: Iterable<{ name: string; value: string }>;
  childNodes: Iterable<{ nodeType: number; textContent: string }>;
  querySelectorAll(selector: string): Iterable<DomElement>;
}

const normalized = (text: string): string => text.replace(/\s+/g, ' ').trim();

function describe(element: DomElement): PageElement {
  const text = normalized(element.textContent);
  const own = [...element.childNodes].filter(({ nodeType }) => nodeType === TEXT_NODE);
  return {
    tag: element.localName,
    attributes: Object.fromEntries([...element.attributes].map((it) => [it.name, it.value])),
    ownText: normalized(own.map(({ textContent }) => textContent).join('')),
    text: text.length <= MAX_TEXT ? text : undefined,
  };
}

export const isVueWrapper = (value: unknown): value is { emitted(): object; element: DomElement } =>
  isObject(value) && 'emitted' in value && isDomNode(read(value, 'element'));

export function pageOf(
  realm: object,
  variables: [string, unknown][],
  hasMatchers: boolean,
): Page | undefined {
  const [wrapper, mounted] = variables.findLast(([, value]) => isVueWrapper(value)) ?? [];
  const { document } = realm as { document?: { body?: DomElement } };
  const root = isVueWrapper(mounted) ? mounted.element : document?.body;
  if (!root?.querySelectorAll) return undefined;
  const all = [...(wrapper ? [root] : []), ...root.querySelectorAll('*')];
  if (all.length > MAX_ELEMENTS) return undefined;
  return { elements: all.map(describe), wrapper, hasMatchers };
}
