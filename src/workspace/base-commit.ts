// Judges mutants once more at the commit that a change starts from, to tell lost kills from old gaps.
import path from 'node:path';
import { isSourceFile } from '../analysis/parse.ts';
import type { Settings } from '../config/options.ts';
import { ProjectCopy } from '../copy/project-copy.ts';
import { SYSTEM_TEMP } from '../copy/scratch.ts';
import { Surroundings } from '../execute/surroundings.ts';
import { tempVariables } from '../model/paths.ts';
import { isDetected } from '../model/verdict.ts';
import { Codebase } from '../store/known/codebase.ts';
import type { Identified } from '../store/known/inventory.ts';
import { matchesOf } from '../store/known/match.ts';
import { Repository } from './scope/repository.ts';
import type { Workspace } from './workspace.ts';

/** The chosen mutants are all judged, and an old test that no longer runs does not stop the others. */
const AT_BASE: Partial<Settings> = {
  since: undefined,
  changedLines: false,
  shard: undefined,
  sample: undefined,
  extreme: false,
  maxPerFunction: undefined,
  typecheck: false,
  spotChecks: 0,
  failing: 'exclude',
  flaky: 'exclude',
};

/** Puts the commit's files in the copy, and returns the sources that differ there. */
function checkOut(copy: ProjectCopy, commit: string): string[] {
  // Both folders are named, so that git can never fall back on a repository of the user's.
  const place = [`--git-dir=${path.join(copy.top, '.git')}`, `--work-tree=${copy.top}`];
  const repository = new Repository(copy.root);
  const git = (...args: string[]): string => repository.run([...place, ...args]);
  const differing = git('diff', '--name-only', '--no-renames', '--relative', '-z', commit, '--');
  git('clean', '-fd', '--exclude=node_modules');
  git('read-tree', '--reset', '-u', commit);
  return differing.split('\0').filter(isSourceFile);
}

/** By id, whether the commit's own tests detect each mutant. One without a verdict there is left out. */
export async function verdictsAtBase(
  workspace: Workspace,
  commit: string,
  mutants: Identified[],
): Promise<Map<string, boolean>> {
  const { settings } = await workspace.open();
  const copy = new ProjectCopy(workspace.root, settings.copyExclude);
  const verdicts = new Map<string, boolean>();
  try {
    // A mutant is found again as an entry of a known list is, so its code may have moved.
    const entries = mutants.map((mutant) => ({ ...mutant, text: mutant.id }));
    const matches = [...matchesOf(entries, new Codebase(copy.root, [], checkOut(copy, commit)))];
    const idsNow = new Map(matches.map(([entry, { id }]) => [id, entry.text]));
    if (idsNow.size === 0) return verdicts;
    const mutate = [...new Set(matches.map(([, { file }]) => file))];
    const config = settings.config && copy.toCopy(settings.config);
    const options = { ...settings, ...AT_BASE, mutate, config };
    const judge = async (base: Workspace): Promise<void> => {
      const pass = await base.plan({ targets: ({ id }) => idsNow.has(id) });
      for await (const { id, status } of pass.judge())
        verdicts.set(idsNow.get(id) ?? id, isDetected(status));
    };
    await new Surroundings(copy).inside(
      () => workspace.useAnother({ cwd: copy.root, options }, judge),
      tempVariables(SYSTEM_TEMP),
    );
    return verdicts;
  } finally {
    copy.remove();
  }
}
