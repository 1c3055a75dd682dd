import fs from 'node:fs';
import path from 'node:path';
import { readConfigFile } from './config-file.ts';
import {
  checkOptions,
  quieted,
  settingsFrom,
  type CheckedOptions,
  type Settings,
} from './options.ts';
import { chooseRunner } from './plugins.ts';
import { findRoot } from './project.ts';
import { pluginOfProject } from './suites/project-plugin.ts';
import { FlipmutError } from '../model/errors.ts';
import { relativeTo } from '../model/paths.ts';
import type { Invocation } from '../model/result.ts';
import type { Runner } from '../model/runner.ts';

export interface SessionRequest {
  cwd: string;
  /** Options that win over the config files, with paths relative to `cwd`. */
  options: CheckedOptions;
  /** In place of those of the project's `flipmut.config.*`. */
  fileOptions?: CheckedOptions;
  filters: string[];
  runnerArgs: string[];
  /** Chooses among the runner's test files, which are given by absolute path. */
  chooseTests?(paths: string[]): string[];
  /** The caller prints to standard output, so reporters that would are left out. */
  quiet?: boolean;
}

export interface Session {
  runner: Runner;
  settings: Settings;
  invocation: Invocation;
  /** The variables as they were before the runner and its global set-up could change them. */
  environment: NodeJS.ProcessEnv;
  /** What was made of the test script, where the user could not guess it. */
  notice?: string;
}

/** Finds the project, and the options that do not need its runner to be loaded. */
export async function locateProject(
  cwd: string,
  given: CheckedOptions,
  fileOptions?: CheckedOptions,
): Promise<{ root: string; fromFile: CheckedOptions; options: CheckedOptions }> {
  const root = findRoot(cwd);
  const here = fs.realpathSync.native(cwd);
  const options = { ...given };
  if (given.config) options.config = path.resolve(here, given.config);
  if (given.out) options.out = path.resolve(here, given.out);
  if (given.tsconfig) options.tsconfig = path.resolve(here, given.tsconfig);
  if (given.mutate && here !== root) {
    const prefix = `${relativeTo(root, here)}/`;
    options.mutate = given.mutate.map((pattern) =>
      pattern.replace(
        /^(!?)(.*)$/s,
        (_, not: string, rest: string) => not + (path.isAbsolute(rest) ? rest : prefix + rest),
      ),
    );
  }
  return { root, fromFile: fileOptions ?? (await readConfigFile(root)), options };
}

/** Opens the project's runner, and settles the options from all the places that can hold them. */
export async function openSession({
  cwd,
  options: given,
  fileOptions,
  filters,
  runnerArgs,
  chooseTests,
  quiet,
}: SessionRequest): Promise<Session> {
  const { root, fromFile, options } = await locateProject(cwd, given, fileOptions);
  const early = settingsFrom(fromFile, options);
  const config = early.config && path.resolve(root, early.config);
  if (config && !fs.existsSync(config))
    throw new FlipmutError(`The config file ${config} does not exist.`);
  const isNarrowed = filters.length + runnerArgs.length > 0;
  const environment = { NODE_ENV: 'test', ...process.env };
  const choice = await chooseRunner(root, { ...early, isNarrowed });
  const { testCommand, testScript } = early;
  const request = { root, config, filters, runnerArgs, testCommand };
  const runner = await pluginOfProject(root, choice).open(request);
  try {
    const embedded = checkOptions(
      runner.embeddedOptions,
      `flipmut's entry in the ${runner.plugin.name} config`,
    );
    const settings = settingsFrom(fromFile, embedded, options);
    if (settings.changedLines && settings.since === undefined) {
      throw new FlipmutError('--changed-lines needs --since, as in --since main --changed-lines.');
    }
    if (settings.watch && settings.shard)
      throw new FlipmutError('--watch and --shard do not go together. Leave one out.');
    const all = runner.testFiles;
    // A suite that runs only as a whole has no files to choose from.
    const paths = all.map((file) => file.path).filter((file) => file !== root);
    const chosen = paths.length === 0 && all.length > 0 ? undefined : chooseTests?.(paths);
    runner.testFiles = all.filter((file) => chosen?.includes(file.path) ?? true);
    const chosenTests =
      runner.testFiles.length < all.length
        ? runner.testFiles.map((file) => relativeTo(root, file.path)).toSorted()
        : undefined;
    const folders = [...new Set(choice.suites.map(({ folder }) => folder))];
    const invocation = {
      runner: runner.plugin.name,
      config: config && relativeTo(root, config),
      filters,
      runnerArgs,
      testCommand,
      testScript,
      suites: choice.isLearnt ? choice.suites.map(({ name }) => name) : undefined,
      packages: folders.length > 1 ? folders : undefined,
      chosenTests,
      allKillers: settings.allKillers || undefined,
      timeout: settings.timeout,
    };
    return {
      runner,
      settings: quiet ? quieted(settings) : settings,
      invocation,
      environment,
      notice: choice.notice,
    };
  } catch (error) {
    await runner.close();
    throw error;
  }
}
