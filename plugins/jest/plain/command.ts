import fs from 'node:fs';
import path from 'node:path';
import { globSync } from 'tinyglobby';
import type {
  PlainCommand,
  PlainSelection,
  RunnerPlugin,
  RunnerRequest,
} from '../../../src/model/plugin.ts';
import { plainArguments } from '../../command-line.ts';
import { colourVariables } from '../colour.ts';
import { SETTINGS_VARIABLE, type PlainSettings } from './configs.ts';

const PRELOAD = path.join(import.meta.dirname, 'entry.cjs');

/** Uses only flags that Jest has had since version 24. The preload does the rest. */
export function plainJest(
  plugin: RunnerPlugin,
  request: RunnerRequest,
  scratchDirectory: string,
  only?: PlainSelection,
): PlainCommand {
  const files = only?.files.map((file) => path.resolve(request.root, file));
  const args = plainArguments(
    plugin,
    request,
    files ? [...files, '--runTestsByPath'] : request.filters,
  );
  const cache = path.join(scratchDirectory, 'cache');
  // With the times of an earlier run, Jest would run in band what a first run gives to workers.
  for (const times of globSync('perf-cache-*', { cwd: cache, absolute: true }))
    fs.rmSync(times, { force: true });
  args.push(`--cacheDirectory=${cache}`, '--coverage=false');
  // A wrapper watches unless it is told not to.
  if (request.launcher) args.push('--watchAll=false');
  const settings: PlainSettings = {
    scratchDirectory,
    hasFiles: !!only,
    project: only?.project,
    ownArguments: [
      ...request.filters,
      ...request.runnerArgs,
      ...(request.config ? ['--config', request.config] : []),
    ],
  };
  return {
    file: process.execPath,
    args,
    env: {
      ...colourVariables(request),
      NODE_OPTIONS: `--require=${JSON.stringify(PRELOAD)}`,
      [SETTINGS_VARIABLE]: JSON.stringify(settings),
    },
    testFileProbe: path.join(import.meta.dirname, 'test-file.js'),
  };
}
