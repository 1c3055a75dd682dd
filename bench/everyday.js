// A rerun and four shards, beside a plain run with warm caches.
import { prepare, runFlipmut, runPlain } from './flipmut.js';
import { printTable, seconds } from './print.js';
import { projects } from './projects.js';

const SHARDS = [1, 2, 3, 4];
const WARM = { keepCaches: true };

export async function run({ names, tarball }) {
  const rows = [];
  for (const name of names.filter((candidate) => projects[candidate].save)) {
    const { runner } = projects[name];
    const directory = prepare(name, tarball);
    const shards = [];
    for (const index of SHARDS)
      shards.push((await runFlipmut(directory, [`--shard=${index}/${SHARDS.length}`])).wall);
    const whole = await runFlipmut(directory, []);
    await runPlain(directory, runner, WARM);
    const plain = await runPlain(directory, runner, WARM);
    const rerun = await runFlipmut(directory, [], WARM);
    rows.push({
      Project: name,
      'Plain run': seconds(plain.wall),
      'First run': `${seconds(whole.wall)} (${whole.mutants.length} mutants)`,
      Rerun: seconds(rerun.wall),
      Shards: `${shards.map(seconds).join(', ')} (${Math.round(100 * (Math.max(...shards) / Math.min(...shards) - 1))}% apart)`,
    });
  }
  printTable('The everyday loop, on all sources', rows);
}
