// What the command lines of Vitest and Jest have in common.
import path from 'node:path';
import { findRunnerPackage } from '../src/config/plugins.ts';
import { nodeFlagsOf, readManifest } from '../src/config/project.ts';
import type { RunnerPlugin, RunnerRequest } from '../src/model/plugin.ts';

const UPDATES_OR_WATCHES = /^(?:-u|--update(?:Snapshot)?|--watch(?:All)?|--coverage\S*)$/;

/** Node's arguments for the runner's own program. `words` come before the user's arguments. */
export function plainArguments(
  plugin: RunnerPlugin,
  { root, config, runnerArgs }: RunnerRequest,
  words: string[],
): string[] {
  const { folder } = findRunnerPackage(plugin, root);
  const { bin } = readManifest(folder);
  return [
    ...nodeFlagsOf(root),
    path.join(folder, typeof bin === 'string' ? bin : bin![plugin.name]!),
    ...words,
    ...runnerArgs.filter((argument) => !UPDATES_OR_WATCHES.test(argument)),
    ...(config ? [`--config=${config}`] : []),
    '--bail=1',
  ];
}
