// The pieces that all terminal output is made of.
import path from 'node:path';
import picocolors from 'picocolors';
import type { Mutant } from '../model/mutant.ts';
import type { Test } from '../model/result.ts';

const MAX_DIFF_LINES = 4;
const MAX_LINE_LENGTH = 140;
// oxlint-disable-next-line no-control-regex
const CONTROL_CHARACTERS = /[\u0000-\u0008\u000a-\u001f\u007f-\u009f\ufeff]/g;

const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
export const isInteractive = process.stdout.isTTY && !NO_COLOR && TERM !== 'dumb';
export const colors = picocolors.createColors(
  isInteractive || (!NO_COLOR && Boolean(FORCE_COLOR) && FORCE_COLOR !== '0'),
);

/** Source and test names must not be able to move the cursor or change colours. */
export const inert = (text: string): string => text.replace(CONTROL_CHARACTERS, ' ');

export function duration(milliseconds: number): string {
  const seconds = milliseconds / 1000;
  if (seconds < 1) return `${Math.round(milliseconds)} ms`;
  if (seconds < 90) return `${seconds.toFixed(seconds < 10 ? 1 : 0)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

/** Rounded down, so that a score below a threshold never reads as meeting it. */
export const percent = (value: number | null): string =>
  value === null ? '-' : `${(Math.floor(value * 10 + 1e-9) / 10).toFixed(1)}%`;

/** The first column is aligned left and the others right. */
export function table(rows: string[][]): string[] {
  const widths = rows[0]!.map((_, column) => Math.max(...rows.map((row) => row[column]!.length)));
  return rows.map((row) =>
    row
      .map((cell, column) =>
        column === 0 ? cell.padEnd(widths[0]!) : cell.padStart(widths[column]!),
      )
      .join('  '),
  );
}

/** `file:line:column` from the current folder, which terminals turn into a link. */
export const placeOf = (root: string, { file, location: { start } }: Mutant): string =>
  inert(`${path.relative(process.cwd(), path.join(root, file))}:${start.line}:${start.column}`);

export const testTitle = ({ file, name }: Test): string => inert(`${file} > ${name}`);

export function diffOf(
  { location: { start, end }, replacement }: Mutant,
  source: string,
): string[] {
  const before = source.split(/\r\n?|\n/).slice(start.line - 1, end.line);
  const after = (
    before[0]!.slice(0, start.column - 1) +
    replacement +
    before.at(-1)!.slice(end.column - 1)
  ).split(/\r\n?|\n/);
  while (before.length > 1 && after.length > 1 && before.at(-1) === after.at(-1)) {
    before.pop();
    after.pop();
  }
  const indent = Math.min(
    ...[...before, ...after].filter((line) => line.trim()).map((line) => line.search(/\S/)),
  );
  // In a very long line, show the part around the edit.
  const from =
    start.column > MAX_LINE_LENGTH - 20 && before.length === 1 ? start.column - 40 : indent;
  const side = (sign: string, lines: string[]): string[] => {
    const shown = lines.length > MAX_DIFF_LINES ? lines.slice(0, MAX_DIFF_LINES - 1) : lines;
    return [
      ...shown.map(
        (line) => `${sign} ${inert(line.slice(from, from + MAX_LINE_LENGTH)).trimEnd()}`,
      ),
      ...(shown.length < lines.length
        ? [`${sign} … ${lines.length - shown.length} more lines`]
        : []),
    ];
  };
  return [
    ...side('-', before).map((line) => colors.red(line)),
    ...side('+', after).map((line) => colors.green(line)),
  ];
}
