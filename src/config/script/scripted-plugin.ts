import type { RunnerPlugin } from '../../model/plugin.ts';
import { plugAndPlayOptions } from '../installed.ts';
import {
  enterScript,
  folderOf,
  outerVariables,
  pathVariable,
  variablesOf,
  withScriptArguments,
} from './request.ts';

/** The plugin with the request's test script applied, alike to warm workers and to plain runs. */
export function scripted(plugin: RunnerPlugin): RunnerPlugin {
  const { open } = plugin;
  const result: RunnerPlugin = {
    ...plugin,
    plainCommand(request, ...rest) {
      const command = plugin.plainCommand(withScriptArguments(plugin, request), ...rest);
      const variables: Record<string, string> = {
        ...pathVariable(request.root),
        ...variablesOf(request),
      };
      const inherited = process.env['NODE_OPTIONS'] ?? '';
      const given = variables['NODE_OPTIONS'] ?? outerVariables()['NODE_OPTIONS'] ?? '';
      const NODE_OPTIONS = [
        ...(given.includes('.pnp.') ? [] : plugAndPlayOptions(request.root)),
        command.env['NODE_OPTIONS']?.replace(inherited, '') ?? '',
        given,
      ].join(' ');
      const env = { ...variables, ...command.env, NODE_OPTIONS: NODE_OPTIONS.trim() };
      return { ...command, env, cwd: folderOf(request) };
    },
  };
  if (open) {
    result.open = async (request) => {
      const leave = enterScript(request);
      try {
        const runner = await open(withScriptArguments(plugin, request));
        const close = runner.close.bind(runner);
        return Object.assign(runner, { plugin: result, close: () => close().finally(leave) });
      } catch (error) {
        leave();
        throw error;
      }
    };
  }
  return result;
}
