import type { Comment, Node } from '@babel/types';
import type { Edit } from '../model/mutant.ts';
import { endOf, rootPath, startOf, walk } from '../syntax/path.ts';
import { textOf } from '../syntax/text.ts';

const LINE_BREAK = /[\r\n]/;
const ENDS_WITH_SEMICOLON =
  /^(?:(?:Expression|Return|Throw|Break|Continue|DoWhile|Debugger)Statement|VariableDeclaration|Directive|Class(?:Private|Accessor)?Property|TS(?:TypeAliasDeclaration|\w+Signature))$/;

/**
 * The text of a node with an edit applied, on one line, so that a copy of it shifts no line
 * numbers. Where a line break is part of a value, as in a template, the copy keeps its lines.
 */
export function editedCopy(source: string, node: Node, edit: Edit, comments: Comment[]): string {
  const [start, end] = [startOf(node), endOf(node)];
  const copyWith = (edits: Edit[]): string => {
    let text = '';
    let copied = start;
    for (const next of edits.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
      text += source.slice(copied, next.start) + next.text;
      copied = next.end;
    }
    return text + source.slice(copied, end);
  };
  const plain = copyWith([edit]);
  if (!LINE_BREAK.test(plain)) return plain;

  const fixes: Edit[] = [];
  let joinable = true;
  walk(rootPath(node), ({ node: part, key }) => {
    if (/^(?:TemplateElement|JSXText|StringLiteral)$/.test(part.type)) {
      joinable &&= !LINE_BREAK.test(textOf(source, part));
    } else if (ENDS_WITH_SEMICOLON.test(part.type) && key !== 'init' && key !== 'left') {
      const at = endOf(part);
      if (!/[;,]/.test(source[at - 1]!)) fixes.push({ start: at, end: at, text: ';' });
    }
  });
  for (const comment of comments) {
    const range = { start: comment.start ?? 0, end: comment.end ?? 0 };
    if (range.start >= start && range.end <= end) fixes.push({ ...range, text: ' ' });
  }
  // The edit may hold a copy of the text that it replaces, which these fixes do not reach.
  const insideEdit = (fix: Edit): boolean => fix.start > edit.start && fix.start < edit.end;
  if (!joinable || (LINE_BREAK.test(edit.text) && fixes.some(insideEdit))) return plain;
  return copyWith([edit, ...fixes.filter((fix) => !insideEdit(fix))]).replace(/\s*[\r\n]\s*/g, ' ');
}
