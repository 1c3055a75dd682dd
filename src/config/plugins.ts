import { FlipmutError } from '../model/errors.ts';
import { RUNNER_NAMES, type RunnerPlugin } from '../model/plugin.ts';
import type { Runner } from '../model/runner.ts';
import { locateProgram, type InstalledProgram } from './installed.ts';
import { loadPlugin } from './load-plugin.ts';
import { choose, type Choice, type Wishes } from './suites/choice.ts';
import { pluginOfProject } from './suites/project-plugin.ts';

export const loadPlugins = (): Promise<RunnerPlugin[]> => Promise.all(RUNNER_NAMES.map(loadPlugin));

export const chooseRunner = async (root: string, wishes: Wishes): Promise<Choice> =>
  choose(root, wishes, await loadPlugins());

/** May run the test script, up to its runners. */
export const pluginFor = async (root: string, wishes: Wishes): Promise<RunnerPlugin> =>
  pluginOfProject(root, await chooseRunner(root, wishes));

/** Returns an optional part of the contract, or says that the runner lacks it. */
export function required<Part>(
  part: Part | undefined,
  plugin: RunnerPlugin,
  purpose: string,
): Part {
  if (part === undefined) throw new FlipmutError(`${purpose} cannot be used with ${plugin.title}.`);
  return part;
}

export function requireWarmWorkers({ warm, testFiles }: Runner, purpose: string): void {
  if (warm) return;
  const reason = testFiles[0]?.stepDown?.reason ?? 'the runner has none';
  throw new FlipmutError(`${purpose} needs warm workers, and cannot have them because ${reason}.`);
}

export function findRunnerPackage({ name, title }: RunnerPlugin, root: string): InstalledProgram {
  const found = locateProgram(name, root);
  if (found) return found;
  throw new FlipmutError(
    `${title} is not installed in ${root}. Install it with "npm install -D ${name}".`,
  );
}
