// This checkout and other commits in turn, on the same work and with the default checks on.
import { mutating, prepare, runFlipmut } from './flipmut.js';
import { packCommit } from './layout.js';
import { geometricMean, median } from './measure.js';
import { megabytes, printTable, seconds } from './print.js';
import { projects } from './projects.js';

const statusesOf = ({ mutants }) => new Map(mutants.map(({ id, status }) => [id, status]));
const ratio = (value) => value.toFixed(2);

function agreement(now, then) {
  const shared = [...now.keys()].filter((id) => ![undefined, 'Pending'].includes(then.get(id)));
  return `${shared.filter((id) => now.get(id) === then.get(id)).length} of ${shared.length}`;
}

export async function run({ names, tarball, against, sample, rounds }) {
  const builds = [tarball, ...against.map((it) => (it.endsWith('.tgz') ? it : packCommit(it)))];
  const rows = [];
  const ratios = [];
  for (const name of names) {
    const args = ['--operators=classic', ...mutating(projects[name].mutate)];
    if (sample) args.push(`--sample=${sample}`, '--seed=1');
    const runs = builds.map(() => []);
    for (let round = 0; round < rounds; round++)
      for (const [index, build] of builds.entries())
        runs[index].push(await runFlipmut(prepare(name, build), args));
    const [cpu, memory] = ['cpu', 'megabytes'].map((figure) =>
      runs.map((own) => median(own.map((each) => each[figure]))),
    );
    const [now, ...others] = runs.map(([first]) => statusesOf(first));
    const own = cpu.slice(1).map((other) => cpu[0] / other);
    ratios.push(own);
    rows.push({
      Project: name,
      CPU: cpu.map(seconds).join(' / '),
      Ratio: own.map(ratio).join(' / '),
      'Peak memory': memory.map(megabytes).join(' / '),
      'Same status': others.map((then) => agreement(now, then)).join(' / '),
    });
    console.error(Object.values(rows.at(-1)).join(' | '));
  }
  const means = against.map((_, index) => geometricMean(ratios.map((own) => own[index])));
  rows.push({ Project: 'Geometric mean', Ratio: means.map(ratio).join(' / ') });
  printTable(['This checkout', ...against].join(' / '), rows);
}
