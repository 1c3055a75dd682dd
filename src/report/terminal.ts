// The pieces that all terminal output is made of.
import path from 'node:path';
import picocolors from 'picocolors';
import { diffOf, splitLines } from './findings/diff.ts';
import type { Diff } from '../model/finding.ts';
import type { Mutant } from '../model/mutant.ts';
import { START_FOLDER } from '../model/paths.ts';
import type { Test } from '../model/result.ts';
import { inert } from './inert.ts';
import { diffLinesOf } from './wording.ts';

export { inert };

const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
export const isInteractive = process.stdout.isTTY && !NO_COLOR && TERM !== 'dumb';
export const colors = picocolors.createColors(
  isInteractive || (!NO_COLOR && Boolean(FORCE_COLOR) && FORCE_COLOR !== '0'),
);

export function warn(...warnings: string[]): void {
  for (const warning of warnings) console.error(`Warning: ${inert(warning)}`);
}

export function duration(milliseconds: number): string {
  const seconds = milliseconds / 1000;
  if (seconds < 1) return `${Math.round(milliseconds)} ms`;
  if (seconds < 90) return `${seconds.toFixed(seconds < 10 ? 1 : 0)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

/** Where output goes to no terminal, as in a CI log. */
const DEFAULT_COLUMNS = 100;
const MIN_NAME_WIDTH = 20;

/** Empty without a body. The first column is aligned left, and loses its start where a line would wrap. */
export function table(header: string[], body: string[][]): string[] {
  const rows = body.length > 0 ? [header, ...body] : [];
  const [nameWidth = 0, ...widths] = header.map((_, column) =>
    rows.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0),
  );
  const rest = widths.reduce((sum, width) => sum + width + 2, 0);
  const columns = process.stdout.columns || DEFAULT_COLUMNS;
  const room = Math.min(nameWidth, Math.max(MIN_NAME_WIDTH, columns - rest));
  const lines = rows.map(([name = '', ...cells]) =>
    [
      name.length > room ? `…${name.slice(1 - room)}` : name.padEnd(room),
      ...cells.map((cell, column) => cell.padStart(widths[column] ?? 0)),
    ].join('  '),
  );
  return lines.map((line, index) => (index === 0 ? colors.dim(line) : line));
}

/** `file:line:column` from the current folder, which terminals turn into a link. */
export const placeOf = (
  root: string,
  { file, location: { start } }: Pick<Mutant, 'file' | 'location'>,
): string =>
  inert(`${path.relative(START_FOLDER, path.join(root, file))}:${start.line}:${start.column}`);

export const testTitle = ({ file, name }: Omit<Test, 'id'>): string => inert(`${file} > ${name}`);

export const coloredDiff = (diff: Diff): string[] =>
  diffLinesOf(diff).map((line) => (line.startsWith('-') ? colors.red : colors.green)(line));

export const mutantDiffLines = (mutant: Mutant, source: string): string[] =>
  coloredDiff(diffOf(mutant, splitLines(source)));
