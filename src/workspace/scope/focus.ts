// A run that follows changes judges only the mutants that those changes concern.
import type { Baseline } from '../../execute/baseline.ts';
import type { ResultCache } from '../../store/result-cache.ts';
import type { InstrumentedFile } from '../../mutate/instrument.ts';
import { groupedBy } from '../../model/grouped-by.ts';
import type { PlacedMutant } from '../../model/mutant.ts';
import { relativeTo } from '../../model/paths.ts';
import type { Impact } from '../../model/result.ts';
import { ALL_FILES } from '../../model/test-file.ts';
import { isDetected } from '../../model/verdict.ts';
import { Layout } from './layout.ts';
import type { Extension } from './test-edits.ts';

export interface Focus {
  /** Changed and deleted files, relative to the root. */
  files: Set<string>;
  /** Whether a file in scope has to be instrumented at all. */
  concerns(file: string, scope: Set<string>): boolean;
  /** Returns a test of whether a mutant lies in changed code. */
  changedIn(source: InstrumentedFile): (mutant: PlacedMutant) => boolean;
  /** Whether a test that ran this file is gone or checks less. The baseline cannot show that. */
  mayHaveLostTests?(file: string): boolean;
  /** A changed test also brings in the mutants that it reaches but another test kills. */
  takesOthersKills: boolean;
  /** Set where only new gaps matter. A changed test then brings in only the kills that it may lose. */
  losses?: {
    isKnown(mutant: PlacedMutant): boolean;
    extensionIn(file: string): Extension | undefined;
  };
}

export interface Narrowed {
  /** The sources with only the mutants that the changes concern. */
  sources: InstrumentedFile[];
  impact: Impact;
  /** Whether the changes concern tests too, so that unchanged code may have lost a kill. */
  changesTests: boolean;
}

/** The modules that import the changed ones, directly or through others. */
export function dependentsOf(root: string, changed: string[], modules: Set<string>): string[] {
  if (changed.length === 0) return [];
  const layout = new Layout(root, [...modules]);
  const edges = [...modules].flatMap((from) => layout.importsOf(from).map((to) => ({ from, to })));
  const importers = groupedBy(edges, ({ to }) => to);
  const found = new Set(changed);
  for (const file of found) for (const { from } of importers.get(file) ?? []) found.add(from);
  return [...found].slice(changed.length).toSorted();
}

export function narrow(
  focus: Focus,
  root: string,
  sources: InstrumentedFile[],
  scope: Set<string>,
  baseline: Baseline,
  cache: ResultCache,
): Narrowed {
  const affected = baseline.files
    .map((each) => ({
      ...each,
      name: relativeTo(root, each.file.path) || ALL_FILES,
      changes: cache.filesUsedBy(each.file).filter((file) => focus.files.has(file)),
    }))
    .filter(({ changes }) => changes.length > 0);
  // A test also changes with its helpers, fixtures and snapshots.
  const changedTests = affected.filter(({ changes }) => changes.some((file) => !scope.has(file)));
  const changedKillers = new Set([
    ...changedTests.map(({ name }) => name),
    ...[...focus.files].filter((file) => !scope.has(file)),
  ]);
  const reached = new Set(
    changedTests.flatMap(({ recordings }) => recordings.flatMap((run) => run.reached)),
  );
  const { losses } = focus;
  const keepsAllChecks = changedTests.every(({ changes }) =>
    changes.every((file) => scope.has(file) || losses?.extensionIn(file)),
  );
  const dependsOnChangedTest = ({ id, index, file }: PlacedMutant): boolean => {
    const { status, killer } = cache.store.mutants[id] ?? {};
    const isOrphan = focus.mayHaveLostTests?.(file) === true;
    const isIntact = (test: { file: string; name: string }) =>
      !changedKillers.has(test.file) || losses?.extensionIn(test.file)?.intact.has(test.name);
    if (keepsAllChecks && !isOrphan && killer && isIntact(killer)) return false;
    if (killer && changedKillers.has(killer.file)) return true;
    const isKilledElsewhere = Boolean(status && isDetected(status) && killer);
    if (reached.has(index)) return focus.takesOthersKills || !isKilledElsewhere;
    return !isKilledElsewhere && isOrphan;
  };

  const changedModules = [...focus.files].filter((file) => scope.has(file));
  return {
    sources: sources.flatMap((source) => {
      const isChanged = focus.changedIn(source);
      const mutants = source.mutants.filter(
        (mutant) => isChanged(mutant) || (dependsOnChangedTest(mutant) && !losses?.isKnown(mutant)),
      );
      return mutants.length > 0 ? [{ ...source, mutants }] : [];
    }),
    changesTests:
      changedTests.length > 0 || [...scope].some((file) => focus.mayHaveLostTests?.(file)),
    impact: {
      changed: [
        ...new Set([...changedModules, ...affected.flatMap(({ changes }) => changes)]),
      ].toSorted(),
      modules: dependentsOf(root, changedModules, scope),
      tests: [...new Set(affected.map(({ name }) => name))].toSorted(),
    },
  };
}
