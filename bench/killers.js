// node bench/killers.js FOLDER [SAMPLE] [SEED]
// Checks the last --all-killers report of a scratch copy of a project against the runner's own
// list of failing tests, with each sampled mutant written into its file.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { Lines } from '../dist/src/analysis/text.js';
import { applyEdit } from '../dist/src/model/mutant.js';
import { readReport } from '../dist/src/report/json.js';
import { sampleOf } from '../dist/src/workspace/scope/sample.js';

const [folder, size = 30, seed = 1] = process.argv.slice(2);
process.chdir(folder);
const { files, invocation, ...report } = readReport('reports/flipmut/mutation.json');
const mutants = files.flatMap((file) => file.mutants);
const sources = new Map(files.map(({ file, source }) => [file, source]));
const tests = new Map(report.tests.map((test) => [test.id, test]));
if (!invocation.allKillers) throw new Error('Run flipmut --all-killers there first.');
const output = path.join(os.tmpdir(), `flipmut-killers-${process.pid}.json`);
// The runners join the parts of a name in different ways.
const titleOf = (file, name) => `${file} ${name.replaceAll(' > ', ' ').replace(/ \[#\d+\]$/, '')}`;

/** Undefined if the runner dies or hangs before it reports. */
function failingWith({ file, location, replacement: text }) {
  const source = sources.get(file);
  const [start, end] = [location.start, location.end].map((at) => new Lines(source).offsetAt(at));
  const args = invocation.runner === 'jest' ? ['--json', '-i'] : ['run', '--reporter=json'];
  fs.writeFileSync(file, applyEdit(source, { start, end, text }));
  try {
    spawnSync(`node_modules/.bin/${invocation.runner}`, [...args, `--outputFile=${output}`], {
      stdio: 'ignore',
      timeout: 60_000,
    });
  } finally {
    fs.writeFileSync(file, source);
  }
  if (!fs.existsSync(output)) return undefined;
  const { testResults } = JSON.parse(fs.readFileSync(output, 'utf8'));
  fs.rmSync(output);
  return testResults.flatMap(({ name, assertionResults }) =>
    assertionResults
      .filter(({ status }) => status === 'failed')
      .map(({ fullName }) => titleOf(path.relative('.', name), fullName)),
  );
}

const counts = { agree: 0, differ: 0, 'no plain report': 0, 'failing tests': 0 };
const killed = mutants.filter(({ status }) => status === 'Killed');
for (const mutant of sampleOf(killed, Number(size), Number(seed))) {
  const ours = [...(mutant.killedBy ?? []), ...(mutant.failedAfterKillers ?? [])]
    .map((id) => titleOf(tests.get(id).file, tests.get(id).name))
    .toSorted();
  const plain = failingWith(mutant)?.toSorted();
  const outcome = !plain ? 'no plain report' : `${plain}` === `${ours}` ? 'agree' : 'differ';
  counts[outcome]++;
  counts['failing tests'] += plain?.length ?? 0;
  console.log(mutant.id, outcome, ours.length, outcome === 'differ' ? { ours, plain } : '');
}
console.log(counts);
