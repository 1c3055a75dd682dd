// How many undetected mutants the proposed tests kill once they are all accepted.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { mutating, prepare, runFlipmut, runPlain } from './flipmut.js';
import { measure } from './measure.js';
import { printTable, seconds } from './print.js';
import { projects } from './projects.js';

const WARM = { keepCaches: true };

const undetectedIn = ({ mutants }) =>
  mutants.filter(({ status }) => status === 'Survived' || status === 'NoCoverage').length;

function outputOf(cwd, command, args) {
  return spawnSync(`node_modules/.bin/${command}`, args, {
    cwd,
    encoding: 'utf8',
    maxBuffer: Infinity,
  }).stdout;
}

const flipmutData = (cwd, ...args) => JSON.parse(outputOf(cwd, 'flipmut', [...args, '--json']));

function typeErrorsIn(directory, files) {
  if (!files.some((file) => /\.tsx?$/.test(file))) return '-';
  const lines = outputOf(directory, 'tsc', ['--noEmit', '--pretty', 'false']).split('\n');
  return lines.filter((line) => files.some((file) => line.startsWith(`${file}(`))).length;
}

async function rowOf(name, tarball) {
  const directory = prepare(name, tarball);
  const { suggest, runner } = projects[name];
  const scope = mutating(suggest);
  const before = undetectedIn(await runFlipmut(directory, scope));
  const { wall } = await measure(
    directory,
    'flipmut',
    ['suggest', '--concurrency=2', ...scope],
    WARM,
  );
  const { proposals } = flipmutData(directory, 'accept', '--list');
  const files = [...new Set(proposals.map(({ file }) => file))];
  try {
    outputOf(directory, 'flipmut', ['accept', '--all']);
    // Each of these throws if a test fails.
    await runPlain(directory, runner, { ...WARM, filters: files });
    const after = undetectedIn(await runFlipmut(directory, scope, WARM));
    const { findings } = flipmutData(
      directory,
      'review',
      '--no-mutation',
      '--all',
      ...scope,
      ...files,
    );
    return {
      Project: name,
      Undetected: before,
      Killed: before - after,
      Tests: proposals.length,
      Time: seconds(wall),
      'Type errors': typeErrorsIn(directory, files),
      'Quality findings': findings.filter(
        ({ step, severity, file }) =>
          step === 'quality' && severity !== 'NOTE' && files.includes(file),
      ).length,
    };
  } finally {
    for (const file of files) fs.rmSync(path.join(directory, file), { force: true });
  }
}

export async function run({ names, tarball }) {
  const rows = [];
  for (const name of names.filter((candidate) => projects[candidate].suggest))
    rows.push(await rowOf(name, tarball));
  if (rows.length === 0) return;
  const total = (key) => rows.reduce((sum, row) => sum + row[key], 0);
  rows.push({
    Project: 'All',
    Undetected: total('Undetected'),
    Killed: total('Killed'),
    Tests: total('Tests'),
  });
  printTable(
    'Proposed tests',
    rows.map((row) => ({
      ...row,
      Killed: `${row.Killed} (${Math.floor((100 * row.Killed) / row.Undetected)}%)`,
    })),
  );
}
