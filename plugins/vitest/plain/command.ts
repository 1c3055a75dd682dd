import fs from 'node:fs';
import path from 'node:path';
import { findRunnerPackage } from '../../../src/config/plugins.ts';
import type {
  PlainCommand,
  PlainSelection,
  RunnerPlugin,
  RunnerRequest,
} from '../../../src/model/plugin.ts';
import { plainArguments } from '../../command-line.ts';
import { SELECTION_VARIABLE } from '../constants.ts';
import { isAtLeast } from '../version.ts';

/** In `node_modules`, so that Vitest leaves it to Node wherever flipmut is installed. */
export function reporterIn(scratchDirectory: string): string {
  const file = path.join(scratchDirectory, 'node_modules/flipmut-reporter.mjs');
  if (!fs.existsSync(file)) {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    const { href } = new URL('reporter.js', import.meta.url);
    fs.writeFileSync(file, `export { default } from ${JSON.stringify(href)};`);
  }
  return file;
}

/** Vitest rejects a flag that it does not know, so whatever is recent is left to the reporter. */
export function plainCommand(
  plugin: RunnerPlugin,
  request: RunnerRequest,
  scratchDirectory: string,
  only?: PlainSelection,
): PlainCommand {
  const { version } = findRunnerPackage(plugin, request.root);
  const files = only?.files.map((file) => path.resolve(request.root, file));
  const filters = files?.map((file) => file.replaceAll(path.sep, '/')) ?? request.filters;
  const args = [
    ...plainArguments(plugin, request, ['run', ...filters]).filter(
      (word) => word !== '--bail=1' || isAtLeast(version, 0, 31),
    ),
    '--reporter=dot',
    `--reporter=${reporterIn(scratchDirectory)}`,
    // Before Vitest 1, "false" stays a string, which counts as true.
    `--coverage.enabled=${isAtLeast(version, 1) ? 'false' : '0'}`,
    ...(isAtLeast(version, 1, 6) ? ['--no-cache'] : []),
    ...(parseInt(version) === 5 ? ['--fsModuleCache=false'] : []),
  ];
  return {
    file: process.execPath,
    args,
    env: {
      VITEST_FS_MODULE_CACHE: 'false',
      [SELECTION_VARIABLE]: only ? JSON.stringify({ ...only, files }) : '',
    },
    testFileProbe: path.join(import.meta.dirname, 'probe.js'),
  };
}
