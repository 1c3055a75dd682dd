// No mutant acts on the user's things, and each verdict is the one from the files as they are.
import { execSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createFolder, createProject, onEitherRunner } from '../support/project.js';
import { toolchains } from '../support/toolchains.js';
import { plantTree, stateOfTree, vandalize, vandalizeByPrograms } from '../support/vandal.js';

const BOOLEANS = '--operators=boolean-literal';

onEitherRunner((toolchain) => {
  test('tests that write run in a copy, where each mutant starts from the same files', async () => {
    const project = createProject(toolchain, {
      'data/count': '1',
      'assets/style': 'a{}',
      'site/photo': 'the only copy',
      'src/a.js': `import fs from 'node:fs';
        export const count = () => Number(fs.readFileSync('data/count', 'utf8'));
        export function add(step) { if (step > 0 || true) fs.writeFileSync('data/count', String(count() + step)); }
        export function build(clean = false, copy = true) {
          if (clean) fs.rmSync('site', { recursive: !0 });
          if (copy) fs.cpSync('assets', 'site', { recursive: !0 });
        }`,
      'count.test.js': `import { add, count } from './src/a.js';
        test('adds and takes away', () => { add(1); expect(count()).toBe(2); add(-1); expect(count()).toBe(1); });`,
      'build.test.js': `import fs from 'node:fs'; import { build } from './src/a.js';
        test('builds', () => { build(); expect(fs.existsSync('site/style')).toBe(true); });`,
    });
    const before = project.snapshot();
    const { verdicts, warnings } = await project.mutate([BOOLEANS, '--concurrency=2']);
    expect(verdicts).toEqual({
      'true → false': 'Killed',
      'false → true': 'Survived',
      'true → false #2': 'Killed',
    });
    expect(warnings).toEqual([expect.stringMatching(/disposable copy.*write into the project/)]);
    expect(project.snapshot()).toEqual(before);
  });

  test.each([
    ['a test', `import './generate.cjs';`, ''],
    ['the script', '', 'node generate.cjs && '],
  ])('%s may write into an installed package, which stays as it is', async (_who, first, step) => {
    const project = createProject(toolchain, {
      'package.json': JSON.stringify({ scripts: { test: step + toolchain.runner } }),
      'node_modules/client/index.js': 'exports.value = 1;',
      'generate.cjs': `require('fs').writeFileSync(require.resolve('client'), 'exports.value = 2;');`,
      'src/a.js': 'export const same = (value) => (true ? value : false);',
      'a.test.js': `${first} import { value } from 'client'; import { same } from './src/a.js';
        test('is generated', () => { expect(same(value)).toBe(2); });`,
    });
    const { verdicts } = await project.mutate([BOOLEANS]);
    expect(verdicts).toEqual({ 'true → false': 'Killed', 'false → true': 'NoCoverage' });
    expect(project.read('node_modules/client/index.js')).toBe('exports.value = 1;');
  });

  test('what the config writes as it loads goes to the copy', async () => {
    const { runner } = toolchain;
    const project = createProject(toolchain, {
      'jest.config.json': undefined,
      [`${runner}.config.mjs`]: `import fs from 'node:fs';
        await fs.promises.writeFile('routes.txt', 'new');
        export default ${runner === 'jest' ? '{}' : '{ test: { globals: true } }'};`,
      'routes.txt': 'old',
      'src/a.js': `exports.routes = () => true && require('fs').readFileSync('routes.txt', 'utf8');`,
      'a.test.js': `test('routes', () => { expect(require('./src/a.js').routes()).toBe('new'); });`,
    });
    const before = project.snapshot();
    const { verdicts, warnings } = await project.mutate([BOOLEANS]);
    expect(verdicts).toEqual({ 'true → false': 'Killed' });
    expect(warnings).toEqual([expect.stringMatching(/disposable copy.*config writes/)]);
    expect(project.snapshot()).toEqual(before);
  });

  test('a program acts on the copy and its repository, and is not pointed beyond them', async () => {
    const beyond = createFolder({ 'photo.txt': 'the only copy' });
    const project = createProject(toolchain, {
      'notes.txt': 'mine',
      '.gitignore': 'node_modules',
      'src/a.js': `import { execSync } from 'node:child_process';
        export function run(tags = false, removes = false, makes = true) {
          if (tags) execSync('git tag spoilt && rm notes.txt');
          if (removes) execSync('rm -r ${beyond}/*');
          if (makes) execSync('git log -1 --format=%s > made.txt');
        }`,
      'a.test.js': `import fs from 'node:fs'; import { run } from './src/a.js';
        test('makes', () => { run(); expect(fs.readFileSync('made.txt', 'utf8')).toBe('first\\n'); });`,
    });
    const git = (words) => execSync(`git ${words}`, { cwd: project.root, encoding: 'utf8' });
    git(
      'init -q && git add . && git -c user.name=a -c user.email=a@example.invalid commit -qm first',
    );
    const before = project.snapshot();
    const { mutants, verdicts } = await project.mutate([BOOLEANS]);
    expect(Object.values(verdicts)).toEqual(['Survived', 'Killed', 'Killed']);
    expect(mutants['false → true #2'].statusReason).toContain(path.basename(beyond));
    expect((await project.flipmut(['verify', '--all'])).stdout).toContain('3 of 3');
    expect([project.snapshot(), git('tag'), fs.readdirSync(beyond)]).toEqual([
      before,
      '',
      ['photo.txt'],
    ]);
  });

  test('a program that reads the sources for itself gets real edits', async () => {
    const project = createProject(toolchain, {
      'src/sum.js': 'globalThis.values = [true, false];',
      'a.test.js': `import { execSync } from 'node:child_process';
        test('bundles', () => {
          expect(execSync('(cat src/sum.js; echo "console.log(String(values[0]))") | node').toString()).toBe('true\\n');
        });`,
    });
    const { verdicts } = await project.mutate([BOOLEANS, '--mutate=src']);
    expect(verdicts).toEqual({ 'true → false': 'Killed', 'false → true': 'Survived' });
  });

  test('a child process and a thread report coverage to the test that started them', async () => {
    const script = (report) =>
      `const used = () => true, unused = () => false; ${report}(String(used()));`;
    const { mutants, tests, coverage } = await createProject(toolchain, {
      'src/cli.cjs': script('process.stdout.write'),
      'src/thread.cjs': script("require('node:worker_threads').parentPort.postMessage"),
      'a.test.js': `import { execFileSync, spawn } from 'node:child_process'; import { Worker } from 'node:worker_threads';
        test('spawns', () => { expect(execFileSync(process.execPath, ['src/cli.cjs']).toString()).toBe('true'); });
        test('passes a number', () => new Promise((resolve) => spawn('echo', [1]).on('close', resolve)));
        test('threads', async () => { expect(await new Promise((resolve) => new Worker('./src/thread.cjs').on('message', resolve))).toBe('true'); });`,
    }).mutate([BOOLEANS, '--mutate=src']);
    const namesOf = (ids = []) => ids.map((id) => tests[id].name).join();
    expect(
      Object.values(mutants).map((it) => [it.status, namesOf(it.coveredBy), namesOf(it.killedBy)]),
    ).toEqual([
      ['Killed', 'spawns', 'spawns'],
      ['NoCoverage', '', ''],
      ['Killed', 'threads', 'threads'],
      ['NoCoverage', '', ''],
    ]);
    expect(coverage.functions).toMatchObject({ covered: 2, total: 4 });
  });

  test('no value of a variable gets into a report or the store', async () => {
    const project = createProject(toolchain, {
      '.env': '\uFEFFURL="postgres://me:pass-in-a-file@db/app"\r\n',
      'src/a.js': `import fs from 'node:fs';
        export const shown = (hides = true) => hides ? '' : process.env.TOKEN + /me:(.*)@/.exec(fs.readFileSync('.env'))[1];`,
      'a.test.js': `import { shown } from './src/a.js'; test('hides', () => { if (shown()) throw new Error(shown()); });`,
    });
    const { output } = await project.flipmut([BOOLEANS], {
      env: { TOKEN: 'token-from-the-shell' },
    });
    expect(project.report().files['src/a.js'].mutants[0].statusReason).toMatch(/\$TOKEN/);
    const written = execSync('find .flipmut reports -type f -exec cat {} +', {
      cwd: project.root,
      maxBuffer: 1e8,
    });
    expect(output + written).not.toMatch(/from-the-shell|in-a-file/);
  });

  test('random calls and programs lose nothing of a tree that another process writes to, also after SIGKILL', async () => {
    const temp = createFolder();
    const project = createProject(toolchain, {});
    const tree = path.join(project.root, 'tree');
    project.write({
      '.flipmut/kept/1/notes.txt': 'from an earlier version',
      'src/a.js': `import fs from 'node:fs'; import { vandalize, vandalizeByPrograms } from '../vandal.js';
        import { execSync } from 'node:child_process';
        export async function run(seeds = [${Array(6).fill('false')}], stalls = false) {
          for (const [seed, isOn] of [...seeds, stalls].entries())
            for (const top of isOn ? [process.cwd() + '/tree', ${JSON.stringify(tree)}] : []) {
              await vandalize(fs, top, seed, 60);
              vandalizeByPrograms(execSync, top, seed, 8);
            }
          if (stalls && process.env.STALL) { fs.writeFileSync(process.env.STALL, ''); /(a+)+$/.test('a'.repeat(60) + '!'); }
        }`,
      'vandal.js': `export ${vandalize}\nexport ${vandalizeByPrograms}`,
      'a.test.js': `import { run } from './src/a.js'; test('runs', () => run(), 600_000);`,
    });
    plantTree(tree);
    const before = stateOfTree(tree);
    const rows = [];
    const addRow = () =>
      fs.appendFileSync(path.join(tree, 'c/rows'), `${rows.push(rows.length + 1)} `);
    const writer = setInterval(addRow, 20);
    onTestFinished(() => clearInterval(writer));

    const args = [BOOLEANS, '--mutate=src/a.js', '--timeout=600', '--force'];
    const stalled = path.join(temp, 'stalled');
    const env = { TMPDIR: temp };
    const running = project.flipmut([...args, '--concurrency=1'], {
      env: { ...env, STALL: stalled },
    });
    await vi.waitUntil(() => fs.existsSync(stalled), { timeout: 120_000 });
    running.child.kill('SIGKILL');
    await running;
    const leftovers = () => fs.readdirSync(temp).filter((name) => name.startsWith('flipmut-'));
    expect(leftovers()).not.toEqual([]);

    const { verdicts, warnings } = await project.mutate(args, { env });
    clearInterval(writer);
    expect(Object.values(verdicts)).toEqual(Array(7).fill('Survived'));
    expect(warnings).toContainEqual(expect.stringContaining('.flipmut/kept'));
    const { 'c/rows': _, ...after } = stateOfTree(tree);
    expect([after, leftovers()]).toEqual([before, []]);
    expect(project.read('tree/c/rows')).toBe(`${rows.join(' ')} `);
    expect(project.read('.flipmut/kept/1/notes.txt')).toBe('from an earlier version');
  });
});

test('a test command may write into an installed package, and suggest says why it cannot run', async () => {
  const project = createProject(toolchains.vitest4, {
    'node_modules/client/index.js': 'exports.value = 1;',
    'src/a.js': 'exports.isOn = () => true;',
    'check.js': `require('fs').writeFileSync(require.resolve('client'), 'exports.value = 2;');
      require('assert')(require('./src/a.js').isOn());`,
  });
  const args = ['--test-command=node check.js', '--mutate=src'];
  expect((await project.mutate([BOOLEANS, ...args])).verdicts).toEqual({
    'true → false': 'Killed',
  });
  expect(project.read('node_modules/client/index.js')).toBe('exports.value = 1;');
  expect((await project.flipmut(['suggest', ...args])).stderr).toMatch(
    /needs warm workers.* because \w/,
  );
});
