import path from 'node:path';
import { nodeFlagsOf } from '../../src/config/project.ts';
import type { RunnerPlugin } from '../../src/model/plugin.ts';
import { plainArguments } from '../command-line.ts';

const PRELOAD = new URL('plain-preload.js', import.meta.url).href;

export const plugin: RunnerPlugin = {
  name: 'jest',
  title: 'Jest',
  signs: { script: /\bjest\b/, configFile: /jest/ },
  versions: { pattern: /^(?:29|30)\./, inWords: '29 or 30' },
  plainCommand(request, scratchDirectory, only) {
    // Jest reads a filter as a regular expression.
    const filters = only?.files.map((file) => file.replace(/[^\w/-]/g, '.')) ?? request.filters;
    const args = plainArguments(plugin, request, filters);
    const cache = path.join(scratchDirectory, 'cache');
    args.push(`--cacheDirectory=${cache}`, '--coverage=false', '--forceExit');
    const NODE_OPTIONS = `--import=${PRELOAD} ${process.env['NODE_OPTIONS'] ?? ''}`;
    return { file: process.execPath, args, env: { NODE_OPTIONS } };
  },
  open: async (request) => (await import('./host.ts')).openJest(request),
  commandLine: { subcommands: [], projectFlag: '--selectProjects' },
  dialect: {
    module: '@jest/globals',
    mockApi: 'jest',
    defaultLoading: 'require',
    // Jest has no global `jest` in a native ES module.
    mustImportMockApi: (root, by) =>
      by === 'import' && nodeFlagsOf(root).join().includes('vm-modules'),
    harness: (
      by,
    ) => `${by === 'import' ? "import { test as define, jest as api } from '@jest/globals'" : "const { test: define, jest: api } = require('@jest/globals')"};
      function load({ specifier, by }) {
        if (typeof require !== 'function') return import(specifier);
        const loaded = require(specifier);
        return by === 'require' || loaded.__esModule ? loaded : Object.assign({}, loaded, { default: loaded });
      }`,
  },
  init: async (root, config) => (await import('./init.ts')).planInit(root, config),
};
