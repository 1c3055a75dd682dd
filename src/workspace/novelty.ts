// Which undetected mutants are new, and which a person has decided to leave.
import type { FileResult, JudgedMutant, JudgedRun } from '../model/result.ts';
import { isUndetected } from '../model/verdict.ts';
import type { Store } from '../store/format.ts';
import { Codebase } from '../store/known/codebase.ts';
import { KNOWN_FILE, readList, WONT_FIX_FILE, type Entry } from '../store/known/list-file.ts';
import { entriesOfJudged } from '../store/known/match.ts';
import { memoized } from '../model/memoized.ts';
import type { GitChanges } from './scope/git.ts';

export interface Lists {
  known: Entry[] | undefined;
  wontFix: Entry[];
}

export const readLists = (root: string): Lists => ({
  known: readList(root, KNOWN_FILE),
  wontFix: readList(root, WONT_FIX_FILE) ?? [],
});

/** What is new where there is no list of known mutants. Without `novelty`, it is only a label. */
export interface Fallback extends Pick<JudgedRun, 'novelty'> {
  isNew(mutant: JudgedMutant): boolean;
}

export function newInHistory({ history }: JudgedRun): Fallback {
  const ids = new Set(history.newlyUndetected);
  return { isNew: ({ id }) => ids.has(id) };
}

/** `store` has recorded the run already. `atBase` says of some mutants whether the base detects them. */
export function newInChanges(
  changes: GitChanges,
  store: Store,
  atBase: Map<string, boolean>,
): Fallback {
  const hunksOf = memoized(changes.hunksOf);
  const isOnChangedLine = ({ file, location: { start } }: JudgedMutant): boolean => {
    const hunks = hunksOf(file);
    return (
      hunks === 'all' ||
      hunks.some(({ first, count }) => first <= start.line && start.line < first + count)
    );
  };
  // A second run of the same change finds the loss in the history, and must fail as the first did.
  const isLost = ({ id }: JudgedMutant): boolean => {
    const { lost } = store.mutants[id] ?? {};
    const killer = lost?.killer ?? '';
    return (
      lost?.base === changes.base || changes.changed.has(killer) || changes.deleted.has(killer)
    );
  };
  return {
    novelty: { by: 'changes', base: changes.base },
    isNew: (mutant) => isOnChangedLine(mutant) || (atBase.get(mutant.id) ?? isLost(mutant)),
  };
}

/** Sets `new` and `wontFix` on the mutants. `scope` has the files to which code may have moved. */
export function withNovelty<Run extends JudgedRun>(
  run: Run,
  lists: Lists,
  fallback: Fallback,
  scope?: Iterable<string>,
): Run {
  const codebase = new Codebase(run.root, run.files, scope);
  const known = lists.known && entriesOfJudged(lists.known, codebase);
  const accepted = entriesOfJudged(lists.wontFix, codebase);
  const labelled = (mutant: JudgedMutant): JudgedMutant => {
    if (!isUndetected(mutant.status)) return mutant;
    const { new: _new, wontFix: _wontFix, ...bare } = mutant;
    const wontFix = accepted.get(mutant.id)?.text;
    if (wontFix !== undefined) return { ...bare, wontFix };
    const isNew = known ? !known.has(mutant.id) : fallback.isNew(mutant);
    return isNew ? { ...bare, new: true } : bare;
  };
  const files = run.files.map((file): FileResult => ({
    ...file,
    mutants: file.mutants.map(labelled),
  }));
  const killed = [...(known?.keys() ?? [])].filter(
    (id) => codebase.outcomeOf({ id }) === 'detected',
  ).length;
  return { ...run, files, novelty: known ? { by: 'known', killed } : fallback.novelty };
}
