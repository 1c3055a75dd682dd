// How many undetected mutants the proposed tests kill once they are all accepted.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { mutating, prepare, runFlipmut, runPlain } from './flipmut.js';
import { workspace } from './layout.js';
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
  const hasCompiler = fs.existsSync(path.join(directory, 'node_modules/.bin/tsc'));
  if (!hasCompiler || !files.some((file) => /\.tsx?$/.test(file))) return '-';
  const lines = outputOf(directory, 'tsc', ['--noEmit', '--pretty', 'false']).split('\n');
  return lines.filter((line) => files.some((file) => line.startsWith(`${file}(`))).length;
}

/** The service in `bench/service`, which borrows zod's Vitest and TypeScript. */
function prepareService(tarball) {
  const lender = prepare('zod', tarball);
  const directory = path.join(path.dirname(lender), 'service');
  fs.rmSync(directory, { recursive: true, force: true });
  fs.cpSync(path.join(import.meta.dirname, 'service'), directory, { recursive: true });
  fs.symlinkSync(path.join(lender, 'node_modules'), path.join(directory, 'node_modules'));
  return directory;
}

async function rowOf(name, directory, { suggest, runner }) {
  const scope = mutating(suggest);
  const before = undetectedIn(await runFlipmut(directory, scope));
  const { wall } = await measure(
    directory,
    'flipmut',
    ['suggest', '--concurrency=2', ...scope],
    WARM,
  );
  const { proposals } = flipmutData(directory, 'accept', '--list');
  // For a reader who judges them.
  fs.writeFileSync(path.join(workspace, `${name}.proposals.json`), JSON.stringify({ proposals }));
  const files = [...new Set(proposals.map(({ file }) => file))];
  const textOf = (file) => fs.existsSync(file) && fs.readFileSync(file);
  const saved = files.map((file) => path.join(directory, file)).map((file) => [file, textOf(file)]);
  const qualityFindings = () =>
    flipmutData(directory, 'review', '--no-mutation', '--all', ...scope).findings.filter(
      ({ step, severity, file }) =>
        step === 'quality' && severity !== 'NOTE' && files.includes(file),
    ).length;
  const findingsBefore = qualityFindings();
  try {
    outputOf(directory, 'flipmut', ['accept', '--all']);
    // Each of these throws if a test fails.
    await runPlain(directory, runner, { ...WARM, filters: files });
    const after = undetectedIn(await runFlipmut(directory, scope, WARM));
    return {
      Project: name,
      Undetected: before,
      Killed: before - after,
      Tests: proposals.length,
      Time: seconds(wall),
      'Type errors': typeErrorsIn(directory, files),
      'New quality findings': qualityFindings() - findingsBefore,
    };
  } finally {
    for (const [file, text] of saved)
      if (text) fs.writeFileSync(file, text);
      else fs.rmSync(file, { force: true });
  }
}

export async function run({ names, tarball }) {
  const rows = [];
  if (names.includes('zod'))
    rows.push(
      await rowOf('service', prepareService(tarball), { suggest: ['src/*.ts'], runner: 'vitest' }),
    );
  for (const name of names) {
    const { runner, mutate, suggest = name === 'react-calendar' && mutate } = projects[name];
    if (suggest) rows.push(await rowOf(name, prepare(name, tarball), { suggest, runner }));
  }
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
