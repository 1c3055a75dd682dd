// Gives generated code a project's quotes, semicolons and indentation. Its formatter does the rest.
import type { Node } from '@babel/types';
import { Module, parentOf, sourceOf } from '../../../analysis/modules/module.ts';
import { contains, nodesIn } from '../../../analysis/path.ts';
import { replacing } from '../../../analysis/text.ts';
import { edited, followsBlankLine } from '../scenario/syntax.ts';
import type { Layout } from './style.ts';

const MAX_WIDTH = 100;
const ENDS_IN_SEMICOLON = /^(?:ExpressionStatement|(?:Variable|Import)Declaration)$/;

export function quoted(text: string, preferred: string): string {
  const other = preferred === '"' ? "'" : '"';
  const quote = text.split(preferred).length > text.split(other).length ? other : preferred;
  const escaped = JSON.stringify(text)
    .slice(1, -1)
    .replace(/\\.|'|[\u007f-\u009f\u2028\u2029\ufeff]/g, (match) => {
      if (match === '\\"' || match === "'")
        return match.at(-1) === quote ? `\\${quote}` : match.slice(-1);
      return match.length > 1 ? match : `\\u${match.charCodeAt(0).toString(16).padStart(4, '0')}`;
    });
  return quote + escaped + quote;
}

/** Generated strings are in double quotes. The others come from the project, and stay. */
export function requoted(node: Node, { quote }: Layout): string {
  const edits = nodesIn(node).flatMap((it) =>
    it.type === 'StringLiteral' &&
    sourceOf(it).startsWith('"') &&
    parentOf(it)?.type !== 'JSXAttribute'
      ? replacing(it, quoted(it.value, quote))
      : [],
  );
  return edited(node, ...edits);
}

const isList = (it: Node) => it.type === 'ObjectExpression' || it.type === 'ArrayExpression';

/** A long line gets one line for each item of its first long object or list. */
function broken(statement: Node, layout: Layout): string {
  const text = requoted(statement, layout);
  const isLong = (it: Node): boolean => sourceOf(it).length > MAX_WIDTH / 3;
  const list = nodesIn(statement).filter(isList).find(isLong);
  if (!list || text.length <= MAX_WIDTH || text.includes('\n')) return text;
  const own = requoted(list, layout);
  const items = list.type === 'ObjectExpression' ? list.properties : list.elements;
  const lines = items.map((it) => `${layout.indent}${it ? requoted(it, layout) : ''},\n`);
  return text.replace(own, () => `${own[0]}\n${lines.join('')}${own.at(-1)}`);
}

/** A statement of several lines may have been copied from another depth. */
function indented(text: string, margin: string, indent: string): string {
  const starts = [...text.matchAll(/\n([ \t]*)(\S)/g)];
  const [[, least = '', first = ''] = []] = starts.toSorted((a, b) => a[0].length - b[0].length);
  return text.replaceAll(`\n${least}`, `\n${margin}${')]}'.includes(first) ? '' : indent}`);
}

/** `file` decides how the text is parsed, and `margin` stands in front of each statement. */
export function layOut(text: string, layout: Layout, file = 'snippet.ts', margin = ''): string {
  const { semicolons, indent } = layout;
  const statements = new Module(file, text).program.body.filter(
    (it) => it.type !== 'EmptyStatement',
  );
  const lines = statements.map((node, position) => {
    const own = broken(node, layout);
    const holdsLines = contains(
      node,
      (it) => it.type === 'TemplateElement' && it.value.raw.includes('\n'),
    );
    const code = holdsLines ? own : indented(own, margin, indent);
    const gap = position > 0 && followsBlankLine(text, node) ? '\n' : '';
    if (!ENDS_IN_SEMICOLON.test(node.type)) return gap + margin + code;
    const guard = !semicolons && /^[([`+\-/]/.test(code) ? ';' : '';
    return gap + margin + guard + code.replace(/\s*;?$/, semicolons ? ';' : '');
  });
  return lines.join('\n');
}

export const withLineBreaksOf = (source: string, text: string): string =>
  text.replace(/\r?\n/g, source.includes('\r\n') ? '\r\n' : '\n');
