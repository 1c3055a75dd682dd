// Each fault costs at most its own mutant, and none reaches the user's files or outlives the run.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { createProject, onEitherRunner, onEveryVersion } from '../support/project.js';

/** Three mutants, of which the middle one runs `fault`. */
const around = (fault, imports = '') => ({
  'src/a.js': `${imports}\nexport function run() { const kept = [true]; if (false) { ${fault} } kept.push(true); return kept[0]; }`,
  'a.test.js': `import { run } from './src/a.js'; test('runs', async () => { expect(await run()).toBe(true); }, 600_000);`,
});
const BOOLEANS = '--operators=boolean-literal';

function isAlive(pid) {
  try {
    return !/^\d+ \(.*\) Z/.test(fs.readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

onEveryVersion((toolchain) => {
  test('a mutant that ends its worker fails the real command too', async () => {
    const project = createProject(toolchain, around("process.kill(process.pid, 'SIGKILL');"));
    const { verdicts } = await project.mutate([BOOLEANS]);
    expect(Object.values(verdicts)).toEqual(['Killed', 'Killed', 'Survived']);
  });
});

onEitherRunner((toolchain) => {
  const statusesOf = async (files, args = [], options = {}) =>
    Object.values(
      (await createProject(toolchain, files).mutate([BOOLEANS, ...args], options)).verdicts,
    );

  test('a failure in one file outranks a hang in another, whichever comes first', async () => {
    const checks = (hangs, fails) => `import { a, b } from './src/a.js';
      test('waits', () => { while (!${hangs}()); });
      ${fails ? `test('checks', () => { expect(${fails}()).toBe(true); });` : ''}`;
    const files = {
      'src/a.js': 'export const a = () => true;\nexport const b = () => true;',
      'a.test.js': checks('a', 'b'),
      'b.test.js': checks('b', 'a'),
      'c.test.js': checks('a'),
    };
    expect(await statusesOf(files, ['--timeout=6'])).toEqual(['Killed', 'Killed']);
  });

  test.each([
    ['process.exit', 'process.exit(1);', 'Killed'],
    [
      'a flood of output',
      "for (let i = 0; i < 2e4; i++) { console.log('x'.repeat(999)); process.stderr.write('y'.repeat(999)); }",
      'Survived',
    ],
    [
      'an endless chain of promises',
      'return (async function again() { await 0; return again(); })();',
      'Timeout',
    ],
    [
      'an endless chain of timers',
      'return new Promise(() => { setInterval(() => {}, 50); });',
      'Timeout',
    ],
    [
      'a broken built-in',
      "Array.prototype.map = JSON.stringify = undefined; throw new Error('broken');",
      expect.stringMatching(/Killed|Timeout/),
    ],
  ])('%s', async (_name, fault, status) => {
    expect(await statusesOf(around(fault), ['--timeout=4'])).toEqual([
      'Killed',
      status,
      'Survived',
    ]);
  });

  test('a runaway regular expression', async () => {
    expect(
      await statusesOf(around("/(a+)+$/.test('a'.repeat(60) + '!');"), ['--timeout=2']),
    ).toEqual(['Killed', 'Timeout', 'Survived']);
  });

  test('an endless loop in a file that is not mutated is caught by fuel, not the clock', async () => {
    const project = createProject(toolchain, {
      ...around('spin();', "import { spin } from './spin.js';"),
      'src/spin.js': 'export function spin() { for (;;); }',
    });
    const { mutants } = await project.mutate([BOOLEANS, '--mutate=src/a.js']);
    expect(mutants['false → true']).toMatchObject({
      status: 'Timeout',
      statusReason: expect.stringContaining('runs on and on'),
    });
  });

  test('heap exhaustion', async () => {
    const files = around(
      'Array.from({ length: 1e4 }, Array.prototype.fill.call.bind(Array.from, Array, { length: 1e6 }, Math.random));',
    );
    expect(
      await statusesOf(files, [], { env: { NODE_OPTIONS: '--max-old-space-size=200' } }),
    ).toEqual(['Killed', 'Killed', 'Survived']);
  });

  test.each([
    ['a worker that is killed from outside', "process.kill(process.pid, 'SIGKILL');"],
    [
      'a machine that stalls',
      'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 60_000);',
    ],
  ])('%s once changes no verdict', async (_name, accident) => {
    const project = createProject(toolchain, {});
    const flag = JSON.stringify(path.join(project.root, 'node_modules/.cache/happened'));
    fs.mkdirSync(path.join(project.root, 'node_modules/.cache'));
    project.write(
      around(
        `if (!fs.existsSync(${flag})) { fs.writeFileSync(${flag}, ''); ${accident} }`,
        "import fs from 'node:fs';",
      ),
    );
    expect(Object.values((await project.mutate([BOOLEANS, '--timeout=3'])).verdicts)).toEqual([
      'Killed',
      'Survived',
      'Survived',
    ]);
    expect(project.has('node_modules/.cache/happened')).toBe(true);
  });

  test('workers are replaced as they grow', async () => {
    const { verdicts, profile } = await createProject(toolchain, {
      'src/a.js': `export const words = () => [${Array(40).fill('"w"')}];`,
      'a.test.js': `import { createHook } from 'node:async_hooks'; import { words } from './src/a.js';
        test('hoards', () => { const hoard = Buffer.alloc(20e6, 1); createHook({ destroy: () => hoard }).enable(); expect(words()[0]).toBe('w'); });`,
    }).mutate(['--operators=string-literal', '--concurrency=1']);
    expect(Object.values(verdicts)).toEqual(['Killed', ...Array(39).fill('Survived')]);
    expect(profile.workerStarts.count).toBeGreaterThan(1);
  });

  test("a mutant cannot damage the user's files, in a run or in verify", async () => {
    const project = createProject(toolchain, {
      'notes.txt': 'precious',
      'src/a.js': `import fs from 'node:fs'; import { join } from 'node:path';
        export function save(name, text) { fs.writeFileSync(join("out", name), text); }
        export const clean = (root, options) => fs.promises.rm(join(root, "cache"), options);`,
      'a.test.js': `import fs from 'node:fs'; import { save, clean } from './src/a.js';
        test('saves', () => { save('new.txt', 'x'); save('notes.txt', 'x'); });
        test('cleans', async () => { fs.mkdirSync('cache', { recursive: true }); await clean(process.cwd(), { recursive: true }).catch(() => {}); });
        afterAll(() => fs.rmSync('cache', { recursive: true, force: true }));`,
      'out/new.txt': 'x',
      'out/notes.txt': 'x',
    });
    const before = project.snapshot();
    const { mutants } = await project.mutate(['--operators=string-literal']);
    expect(mutants).toMatchObject({
      '"out" → ""': { status: 'Survived' },
      '"cache" → ""': { status: 'Survived', statusReason: "flipmut's guard refused access to ." },
    });
    expect(project.snapshot()).toEqual(before);
    expect(await project.flipmut(['verify', '--all'])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('2 of 2'),
    });
    expect(project.snapshot()).toEqual(before);
  });

  /** Starts a run whose second mutant spins where no fuel can reach, and waits until it does. */
  async function startSpinning() {
    const project = createProject(toolchain, {});
    const pidFile = path.join(project.root, 'node_modules/.cache/pid');
    fs.mkdirSync(path.dirname(pidFile));
    project.write(
      around(
        `fs.writeFileSync(${JSON.stringify(pidFile)}, String(process.pid)); /(a+)+$/.test('a'.repeat(60) + '!');`,
        "import fs from 'node:fs';",
      ),
    );
    const running = project.flipmut([BOOLEANS, '--concurrency=1', '--timeout=600']);
    const pid = await vi.waitUntil(
      () => fs.existsSync(pidFile) && Number(fs.readFileSync(pidFile, 'utf8')),
      { timeout: 120_000 },
    );
    return { project, running, pid };
  }

  test('Ctrl-C keeps the finished verdicts', async () => {
    const { project, running, pid } = await startSpinning();
    running.child.kill('SIGINT');
    expect(await running).toMatchObject({
      code: 130,
      stdout: expect.stringContaining('Interrupted, with 2 mutants not judged'),
    });
    expect(project.report().files['src/a.js'].mutants.map(({ status }) => status)).toEqual([
      'Killed',
      'Pending',
      'Pending',
    ]);
    await expect.poll(() => isAlive(pid), { timeout: 60_000 }).toBe(false);
  });

  test.runIf(process.platform === 'linux')(
    'no worker outlives a main process that is killed',
    async () => {
      const { running, pid } = await startSpinning();
      expect(isAlive(pid)).toBe(true);
      running.child.kill('SIGKILL');
      await expect.poll(() => isAlive(pid), { timeout: 60_000 }).toBe(false);
    },
  );

  test('a source that is edited during the run keeps the edit and loses its verdicts', async () => {
    const { project, running } = await startSpinning();
    project.write({ 'src/a.js': '// being rewritten' });
    running.child.kill('SIGINT');
    expect((await running).stdout).toContain('src/a.js changed on disk during the run');
    expect(project.report().files['src/a.js'].mutants.map(({ status }) => status)).toEqual(
      Array(3).fill('Pending'),
    );
    expect(project.read('src/a.js')).toBe('// being rewritten');
  });
});
