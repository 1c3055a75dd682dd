// Learns the runner, its arguments and its environment from a loop's `testCommand`. No test runs.
import { loadPlugins } from '../../../config/plugins.ts';
import { learn } from '../../../config/script/learn.ts';
import { requestOf } from '../../../config/suites/request.ts';
import { FlipmutError } from '../../../model/errors.ts';
import { relativeTo } from '../../../model/paths.ts';
import type { RunnerName } from '../../../model/plugin.ts';
import { STATE_FILE } from './state.ts';

export interface TestCommand {
  cwd: string;
  runner: RunnerName;
  config?: string;
  runnerArgs: string[];
  /** The command names the test files to run. */
  hasFilters: boolean;
  env: NodeJS.ProcessEnv;
}

export async function parseTestCommand(line: string, cwd: string): Promise<TestCommand> {
  const script = { program: { file: line, shell: true }, line: line.replace(/^npx /, '') };
  const { suites } = await learn(cwd, script, await loadPlugins());
  const suite = suites.find(({ plugin }) => plugin.dialect);
  if (!suite) {
    throw new FlipmutError(
      `"testCommand" in ${STATE_FILE} is "${line}", which runs neither Vitest nor Jest. Set it to a command such as "npx vitest run" or "npx jest".`,
    );
  }
  const request = requestOf(suite, { root: cwd, filters: [], runnerArgs: [] });
  const { root, config, filters, runnerArgs, nodeFlags = [] } = request;
  const env = Object.fromEntries(Object.entries(suite.variables).filter(([, value]) => value));
  const moduleFlags = nodeFlags.filter((flag) => flag.startsWith('--experimental-'));
  if (moduleFlags.length > 0) {
    const given = env['NODE_OPTIONS'] ?? process.env['NODE_OPTIONS'] ?? '';
    env['NODE_OPTIONS'] = [given, ...moduleFlags].join(' ').trim();
  }
  return {
    cwd: root,
    runner: suite.plugin.name,
    config: config && relativeTo(root, config),
    runnerArgs: [...filters, ...runnerArgs],
    hasFilters: filters.length > 0,
    env,
  };
}
