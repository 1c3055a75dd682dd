// A whole large project instrumented, and a seeded sample of it judged.
import { mutating, prepare, runFlipmut } from './flipmut.js';
import { megabytes, printTable, seconds } from './print.js';
import { projects } from './projects.js';

const SAMPLE = 1000;

export async function run({ names, tarball }) {
  const rows = [];
  for (const name of names.filter((candidate) => projects[candidate].allSources)) {
    const args = [...mutating(projects[name].allSources), `--sample=${SAMPLE}`, '--seed=1'];
    const figures = await runFlipmut(prepare(name, tarball), args);
    rows.push({
      Project: name,
      Instrumented: figures.mutants.length,
      Judged: figures.mutants.filter(({ status }) => !/Pending|Ignored|RuntimeError/.test(status))
        .length,
      Wall: seconds(figures.wall),
      CPU: seconds(figures.cpu),
      'Peak memory': megabytes(figures.megabytes),
    });
  }
  printTable(`A sample of ${SAMPLE}`, rows);
}
