import { readManifest } from '../../src/config/project.ts';
import type { RunnerPlugin } from '../../src/model/plugin.ts';
import { flags } from './flags.ts';
import { plainJest } from './plain/command.ts';

const WRAPPERS = 'react-scripts|craco|rescripts|react-app-rewired';

export const plugin: RunnerPlugin = {
  name: 'jest',
  title: 'Jest',
  signs: {
    script: new RegExp(`^(?:jest|(?:${WRAPPERS}) test)(?: |$)`),
    wrapper: new RegExp(String.raw`[\\/](?:${WRAPPERS})(?:[\\/](?:bin|dist)[\\/].*)?$`),
    configFile: /jest/,
  },
  flags,
  plainCommand: (...args) => plainJest(plugin, ...args),
  open: async (request) => (await import('./host.ts')).openJest(request),
  dialect: {
    module: '@jest/globals',
    mockApi: 'jest',
    defaultLoading: 'require',
    // Jest has no global `jest` in a native ES module.
    mustImportMockApi: (root, by) =>
      by === 'import' &&
      [
        ...process.execArgv,
        process.env['NODE_OPTIONS'],
        ...Object.values(readManifest(root).scripts ?? {}),
      ]
        .join()
        .includes('vm-modules'),
  },
  init: async (root, config) => (await import('./init.ts')).planInit(root, config),
};
