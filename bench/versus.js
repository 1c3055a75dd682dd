// flipmut and StrykerJS in turn, on the same files.
import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { compareReports } from './agreement.js';
import { mutating, prepare, runFlipmut } from './flipmut.js';
import { installStryker, layOut } from './layout.js';
import { geometricMean, measure, sum } from './measure.js';
import { megabytes, printTable, seconds, times } from './print.js';
import { projects } from './projects.js';
import { runStryker } from './stryker.js';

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

/** Replays the run that has just ended, with its killers known. */
const runFloor = (directory, mutate) =>
  measure(directory, path.join(import.meta.dirname, 'floor.js'), [
    JSON.stringify({ operators: ['classic'], mutate, concurrency: 2 }),
  ]);

async function compare(name, { tarball, keepStryker }) {
  installStryker(layOut(name), projects[name].runner);
  const directory = prepare(name, tarball);
  const theirs = await runStryker(name, directory, { keepLast: keepStryker });
  const ours = await runFlipmut(directory, [
    '--operators=classic',
    ...mutating(projects[name].mutate),
  ]);
  const theirCount = sum(Object.values(theirs.report.files).map(({ mutants }) => mutants.length));
  const gain = (figure) => theirs[figure] / theirCount / (ours[figure] / ours.mutants.length);
  const { shared, disagreements } = compareReports(ours.report, theirs.report);
  const settled = settle(directory, disagreements);
  const floor = await runFloor(directory, projects[name].mutate);
  const row = {
    Project: name,
    Mutants: `${ours.mutants.length} / ${theirCount}`,
    Wall: `${seconds(ours.wall)} / ${seconds(theirs.wall)}`,
    CPU: `${seconds(ours.cpu)} / ${seconds(theirs.cpu)}`,
    'Peak memory': `${megabytes(ours.megabytes)} / ${megabytes(theirs.megabytes)}`,
    'Wall gain': times(gain('wall')),
    'CPU gain': times(gain('cpu')),
    'Inside tests': seconds(ours.insideTests),
    'CPU of the floor': seconds(floor.cpu),
    'Above the floor': times(ours.cpu / floor.cpu),
    'Verdicts agree': `${shared - disagreements.length} of ${shared}`,
    'Others settled for flipmut': `${settled} of ${disagreements.length}`,
  };
  console.error(Object.values(row).join(' | '));
  return { row, wall: gain('wall'), cpu: gain('cpu'), aboveFloor: ours.cpu / floor.cpu };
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
      'Above the floor': mean('aboveFloor'),
    },
  ]);
}
