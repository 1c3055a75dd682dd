// A run that follows changes judges only the mutants that those changes concern.
import type { Baseline } from '../../execute/baseline.ts';
import type { ResultCache } from '../../store/result-cache.ts';
import type { InstrumentedFile } from '../../mutate/instrument.ts';
import type { PlacedMutant } from '../../model/mutant.ts';
import { relativeTo } from '../../model/paths.ts';
import type { Impact } from '../../model/result.ts';
import { ALL_FILES } from '../../model/test-file.ts';
import { isDetected } from '../../model/verdict.ts';
import { dependentsOf } from './dependents.ts';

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
}

export interface Narrowed {
  /** With only the mutants that the changes concern. */
  sources: InstrumentedFile[];
  impact: Impact;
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
  const dependsOnChangedTest = ({ id, index, file }: PlacedMutant): boolean => {
    const { status, killer } = cache.store.mutants[id] ?? {};
    if (killer && changedKillers.has(killer.file)) return true;
    const isKilledElsewhere = Boolean(status && isDetected(status) && killer);
    if (reached.has(index)) return focus.takesOthersKills || !isKilledElsewhere;
    return !isKilledElsewhere && focus.mayHaveLostTests?.(file) === true;
  };

  const changedModules = [...focus.files].filter((file) => scope.has(file));
  return {
    sources: sources.flatMap((source) => {
      const isChanged = focus.changedIn(source);
      const mutants = source.mutants.filter(
        (mutant) => isChanged(mutant) || dependsOnChangedTest(mutant),
      );
      return mutants.length > 0 ? [{ ...source, mutants }] : [];
    }),
    impact: {
      changed: [
        ...new Set([...changedModules, ...affected.flatMap(({ changes }) => changes)]),
      ].toSorted(),
      modules: dependentsOf(root, changedModules, scope),
      tests: [...new Set(affected.map(({ name }) => name))].toSorted(),
    },
  };
}
