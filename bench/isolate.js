// Every verdict against that of `--isolate`, which starts a process for each run and takes no test alone.
import { mutating, prepare, runFlipmut } from './flipmut.js';
import { printTable, seconds } from './print.js';
import { projects } from './projects.js';

export async function run({ names, tarball, sample }) {
  const rows = [];
  for (const name of names) {
    const directory = prepare(name, tarball);
    const args = ['--operators=classic', ...mutating(projects[name].mutate)];
    const statuses = new Map(
      (await runFlipmut(directory, args)).mutants.map(({ id, status }) => [id, status]),
    );
    const some = sample ? [`--sample=${sample}`, '--seed=1'] : [];
    const isolated = await runFlipmut(directory, [
      ...args,
      ...some,
      '--isolate',
      '--spot-checks=0',
    ]);
    const judged = isolated.mutants.filter(({ status }) => !/Pending|Ignored/.test(status));
    const others = judged.filter(({ id, status }) => statuses.get(id) !== status);
    rows.push({
      Project: name,
      'Same status': `${judged.length - others.length} of ${judged.length}`,
      'CPU of --isolate': seconds(isolated.cpu),
      Others: others.map(({ id, status }) => `${id} ${statuses.get(id)} / ${status}`).join(', '),
    });
    console.error(Object.values(rows.at(-1)).join(' | '));
  }
  printTable('A usual run / --isolate', rows);
}
