import { spawn } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { globSync } from 'tinyglobby';
import { beforeEach, describe, expect, onTestFinished } from 'vitest';
import { Lines } from '../../src/analysis/text.ts';
import { toolchains } from './toolchains.js';

export const repository = path.resolve(import.meta.dirname, '../..');
/** Another build can stand in, to show that a test finds that build's fault. */
export const bin = process.env.FLIPMUT_BIN ?? path.join(repository, 'dist/src/cli/bin.js');

const { vitest4, jest30 } = toolchains;

/** Moves on each week, so that every scenario meets every version. Set it to repeat a run. */
const ROTATION = Number(process.env.FLIPMUT_ROTATION ?? Math.floor(Date.now() / (7 * 86_400_000)));

/** The toolchains take turns at the scenarios, unless the whole matrix is asked for. */
function describeInTurn(chosen, define) {
  const able = chosen.filter(({ canRun }) => canRun);
  for (const toolchain of chosen)
    describe.runIf(toolchain.canRun)(toolchain.title, () => {
      beforeEach(({ task, skip }) => {
        const at = task.suite.tasks.indexOf(task);
        const turn = able.at(-1 - ((at + ROTATION) % able.length));
        const first = task.file.tasks.indexOf(task.suite) - chosen.indexOf(toolchain);
        // A condition or a name filter may leave the scenario out where it is due.
        const twin = task.file.tasks[first + chosen.indexOf(turn)].tasks[at];
        const runsThere = twin !== undefined && twin !== task && twin.mode !== 'skip';
        skip(
          runsThere && !process.env.FLIPMUT_WHOLE_MATRIX,
          `runs on ${turn.title} in rotation ${ROTATION}`,
        );
      });
      define(toolchain);
    });
}
/** The supported major versions of each runner, for what depends on a runner's insides. */
export function onEveryVersion(define, only) {
  for (const name of only ? [only] : ['vitest', 'jest'])
    describeInTurn(
      Object.values(toolchains).filter(({ runner }) => runner === name),
      define,
    );
}
export function onBothRunners(define) {
  for (const toolchain of [vitest4, jest30]) describe(toolchain.title, () => define(toolchain));
}
/** For what the engine does alike on top of either runner. */
export const onEitherRunner = (define) => describeInTurn([jest30, vitest4], define);

/** One small config that means the same to both runners. */
function configFor({ runner }, { dom, setup, ...own }) {
  if (runner === 'vitest') {
    const test = { globals: true, environment: dom && 'jsdom', setupFiles: setup, ...own.vitest };
    return { 'vitest.config.mjs': `export default ${JSON.stringify({ test })};\n` };
  }
  const config = {
    transform: {
      '\\.js$': ['babel-jest', { plugins: ['@babel/plugin-transform-modules-commonjs'] }],
    },
    prettierPath: null,
    testEnvironment: dom && 'jsdom',
    setupFilesAfterEnv: setup && [`<rootDir>/${setup}`],
    ...own.jest,
  };
  return { 'jest.config.json': JSON.stringify(config) };
}

function linkPackages(root, { folder }) {
  const installed = path.join(folder, 'node_modules');
  fs.mkdirSync(path.join(root, 'node_modules/.bin'), { recursive: true });
  for (const name of fs.readdirSync(installed).filter((entry) => !entry.startsWith('.'))) {
    fs.symlinkSync(path.join(installed, name), path.join(root, 'node_modules', name));
  }
  fs.symlinkSync(repository, path.join(root, 'node_modules/flipmut'));
  fs.symlinkSync('../vitest/vitest.mjs', path.join(root, 'node_modules/.bin/vitest'));
  fs.symlinkSync('../jest/bin/jest.js', path.join(root, 'node_modules/.bin/jest'));
}

/** What the outer Vitest and CI put in the environment must not steer the inner runner. */
function cleanEnvironment(extra) {
  const entries = Object.entries(process.env).filter(
    ([name]) => !/^(?:VITEST|CI$|TEST$|NODE_ENV$|MODE$|GITHUB_|GH_|FORCE_|npm_)/.test(name),
  );
  return { ...Object.fromEntries(entries), NO_COLOR: '1', ...extra };
}

export function start(command, args, { cwd, env } = {}) {
  const child = spawn(command, args, { cwd, env: cleanEnvironment(env) });
  const result = { stdout: '', stderr: '', output: '' };
  for (const stream of ['stdout', 'stderr']) {
    child[stream].on('data', (chunk) => {
      result[stream] += chunk;
      result.output += chunk;
    });
  }
  const finished = new Promise((resolve) =>
    child.on('close', (code, signal) => resolve({ ...result, code, signal })),
  );
  return Object.assign(finished, { child });
}

class Project {
  constructor(root, toolchain) {
    this.root = root;
    this.toolchain = toolchain;
  }

  /** `$mock` in a file stands for the runner's own `vi` or `jest`. Undefined removes the file. */
  write(files) {
    for (const [name, text] of Object.entries(files)) {
      const file = path.join(this.root, name);
      fs.mkdirSync(path.dirname(file), { recursive: true });
      if (text === undefined) fs.rmSync(file, { force: true });
      else
        fs.writeFileSync(
          file,
          text.replaceAll('$mock', this.toolchain.runner === 'jest' ? 'jest' : 'vi'),
        );
    }
  }

  read(name) {
    return fs.readFileSync(path.join(this.root, name), 'utf8');
  }

  has(name) {
    return fs.existsSync(path.join(this.root, name));
  }

  /** Every file of the user's, with its text. */
  snapshot() {
    const names = globSync('**', {
      cwd: this.root,
      dot: true,
      ignore: ['node_modules', 'reports', '.flipmut'],
    });
    return Object.fromEntries(names.map((name) => [name, this.read(name)]));
  }

  flipmut(args = [], options = {}) {
    return start(process.execPath, [bin, ...args], { cwd: this.root, ...options });
  }

  /** The runner's own command, as `npx` would find it. */
  runner(args = [], options = {}) {
    const command = path.join(this.root, 'node_modules/.bin', this.toolchain.runner);
    return start(process.execPath, [command, ...args], { cwd: this.root, ...options });
  }

  report() {
    return JSON.parse(this.read('reports/flipmut/mutation.json'));
  }

  /** Runs flipmut, which must succeed. `verdicts` maps "original → replacement" to its status. */
  async mutate(args = [], options = {}) {
    const { code, stdout, output } = await this.flipmut(['--json', ...args], options);
    expect(code, output).toBe(0);
    const result = JSON.parse(stdout);
    const mutants = labelled(result.files);
    const verdicts = Object.fromEntries(
      Object.entries(mutants).map(([label, { status }]) => [label, status]),
    );
    return { ...result, mutants, verdicts };
  }
}

function labelled(files) {
  const mutants = {};
  for (const { source, mutants: own } of files) {
    const lines = new Lines(source);
    for (const mutant of own) {
      const { start: from, end: to } = mutant.location;
      const label =
        `${source.slice(lines.offsetAt(from), lines.offsetAt(to))} → ${mutant.replacement}`.replace(
          /\s+/g,
          ' ',
        );
      let unique = label;
      for (let count = 2; unique in mutants; count++) unique = `${label} #${count}`;
      mutants[unique] = mutant;
    }
  }
  return mutants;
}

/** Turns a map of file names and texts into a folder that is removed after the test. */
export function createFolder(files = {}) {
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'flipmut-test-')));
  onTestFinished(() => fs.rmSync(root, { recursive: true, force: true }));
  new Project(root, vitest4).write(files);
  return root;
}

/** A real project on the toolchain's runner. */
export function createProject(toolchain, files, config = {}) {
  const root = createFolder();
  linkPackages(root, toolchain);
  const project = new Project(root, toolchain);
  const manifest = { name: 'example', devDependencies: { [toolchain.runner]: '*' } };
  project.write({
    'package.json': `${JSON.stringify(manifest, undefined, 2)}\n`,
    ...configFor(toolchain, config),
    ...files,
  });
  return project;
}

/** The smallest project that has a killed, a surviving and an uncovered mutant. */
export const ageCheck = {
  'src/age.js':
    'export const isAdult = (age) => age >= 18;\nexport const isChild = (age) => age < 13;\n',
  'age.test.js': `import { isAdult } from './src/age.js';
    test('an adult', () => { expect(isAdult(30)).toBe(true); });
    test('a minor', () => { expect(isAdult(5)).toBe(false); });`,
};
