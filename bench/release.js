// This checkout and another commit in turn, on the same work and with the default checks on.
import { mutating, prepare, runFlipmut } from './flipmut.js';
import { packCommit } from './layout.js';
import { geometricMean, median } from './measure.js';
import { megabytes, printTable, seconds } from './print.js';
import { projects } from './projects.js';

const statusesOf = ({ mutants }) => new Map(mutants.map(({ id, status }) => [id, status]));
const ratio = (value) => value.toFixed(2);

export async function run({ names, tarball, against, sample, rounds }) {
  const builds = [tarball, against.endsWith('.tgz') ? against : packCommit(against)];
  const rows = [];
  const ratios = [];
  for (const name of names) {
    const args = ['--operators=classic', ...mutating(projects[name].mutate)];
    if (sample) args.push(`--sample=${sample}`, '--seed=1');
    const runs = [[], []];
    for (let round = 0; round < rounds; round++)
      for (const [index, build] of builds.entries())
        runs[index].push(await runFlipmut(prepare(name, build), args));
    const [cpu, memory] = ['cpu', 'megabytes'].map((figure) =>
      runs.map((own) => median(own.map((each) => each[figure]))),
    );
    const [now, then] = runs.map(([first]) => statusesOf(first));
    const shared = [...now.keys()].filter((id) => ![undefined, 'Pending'].includes(then.get(id)));
    ratios.push(cpu[0] / cpu[1]);
    rows.push({
      Project: name,
      CPU: cpu.map(seconds).join(' / '),
      Ratio: ratio(cpu[0] / cpu[1]),
      'Peak memory': memory.map(megabytes).join(' / '),
      'Same status': `${shared.filter((id) => now.get(id) === then.get(id)).length} of ${shared.length}`,
    });
    console.error(Object.values(rows.at(-1)).join(' | '));
  }
  rows.push({ Project: 'Geometric mean', Ratio: ratio(geometricMean(ratios)) });
  printTable(`This checkout / ${against}`, rows);
}
