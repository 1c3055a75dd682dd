// A rerun, a save in watch mode and four shards, each beside a plain run with warm caches.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { prepare, runFlipmut, runPlain } from './flipmut.js';
import { printTable, seconds } from './print.js';
import { projects } from './projects.js';

const SAVES = 5;
const SHARDS = [1, 2, 3, 4];
const WARM = { keepCaches: true };

/** The median time from a save to its verdicts. Each save changes one function anew. */
async function timeSaves(directory, { file, after }) {
  const source = path.join(directory, file);
  const original = fs.readFileSync(source, 'utf8');
  const child = spawn('node_modules/.bin/flipmut', ['--watch', '--concurrency=2'], {
    cwd: directory,
  });
  let output = '';
  child.stdout.on('data', (chunk) => (output += chunk));
  const waiting = async () => {
    for (output = ''; !output.includes('Waiting for a save');) await once(child.stdout, 'data');
  };
  const times = [];
  try {
    await waiting();
    for (let save = 0; save < SAVES; save++) {
      const started = performance.now();
      fs.writeFileSync(source, original.replace(after, `${after} void ${save};`));
      await waiting();
      times.push((performance.now() - started) / 1000);
    }
  } finally {
    child.kill('SIGINT');
    await once(child, 'close');
    fs.writeFileSync(source, original);
  }
  return {
    first: times[0],
    median: times.toSorted((a, b) => a - b)[SAVES >> 1],
    mutants: /Judging (\d+)/.exec(output)[1],
  };
}

export async function run({ names, tarball }) {
  const rows = [];
  for (const name of names.filter((candidate) => projects[candidate].save)) {
    const { runner, save } = projects[name];
    const directory = prepare(name, tarball);
    const shards = [];
    for (const index of SHARDS)
      shards.push((await runFlipmut(directory, [`--shard=${index}/${SHARDS.length}`])).wall);
    const whole = await runFlipmut(directory, []);
    await runPlain(directory, runner, WARM);
    const plain = await runPlain(directory, runner, WARM);
    const rerun = await runFlipmut(directory, [], WARM);
    const saves = await timeSaves(directory, save);
    rows.push({
      Project: name,
      'Plain run': seconds(plain.wall),
      'First run': `${seconds(whole.wall)} (${whole.mutants.length} mutants)`,
      Rerun: seconds(rerun.wall),
      'Save to verdicts': `${saves.median.toFixed(2)} s (${saves.mutants} mutants; first save ${saves.first.toFixed(2)} s)`,
      Shards: `${shards.map(seconds).join(', ')} (${Math.round(100 * (Math.max(...shards) / Math.min(...shards) - 1))}% apart)`,
    });
  }
  printTable('The everyday loop, on all sources', rows);
}
