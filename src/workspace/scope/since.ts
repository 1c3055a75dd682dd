import path from 'node:path';
import type { Range } from 'istanbul-lib-coverage';
import { specifiersIn } from '../../analysis/imports.ts';
import { isSourceFile } from '../../analysis/parse.ts';
import type { Store } from '../../store/format.ts';
import { filesOf } from '../../store/project-state.ts';
import type { InstrumentedFile } from '../../mutate/instrument.ts';
import { memoized } from '../../model/memoized.ts';
import type { Location, Position } from '../../model/mutant.ts';
import type { Runner } from '../../model/runner.ts';
import type { LineRange } from './files.ts';
import { isTestMaterial } from './names.ts';
import type { Focus } from './focus.ts';
import { GitChanges, type Hunk } from './git.ts';
import { DiskState } from '../../store/standing/disk-state.ts';

/** A gap where lines were removed lies between two lines, and so is a half. */
const linesOf = ({ first, count }: Hunk): number[] =>
  count === 0 ? [first + 0.5] : Array.from({ length: count }, (_, index) => first + index);

const isBefore = (a: Position, b: Position): boolean =>
  a.line < b.line || (a.line === b.line && a.column <= b.column);
const holds = ({ start, end }: Range, location: Location): boolean =>
  isBefore({ ...start, column: start.column + 1 }, location.start) &&
  isBefore(location.end, { ...end, column: end.column + 1 });

/** A callback belongs to the named function around it, and so does a function within one line. */
function functionAround(
  line: number,
  { coverageMap: { fnMap }, templateRanges }: InstrumentedFile,
): Range[] {
  const touching = Object.values(fnMap).filter(
    ({ loc }) => loc.start.line <= line && line <= loc.end.line,
  );
  const around = touching.findLast(
    ({ name, loc }) => name !== '(anonymous)' && loc.start.line < loc.end.line,
  );
  const expressions = templateRanges.filter(
    ({ start, end }) => start.line <= line && line <= end.line,
  );
  return [...(around ? [around] : touching).map(({ loc }) => loc), ...expressions];
}

/** Returns a function that gives the lines of a file that have changed since a ref. */
export function changedLines(root: string, ref: string): (file: string) => LineRange[] {
  const changes = new GitChanges(root, ref);
  return memoized((file): LineRange[] => {
    const hunks = changes.hunksOf(file);
    if (hunks === 'all') return [[1, Infinity]];
    return hunks.map(linesOf).map((lines) => [lines[0]!, lines.at(-1)!]);
  });
}

/** Whether a line other than an import is gone, so that a test may check less than it did. */
function hasLostLines(before: string, now: string): boolean {
  const kept = new Set(now.split('\n').map((line) => line.trim()));
  return before
    .split('\n')
    .some((line) => !kept.has(line.trim()) && specifiersIn(line).length === 0);
}

/** The files that were imported, directly or not, by a test that is deleted or has lost lines. */
function orphanedBy({ deleted, modified }: GitChanges, root: string): Set<string> {
  const disk = new DiskState(root);
  const found = new Set(
    [...deleted, ...modified]
      .filter(([file]) => isTestMaterial(file) && isSourceFile(file))
      .filter(([file, formerText]) => hasLostLines(formerText(), disk.textOf(file) ?? ''))
      .flatMap(([file, formerText]) => disk.importsIn(file, formerText())),
  );
  for (const file of found) for (const imported of disk.importsOf(file)) found.add(imported);
  return found;
}

export function sinceFocus(
  { root, supportFiles }: Runner,
  ref: string,
  onlyLines: boolean,
  store: Store,
): Focus {
  const changes = new GitChanges(root, ref);
  const files = new Set([...changes.changed.keys(), ...changes.deleted.keys()]);
  const usedByTests = new Set(
    Object.values(store.testFiles).flatMap(({ baseline }) =>
      baseline ? filesOf(baseline.dependencies) : [],
    ),
  );
  const mayChangeTests = [...files].filter(
    (file) =>
      isTestMaterial(file) || supportFiles.has(path.join(root, file)) || usedByTests.has(file),
  );
  const orphaned = orphanedBy(changes, root);
  return {
    files,
    mayHaveLostTests: (file) => orphaned.has(file),
    takesOthersKills: true,
    concerns: (file, scope) =>
      changes.changed.has(file) || mayChangeTests.some((each) => !scope.has(each)),
    changedIn(source) {
      const hunks = changes.hunksOf(source.file);
      if (hunks === 'all') return () => true;
      const lines = new Set(hunks.flatMap(linesOf));
      const functions = onlyLines
        ? []
        : [...new Set([...lines].flatMap((line) => functionAround(line, source)))];
      return ({ location }) =>
        lines.has(location.start.line) || functions.some((range) => holds(range, location));
    },
  };
}
