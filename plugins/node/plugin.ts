import fs from 'node:fs';
import path from 'node:path';
import { relativeTo } from '../../src/model/paths.ts';
import type { RunnerPlugin } from '../../src/model/plugin.ts';
import { COMPILER_VARIABLES } from '../command-line.ts';

/** The flags for what flipmut decides itself. */
const DROPPED = /^--(?:test-(?:reporter|update-snapshots|coverage)|experimental-test-coverage)/;

export const plugin: RunnerPlugin = {
  name: 'node',
  title: "Node's test runner",
  // The script's preload knows this runner by the mark on each test file's process.
  signs: {},
  flags: { aliases: {}, switches: /^$/, dropped: /^$/ },
  plainCommand({ root, filters, runnerArgs, nodeFlags = [] }, _scratchDirectory, only) {
    // Since Node 21 each file is read as a glob.
    const isGlob = parseInt(process.versions.node) > 20;
    const escaped = (file: string): string => (isGlob ? file.replace(/[[*?(]/g, '[$&]') : file);
    const files = (only?.files ?? filters).map((given) => {
      const file = path.resolve(root, given);
      return fs.existsSync(file) ? escaped(relativeTo(root, file)) : given;
    });
    return {
      file: process.execPath,
      args: [...nodeFlags.filter((flag) => !DROPPED.test(flag)), ...runnerArgs, '--test', ...files],
      env: COMPILER_VARIABLES,
      testFileProbe: path.join(import.meta.dirname, 'test-file-probe.js'),
    };
  },
};
