// flipmut on Windows' own Node, under Wine. `npm run test:windows` prepares the folder and runs this.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { bin } from '../support/project.js';

const HOME = process.env.FLIPMUT_WINE;
const onWindows = (file) => `Z:${file.replaceAll('/', '\\')}`;
const AGE = 'exports.isAdult = (age) => age >= 18;\nexports.isSenior = (age) => age >= 65;\n';
const CHECK = `const { isAdult, isSenior } = require('./src/age.js');
  const check = () => require('node:assert').deepEqual([isAdult(18), isSenior(70)], [true, true]);`;

/** A project below the folder that holds the packages, with a space in its name. */
function createProject(script, files) {
  const root = fs.mkdtempSync(path.join(HOME, 'my project-'));
  onTestFinished(() => fs.rmSync(root, { recursive: true, force: true }));
  const write = (name, text) => {
    fs.mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    fs.writeFileSync(path.join(root, name), text);
  };
  const manifest = JSON.stringify({ scripts: { test: script } });
  for (const entry of Object.entries({ 'package.json': manifest, 'src/age.js': AGE, ...files }))
    write(...entry);
  const read = (name) => fs.readFileSync(path.join(root, name), 'utf8');
  const log = `${root}.log`;
  const output = () => fs.readFileSync(log, 'utf8');

  function start(...args) {
    // Node under Wine cannot write to a pipe of Linux's.
    const file = fs.openSync(log, 'w');
    const words = [path.join(import.meta.dirname, 'as-windows.cjs'), bin].map(onWindows);
    const env = {
      PATH: process.env.PATH,
      HOME: process.env.HOME,
      WINEPREFIX: path.join(HOME, 'prefix'),
      WINEDEBUG: '-all',
      NO_COLOR: '1',
    };
    const child = spawn(
      'wine',
      [path.join(HOME, 'node/node.exe'), ...words, '--operators=comparison-boundary', ...args],
      {
        cwd: root,
        env,
        stdio: ['ignore', file, file],
      },
    );
    fs.closeSync(file);
    onTestFinished(() => (child.kill(), fs.rmSync(log, { force: true })));
    return child;
  }
  async function statuses(...args) {
    const [code] = await once(start(...args), 'exit');
    expect(code, output()).toBe(0);
    const { files: judged } = JSON.parse(read('reports/flipmut/mutation.json'));
    return judged['src/age.js'].mutants.map(({ status }) => status);
  }
  return { root, write, read, output, start, statuses };
}

test('Vitest runs warm, with what the script sets', async () => {
  const project = createProject('set LIMIT=18&& vitest run', {
    'src/age.js': AGE.replaceAll('exports.', 'export const '),
    'age.test.js': `import { expect, test } from 'vitest';
      import { isAdult, isSenior } from './src/age.js';
      test('ages', () => expect([isAdult(Number(process.env.LIMIT)), isSenior(70)]).toEqual([true, true]));`,
  });
  expect(await project.statuses()).toEqual(['Killed', 'Survived']);
  expect(project.output()).not.toMatch(/plain runs|reruns|run of the script/i);
});

test('Jest runs warm, in a copy when its tests write', async () => {
  const project = createProject('jest', {
    'jest.config.json': '{ "transform": {} }',
    'data.txt': 'mine',
    'age.test.js': `${CHECK} test('ages', () => { require('node:fs').writeFileSync('data.txt', 'theirs'); check(); });`,
  });
  expect(await project.statuses()).toEqual(['Killed', 'Survived']);
  expect(project.read('data.txt')).toBe('mine');
  expect(project.output()).not.toMatch(/plain runs|reruns/i);
});

test('a plain command keeps its quotes and the Path, and ends whole when it hangs', async () => {
  const project = createProject(undefined, {
    'my check.js': `${CHECK} require('node:assert').equal(process.argv[2], 'a "b"');
      if (!isAdult(18)) setInterval(() => {}, 1000);`,
  });
  const command = String.raw`--test-command=node "my check.js" "a \"b\""`;
  expect(await project.statuses(command, '--mutate=src/age.js:1', '--timeout=1')).toEqual([
    'Timeout',
  ]);
  const commandLines = fs.readdirSync('/proc').flatMap((id) => {
    try {
      return fs.readFileSync(`/proc/${id}/cmdline`, 'utf8');
    } catch {
      return []; // The entry is no process, or has just ended.
    }
  });
  expect(commandLines.filter((line) => line.includes('my check.js'))).toEqual([]);
});

test('watch judges a save', async () => {
  const project = createProject('jest', {
    'jest.config.json': '{ "transform": {} }',
    'age.test.js': `${CHECK} test('ages', check);`,
    // Wine passes no Ctrl-C on, so the run ends itself on a sign.
    'flipmut.config.cjs': `setInterval(() => require('node:fs').existsSync(__dirname + '.stop') && process.emit('SIGINT', 'SIGINT'), 200).unref();
      module.exports = {};`,
  });
  const ended = once(project.start('--watch'), 'exit');
  const waiting = { timeout: 120_000, interval: 250 };
  try {
    await expect.poll(project.output, waiting).toMatch(/Watching|Waiting/);
    project.write('src/age.js', AGE.replace('>= 65', '>= 66'));
    await expect.poll(project.output, waiting).toContain('age > 66');
  } finally {
    fs.writeFileSync(`${project.root}.stop`, '');
    await ended;
    fs.rmSync(`${project.root}.stop`);
  }
});
