// State that lies outside the project's modules: in files, ports, servers and timers.
import http from 'node:http';
import { isBuiltin } from 'node:module';
import { expect, onTestFinished, test } from 'vitest';
import { createProject, onEitherRunner } from '../support/project.js';

async function listening(server) {
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  return server.address().port;
}

/** Keeps a set of names, and refuses one that it has. */
async function startNameServer() {
  const names = new Set();
  const server = http.createServer(({ url }, response) => {
    const [, action, name] = url.split('/');
    if (action === 'add' && names.has(name)) response.statusCode = 409;
    else if (action === 'add') names.add(name);
    else if (action === 'remove') names.delete(name);
    else if (action === 'clear') names.clear();
    response.end();
  });
  onTestFinished(() => void server.close());
  return { names, url: `http://127.0.0.1:${await listening(server)}` };
}

onEitherRunner((toolchain) => {
  test('skipped waits pass no hidden timer, and a source that is read as a file has the edit', async () => {
    const { verdicts } = await createProject(toolchain, {
      'src/later.js': `import { scheduler, setInterval, setTimeout } from 'node:timers/promises';
        export function later(job, { a, b, c }) {
          setTimeout(30, undefined, { ref: false }).then(() => a && job());
          setInterval(30, undefined, { ref: false }).next().then(() => b && job());
          scheduler.wait(30, { ref: false }).then(() => c && job());
        }`,
      'src/script.js': 'function either(x, y) { return x || y; }\nvar unused = 1 && 2;',
      'later.test.js': `import { later } from './src/later.js';
        test('does nothing', async () => {
          const job = $mock.fn();
          later(job, {});
          await new Promise((resolve) => setTimeout(resolve, 200));
          expect(job).not.toHaveBeenCalled();
        });`,
      'script.test.js': `import fs from 'node:fs';
        test('runs the text', async () => {
          const text = await fs.promises.readFile('src/script.js', 'utf8');
          expect(new Function(text + '; return either(0, 1)')()).toBe(1);
        });`,
    }).mutate(['--operators=logical-operator']);
    expect(Object.values(verdicts)).toEqual(['Killed', 'Killed', 'Killed', 'Killed', 'Survived']);
  });

  test('test files on one fixed port take turns, even if they leave it open', async () => {
    const probe = http.createServer();
    const port = await listening(probe);
    await new Promise((resolve) => probe.close(resolve));
    const testFile = (name) => `import net from 'node:net'; import { ${name} } from './src/a.js';
      beforeAll(() => new Promise((resolve, reject) => net.createServer().unref().on('error', reject).listen(${port}, '127.0.0.1', resolve)));
      test('${name}', () => { expect(${name}()[0]).toBe(true); });`;
    const { verdicts, profile } = await createProject(toolchain, {
      'src/a.js': 'export const a = () => [true, false];\nexport const b = () => [true, false];',
      'a.test.js': testFile('a'),
      'b.test.js': testFile('b'),
    }).mutate(['--operators=boolean-literal', '--concurrency=2']);
    expect(Object.values(verdicts)).toEqual(['Killed', 'Survived', 'Killed', 'Survived']);
    expect(profile.freshFiles).toEqual([]);
  });

  test('a server that a mutant spoils gives no verdict, until --reset restores it', async () => {
    const { names, url } = await startNameServer();
    const project = createProject(toolchain, {
      'src/names.js': `export const removal = () => 'remove';\nexport const greeting = () => 'hello';`,
      'clear.mjs': `await fetch('${url}/clear');`,
      'a.test.js': `import { greeting, removal } from './src/names.js';
        test('adds and removes', async () => {
          expect((await fetch('${url}/add/jo')).status).toBe(200);
          greeting();
          await fetch('${url}/' + removal() + '/jo');
        });`,
    });
    const args = ['--operators=string-literal', '--mutate=src', '--concurrency=1'];
    const spoilt = await project.mutate(args);
    // The mutant that spoils the server passes once, so its status depends on whether it runs again.
    expect(Object.values(spoilt.verdicts)).toEqual([
      expect.stringMatching(/^(?:Survived|RuntimeError)$/),
      'RuntimeError',
    ]);
    expect(Object.values(spoilt.mutants)[1].statusReason).toMatch(/localhost:\d+.*--reset/);

    const restored = await project.mutate([...args, '--reset=node clear.mjs', '--concurrency=2']);
    expect(Object.values(restored.verdicts)).toEqual(['Survived', 'Survived']);
    expect([...names]).toEqual([]);

    const { code, stderr } = await project.flipmut([...args, '--reset=exit 7']);
    expect([code, stderr]).toEqual([2, expect.stringMatching(/`exit 7` ended with exit code 7/)]);
  });

  test('a mutant reaches no other port, and does not choose the database', async () => {
    const { names, url } = await startNameServer();
    const project = createProject(toolchain, {
      'src/env.js': `export const isTest = process.env.NODE_ENV === 'test';`,
      'src/db.js': `import { isTest } from './env.js';
        const name = isTest ? 'for-tests' : 'for-development';
        export const reset = (url) => fetch(url + '/remove/' + name);
        export const report = (isOn = false) => isOn && fetch('http://127.0.0.1:2999').catch(() => {});`,
      'a.test.js': `import { report, reset } from './src/db.js';
        test('resets', async () => { await reset('${url}'); await report(); });`,
    });
    names.add('for-development');
    const { mutants } = await project.mutate(['--operators=force-condition,boolean-literal']);
    expect(mutants).toMatchObject({
      'isTest → false': { status: 'Ignored', statusReason: expect.stringContaining('database') },
      'false → true': {
        status: 'Survived',
        statusReason: expect.stringContaining('localhost:2999'),
      },
    });
    expect([...names]).toEqual(['for-development']);
  });

  test("a request that the tests' own server never answers meets the time limit at once", async () => {
    const project = createProject(toolchain, {
      'src/a.js': `import http from 'node:http';
        export const serve = (answers = true, isSlow = false, isLong = false) =>
          http.createServer((request, response) => {
            const body = 'x'.repeat(isLong ? 20_000_000 : 1);
            if (answers) setTimeout(() => response.end(body), isSlow ? 300_000 : 1);
          });`,
      'a.test.js': `import { get } from 'node:http'; import { serve } from './src/a.js';
        test('answers', async () => {
          const server = serve();
          await new Promise((resolve) => server.listen(0, resolve));
          const response = await new Promise((resolve) => get({ port: server.address().port, agent: false }, resolve));
          await new Promise((resolve) => response.resume().on('end', resolve));
          server.close();
        }, 600_000);`,
    });
    const { mutants, verdicts } = await project.mutate([
      '--operators=boolean-literal',
      '--spot-checks=0',
    ]);
    expect(Object.values(verdicts)).toEqual(['Timeout', 'Survived', 'Survived']);
    expect(mutants['true → false'].statusReason).toContain('600000');
  });

  test('waits are not skipped where a file could tell', async () => {
    const { verdicts } = await createProject(toolchain, {
      'src/a.js': `import fs from 'node:fs'; import os from 'node:os';
        export async function ageOfNewFile(waits = false) {
          if (waits) await new Promise((resolve) => setTimeout(resolve, 3000));
          fs.writeFileSync(os.tmpdir() + '/new', '');
          return Date.now() - fs.statSync(os.tmpdir() + '/new').mtimeMs;
        }`,
      'a.test.js': `import { ageOfNewFile } from './src/a.js';
        test('is young', async () => { expect(await ageOfNewFile()).toBeLessThan(2900); }, 60_000);`,
    }).mutate(['--operators=boolean-literal']);
    expect(verdicts).toEqual({ 'false → true': 'Survived' });
  });

  test.runIf(isBuiltin('node:sqlite'))(
    'each run finds the databases as the global set-up made them',
    async () => {
      const inTemp = "process.getBuiltinModule('node:os').tmpdir() + '/temp.db'";
      const testFile = (file, ending) => `import { insert, count } from './src/rows.js';
        const { DatabaseSync } = process.getBuiltinModule('node:sqlite');
        const db = new DatabaseSync(${file});
        test('leaves a row', () => { insert(db); expect(count(db)).toBe(1); ${ending} });`;
      const project = createProject(
        toolchain,
        {
          'src/rows.js': `export function insert(db) { db.exec("insert into t values ('jo')"); Math.abs(1); }
            export const count = (db) => db.prepare('select * from t').all().length;`,
          'global.cjs': `module.exports = () => {
            for (const file of ['app.db', ${inTemp}]) {
              const db = new (require('node:sqlite').DatabaseSync)(file);
              db.exec('pragma journal_mode = wal; create table t (name text primary key)');
              db.close();
            }
          };`,
          'a.test.js': testFile("'app.db'", ''),
          'b.test.js': testFile("'app.db'", 'db.close();'),
          'c.test.js': testFile(inTemp, ''),
        },
        { vitest: { globalSetup: 'global.cjs' }, jest: { globalSetup: './global.cjs' } },
      );
      const { verdicts, profile } = await project.mutate([
        '--operators=remove-statement',
        '--concurrency=2',
      ]);
      expect(Object.values(verdicts)).toEqual(['Killed', 'Survived']);
      expect(profile.freshFiles).toEqual([]);
      expect(project.has('app.db')).toBe(false);
    },
  );
});
