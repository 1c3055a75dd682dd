// Makes a run, and brings the list of known mutants up to date with it.
import { NO_GATE } from '../config/gate-settings.ts';
import type { SessionRequest } from '../config/session.ts';
import type { RunResult } from '../model/result.ts';
import { withFindings } from '../report/findings/index.ts';
import { Codebase } from '../store/known/codebase.ts';
import { KNOWN_FILE, readList, writeList, type Entry } from '../store/known/list-file.ts';
import { revised, type Revision } from '../store/known/revise.ts';
import { selectionOf } from '../store/selection.ts';
import { newInHistory, readLists, withNovelty } from '../workspace/novelty.ts';
import { hasLineRanges } from '../workspace/scope/files.ts';
import { Workspace } from '../workspace/workspace.ts';
import { runAndReport } from './run.ts';

/** Code that is no longer where it was may have moved to a file that a narrow run leaves out. */
function proofOfAbsence(
  run: RunResult,
  { mutate = [] }: SessionRequest['options'],
  codebase: Codebase,
): (entry: Entry) => boolean {
  if (run.impact || run.counts.Pending > 0 || hasLineRanges(mutate)) return () => false;
  if (mutate.length === 0 && !selectionOf(run.invocation)) return () => true;
  return ({ file, functionName }) =>
    codebase.isJudged(file) && codebase.mutantsIn(file, functionName).length > 0;
}

/** An interrupted run gives no revision. */
export const reviseKnown = (
  request: SessionRequest,
  adds: boolean,
  signal?: AbortSignal,
): Promise<{ result: RunResult; revision?: Revision }> =>
  Workspace.use(request, signal, async (workspace) => {
    const { root } = workspace;
    const { settings } = await workspace.open();
    let revision: Revision | undefined;
    const result = await runAndReport(workspace, settings, (run) => {
      const scope = workspace.scope?.files;
      const codebase = new Codebase(root, run.files, scope);
      const before = readList(root, KNOWN_FILE);
      const provesGone = proofOfAbsence(run, request.options, codebase);
      if (!run.interrupted) revision = revised(before ?? [], codebase, { adds, provesGone });
      if (revision && JSON.stringify(revision.entries) !== JSON.stringify(before))
        writeList(root, KNOWN_FILE, revision.entries);
      // No gate applies to a run that records what is known.
      const labelled = withNovelty(
        { ...run, ...NO_GATE },
        readLists(root),
        newInHistory(run),
        scope,
      );
      return withFindings(labelled, { ...settings, failOn: undefined });
    });
    return { result, revision };
  });
