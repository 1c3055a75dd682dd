// From a save in watch mode to its first verdict and to its last, beside a plain run with warm caches.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { prepare, runPlain } from './flipmut.js';
import { median } from './measure.js';
import { printTable, seconds } from './print.js';
import { projects } from './projects.js';

const SAVES = 5;
const WARM = { keepCaches: true };

/** Only a verdict for which tests had to run counts. */
const WATCHER = `
  import { run } from 'flipmut';
  const reporter = {
    onVerdict({ status, reused }) {
      if (status === 'Killed' && !reused) console.log('verdict');
    },
    onEnd: () => console.log('end'),
  };
  const stop = new AbortController();
  process.on('SIGINT', () => stop.abort());
  await run({ watch: true, concurrency: 2, reporter: [reporter], signal: stop.signal });`;

/** Each save changes one function anew. */
async function timeSaves(directory, { file, after }) {
  const source = path.join(directory, file);
  const original = fs.readFileSync(source, 'utf8');
  const script = path.join(directory, 'node_modules/watcher.mjs');
  fs.writeFileSync(script, WATCHER);
  fs.rmSync(path.join(directory, '.flipmut'), { recursive: true, force: true });
  const child = spawn(process.execPath, [script], {
    cwd: directory,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const closed = once(child, 'close');
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const secondsUntil = async (wanted, started) => {
    for (let line; line !== wanted;) {
      line = (await lines.next()).value;
      if (line === undefined) throw new Error(`Watch mode ended in ${directory}`);
    }
    return (performance.now() - started) / 1000;
  };
  const saves = [];
  try {
    await secondsUntil('end');
    for (let save = 0; save < SAVES; save++) {
      const started = performance.now();
      fs.writeFileSync(source, original.replace(after, `${after} void ${save};`));
      const first = await secondsUntil('verdict', started);
      saves.push({ first, all: await secondsUntil('end', started) });
    }
  } finally {
    child.kill('SIGINT');
    await closed;
    fs.writeFileSync(source, original);
  }
  return saves;
}

export async function run({ names, tarball }) {
  const rows = [];
  for (const name of names.filter((candidate) => projects[candidate].save)) {
    const { runner, save } = projects[name];
    const directory = prepare(name, tarball);
    await runPlain(directory, runner, WARM);
    const { wall: plain } = await runPlain(directory, runner, WARM);
    const saves = await timeSaves(directory, save);
    const share = (time) => `${time.toFixed(2)} s (${(time / plain).toFixed(2)})`;
    rows.push({
      Project: name,
      'Plain run': seconds(plain),
      'First verdict, first save': share(saves[0].first),
      'First verdict, median': share(median(saves.map(({ first }) => first))),
      'All verdicts, first save': share(saves[0].all),
      'All verdicts, median': share(median(saves.map(({ all }) => all))),
    });
  }
  printTable('A save in watch mode, with its share of a plain run', rows);
}
