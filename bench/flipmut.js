import fs from 'node:fs';
import path from 'node:path';
import { installFlipmut, layOut, workspace } from './layout.js';
import { measure } from './measure.js';

/** Lays a project out with this checkout installed in it. */
export function prepare(name, tarball) {
  const directory = layOut(name);
  installFlipmut(directory, tarball);
  return directory;
}

export const mutating = (globs) => globs.map((glob) => `--mutate=${glob}`);

/** Times flipmut, and returns the figures with its report. */
export async function runFlipmut(directory, args, options) {
  const figures = await measure(
    directory,
    'flipmut',
    ['--concurrency=2', '--profile', ...args],
    options,
  );
  const log = fs.readFileSync(
    path.join(workspace, `${path.basename(directory)}.flipmut.log`),
    'utf8',
  );
  const report = JSON.parse(
    fs.readFileSync(path.join(directory, 'reports/flipmut/mutation.json'), 'utf8'),
  );
  const mutants = Object.values(report.files).flatMap((file) => file.mutants);
  const insideTests = Number(/Inside tests: (\d+)/.exec(log)[1]) / 1000;
  return { ...figures, report, mutants, insideTests };
}

export const runPlain = (directory, runner, { filters = [], ...options } = {}) =>
  measure(directory, runner, runner === 'vitest' ? ['run', ...filters] : filters, options);
