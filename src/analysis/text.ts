import type { Node } from '@babel/types';
import type { Edit, Position } from '../model/mutant.ts';
import { endOf, startOf } from './path.ts';

const TRIVIA = /(?:\s+|\/\/.*|\/\*[^]*?\*\/)*/y;

export const textOf = (source: string, node: Node): string =>
  source.slice(startOf(node), endOf(node));

export const escapeRegExp = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

export const replacing = (node: Node, text: string): Edit => ({
  start: startOf(node),
  end: endOf(node),
  text,
});

/** Of two edits that overlap, the one that starts first is made. */
export function applyEdits(text: string, edits: Edit[]): string {
  let [result, position] = ['', 0];
  for (const edit of edits.toSorted((a, b) => a.start - b.start)) {
    if (edit.start < position) continue;
    result += text.slice(position, edit.start) + edit.text;
    position = edit.end;
  }
  return result + text.slice(position);
}

/** The offset of the next character that is neither white space nor part of a comment. */
export function skipTrivia(source: string, offset: number): number {
  TRIVIA.lastIndex = offset;
  TRIVIA.test(source);
  return TRIVIA.lastIndex;
}

/** The offset of the operator that follows an operand, past the operand's own parentheses. */
export function operatorAfter(source: string, operand: Node): number {
  let offset = skipTrivia(source, endOf(operand));
  while (source[offset] === ')') offset = skipTrivia(source, offset + 1);
  return offset;
}

/** Converts between offsets and positions. */
export class Lines {
  readonly #starts = [0];

  constructor(source: string) {
    for (const { 0: lineBreak, index } of source.matchAll(/\r\n?|\n/g)) {
      this.#starts.push(index + lineBreak.length);
    }
  }

  positionAt(offset: number): Position {
    let [low, high] = [0, this.#starts.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.#starts[middle]! <= offset) low = middle;
      else high = middle - 1;
    }
    return { line: low + 1, column: offset - this.#starts[low]! + 1 };
  }

  offsetAt({ line, column }: Position): number {
    return this.#starts[line - 1]! + column - 1;
  }
}
