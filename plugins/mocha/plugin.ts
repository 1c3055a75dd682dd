// Mocha's files share one process and its root hooks, so the whole suite is the unit.
import { findRunnerPackage } from '../../src/config/plugins.ts';
import type { RunnerPlugin } from '../../src/model/plugin.ts';
import { COMPILER_VARIABLES } from '../command-line.ts';

export const plugin: RunnerPlugin = {
  name: 'mocha',
  title: 'Mocha',
  signs: { script: /^_?mocha(?: |$)/, configFile: /mocha/ },
  flags: {
    aliases: { b: 'bail', w: 'watch', R: 'reporter', O: 'reporterOption', g: 'grep', t: 'timeout' },
    switches:
      /^(?:[AcCipS]|allowUncaught|asyncOnly|bail|checkLeaks|colors?|delay|diff|dryRun|exit|failZero|forbid\w+|fullTrace|inlineDiffs|inspect.*|invert|parallel|recursive|sort|watch)$/,
    dropped: /^(?:bail|watch.*|inspect.*|reporter.*)$/,
  },
  plainCommand: (request) => ({
    file: process.execPath,
    args: [
      ...(request.nodeFlags ?? []),
      findRunnerPackage(plugin, request.root).program,
      ...request.filters,
      ...request.runnerArgs,
      ...(request.config ? [`--config=${request.config}`] : []),
      '--bail',
      '--no-watch',
    ],
    env: COMPILER_VARIABLES,
  }),
};
