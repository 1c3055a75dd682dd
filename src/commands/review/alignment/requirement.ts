// Splits a requirement, in Markdown or plain text, into the statements that tests trace to.
import { wordsOf } from '../words.ts';

export interface Statement {
  /** Its own tag, such as `REQ-2`, or else its position, such as `#2`. */
  id: string;
  hasTag: boolean;
  /** Its number in a numbered list. */
  number?: string;
  line: number;
  text: string;
  /** It asks for behaviour, as opposed to giving background or saying how to build. */
  isBinding: boolean;
  isExample: boolean;
}

export interface Requirement {
  file: string;
  text: string;
  statements: Statement[];
  /** The first heading, which names the subject. */
  title: string;
  /** All the text but what is declared out of scope. */
  wanted: string;
}

export const TAG = String.raw`[A-Z]{1,8}[-_]?\d+(?:\.\d+)*`;
const LEADING_TAG = new RegExp(
  String.raw`^[*_\x60]*(?:[[(](${TAG})[\])]|(${TAG})(?=[*_\x60]*\s*[:.)–—-]|[*_\x60]+\s|\s+\p{Lu}))`,
  'u',
);
const TRAILING_TAG = new RegExp(String.raw`\[(${TAG})\]\.?$`);
const LIST_ITEM = /^\s*(?:[-*+•]|(\d+)[.)])\s+(?:\[[ xX]\]\s+)?/;
const UNWANTED = /out of scope|non-?goals?|not (?:required|included|in scope)|future/i;
const BACKGROUND =
  /background|context|notes?\b|overview|motivation|references|technical|non-?functional|constraints/i;
const EXAMPLE = /\bexamples?\b|\be\.g\.|for instance|such as|→|=>|->|\w\((?:['"[{\d-])/i;
const OBLIGES = /\b(?:must|shall|should|returns?|throws?|rejects?|raises?|has to|needs? to)\b/i;
const HOW_TO_BUILD =
  /\b(?:typescript|javascript|dependenc\w+|librar\w+|documented|documentation|readable|maintainable|jsdoc|lint\w*|coverage|vitest|jest|unit tests?|export(?:s|ed)?|performance|efficient\w*|optional(?:ly)?|nice to have)\b|\bO\(|\.[jt]sx?\b/i;

interface Block {
  line: number;
  text: string;
  heading: string;
  kind: 'paragraph' | 'item' | 'row' | 'heading' | 'code';
  number?: string;
}

function blocksOf(text: string): Block[] {
  const blocks: Block[] = [];
  const lines = text.replace(/<!--[^]*?-->/g, (comment) => comment.replace(/.+/g, '')).split('\n');
  let [heading, isInFence] = ['', false];
  let open: Block | undefined;
  for (const [index, raw] of lines.entries()) {
    const content = raw.replace(/^\s*>\s?/, '').trim();
    const add = (kind: Block['kind'], own: string, number?: string): Block =>
      blocks[blocks.push({ line: index + 1, text: own, heading, kind, number }) - 1]!;
    const [item, previous] = [LIST_ITEM.exec(content), open];
    const isRule = (line = ''): boolean => /^[\s|:=-]{3,}$/.test(line) && /[-=]/.test(line);
    open = undefined;
    if (/^(?:```|~~~)/.test(content)) isInFence = !isInFence;
    else if (isInFence) add('code', content);
    else if (!content || isRule(content)) continue;
    else if (
      /^#+\s/.test(content) ||
      isRule(lines[index + 1]) ||
      (!item && /^[*_]*[^.:]{1,40}:[*_]*$/.test(content))
    ) {
      // The head of a table, and a line such as "Examples:", say what follows as a heading does.
      heading = content.startsWith('|')
        ? `${heading} ${content.replace(/input|expected/i, 'example')}`
        : content.replace(/^#+\s*/, '');
      add('heading', content.replace(/^#+\s*/, ''));
    } else if (content.startsWith('|'))
      add('row', content.replace(/^\|\s*|\s*\|$/g, '').replace(/\s*\|\s*/g, ': '));
    else if (item) open = add('item', content.slice(item[0].length), item[1]);
    else if (previous && !LEADING_TAG.test(content)) (open = previous).text += ` ${content}`;
    else open = add('paragraph', content);
  }
  return blocks;
}

function tagOf(text: string): string | undefined {
  const [, bracketed, plain] = LEADING_TAG.exec(text) ?? [];
  return bracketed ?? plain ?? TRAILING_TAG.exec(text)?.[1];
}

export function parseRequirement(file: string, content: string): Requirement {
  const text = content
    .replace(/^\uFEFF/, '')
    .replace(/\r\n?/g, '\n')
    .trimEnd();
  const blocks = blocksOf(text).filter(({ heading }) => !UNWANTED.test(heading));
  const statements: Statement[] = [];
  for (const { line, text: whole, heading, kind, number } of blocks) {
    if (kind === 'code' || (kind === 'heading' && !tagOf(whole))) continue;
    const sentences =
      kind === 'paragraph' && !tagOf(whole)
        ? whole.split(/(?<=[.!?])(?<!\b(?:e\.g|i\.e)\.)\s+(?=[\p{Lu}`])/u)
        : [whole];
    for (const sentence of sentences.filter((each) => wordsOf(each).length > 0)) {
      const tag = tagOf(sentence);
      const isExample = /example/i.test(heading) || EXAMPLE.test(sentence);
      const asks =
        (kind === 'item' || OBLIGES.test(sentence)) &&
        !/example/i.test(heading) &&
        !sentence.endsWith(':');
      statements.push({
        id: tag ?? `#${statements.length + 1}`,
        hasTag: tag !== undefined,
        number,
        line,
        text: sentence,
        isBinding:
          (tag !== undefined || asks) && !BACKGROUND.test(heading) && !HOW_TO_BUILD.test(sentence),
        isExample,
      });
    }
  }
  const title = blocks[0]?.kind === 'heading' ? blocks[0].text : '';
  return { file, text, statements, title, wanted: blocks.map((block) => block.text).join('\n') };
}
