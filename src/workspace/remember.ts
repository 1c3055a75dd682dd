// What a run, or the merge of its shards, leaves for later ones.
import type { CheckedOptions, Settings } from '../config/options.ts';
import { memoized } from '../model/memoized.ts';
import type { JudgedRun, Overall } from '../model/result.ts';
import { isUndetected } from '../model/verdict.ts';
import type { Store } from '../store/format.ts';
import { inventoryOf } from '../store/known/inventory.ts';
import { recordRun, scoreOfAll, type RecordSettings } from '../store/record.ts';
import { selectionOf } from '../store/selection.ts';
import { updateStanding } from '../store/standing/update.ts';
import { isTestMaterial, mayBeTooling } from './scope/names.ts';

type Listed = { file: string; source: string; mutants: { id: string }[] };

/** Which mutants exist in files that were listed whole. Choosing operators for one run ends none. */
export function livingIn(
  root: string,
  files: Listed[],
  choosesOperators: boolean,
): RecordSettings['living'] {
  return new Map(
    files.map(({ file, source, mutants }) => {
      const listed = new Set(mutants.map(({ id }) => id));
      const all = memoized(() => new Set(inventoryOf(root, file, source).map(({ id }) => id)));
      return [file, { has: (id) => listed.has(id) || (choosesOperators && all(file).has(id)) }];
    }),
  );
}

function overallOf(store: Store, previousScore: number | null): Overall {
  const all = Object.values(store.mutants);
  const score = scoreOfAll(all);
  return {
    score,
    previousScore: store.trend.at(-1)?.score === score ? previousScore : null,
    judged: all.length,
    undetected: all.filter(({ status }) => isUndetected(status)).length,
  };
}

export interface Remembering extends RecordSettings {
  settings: Settings;
  /** The options of this command alone. */
  given: CheckedOptions;
  sources: Listed[];
  /** Tells what is new, once the run has its history. */
  label(run: JudgedRun): JudgedRun;
}

/** Records a run in the store and in the standing report, and returns it with its history. */
export function remember(store: Store, judged: JudgedRun, how: Remembering): JudgedRun {
  const previousScore = store.trend.at(-1)?.score ?? null;
  const history = recordRun(store, judged, how);
  const run = how.label({ ...judged, history, overall: overallOf(store, previousScore) });
  const { securityPaths, securityNames, operators, includeNoise, failOn } = how.settings;
  const out = how.given.out ? undefined : how.settings.out;
  const options = { securityPaths, securityNames, operators, includeNoise, failOn, out };
  const isHelper = memoized((file) => isTestMaterial(file) || mayBeTooling(file));
  try {
    updateStanding({ run, store, living: how.living }, how.sources, options, isHelper);
  } catch (error) {
    // The store warns of a folder that cannot be written to.
    if (!(error as NodeJS.ErrnoException).code) throw error;
  }
  return run;
}

/** Whether a run's files are the project's own choice, so that others are no longer mutated. */
export const hasProjectScope = (given: CheckedOptions, { invocation }: JudgedRun): boolean =>
  !selectionOf(invocation) &&
  !(given.mutate ?? given.config ?? given.runner ?? given.testScript ?? given.testCommand);
