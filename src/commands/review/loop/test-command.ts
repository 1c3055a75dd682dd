// Reads a loop's `testCommand` for the runner, its arguments and its environment. It is never run.
import { pluginOfStep, scriptOf } from '../../../config/script/choice.ts';
import { nodeFlagsFor, variablesOf, withScriptArguments } from '../../../config/script/request.ts';
import { stepsOfLine } from '../../../config/script/steps.ts';
import { FlipmutError } from '../../../model/errors.ts';
import { relativeTo } from '../../../model/paths.ts';
import type { RunnerName, RunnerPlugin } from '../../../model/plugin.ts';
import { STATE_FILE } from './state.ts';

export interface TestCommand {
  cwd: string;
  runner: RunnerName;
  config?: string;
  runnerArgs: string[];
  /** It names the test files to run. */
  hasFilters: boolean;
  env: Record<string, string>;
}

/** Follows `npm test` and the like into the scripts of `package.json`. */
export function parseTestCommand(line: string, cwd: string, plugins: RunnerPlugin[]): TestCommand {
  for (const step of stepsOfLine(line, cwd)) {
    const plugin = pluginOfStep(step, plugins);
    if (!plugin?.dialect) continue;
    const root = step.cwd;
    const request = { root, filters: [], runnerArgs: [], script: scriptOf(step, root) };
    const { config, filters, runnerArgs } = withScriptArguments(plugin, request);
    const env = variablesOf(request);
    const nodeFlags = nodeFlagsFor(request).filter((flag) => flag.startsWith('--experimental-'));
    if (nodeFlags.length > 0) {
      const given = env['NODE_OPTIONS'] ?? process.env['NODE_OPTIONS'] ?? '';
      env['NODE_OPTIONS'] = [given, ...nodeFlags].join(' ').trim();
    }
    return {
      cwd: root,
      runner: plugin.name,
      config: config && relativeTo(root, config),
      runnerArgs: [...filters, ...runnerArgs],
      hasFilters: filters.length > 0,
      env,
    };
  }
  throw new FlipmutError(
    `"testCommand" in ${STATE_FILE} is "${line}", which runs neither Vitest nor Jest. Set it to a command such as "npx vitest run" or "npx jest".`,
  );
}
