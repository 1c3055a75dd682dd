import path from 'node:path';
import * as v from 'valibot';
import {
  EXECUTE,
  option,
  quieted,
  settingsFrom,
  toggle,
  type Settings,
} from '../config/options.ts';
import { pluginFor, required } from '../config/plugins.ts';
import { FlipmutError } from '../model/errors.ts';
import type { ReportedRun, RunResult } from '../model/result.ts';
import { withReporter } from '../report/index.ts';
import { readReport, REPORT_NAME } from '../report/json.ts';
import { locateProject, type SessionRequest } from '../config/session.ts';
import { warn } from '../report/terminal.ts';
import { Workspace } from '../workspace/workspace.ts';
import type { Arguments, Flags } from './arguments.ts';
import { printLine } from './output.ts';

export interface Command<Own extends Flags = Flags> {
  /** The command's own flags, beside the options that a config file can hold. */
  flags: Own;
  /** Resolves to the exit code, or to nothing for 0. */
  run(args: Arguments<Own>, signal: AbortSignal): Promise<number | void>;
}

/** Gives `run` the types of the flags' values. */
export const defineCommand = <Own extends Flags>(command: Command<Own>): Command<Own> => command;

export const json = toggle('Print data instead of text');

/** The runners' own filters, under one name for all. */
export const FILTER_FLAGS = {
  project: option('NAME', v.array(v.string()), "Only this project of the runner's config"),
  'test-name-pattern': {
    ...option('PATTERN', v.string(), 'Only tests whose name matches', EXECUTE),
    short: 't',
  },
};

export async function sessionRequestOf(args: Arguments): Promise<SessionRequest> {
  const { options, flags, words, rest } = args;
  const cwd = process.cwd();
  const runnerArgs = [...rest];
  if (flags['test-name-pattern'])
    runnerArgs.push(`--testNamePattern=${flags['test-name-pattern']}`);
  if (flags['project']) {
    const { root, fromFile } = await locateProject(cwd, options);
    const plugin = await pluginFor(root, settingsFrom(fromFile, options));
    const projectFlag = required(plugin.flags?.projectFlag, plugin, '--project');
    runnerArgs.push(...(flags['project'] as string[]).map((name) => `${projectFlag}=${name}`));
  }
  return { cwd, options, filters: words, runnerArgs, quiet: flags['json'] === true };
}

/** For a command that has no result to carry the workspace's notices, and takes no test filter. */
export async function inWorkspace<T>(
  args: Arguments,
  work: (workspace: Workspace) => Promise<T>,
  signal?: AbortSignal,
): Promise<T> {
  const request = await sessionRequestOf({ ...args, words: [] });
  return Workspace.use(request, signal, async (workspace) => {
    const result = await work(workspace);
    warn(...workspace.takeNotices());
    return result;
  });
}

/** The project's last report, if it has one. */
export async function lastRunOf(
  workspace: Workspace,
): Promise<{ reportFile: string; saved?: ReportedRun }> {
  const { root, fromFile, options } = await locateProject(process.cwd(), workspace.request.options);
  const find = (settings: Settings) => {
    const reportFile = path.resolve(root, settings.out, REPORT_NAME);
    return { reportFile, saved: readReport(reportFile) };
  };
  const found = find(settingsFrom(fromFile, options));
  // The plugin's or the reporter's options may send reports elsewhere.
  return found.saved || options.out ? found : find((await workspace.open()).settings);
}

export async function requireLastRun(workspace: Workspace): Promise<ReportedRun> {
  const { reportFile, saved } = await lastRunOf(workspace);
  if (saved) return saved;
  throw new FlipmutError(
    `There is no report at ${reportFile}. Run flipmut first, with the json reporter.`,
  );
}

/** Reports a result that no run has made just now. */
export async function reportOn(
  result: RunResult,
  settings: Settings,
  asJson?: boolean,
): Promise<void> {
  await withReporter(asJson ? quieted(settings) : settings, result.root, (it) => it.onEnd(result));
  if (asJson) printJson(result);
}

/** Finds an item by its id, or by the start of its id. */
export function findById<Item extends { id: string }>(items: Item[], id: string): Item | undefined {
  const [first, second] = items.filter((item) => item.id.startsWith(id));
  if (first && second)
    throw new FlipmutError(
      `"${id}" is the start of several ids, such as ${first.id} and ${second.id}. Give more of it.`,
    );
  return first;
}

export function printJson(data: unknown): void {
  printLine(JSON.stringify(data, undefined, 2));
}
