import type { RunnerPlugin } from '../../src/model/plugin.ts';
import { flags } from './flags.ts';
import { plainCommand } from './plain/command.ts';

export const plugin: RunnerPlugin = {
  name: 'vitest',
  title: 'Vitest',
  signs: { script: /^vitest(?: |$)/, configFile: /vite/ },
  flags,
  plainCommand: (...args) => plainCommand(plugin, ...args),
  open: async (request) => (await import('./host.ts')).openVitest(request),
  translate: async (args) => (await import('./translate.ts')).translateArguments(args),
  dialect: {
    module: 'vitest',
    mockApi: 'vi',
    defaultLoading: 'import',
  },
  init: async (root, config) => (await import('./init/config.ts')).planInit(root, config),
};
