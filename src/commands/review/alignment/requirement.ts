// Splits a requirement, in Markdown or plain text, into the statements that tests trace to.
import path from 'node:path';
import MarkdownIt from 'markdown-it';
import { readText } from '../../../analysis/files.ts';
import { FlipmutError, messageOf } from '../../../model/errors.ts';
import { wordsOf } from '../../../analysis/terms.ts';

export interface Statement {
  /** The statement's own tag, such as `REQ-2`, or else its position, such as `#2`. */
  id: string;
  hasTag: boolean;
  /** The number that a numbered list gives the statement. */
  number?: string;
  line: number;
  text: string;
  /** The statement asks for behaviour, as opposed to giving background or saying how to build. */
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
/** A line such as "Examples:" says what follows, as a heading does. */
const LABEL = /^[*_]*[^.:]{1,40}:[*_]*$/;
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
  const source = text
    .replace(/<!--[^]*?-->/g, (it) => it.replace(/.+/g, ''))
    .replace(/^(\s*)•/gm, '$1-');
  // Plain text may be indented without being code.
  const tokens = new MarkdownIt().disable('code').parse(source, {});
  const blocks: Block[] = [];
  let heading = '';
  for (const [at, { type, content, map }] of tokens.entries()) {
    const [item, opener, line] = [tokens[at - 2], tokens[at - 1]?.type, (map?.[0] ?? 0) + 1];
    if (type === 'fence') blocks.push({ line, text: content, heading, kind: 'code' });
    if (type === 'tr_open') {
      const row = tokens.slice(
        at,
        tokens.findIndex((it, end) => end > at && it.type === 'tr_close'),
      );
      const cells = row.flatMap((it) => it.content || []).join(': ');
      if (opener === 'thead_open') heading += ` ${cells.replace(/input|expected/i, 'example')}`;
      blocks.push({
        line,
        text: cells,
        heading,
        kind: opener === 'thead_open' ? 'heading' : 'row',
      });
    }
    if (opener !== 'paragraph_open' && opener !== 'heading_open') continue;
    for (const [offset, raw] of content.split('\n').entries()) {
      const own = raw.trim().replace(/^\[[ xX]\]\s+/, '');
      const [last, isItem] = [blocks.at(-1), offset === 0 && item?.type === 'list_item_open'];
      const isHeading = opener === 'heading_open' || (!isItem && LABEL.test(own));
      if (isHeading) heading = own;
      const goesOn = offset > 0 && !isHeading && last?.kind !== 'heading' && !LEADING_TAG.test(own);
      const kind = isHeading ? 'heading' : isItem ? 'item' : 'paragraph';
      if (last && goesOn) last.text += ` ${own}`;
      else
        blocks.push({
          line: line + offset,
          text: own,
          heading,
          kind,
          number: (isItem && item?.info) || undefined,
        });
    }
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

export function readRequirement(cwd: string, file: string): Requirement {
  const refuse = (why: string): FlipmutError => new FlipmutError(`The requirement ${file} ${why}`);
  let text: string;
  try {
    text = readText(path.resolve(cwd, file));
  } catch (error) {
    const isMissing = (error as NodeJS.ErrnoException).code === 'ENOENT';
    throw refuse(isMissing ? 'does not exist.' : `could not be read: ${messageOf(error)}`);
  }
  const requirement = parseRequirement(file, text);
  if (!requirement.wanted.trim()) throw refuse('is empty. Say in it what the code must do.');
  return requirement;
}
