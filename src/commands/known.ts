// Makes a run, and brings the list of known mutants up to date with it.
import type { SessionRequest } from '../config/session.ts';
import type { RunResult } from '../model/result.ts';
import { withFindings } from '../report/findings/index.ts';
import { withReporter } from '../report/index.ts';
import { Codebase } from '../store/known/codebase.ts';
import { KNOWN_FILE, readList, writeList, type Entry } from '../store/known/list-file.ts';
import { revised, type Revision } from '../store/known/revise.ts';
import { selectionOf } from '../store/selection.ts';
import { newInHistory, readLists, withNovelty } from '../workspace/novelty.ts';
import { hasLineRanges } from '../workspace/scope/files.ts';
import { Workspace } from '../workspace/workspace.ts';
import { runPass } from './run.ts';

/** Code that is no longer where it was may have moved to a file that a narrow run leaves out. */
function proofOfAbsence(
  run: RunResult,
  { mutate = [] }: SessionRequest['options'],
  codebase: Codebase,
): (entry: Entry) => boolean {
  if (run.impact || run.counts.Pending > 0 || hasLineRanges(mutate)) return () => false;
  if (mutate.length === 0 && !selectionOf(run.invocation)) return () => true;
  const judged = new Set(run.files.map(({ file }) => file));
  return ({ file, functionName }) =>
    judged.has(file) && codebase.functionsIn(file)!.has(functionName);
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
    const pass = await workspace.plan();
    return withReporter(settings, root, async (reporter) => {
      const run = await runPass(pass, settings, reporter);
      const scope = workspace.scope?.files;
      const codebase = new Codebase(root, run.files, scope);
      const before = readList(root, KNOWN_FILE);
      const provesGone = proofOfAbsence(run, request.options, codebase);
      const revision = run.interrupted
        ? undefined
        : revised(before ?? [], codebase, { adds, provesGone });
      if (revision && JSON.stringify(revision.entries) !== JSON.stringify(before))
        writeList(root, KNOWN_FILE, revision.entries);
      // No gate applies to a run that records what is known.
      const ungated = {
        ...run,
        threshold: undefined,
        folderThresholds: undefined,
        onlyNew: undefined,
      };
      const result = withFindings(withNovelty(ungated, readLists(root), newInHistory(run), scope), {
        ...settings,
        failOn: undefined,
      });
      await reporter.onEnd(result);
      return { result, revision };
    });
  });
