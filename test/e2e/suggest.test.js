import fs from 'node:fs';
import { once } from 'node:events';
import http from 'node:http';
import path from 'node:path';
import { expect, test } from 'vitest';
import { ageCheck, createFolder, createProject, onEitherRunner } from '../support/project.js';
import { toolchains } from '../support/toolchains.js';

async function suggest(project, args = []) {
  const { code, stdout, output } = await project.flipmut([
    'suggest',
    '--json',
    '--concurrency=1',
    '--budget=600',
    ...args,
  ]);
  expect(code, output).toBe(0);
  return JSON.parse(stdout);
}

const withoutState = (files) =>
  Object.fromEntries(Object.entries(files).filter(([name]) => !name.startsWith('.flipmut/')));

const shop = {
  'src/shop.js': `import fs from 'node:fs';
    import { execFileSync } from 'node:child_process';
    const CODE = /^[a-z]+$/;
    const rate = (total) => (total >= 250 ? 0.5 : 1);
    export const price = (total) => total * rate(total);
    export const isCode = (text) => CODE.test(text);
    export function notify(listener) { listener('done'); }
    export function append(list) { list.push('end'); }
    export async function load(id) { if (id < 0) throw new Error('no such id'); return id; }
    export class Counter {
      #count = 0;
      add() { this.#count++; }
      get count() { return this.#count; }
    }
    export const remove = (name) => fs.rmSync('keep.txt', { force: name.length > 0 });
    export const start = (name) => execFileSync('node', ['--version'], { shell: name.length > 0 });
    export const roll = (sides) => Math.random() * sides;`,
  'keep.txt': 'mine',
  'test/shop.test.js': `import { isCode, price } from '../src/shop.js';
    test('prices', () => { expect(price(10)).toBe(10); expect(price(300)).toBe(150); });
    test('codes', () => { expect(isCode('abc')).toBe(true); });`,
};

onEitherRunner((toolchain) => {
  test('accepted proposals kill their mutants, and code with effects is skipped', async () => {
    const project = createProject(toolchain, shop);
    const before = project.snapshot();
    const { proposals, left } = await suggest(project, ['--reporter=json,html,markdown']);
    expect(withoutState(project.snapshot())).toEqual(before);
    expect(
      new Set(
        left.map(({ functionName, outcome, reason }) => `${functionName} ${outcome}: ${reason}`),
      ),
    ).toEqual(
      new Set([
        'remove skipped: The code uses the file system.',
        'start skipped: The code starts a process.',
        'roll skipped: The code gives other results from run to run.',
      ]),
    );
    expect(proposals.find(({ test: text }) => text.includes('price(250)'))).toMatchObject({
      origin: 'variation',
      title: 'price returns 125 when total is exactly 250',
    });

    expect(proposals.find(({ title }) => title.startsWith('notify')).test).not.toContain('throw');
    const comment = await project.flipmut(['comment', '--dry-run']);
    const reports = ['index.html', 'summary.md'].map((name) =>
      project.read(`reports/flipmut/${name}`),
    );
    for (const report of [comment.stdout, ...reports]) {
      expect(report).toContain('expect(price(250)).toBe(125);');
      expect(report).toContain(`npx flipmut accept ${proposals[0].id}`);
    }

    expect(await project.flipmut(['accept'])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('There is no terminal to ask in'),
    });
    const accepted = await project.flipmut(['accept', '--all']);
    expect(accepted.stdout).toMatch(/^Added \d+ tests to test\/shop\.gaps\.test\.js\.$/m);
    expect(project.read('keep.txt')).toBe('mine');
    const { mutants } = await project.mutate();
    const undetected = Object.values(mutants).filter(({ status }) =>
      /Survived|NoCoverage/.test(status),
    );
    expect(undetected.map((it) => it.id).toSorted()).toEqual(left.map((it) => it.id).toSorted());
  });
});

test('a proposal that fails only in a plain run is found with few runs of the whole suite', async () => {
  const log = path.join(createFolder(), 'runs');
  const isPlain = "typeof mock$flipmut === 'undefined'";
  const limits = [20, 30, 40, 50];
  const project = createProject(toolchains.vitest4, {
    'src/fees.js': limits
      .map((it) => `export const fee${it} = (total) => (total >= ${it} ? 0 : 5);\n`)
      .join(''),
    ...Object.fromEntries(
      limits.map((it) => [
        `fee${it}.test.js`,
        `import { fee${it} } from './src/fees.js';
        let tests = 0;
        afterEach(() => { if (++tests > 1 && ${it === 30} && ${isPlain}) throw new Error('one too many'); });
        test('small', () => { expect(fee${it}(1)).toBe(5); });\n`,
      ]),
    ),
    'other.test.js': `import fs from 'node:fs';
      test('counts', () => { if (${isPlain}) fs.appendFileSync(${JSON.stringify(log)}, 'x'); });`,
  });
  const { proposals, left } = await suggest(project, [
    '--operators=comparison-boundary',
    '--spot-checks=0',
  ]);
  expect(proposals.map(({ file }) => file).toSorted()).toEqual(
    [20, 40, 50].map((it) => `fee${it}.test.js`),
  );
  expect(left).toMatchObject([
    { functionName: 'fee30', reason: expect.stringContaining('The suite fails with it') },
  ]);
  expect(fs.readFileSync(log, 'utf8').length).toBeLessThanOrEqual(3);
});

test('a service is tested by status and body, and a changed request reaches no other server', async () => {
  let alarms = 0;
  const other = http.createServer((_, response) => response.end(String(++alarms)));
  await once(other.listen(0, '127.0.0.1').unref(), 'listening');
  const project = createProject(toolchains.vitest4, {
    'src/server.js': `import http from 'node:http';
export const notify = (level) => (level > 5 ? fetch(\`http://127.0.0.1:${other.address().port}/\${level - 5}\`) : 'quiet');
export const server = http.createServer(async (request, response) => {
  let text = '';
  for await (const chunk of request) text += chunk;
  const { note } = JSON.parse(text);
  response.statusCode = note.length > 5 ? 413 : 201;
  response.end(JSON.stringify({ size: note.length + 1 }));
});
`,
    'server.test.js': `import { notify, server } from './src/server.js';

const send = (url, options) => fetch(\`http://127.0.0.1:\${server.address().port}\${url}\`, options);
beforeAll(() => new Promise((resolve) => server.listen(0, '127.0.0.1', resolve)));
afterAll(() => void server.close());

describe.each(['text/plain', 'application/json'])('with %s', (accept) => {
  test('creates a note', async () => {
    const response = await send('/notes', { method: 'POST', headers: { accept }, body: JSON.stringify({ note: 'abc' }) });
    expect(response.status).toBe(201);
  });
});
test('is quiet', () => {
  expect(notify(0)).toBe('quiet');
});
`,
  });
  const { proposals, left } = await suggest(project, [
    '--operators=arithmetic-operator,comparison-boundary',
    '--spot-checks=0',
  ]);
  const texts = proposals.map(({ test: text }) => text).join('\n');
  expect(texts).toContain('expect(await response.json()).toEqual({ size: 4 });');
  expect(texts).toMatch(
    /POST \/notes responds with 201 when note has exactly 5 characters[^]*?toBe\(201\)/,
  );
  expect(left).toContainEqual(
    expect.objectContaining({ functionName: 'notify', reason: 'The code uses the network.' }),
  );
  expect(alarms).toBe(0);
});

test("a proposal may change a file that the project's own tests change", async () => {
  const project = createProject(toolchains.vitest4, {
    'db.txt': '',
    'src/store.js': `import fs from 'node:fs';
      export const save = (size) => (fs.writeFileSync('db.txt', String(size)), size >= 10);`,
    'store.test.js': `import { save } from './src/store.js';
      test('small', () => { expect(save(1)).toBe(false); });`,
  });
  const { proposals } = await suggest(project, ['--operators=comparison-boundary']);
  expect(proposals).toMatchObject([{ title: 'save returns true when size is exactly 10' }]);
  expect(project.read('db.txt')).toBe('');
});

test('a hard mutant is remembered, and then goes to the generator with the last failure', async () => {
  const project = createProject(toolchains.vitest4, {
    'src/lock.js': 'export const opens = (key) => (key * 7919) % 100003 === 42;\n',
    'lock.test.js':
      "import { opens } from './src/lock.js';\ntest('shut', () => { expect(opens(1)).toBe(false); });\n",
    'generator.cjs': `const fs = require('fs');
      const request = JSON.parse(fs.readFileSync(0, 'utf8'));
      fs.appendFileSync('requests.log', JSON.stringify(request) + '\\n');
      let key = 0;
      while ((key * 7919) % 100003 !== 42) key++;
      const kills = 'expect(opens(' + key + ')).toBe(true)';
      if (request.try === 1) process.exit(3);
      const check = [
        'expect(opens(2)).toBe(false)',
        'expect(opens(2)).toBe(true)',
        'expect(opens(2)).toMatchSnapshot(); ' + kills,
        kills,
      ][request.try - 2];
      console.log(JSON.stringify({ test: "import { opens } from './src/lock.js';\\ntest('opens', () => { " + check + '; });' }));`,
  });
  const scope = ['--mutate=src/lock.js', '--operators=arithmetic'];
  const first = await suggest(project, scope);
  expect(first.left[0]).toMatchObject({
    outcome: 'hard',
    reason: expect.stringMatching(/like the original on \d+ inputs/),
  });

  const { hardToKill } = JSON.parse((await project.flipmut(['history', '--json'])).stdout);
  expect(hardToKill[0]).toMatchObject({
    id: first.left[0].id,
    inputsTried: first.left[0].compared,
  });

  const second = await suggest(project, [
    ...scope,
    '--generator=node generator.cjs',
    '--generator-tries=5',
  ]);
  expect(second).toMatchObject({
    inputs: 0,
    left: [],
    proposals: [{ origin: 'generator', title: 'opens' }],
  });
  const requests = project.read('requests.log').trim().split('\n').map(JSON.parse);
  expect(requests.map(({ lastFailure }) => lastFailure?.reason)).toEqual([
    undefined,
    'The generator ended with exit code 3',
    'It passes with the mutant too',
    expect.stringMatching(/^It fails on the original/),
    'It uses a snapshot',
  ]);
  expect(requests[0]).toMatchObject({
    testFile: 'lock.gaps.test.js',
    mutant: { file: 'src/lock.js' },
    function: { name: 'opens', source: expect.stringContaining('key * 7919') },
    nearbyTests: [{ file: 'lock.test.js' }],
    nearestTest: { file: 'lock.test.js', title: 'shut' },
  });
});

test("a generator's test is refused if it does not type-check or come in time", async () => {
  const project = createProject(toolchains.vitest4, {
    'tsconfig.json': '{ "compilerOptions": { "strict": true, "types": [], "lib": ["es5"] } }',
    'src/lock.ts': 'export const opens = (key: number) => (key * 7919) % 100003 === 42;\n',
    'lock.test.ts':
      "import { opens } from './src/lock';\ntest('shut', () => { expect(opens(1)).toBe(false); });\n",
    'generator.cjs': `console.log("import { opens } from './src/lock'; test('a', () => { opens('1'); });");`,
  });
  const lastTry = async (...args) => {
    const { left } = await suggest(project, [
      '--operators=arithmetic',
      '--generator-tries=1',
      ...args,
    ]);
    return left[0].reason;
  };
  expect(await lastTry('--generator=node generator.cjs')).toContain('It does not type-check');
  expect(
    await lastTry('--generator=node -e "setInterval(Date, 1000)"', '--generator-timeout=0.1'),
  ).toMatch(/last try: The generator .*0\.1 s/);
});

test('bad options get one clear error', async () => {
  const project = createProject(toolchains.vitest4, ageCheck);
  for (const [args, message] of [
    [['suggest', '--budget=0'], '--budget must be a number of seconds above 0'],
    [['suggest', '--generator-tries=2'], '--generator-tries needs --generator'],
    [['accept', 'abc'], 'No proposal has the id "abc"'],
  ]) {
    expect(await project.flipmut(args)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(message),
    });
  }
});
