// A repeated --since on one line, in a generated project of 10 test files and of 1,000.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { prepare, runFlipmut } from './flipmut.js';
import { workspace } from './layout.js';
import { median } from './measure.js';
import { printTable, times } from './print.js';
import { projects } from './projects.js';

const SIZES = [10, 1000];
const REPEATS = 5;

const sourceWith = (factor) =>
  `export function f(a, b) {\n  if (a > b) return a - b;\n  return a + b * ${factor};\n}\n`;

/** Each test file has a module of its own, and the configuration of a real project. */
function generate(model, testFiles) {
  const directory = path.join(workspace, 'small-change');
  fs.rmSync(directory, { recursive: true, force: true });
  fs.mkdirSync(path.join(directory, 'src/__tests__'), { recursive: true });
  fs.symlinkSync(path.join(model.directory, 'node_modules'), path.join(directory, 'node_modules'));
  const write = (name, text) => fs.writeFileSync(path.join(directory, name), text);
  write('package.json', JSON.stringify({ scripts: { test: model.runner } }));
  write('.gitignore', 'node_modules\nreports\n');
  for (const [name, text] of Object.entries(model.write)) write(name, text);
  for (let index = 0; index < testFiles; index++) {
    write(`src/m${index}.js`, sourceWith(1));
    write(
      `src/__tests__/m${index}.js`,
      `import { f } from '../m${index}.js';\ntest('f', () => expect([f(3, 1), f(1, 0), f(0, 0)]).toEqual([2, 1, 0]));\n`,
    );
  }
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=a', '-c', 'user.email=a@example.com', ...args], {
      cwd: directory,
    });
  git('init', '--quiet');
  git('add', '.');
  git('commit', '--quiet', '--message=a');
  return { directory, change: (factor) => write('src/m0.js', sourceWith(factor)) };
}

/** CPU seconds. Only the first run has cold caches. */
async function timeChanges(model, testFiles) {
  const { directory, change } = generate(model, testFiles);
  const time = async (keepCaches) =>
    (await runFlipmut(directory, ['--since=HEAD'], { keepCaches })).cpu;
  change(2);
  const first = await time(false);
  const [repeated, unchanged] = [[], []];
  for (let repeat = 0; repeat < REPEATS; repeat++) {
    change(repeat + 3);
    repeated.push(await time(true));
    unchanged.push(await time(true));
  }
  return { first, repeated: median(repeated), unchanged: median(unchanged) };
}

export async function run({ names, tarball }) {
  const rows = [];
  for (const name of names.filter((candidate) => projects[candidate].save)) {
    const model = { ...projects[name], directory: prepare(name, tarball) };
    const [small, large] = [await timeChanges(model, SIZES[0]), await timeChanges(model, SIZES[1])];
    const both = (key) =>
      `${small[key].toFixed(1)} / ${large[key].toFixed(1)} s, ${times(large[key] / small[key])}`;
    rows.push({
      Runner: model.runner,
      'First run': both('first'),
      'After another edit': both('repeated'),
      'With no further edit': both('unchanged'),
    });
    console.error(Object.values(rows.at(-1)).join(' | '));
  }
  printTable(`CPU time of --since on one line, with ${SIZES.join(' / ')} test files`, rows);
}
