// Finds the script blocks of Vue and Svelte components. Only those at the top level count: a
// `<script>` in a template, a comment or a string is markup.

export interface RawBlock {
  name: string;
  /** The offsets of the text between the tags. */
  start: number;
  end: number;
  attributes: Map<string, string>;
}

export const COMPONENT_EXTENSIONS = ['vue', 'svelte'];

export const isComponent = (file: string): boolean =>
  COMPONENT_EXTENSIONS.some((extension) => file.endsWith(`.${extension}`));

/** A component, or a script that Svelte compiles, such as `cart.svelte.ts`. */
export const isSvelteFile = (file: string): boolean => /\.svelte(?:\.[^/.]+)*$/.test(file);

const ATTRIBUTE = /([^\s=/]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+)))?/g;
const VOID_ELEMENT = /^(?:area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr)$/;
const NOT_CODE_TYPE = /json|importmap|template/;

/** The offset behind the next occurrence of a text, or the end of the source. */
function after(source: string, text: string, from: number): number {
  const at = source.indexOf(text, from);
  return at < 0 ? source.length : at + text.length;
}

/** The offset behind a Svelte `{…}` expression. */
function afterBraces(source: string, start: number): number {
  const token = /[{}]|\/\*[^]*?\*\/|\/\/.*|(["'])(?:\\.|(?!\1).)*\1|`(?:\\.|[^`\\])*`|\\./g;
  token.lastIndex = start;
  for (let depth = 0, match; (match = token.exec(source));) {
    if (match[0] === '{') depth++;
    else if (match[0] === '}' && --depth === 0) return token.lastIndex;
  }
  return start + 1;
}

/** The offset behind a tag, whose attributes may hold a `>` in quotes or in Svelte's braces. */
function afterTag(source: string, from: number, hasBraces: boolean): number {
  let quote = '';
  for (let at = from; at < source.length; at++) {
    const character = source[at]!;
    if (character === '{' && hasBraces) at = afterBraces(source, at) - 1;
    else if (quote) quote = character === quote ? '' : quote;
    else if (character === '"' || character === "'") quote = character;
    else if (character === '>') return at + 1;
  }
  return source.length;
}

const attributesOf = (text: string): Map<string, string> =>
  new Map(
    [...text.matchAll(ATTRIBUTE)].map(([, name = '', ...values]) => [
      name,
      values.find((value) => value !== undefined) ?? '',
    ]),
  );

/** The blocks at the top level whose content is not markup: scripts, styles and other languages. */
export function rawBlocksOf(file: string, source: string): RawBlock[] {
  const isSvelte = file.endsWith('.svelte');
  const token = isSvelte ? /<!--|\{|<(\/?)([a-z][^\s/>]*)/gi : /<!--|\{\{|<(\/?)([a-z][^\s/>]*)/gi;
  const blocks: RawBlock[] = [];
  const open: string[] = [];
  for (let match; (match = token.exec(source));) {
    const [text, isClosing, name] = match;
    if (name === undefined) {
      token.lastIndex =
        text === '{'
          ? afterBraces(source, match.index)
          : after(source, text === '{{' ? '}}' : '-->', token.lastIndex);
      continue;
    }
    const start = afterTag(source, token.lastIndex, isSvelte && name !== 'script');
    const attributes = attributesOf(source.slice(token.lastIndex, start - 1));
    token.lastIndex = start;
    if (isClosing) {
      if (open.includes(name)) open.length = open.lastIndexOf(name);
      continue;
    }
    if (source[start - 2] === '/' || VOID_ELEMENT.test(name)) continue;
    const isTopLevel = open.length === 0;
    const isHtml = name === 'template' && (attributes.get('lang') ?? 'html') === 'html';
    // Vue reads every other block, such as `<docs>`, as plain text.
    const isMarkup = !isTopLevel || (name === 'template' ? isHtml : isSvelte);
    if (name !== 'script' && name !== 'style' && isMarkup) {
      open.push(name);
      continue;
    }
    const end = source.indexOf(`</${name}`, start);
    if (end < 0) break;
    token.lastIndex = end;
    if (isTopLevel) blocks.push({ name, start, end, attributes });
  }
  return blocks;
}

export const scriptBlocksOf = (file: string, source: string): RawBlock[] =>
  rawBlocksOf(file, source).filter(
    (block) =>
      block.name === 'script' &&
      !NOT_CODE_TYPE.test(block.attributes.get('type') ?? '') &&
      extensionOf(block) !== undefined,
  );

/** Undefined for a language that is not JavaScript or TypeScript. */
export function extensionOf({ attributes }: RawBlock): string | undefined {
  const language = (attributes.get('lang') ?? 'js').toLowerCase();
  const extension = { typescript: 'ts', javascript: 'js' }[language] ?? language;
  return /^[jt]sx?$/.test(extension) ? extension : undefined;
}
