import type { SessionRequest } from '../config/session.ts';
import type { Finding } from '../model/finding.ts';
import type { Reporter } from '../model/reporter.ts';
import type { FileResult, JudgedRun, RunResult } from '../model/result.ts';
import { findingsOf, withFindings } from '../report/findings/index.ts';
import { withReporter } from '../report/index.ts';
import type { Settings } from '../config/options.ts';
import { failingFindingsOf } from '../verdict/gate.ts';
import { verdictsAtBase } from '../workspace/base-commit.ts';
import type { Pass } from '../workspace/pass.ts';
import { blindSpotsOf } from '../workspace/scope/blind-spots.ts';
import { Workspace } from '../workspace/workspace.ts';

/** Takes a pass from start to end, and tells the reporter all but the result. */
export async function runPass(
  workspace: Workspace,
  pass: Pass,
  reporter: Reporter,
  openFindings?: Finding[],
): Promise<RunResult> {
  const { settings } = await workspace.open();
  reporter.onStart?.({ ...pass.plan, openFindings });
  const baseline = await pass.baseline(() => reporter.onTestFileChecked?.());
  if (baseline) {
    const { files: _files, warnings: _warnings, suspects: _suspects, ...news } = baseline;
    reporter.onBaseline?.(news);
  }
  const worstFirst = (files: FileResult[]): string[] =>
    findingsOf(files, { ...settings, root: pass.root }).findings.map(({ id }) => id);
  for await (const mutant of pass.judge(worstFirst)) reporter.onVerdict?.(mutant);
  if (settings.failOn && !settings.watch) {
    const failingIn = (run: JudgedRun) => failingFindingsOf(withFindings(run, settings));
    if (settings.onlyNew)
      await pass.compareWithBase(
        (run) => failingIn({ ...run, onlyNew: false }).flatMap(({ mutants }) => mutants),
        (base, mutants) => verdictsAtBase(workspace, base, mutants),
      );
    await pass.confirm((run) => failingIn(run)[0]?.id);
  }
  const run = await pass.finish();
  const blindSpots = blindSpotsOf(run, pass.plan, settings);
  return withFindings({ ...run, ...(blindSpots.length > 0 && { blindSpots }) }, settings);
}

/** Makes one pass and writes its reports. `revise` may change the result before it is reported. */
export async function runAndReport(
  workspace: Workspace,
  settings: Settings,
  revise = (result: RunResult) => result,
): Promise<RunResult> {
  const pass = await workspace.plan();
  return withReporter(settings, workspace.root, async (reporter) => {
    const result = revise(await runPass(workspace, pass, reporter));
    await reporter.onEnd(result);
    return result;
  });
}

/** Under `watch`, goes on until the signal, and resolves to the last result. */
export const runMutation = (request: SessionRequest, signal?: AbortSignal): Promise<RunResult> =>
  Workspace.use(request, signal, async (workspace) => {
    const { settings } = await workspace.open();
    if (!settings.watch) return runAndReport(workspace, settings);
    return (await import('./watch/watch.ts')).watch(workspace);
  });
