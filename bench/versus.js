// flipmut and StrykerJS in turn, on the same files.
import { spawnSync } from 'node:child_process';
import { compareReports } from './agreement.js';
import { mutating, prepare, runFlipmut, runPlain } from './flipmut.js';
import { sum } from './measure.js';
import { megabytes, printTable, seconds, times } from './print.js';
import { projects } from './projects.js';
import { runStryker } from './stryker.js';

const geometricMean = (numbers) => Math.exp(sum(numbers.map(Math.log)) / numbers.length);

/** How many of the disputed mutants get flipmut's verdict from a plain run. */
function settle(directory, disputed) {
  if (disputed.length === 0) return 0;
  const args = ['verify', '--json', '--concurrency=2', ...disputed.map(({ id }) => id)];
  const { stdout } = spawnSync('node_modules/.bin/flipmut', args, {
    cwd: directory,
    encoding: 'utf8',
  });
  const { checked, mismatches } = JSON.parse(stdout);
  return checked - mismatches;
}

/** The cheapest run that the runner itself offers of the test files that reach the mutants. */
function runOnce(directory, runner, { testFiles }) {
  const inOneWorker = runner === 'vitest' ? ['--maxWorkers=1', '--no-isolate'] : ['--runInBand'];
  const filters = [...inOneWorker, ...Object.keys(testFiles)];
  // Without isolation a test may fail, which leaves the cost much the same.
  return runPlain(directory, runner, { filters, mayFail: true });
}

async function compare(name, { tarball, keepStryker }) {
  const directory = prepare(name, tarball);
  const theirs = await runStryker(name, directory, { keepLast: keepStryker });
  const ours = await runFlipmut(directory, [
    '--operators=classic',
    ...mutating(projects[name].mutate),
  ]);
  const theirCount = sum(Object.values(theirs.report.files).map(({ mutants }) => mutants.length));
  const gain = (figure, own = ours) =>
    theirs[figure] / theirCount / (own[figure] / ours.mutants.length);
  const { shared, disagreements } = compareReports(ours.report, theirs.report);
  const settled = settle(directory, disagreements);
  const once = await runOnce(directory, projects[name].runner, ours.report);
  const row = {
    Project: name,
    Mutants: `${ours.mutants.length} / ${theirCount}`,
    Wall: `${seconds(ours.wall)} / ${seconds(theirs.wall)}`,
    CPU: `${seconds(ours.cpu)} / ${seconds(theirs.cpu)}`,
    'Peak memory': `${megabytes(ours.megabytes)} / ${megabytes(theirs.megabytes)}`,
    'Wall gain': times(gain('wall')),
    'CPU gain': times(gain('cpu')),
    'Inside tests': seconds(ours.insideTests),
    'CPU of one run': seconds(once.cpu),
    'Gain of one run': times(gain('cpu', once)),
    'Verdicts agree': `${shared - disagreements.length} of ${shared}`,
    'Others settled for flipmut': `${settled} of ${disagreements.length}`,
  };
  console.error(Object.values(row).join(' | '));
  return { row, wall: gain('wall'), cpu: gain('cpu'), once: gain('cpu', once) };
}

export async function run(settings) {
  const results = [];
  for (const name of settings.names) results.push(await compare(name, settings));
  const mean = (figure) => times(geometricMean(results.map((result) => result[figure])));
  printTable('flipmut / StrykerJS. Gains are per mutant.', [
    ...results.map(({ row }) => row),
    {
      Project: 'Geometric mean',
      'Wall gain': mean('wall'),
      'CPU gain': mean('cpu'),
      'Gain of one run': mean('once'),
    },
  ]);
}
