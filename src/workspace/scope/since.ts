import path from 'node:path';
import type { Range } from 'istanbul-lib-coverage';
import { readText } from '../../analysis/files.ts';
import { isSourceFile } from '../../analysis/parse.ts';
import type { Settings } from '../../config/options.ts';
import { relativeTo } from '../../model/paths.ts';
import { inventoryOf } from '../../store/known/inventory.ts';
import { KNOWN_FILE, readList } from '../../store/known/list-file.ts';
import type { Store } from '../../store/format.ts';
import { filesOf } from '../../store/project-state.ts';
import type { InstrumentedFile } from '../../mutate/instrument.ts';
import { memoized } from '../../model/memoized.ts';
import type { Location, PlacedMutant, Position } from '../../model/mutant.ts';
import type { Runner } from '../../model/runner.ts';
import { allSourcesIn, type LineRange } from './files.ts';
import { isTestMaterial, mayBeTest } from './names.ts';
import type { Focus } from './focus.ts';
import { GitChanges, type Hunk } from './git.ts';
import { APPENDED, extensionOf, type Extension } from './test-edits.ts';
import { Layout } from './layout.ts';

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

/** Says whether the list of known mutants has a mutant, which then cannot be new. */
function knownIn(root: string): (mutant: PlacedMutant) => boolean {
  const entries = readList(root, KNOWN_FILE) ?? [];
  const idsIn = memoized((file: string) => {
    const keys = new Set(entries.filter((entry) => entry.file === file).map(({ key }) => key));
    const mutants = keys.size > 0 ? inventoryOf(root, file, readText(path.join(root, file))) : [];
    return new Set(mutants.filter(({ key }) => keys.has(key)).map(({ id }) => id));
  });
  return ({ file, id }) => idsIn(file).has(id);
}

/** What the changes have done to the tests. */
function testChangesIn({ changed, modified, deleted, moved }: GitChanges, runner: Runner) {
  const textOf = (file: string): string => readText(path.join(runner.root, file));
  const listed = new Set(runner.testFiles.map((file) => relativeTo(runner.root, file.path)));
  const holdsOnlyTests = (file: string): boolean =>
    file.endsWith('.snap') || (listed.has(file) && !textOf(file).includes('import.meta.vitest'));
  const isTest = (file: string): boolean =>
    isTestMaterial(file) || mayBeTest(file) || holdsOnlyTests(file);
  const extensionIn = memoized((file: string): Extension | undefined => {
    const before = modified.get(file)?.();
    if (before !== undefined) return extensionOf(file, before, textOf(file));
    return changed.has(file) && holdsOnlyTests(file) ? APPENDED : undefined;
  });
  const weakened = new Map([...deleted, ...modified]);
  // A test file that is moved to where the runner does not look is as good as deleted.
  for (const [from, to] of moved) if (!listed.has(to)) weakened.set(from, () => textOf(to));
  for (const file of weakened.keys())
    if (!isTest(file) || !isSourceFile(file) || extensionIn(file)) weakened.delete(file);
  // The baseline cannot show what a test reached before, so all that its file loaded is in doubt.
  const layout = new Layout(runner.root, weakened.size > 0 ? allSourcesIn(runner.root) : []);
  const orphaned = layout.reachedFrom(
    [...weakened].flatMap(([file, text]) => [
      ...layout.importsIn(file, text()),
      ...layout.namedIn(file, text()),
    ]),
  );
  return {
    isTest,
    weakened,
    orphaned,
    // A helper or fixture may be read as text, and then even a comment in it counts.
    extensionIn: (file: string) => (holdsOnlyTests(file) ? extensionIn(file) : undefined),
  };
}

export function sinceFocus(runner: Runner, ref: string, settings: Settings, store: Store): Focus {
  const { root, supportFiles } = runner;
  const changes = new GitChanges(root, ref);
  const { changed, deleted, hunksOf } = changes;
  const { isTest, extensionIn, weakened, orphaned } = testChangesIn(changes, runner);
  // A threshold goes by the score, to which the kills of a new test belong.
  const seeksLosses = settings.onlyNew && !settings.threshold && !settings.folderThresholds;
  const all = [...changed.keys(), ...deleted.keys(), ...weakened.keys()];
  const files = new Set(seeksLosses ? all.filter((file) => !extensionIn(file)?.isAppended) : all);
  const usedByTests = new Set(
    Object.values(store.testFiles).flatMap(({ baseline }) =>
      baseline ? filesOf(baseline.dependencies) : [],
    ),
  );
  const mayChangeTests = [...files].filter(
    (file) => isTest(file) || supportFiles.has(path.join(root, file)) || usedByTests.has(file),
  );
  return {
    files,
    mayHaveLostTests: (file) => orphaned.has(file),
    takesOthersKills: true,
    losses: seeksLosses ? { isKnown: knownIn(root), extensionIn } : undefined,
    concerns: (file, scope) => changed.has(file) || mayChangeTests.some((each) => !scope.has(each)),
    changedIn(source) {
      const hunks = hunksOf(source.file);
      if (hunks === 'all') return () => true;
      const lines = new Set(hunks.flatMap(linesOf));
      const functions = settings.changedLines
        ? []
        : [...new Set([...lines].flatMap((line) => functionAround(line, source)))];
      return ({ location }) =>
        lines.has(location.start.line) || functions.some((range) => holds(range, location));
    },
  };
}
