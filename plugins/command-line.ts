// What the command lines of the runners have in common.
import { findRunnerPackage } from '../src/config/plugins.ts';
import type { RunnerPlugin, RunnerRequest } from '../src/model/plugin.ts';

const UPDATES_OR_WATCHES = /^(?:-u|--update(?:Snapshot)?|--watch(?:All)?|--coverage\S*)$/;

/** Babel's register hook caches by a file's date, and a type error is no test's failure. */
export const COMPILER_VARIABLES = { BABEL_DISABLE_CACHE: '1', TS_NODE_LOG_ERROR: 'true' };

/** Node's arguments for the runner's own program. `words` come before the user's arguments. */
export function plainArguments(
  plugin: RunnerPlugin,
  request: RunnerRequest,
  words: string[],
): string[] {
  const { config, runnerArgs, nodeFlags = [], launcher } = request;
  return [
    ...nodeFlags,
    ...(launcher ?? [findRunnerPackage(plugin, request.root).program]),
    ...words,
    ...runnerArgs.filter((argument) => !UPDATES_OR_WATCHES.test(argument)),
    ...(config ? [`--config=${config}`] : []),
    '--bail=1',
  ];
}
