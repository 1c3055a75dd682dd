import path from 'node:path';
import * as v from 'valibot';
import { EXECUTE, option, settingsFrom, toggle, type Settings } from '../config/options.ts';
import { pluginFor, required } from '../config/plugins.ts';
import { FlipmutError } from '../model/errors.ts';
import { readReport, REPORT_NAME, type SavedRun } from '../report/json.ts';
import { locateProject, type SessionRequest } from '../config/session.ts';
import { inert } from '../report/terminal.ts';
import { Workspace } from '../workspace/workspace.ts';
import type { Arguments, Flags } from './arguments.ts';

export interface Command {
  /** The command's own flags, beside the options that a config file can hold. */
  flags: Flags;
  /** Resolves to the exit code. */
  run(args: Arguments, signal: AbortSignal): Promise<number>;
}

export const json = toggle('Print data instead of text');

/** The runners' own filters, under one name for all. */
export const FILTER_FLAGS: Flags = {
  project: option('NAME', v.array(v.string()), "Only this project of the runner's config"),
  'test-name-pattern': {
    ...option('PATTERN', v.string(), 'Only tests whose name matches', EXECUTE),
    label: '-t, --test-name-pattern',
  },
};

export async function sessionRequestOf({
  options,
  flags,
  words,
  rest,
}: Arguments): Promise<SessionRequest> {
  const cwd = process.cwd();
  const runnerArgs = [...rest];
  if (flags['test-name-pattern'])
    runnerArgs.push(`--testNamePattern=${flags['test-name-pattern']}`);
  if (flags['project']) {
    const { root, fromFile } = await locateProject(cwd, options);
    const plugin = await pluginFor(root, settingsFrom(fromFile, options));
    const { projectFlag } = required(plugin.commandLine, plugin, '--project');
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
  return Workspace.use(
    await sessionRequestOf({ ...args, words: [] }),
    signal,
    async (workspace) => {
      const result = await work(workspace);
      for (const notice of workspace.takeNotices()) console.error(`Warning: ${inert(notice)}`);
      return result;
    },
  );
}

/** The project's last report, if it has one. */
export async function lastRunOf(
  workspace: Workspace,
): Promise<{ root: string; reportFile: string; saved: SavedRun | undefined }> {
  const { root, fromFile, options } = await locateProject(process.cwd(), workspace.request.options);
  const find = (settings: Settings) => {
    const reportFile = path.resolve(root, settings.out, REPORT_NAME);
    return { root, reportFile, saved: readReport(reportFile) };
  };
  const found = find(settingsFrom(fromFile, options));
  // The plugin's or the reporter's options may send reports elsewhere.
  return found.saved || options.out ? found : find((await workspace.open()).settings);
}

/** Finds an item by its id, or by the start of its id. */
export function findById<Item extends { id: string }>(items: Item[], id: string): Item | undefined {
  const [first, second] = items.filter((item) => item.id.startsWith(id));
  if (second)
    throw new FlipmutError(
      `"${id}" is the start of several ids, such as ${first!.id} and ${second.id}. Give more of it.`,
    );
  return first;
}

export function printJson(data: unknown): void {
  console.log(JSON.stringify(data, undefined, 2));
}
