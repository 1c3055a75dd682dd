// Lays a run's verdicts over those that stand from earlier runs.
import path from 'node:path';
import type { CheckedOptions } from '../../config/options.ts';
import type { FileResult, JudgedMutant, JudgedRun } from '../../model/result.ts';
import { isJudged } from '../../model/summary.ts';
import { TestTable } from '../../model/test-table.ts';
import type { Store } from '../format.ts';
import { inventoryOf } from '../known/inventory.ts';
import type { RecordSettings } from '../record.ts';
import { selectionOf } from '../selection.ts';
import { DiskState, surroundingsIn } from './disk-state.ts';
import * as standing from './format.ts';
import type { StandingFile } from './format.ts';
import { inputFinder, type Inputs } from './inputs.ts';

type Judged = Pick<FileResult, 'file' | 'source' | 'mutants' | 'coverage'>;

interface UpdateContext extends Pick<RecordSettings, 'living'> {
  run: JudgedRun;
  /** The store after it has recorded the run. */
  store: Store;
  disk: DiskState;
  inputsOf(file: string): Inputs;
}

/** The earlier verdicts that the history still has, at their places in the source as it is now. */
function carriedFrom(
  earlier: StandingFile,
  { file, source }: Judged,
  { run, store, living, disk }: UpdateContext,
): JudgedMutant[] {
  const changedTests = new Set(disk.changedAmong(earlier.testFiles));
  const changedIds = new Set(
    earlier.tests.filter((test) => changedTests.has(test.file)).map(({ id }) => id),
  );
  // A run that follows changes has judged again what a changed test can have changed.
  const hasOtherTests = ({ coveredBy }: JudgedMutant): boolean =>
    run.impact ? coveredBy.some((id) => changedIds.has(id)) : changedTests.size > 0;
  const hasOtherImports = disk.changedAmong(earlier.imports).length > 0;
  const kept = earlier.mutants
    .filter((mutant) =>
      isJudged(mutant) ? store.mutants[mutant.id] : living.get(file)?.has(mutant.id) !== false,
    )
    .map((mutant) =>
      hasOtherImports || hasOtherTests(mutant) ? { ...mutant, outOfDate: true as const } : mutant,
    );
  if (earlier.source === source) return kept;
  const present = new Map(inventoryOf(run.root, file, source).map((mutant) => [mutant.id, mutant]));
  const [before, now] = [surroundingsIn(file, earlier.source), surroundingsIn(file, source)];
  return kept.flatMap((mutant) => {
    const moved = present.get(mutant.id);
    if (!moved) return [];
    const { location, replacement } = moved;
    const isChanged = before(mutant) !== now(moved);
    return { ...mutant, location, replacement, ...(isChanged && { outOfDate: true as const }) };
  });
}

function standingFileOf(
  result: Judged,
  earlier: StandingFile | undefined,
  context: UpdateContext,
): StandingFile {
  const { run, store, disk } = context;
  const { file, source } = result;
  const table = new TestTable();
  const [adoptOwn, adoptEarlier] = [table.adopter(run.tests), table.adopter(earlier?.tests ?? [])];
  const carried = earlier ? carriedFrom(earlier, result, context) : [];
  const left = new Map(carried.map((mutant) => [mutant.id, mutant]));
  const own = result.mutants.map(({ new: _new, wontFix: _wontFix, ...mutant }) => {
    const old = left.get(mutant.id);
    left.delete(mutant.id);
    // The history decides which verdict counts: a miss with some tests left out does not.
    const remembered = store.mutants[mutant.id]?.status;
    const isOverruled = old && isJudged(old) && remembered && remembered !== mutant.status;
    return isOverruled ? adoptEarlier(old) : adoptOwn(mutant);
  });
  const mutants = [...own, ...[...left.values()].map(adoptEarlier)].toSorted(
    ({ location: { start: a } }, { location: { start: b } }) =>
      a.line - b.line || a.column - b.column,
  );
  const { tests, imports } = context.inputsOf(file);
  // Only a run of all the tests has the whole coverage.
  const isPartial = selectionOf(run.invocation) !== undefined || !result.mutants.some(isJudged);
  const { coverage, istanbul } =
    isPartial && earlier?.source === source
      ? earlier
      : { ...result, istanbul: run.istanbul[path.join(run.root, file)] };
  return {
    file,
    source,
    mutants,
    tests: table.tests,
    coverage,
    istanbul,
    testFiles: disk.digestsOf([...table.tests.map((test) => test.file), ...tests]),
    imports: disk.digestsOf(imports),
    at: Date.now(),
  };
}

/** `sources` are all that the run has read, also those in which an edit left nothing to judge. */
export function updateStanding(
  { run, store, living }: Pick<UpdateContext, 'run' | 'store' | 'living'>,
  sources: { file: string; source: string }[],
  options: CheckedOptions,
  isHelper: (file: string) => boolean,
): void {
  const { root, files, istanbul: _istanbul, shard: _shard, profile: _profile, ...facts } = run;
  const disk = new DiskState(root);
  const context = { run, store, living, disk, inputsOf: inputFinder(store, disk, isHelper) };
  const write = (result: Judged, earlier: StandingFile | undefined): void =>
    standing.writeStandingFile(root, standingFileOf(result, earlier, context));
  const changed = new Set(run.impact?.changed);
  for (const result of files) {
    changed.delete(result.file);
    write(result, standing.readStandingFile(root, result.file));
  }
  for (const { file, source } of sources) {
    const earlier = changed.has(file) && standing.readStandingFile(root, file);
    if (earlier) write({ ...earlier, source, mutants: [] }, earlier);
  }
  standing.keepStandingFiles(
    root,
    [...files, ...Object.values(store.mutants)].map(({ file }) => file),
  );

  const mutants = files.flatMap((file) => file.mutants);
  const judged = new Set(mutants.filter(isJudged).map(({ id }) => id));
  // Under `since`, what was new in another change is not new in this one.
  const earlierIds = run.novelty ? [] : (standing.readLastRun(root)?.newIds ?? []);
  const newIds = [
    ...earlierIds.filter((id) => store.mutants[id] && !judged.has(id)),
    ...mutants.filter((mutant) => mutant.new).map(({ id }) => id),
  ];
  standing.writeLastRun(root, { ...facts, options, newIds });
}
