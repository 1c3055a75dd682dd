// What the command lines of the runners have in common.
import { binOf } from '../src/config/installed.ts';
import { FlipmutError } from '../src/model/errors.ts';
import type { RunnerPlugin, RunnerRequest } from '../src/model/plugin.ts';

const UPDATES_OR_WATCHES = /^(?:-u|--update(?:Snapshot)?|--watch(?:All)?|--coverage\S*)$/;

/** Babel's register hook caches by a file's date, and a type error is no test's failure. */
export const COMPILER_VARIABLES = { BABEL_DISABLE_CACHE: '1', TS_NODE_LOG_ERROR: 'true' };

export function programOf(name: string, request: RunnerRequest, title = name): string {
  const file = binOf(name, request.root);
  if (file) return file;
  throw new FlipmutError(
    `${title} is not installed in ${request.root}. Install it with "npm install -D ${name}".`,
  );
}

/** Node's arguments for the runner's own program. `words` come before the user's arguments. */
export function plainArguments(
  plugin: RunnerPlugin,
  request: RunnerRequest,
  words: string[],
): string[] {
  const { config, runnerArgs, nodeFlags = [], launcher } = request;
  return [
    ...nodeFlags,
    ...(launcher ?? [programOf(plugin.name, request, plugin.title)]),
    ...words,
    ...runnerArgs.filter((argument) => !UPDATES_OR_WATCHES.test(argument)),
    ...(config ? [`--config=${config}`] : []),
    '--bail=1',
  ];
}
