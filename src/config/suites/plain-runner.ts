import { FlipmutError, messageOf, OldRunner } from '../../model/errors.ts';
import type { RunnerPlugin, RunnerRequest } from '../../model/plugin.ts';
import type { Runner } from '../../model/runner.ts';
import { plugAndPlayOptions } from '../installed.ts';

/** Opens a plugin's runner. Where there is none to be had, the whole suite is one group of plain runs. */
export async function openOrPlain(plugin: RunnerPlugin, request: RunnerRequest): Promise<Runner> {
  const { root } = request;
  const whyReruns = plugin.whyReruns?.(request);
  let reason =
    whyReruns ?? `flipmut has no warm workers for ${plugin.title} (Vitest and Jest have them)`;
  let openError: Error | undefined;
  try {
    if (plugin.open && plugAndPlayOptions(root).length === 0) return await plugin.open(request);
    if (plugin.open)
      reason = `warm workers need node_modules ("nodeLinker: node-modules" in .yarnrc.yml)`;
  } catch (error) {
    if (error instanceof OldRunner) reason = error.message;
    else {
      const cause = messageOf(error)
        .trim()
        .replace(/\.?(?:\n.*)?$/s, '');
      reason = `no warm worker can start (${cause})`;
      openError =
        error instanceof FlipmutError
          ? error
          : new FlipmutError(`${plugin.title} could not start: ${messageOf(error)}`);
    }
  }
  return {
    plugin,
    root,
    testFiles: [
      {
        path: root,
        project: '',
        environment: '',
        stepDown: { tier: plugin.open || whyReruns ? 'rerun' : 'plain', reason },
        openError,
      },
    ],
    supportFiles: new Set(),
    embeddedOptions: undefined,
    setup: { files: () => [], facts: [plugin.name, request.config], inputs: () => [] },
    close: async () => {},
  };
}
