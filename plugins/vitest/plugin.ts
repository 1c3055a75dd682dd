import type { RunnerPlugin } from '../../src/model/plugin.ts';
import { flags } from './flags.ts';
import { plainArguments } from '../command-line.ts';

export const plugin: RunnerPlugin = {
  name: 'vitest',
  title: 'Vitest',
  signs: { script: /^vitest(?! (?:bench|list|typecheck)\b)(?: |$)/, configFile: /vite/ },
  flags,
  versions: { pattern: /^(?:3\.(?:[2-9]|\d\d)|[45]\.)/, inWords: '3.2, 4 or 5' },
  plainCommand(request, _scratchDirectory, only) {
    const args = plainArguments(plugin, request, ['run', ...(only?.files ?? request.filters)]);
    args.push('--reporter=dot', '--coverage.enabled=false', '--no-cache');
    return { file: process.execPath, args, env: { VITEST_FS_MODULE_CACHE: 'false' } };
  },
  open: async (request) => (await import('./host.ts')).openVitest(request),
  commandLine: {
    subcommands: ['run', 'watch', 'dev'],
    projectFlag: '--project',
    translate: async (args) => (await import('./translate.ts')).translateArguments(args),
  },
  dialect: {
    module: 'vitest',
    mockApi: 'vi',
    defaultLoading: 'import',
    harness: () => `import { test as define, vi as api } from 'vitest';
      const load = ({ specifier, by }) => by === 'require' ? require(specifier) : import(/* @vite-ignore */ specifier);`,
  },
  init: async (root, config) => (await import('./init/config.ts')).planInit(root, config),
};
