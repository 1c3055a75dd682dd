import fs from 'node:fs';
import path from 'node:path';
import { isFile } from '../analysis/files.ts';
import { runAndReport } from '../commands/run.ts';
import { quieted } from '../config/options.ts';
import type { Reporter } from '../model/reporter.ts';
import type { ReportedRun, RunResult } from '../model/result.ts';
import { ALL_FILES } from '../model/test-file.ts';
import { Progress } from '../report/progress.ts';
import { colors, inert, isInteractive, warn } from '../report/terminal.ts';
import { conclusionOf, listsOf } from '../report/test-advice-wording.ts';
import { adviceOn, type TestAdvice } from '../report/test-advice.ts';
import { Workspace } from '../workspace/workspace.ts';
import type { Arguments } from './arguments.ts';
import {
  defineCommand,
  FILTER_FLAGS,
  json,
  lastRunOf,
  printJson,
  sessionRequestOf,
} from './command.ts';

const SHOWN = 20;

/** Why the advice cannot rest on the last report. Undefined if it can. */
function objectionTo(saved: ReportedRun, root: string, reportFile: string): string | undefined {
  if (!saved.invocation.allKillers) return 'The last run stopped at the first killer';
  if (saved.shard || saved.interrupted) return 'The last report is of a part of a run';
  const sources = new Map(saved.files.map(({ file, source }) => [file, source]));
  const writtenAt = fs.statSync(reportFile).mtimeMs;
  const isChanged = (name: string): boolean => {
    const [file, source] = [path.join(root, name), sources.get(name)];
    if (source !== undefined) return !isFile(file) || fs.readFileSync(file, 'utf8') !== source;
    return !isFile(file) || fs.statSync(file).mtimeMs > writtenAt;
  };
  const testFiles = saved.tests.map(({ file }) => file).filter((file) => file !== ALL_FILES);
  const changed = [...new Set([...sources.keys(), ...testFiles])].find(isChanged);
  return changed && `${inert(changed)} has changed since the last run`;
}

/** Writes the usual reports, and prints only its progress. */
async function runAnew(workspace: Workspace, showsProgress: boolean): Promise<RunResult> {
  const settings = quieted((await workspace.open()).settings);
  let progress: Progress | undefined;
  const counter: Reporter = {
    onStart: ({ mutantCount }) => (progress = new Progress('mutants', mutantCount)),
    onVerdict: () => progress?.step(),
    close: () => progress?.stop(),
  };
  if (showsProgress) settings.reporter.push(counter);
  const result = await runAndReport(workspace, settings);
  warn(...result.warnings);
  return result;
}

function print(advice: TestAdvice): void {
  for (const { title, rows } of listsOf(advice)) {
    console.log(colors.bold(title));
    for (const row of rows.slice(0, SHOWN))
      console.log(`  ${row.title}  ${colors.dim(row.time)}\n    ${colors.dim(row.note)}`);
    if (rows.length > SHOWN)
      console.log(`  … and ${rows.length - SHOWN} more; --json and the HTML report list them all.`);
    console.log();
  }
  console.log([colors.bold(conclusionOf(advice)), ...advice.caveats].join('\n'));
}

const asksForOwnRun = ({ flags, words, rest }: Arguments): boolean =>
  words.length + rest.length > 0 ||
  Object.keys(flags).some((flag) => !['json', 'out', 'all-killers'].includes(flag));

export const command = defineCommand({
  flags: { ...FILTER_FLAGS, json },
  async run(args, signal) {
    const request = await sessionRequestOf(args);
    request.options = { ...request.options, allKillers: true };
    const run = await Workspace.use(request, signal, async (workspace) => {
      if (!asksForOwnRun(args)) {
        const { reportFile, saved } = await lastRunOf(workspace);
        const objection = saved && objectionTo(saved, workspace.root, reportFile);
        if (saved && !objection) return saved;
        console.error(
          `${objection ?? 'There is no report yet'}, so the mutants are now run with --all-killers.`,
        );
      }
      return runAnew(workspace, isInteractive && !request.quiet);
    });
    if (signal.aborted) return;
    (args.flags.json ? printJson : print)(adviceOn(run));
  },
});
