// One small file, from start to report, against one plain run of the whole suite.
import { mutating, prepare, runFlipmut, runPlain } from './flipmut.js';
import { printTable, seconds } from './print.js';
import { projects } from './projects.js';

export async function run({ names, tarball }) {
  const rows = [];
  for (const name of names.filter((candidate) => projects[candidate].smallFile)) {
    const { smallFile, runner } = projects[name];
    const directory = prepare(name, tarball);
    const { wall, mutants } = await runFlipmut(directory, mutating([smallFile]));
    const plain = await runPlain(directory, runner);
    rows.push({
      Project: name,
      Mutants: mutants.length,
      flipmut: seconds(wall),
      'One plain run': seconds(plain.wall),
    });
  }
  printTable('One small file', rows);
}
