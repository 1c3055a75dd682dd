// A template's expression as a small program, and the way back from that to the component's text.
import type { Expression, File, Program } from '@babel/types';
import { applyEdit, type Edit } from '../../model/mutant.ts';
import { parse } from '../parse.ts';
import { endOf, nodesIn, startOf } from '../path.ts';
import type { Delimiter, TemplateExpression } from './template.ts';

const ENTITY = /&(?:#x[\da-f]+|#\d+|\w+);?/iy;
const ENDS_TEXT: Record<Exclude<Delimiter, '}'>, RegExp> = {
  '"': /"/g,
  "'": /'/g,
  unquoted: /[\s"'<=>`]/g,
  '}}': /(?<=\})\}|\}$/g,
};
const STARTS_ENTITY = /&(?=[#\w])/g;

const entityOf = (character: string): string =>
  ({ '"': '&quot;', '&': '&amp;' })[character] ?? `&#${character.charCodeAt(0)};`;

/** For each offset in the decoded text, the one in the written text. Undefined if they do not match. */
function align(written: string, decoded: string): number[] | undefined {
  const offsets: number[] = [];
  let at = 0;
  while (offsets.length < decoded.length) {
    ENTITY.lastIndex = at;
    const [entity] = ENTITY.exec(written) ?? [];
    const isDecoded = entity && !decoded.startsWith(entity, offsets.length);
    if (!isDecoded && written[at] !== decoded[offsets.length]) return undefined;
    if (isDecoded && decoded.codePointAt(offsets.length)! > 0xffff) offsets.push(at);
    offsets.push(at);
    at += isDecoded ? entity.length : 1;
  }
  return at === written.length ? [...offsets, at] : undefined;
}

export class Snippet {
  readonly expression: TemplateExpression;
  /** The expression's text, between `start` and `end`, inside what makes it a program. */
  readonly code: string;
  readonly start: number;
  readonly end: number;
  readonly ast: File;
  /** Undefined for a handler that is a list of statements. */
  readonly root: Expression | undefined;
  readonly #scriptName: string;
  readonly #source: string;
  readonly #offsets: number[];

  /** Undefined for text that is not code in the language of `scriptName`. */
  static of(
    scriptName: string,
    source: string,
    expression: TemplateExpression,
  ): Snippet | undefined {
    const offsets = align(source.slice(expression.start, expression.end), expression.text);
    if (!offsets) return undefined;
    const frames = [expression.role === 'condition' ? ['if(', '\n);'] : ['(', '\n)']];
    if (expression.role === 'handler') frames.push(['', '']);
    for (const [before, after] of frames) {
      const code = before + expression.text + after;
      try {
        return new Snippet(scriptName, source, expression, offsets, code, before!.length);
      } catch {
        continue;
      }
    }
    return undefined;
  }

  private constructor(
    scriptName: string,
    source: string,
    expression: TemplateExpression,
    offsets: number[],
    code: string,
    start: number,
  ) {
    this.#scriptName = scriptName;
    this.#source = source;
    this.#offsets = offsets;
    this.expression = expression;
    this.code = code;
    this.start = start;
    this.end = start + expression.text.length;
    this.ast = this.#parse();
    const [statement] = start > 0 ? this.ast.program.body : [];
    if (statement?.type === 'IfStatement') this.root = statement.test;
    else this.root = statement?.type === 'ExpressionStatement' ? statement.expression : undefined;
  }

  /** The same tree anew, with the whole file's offsets. */
  programInFile(): Program {
    const { program } = this.#parse();
    for (const node of nodesIn(program)) {
      node.start = this.#offsetInFile(startOf(node));
      node.end = this.#offsetInFile(endOf(node));
    }
    return program;
  }

  /** The expression's part of a changed `code`. */
  textIn(code: string): string {
    return code.slice(this.start, code.length - (this.code.length - this.end));
  }

  rootAfter(edit: Edit): Expression | undefined {
    const text = this.textIn(applyEdit(this.code, edit));
    const expression = { ...this.expression, start: 0, end: text.length, text };
    return Snippet.of(this.#scriptName, text, expression)?.root;
  }

  #parse(): File {
    return parse(this.#scriptName, this.code, { sourceType: 'module' });
  }

  #offsetInFile(offset: number): number {
    const inText = Math.min(Math.max(offset, this.start), this.end) - this.start;
    return this.expression.start + this.#offsets[inText]!;
  }

  /** Any code, written so that the compiler reads it back unchanged in the expression's place. */
  escape(code: string): string {
    const { delimiter } = this.expression;
    if (delimiter === '}') return code;
    return code.replace(STARTS_ENTITY, entityOf).replace(ENDS_TEXT[delimiter], entityOf);
  }

  /** The edit as a person would write it into the file: with entities only where nothing else works. */
  editInFile(edit: Edit): Edit {
    const [start, end] = [this.#offsetInFile(edit.start), this.#offsetInFile(edit.end)];
    const { delimiter, text: original } = this.expression;
    const next = this.#source[end] ?? '';
    let { text } = edit;
    if (delimiter === '}') {
      // `{/` closes a block.
      return {
        start,
        end,
        text: start === this.expression.start && text[0] === '/' ? `(${text})` : text,
      };
    }
    // Without any in the original, double quotes are around the strings that an operator has made.
    if (delimiter === '"' && !original.includes('"')) text = text.replaceAll('"', "'");
    if (original.length !== this.expression.end - this.expression.start)
      text = text.replace(STARTS_ENTITY, entityOf);
    // `a&&copy` would hold an entity, and `}}` would end an interpolation.
    const joins = delimiter === '}}' ? /^(?:&\w|\}\})$/ : /^&\w$/;
    if (joins.test(text.slice(-1) + next)) text += ' ';
    text =
      delimiter === '}}'
        ? text.replace(/\}(?=\})/g, '} ')
        : text.replace(ENDS_TEXT[delimiter], entityOf);
    return { start, end, text };
  }
}
