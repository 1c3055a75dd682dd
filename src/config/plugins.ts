import fs from 'node:fs';
import path from 'node:path';
import { FlipmutError } from '../model/errors.ts';
import { RUNNER_NAMES, type RunnerName, type RunnerPlugin } from '../model/plugin.ts';
import type { Runner, WarmWorkers } from '../model/runner.ts';
import { findPackage, readManifest } from './project.ts';

/** Plugins are found by name, so that no folder of `src` depends on them. */
export const loadPlugins = (): Promise<RunnerPlugin[]> =>
  Promise.all(
    RUNNER_NAMES.map(async (name) => (await import(`../../plugins/${name}/plugin.ts`)).plugin),
  );

/** The named plugin, or else the one with the strongest sign that no other plugin has. */
export async function pluginFor(
  root: string,
  { runner, config = '' }: { runner?: RunnerName; config?: string },
): Promise<RunnerPlugin> {
  const plugins = await loadPlugins();
  const named = plugins.find(({ name }) => name === runner);
  if (named) return named;
  const manifest = readManifest(root);
  const entries = fs.readdirSync(root);
  const isInstalled = ({ name }: RunnerPlugin): unknown => findPackage(name, root);
  const signs: ((plugin: RunnerPlugin) => unknown)[] = [
    ({ signs }) => signs.configFile?.test(path.basename(config)),
    ({ signs }) => signs.script.test(manifest.scripts?.['test'] ?? ''),
    ({ name }) => entries.some((entry) => entry.startsWith(`${name}.config.`)) || name in manifest,
    ({ name }) => manifest.devDependencies?.[name] ?? manifest.dependencies?.[name],
    isInstalled,
  ];
  for (const sign of signs) {
    const [only, other] = plugins.filter(sign);
    if (only && !other) return only;
  }
  const [first, second] = plugins.filter(isInstalled);
  throw new FlipmutError(
    first && second
      ? `This project has both ${first.title} and ${second.title}. Choose one with --runner ${first.name} or --runner ${second.name}.`
      : `Neither ${plugins.map(({ title }) => title).join(' nor ')} is installed in ${root}. Run flipmut in a project that has one of them.`,
  );
}

/** Returns an optional part of the contract, or says that the runner lacks it. */
export function required<Part>(
  part: Part | undefined,
  plugin: RunnerPlugin,
  purpose: string,
): Part {
  if (part === undefined) throw new FlipmutError(`${purpose} cannot be used with ${plugin.title}.`);
  return part;
}

export const warmOf = ({ warm, plugin }: Runner): WarmWorkers =>
  required(warm, plugin, 'Warm workers');

export function findRunnerPackage(
  { name, title, versions }: RunnerPlugin,
  root: string,
): { folder: string; version: string } {
  const folder = findPackage(name, root);
  if (!folder)
    throw new FlipmutError(
      `${title} is not installed in ${root}. Install it with "npm install -D ${name}".`,
    );
  const { version = '' } = readManifest(folder);
  if (versions?.pattern.test(version) === false)
    throw new FlipmutError(
      `${title} ${version} is not supported. Use ${title} ${versions.inWords}.`,
    );
  return { folder, version };
}
