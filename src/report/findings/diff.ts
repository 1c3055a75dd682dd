import type { Diff } from '../../model/finding.ts';
import type { Mutant } from '../../model/mutant.ts';
import { shortened } from './quote.ts';

const MAX_LINES = 4;
const MAX_LINE_LENGTH = 140;

export const splitLines = (text: string): string[] => text.split(/\r\n?|\n/);

export function diffOf({ location: { start, end }, replacement }: Mutant, lines: string[]): Diff {
  const before = lines.slice(start.line - 1, end.line);
  const after = splitLines(
    before[0]!.slice(0, start.column - 1) + replacement + before.at(-1)!.slice(end.column - 1),
  );
  while (before.length > 1 && after.length > 1 && before.at(-1) === after.at(-1)) {
    before.pop();
    after.pop();
  }
  const indent = [...before, ...after].reduce(
    (least, line) => (line.trim() ? Math.min(least, line.search(/\S/)) : least),
    Infinity,
  );
  // In a very long line, show the part around the edit.
  const from =
    start.column > MAX_LINE_LENGTH - 20 && before.length === 1 ? start.column - 40 : indent;
  const shorten = (all: string[]): string[] => {
    const shown = all.length > MAX_LINES ? all.slice(0, MAX_LINES - 1) : all;
    return [
      ...shown.map((line) => shortened(line.slice(from).trimEnd(), MAX_LINE_LENGTH)),
      ...(shown.length < all.length ? [`… ${all.length - shown.length} more lines`] : []),
    ];
  };
  return { removed: shorten(before), added: shorten(after) };
}
