// The pieces that all terminal output is made of.
import path from 'node:path';
import picocolors from 'picocolors';
import { diffOf, splitLines } from './findings/diff.ts';
import type { Diff } from '../model/finding.ts';
import type { Mutant } from '../model/mutant.ts';
import type { Test } from '../model/result.ts';
import { inert } from './inert.ts';
import { diffLinesOf } from './wording.ts';

export { inert };

const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
export const isInteractive = process.stdout.isTTY && !NO_COLOR && TERM !== 'dumb';
export const colors = picocolors.createColors(
  isInteractive || (!NO_COLOR && Boolean(FORCE_COLOR) && FORCE_COLOR !== '0'),
);

export function duration(milliseconds: number): string {
  const seconds = milliseconds / 1000;
  if (seconds < 1) return `${Math.round(milliseconds)} ms`;
  if (seconds < 90) return `${seconds.toFixed(seconds < 10 ? 1 : 0)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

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
export const placeOf = (
  root: string,
  { file, location: { start } }: Pick<Mutant, 'file' | 'location'>,
): string =>
  inert(`${path.relative(process.cwd(), path.join(root, file))}:${start.line}:${start.column}`);

export const testTitle = ({ file, name }: Test): string => inert(`${file} > ${name}`);

export const coloredDiff = (diff: Diff): string[] =>
  diffLinesOf(diff).map((line) => (line.startsWith('-') ? colors.red : colors.green)(line));

export const mutantDiffLines = (mutant: Mutant, source: string): string[] =>
  coloredDiff(diffOf(mutant, splitLines(source)));
