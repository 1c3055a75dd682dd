// `flipmut serve` with the JSON-RPC client of VS Code, and the protocol's published schemas.
import { once } from 'node:events';
import net from 'node:net';
import path from 'node:path';
import * as schemas from 'mutation-server-protocol';
import { expect, onTestFinished, test } from 'vitest';
import { createMessageConnection } from 'vscode-jsonrpc/node';
import { ageCheck, createProject, onBothRunners } from '../support/project.js';
import { toolchains } from '../support/toolchains.js';

const RESULTS = {
  configure: schemas.ConfigureResult,
  discover: schemas.DiscoverResult,
  mutationTest: schemas.MutationTestResult,
};

function startServer(project, args) {
  const server = project.flipmut(['serve', ...args]);
  onTestFinished(() => server.child.kill());
  return server;
}

function clientOf(input, output) {
  const connection = createMessageConnection(input, output);
  const client = { progress: [], errors: [], onProgress() {} };
  connection.onError(([error]) => client.errors.push(error));
  connection.onNotification('reportMutationTestProgress', (part) => {
    client.progress.push(...verdictsIn(schemas.MutationTestResult.parse(part)));
    client.onProgress();
  });
  connection.listen();
  client.ask = async (method, params = {}) =>
    RESULTS[method].parse(await connection.sendRequest(method, params));
  return client;
}

const verdictsIn = ({ files }) =>
  Object.entries(files).flatMap(([file, { mutants }]) =>
    mutants.map(({ location, replacement, status }) =>
      [`${file}:${location.start.line}`, replacement, status].filter(Boolean).join(' '),
    ),
  );

const firstLine = { start: { line: 1, column: 1 }, end: { line: 2, column: 1 } };
const NOISE = String.raw`require('node:fs').writeSync(1, 'Content-Length: 5\r\n\r\n'); console.log('noise');`;

onBothRunners((toolchain) => {
  test('a client configures, discovers, tests, edits and tests again', async () => {
    const host = toolchain.runner === 'jest' ? 'process.ppid' : 'process.pid';
    const project = createProject(
      toolchain,
      {
        ...ageCheck,
        'age.test.js': `${ageCheck['age.test.js']}\n${NOISE}`,
        'src/age.js': `\uFEFF${ageCheck['src/age.js']}`,
        'src/typing.js': 'export const = ;',
        'src/names.js': 'export const none = undefined;\n',
        'setup.cjs': `module.exports = () => { ${NOISE} console.log('set up in ' + ${host}); };`,
        'editor/flipmut.config.json': '{ "operators": ["comparison"], "mutate": ["src"] }',
      },
      { vitest: { globalSetup: 'setup.cjs' }, jest: { globalSetup: './setup.cjs' } },
    );
    const server = startServer(project, ['stdio', '--', '--concurrency=1', '--spot-checks=0']);
    const client = clientOf(server.child.stdout, server.child.stdin);
    const { ask } = client;
    expect(await ask('configure', { configFilePath: 'editor/flipmut.config.json' })).toEqual({
      version: '0.4.0',
    });
    const discovered = await ask('discover');
    expect(verdictsIn(discovered).toSorted()).toEqual([
      'src/age.js:1 <',
      'src/age.js:1 >',
      'src/age.js:2 <=',
      'src/age.js:2 >=',
    ]);
    expect(discovered.files['src/age.js'].mutants[0].location.start).toEqual({
      line: 1,
      column: 37,
    });
    const saved = ['src/names.js', 'age.test.js', 'gone.js'].map((file) => ({
      path: path.join(project.root, file),
    }));
    expect(await ask('discover', { files: saved })).toEqual({
      files: { 'src/names.js': { mutants: [] } },
    });

    const testFunction = async () =>
      verdictsIn(await ask('mutationTest', { files: [{ path: 'src/age.js', range: firstLine }] }));
    const first = (await testFunction()).toSorted();
    expect(first).toEqual(['src/age.js:1 < Killed', 'src/age.js:1 > Survived']);
    expect(client.progress.toSorted()).toEqual(first);

    project.write({ 'src/age.js': ageCheck['src/age.js'].replace('18', '31') });
    await expect(testFunction()).rejects.toMatchObject({
      code: -32000,
      message: expect.stringContaining('an adult'),
    });
    project.write({ 'src/age.js': ageCheck['src/age.js'].replace('18', '30') });
    const mutants = discovered.files['src/age.js'].mutants.filter((m) => m.replacement === '>');
    expect(
      await ask('mutationTest', {
        files: [{ path: 'src/' }],
        mutants: { 'src/age.js': { mutants } },
      }),
    ).toMatchObject({
      files: {
        'src/age.js': { mutants: [{ status: 'Killed', killedBy: ['age.test.js > an adult'] }] },
      },
    });

    await expect(ask('mutationTest')).rejects.toThrow('src/typing.js:1:14 has a syntax error');
    project.write({
      'src/typing.js': '',
      'child.test.js': `import { isChild } from './src/age.js';
        test('a child', () => { expect([12, 13].map(isChild)).toEqual([true, false]); });`,
    });
    const last = await ask('mutationTest', { files: [{ path: 'src/' }] });
    expect(verdictsIn(last)).toEqual(Array(4).fill(expect.stringMatching(/Killed$/)));

    server.child.stdin.end();
    const { code, stderr } = await server;
    // One process at the start and one for the new file: no edit made it start again.
    expect([code, client.errors, new Set(stderr.match(/set up in \d+/g)).size]).toEqual([0, [], 2]);
  });
});

test('a socket is on loopback, outlives a crash and a bad config, and ends with its client', async () => {
  const project = createProject(toolchains.vitest4, {
    ...ageCheck,
    'exit.config.mjs': 'process.exit(7);',
    'stryker.conf.json': '{ "mutate": ["src/age.js:2-2"] }',
  });
  const server = startServer(project, ['socket', '--port', '0']);
  const [, port] = /^Listening on 127\.0\.0\.1:(\d+)$/m.exec(
    await once(server.child.stderr, 'data'),
  );
  expect(await project.flipmut(['serve', 'socket', '--port', port])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('is in use'),
  });
  // Neither a check of the port nor a browser counts as its client.
  await once(net.connect(port, '127.0.0.1').end().resume(), 'close');
  await expect(fetch(`http://127.0.0.1:${port}`, { method: 'POST', body: '{}' })).rejects.toThrow(
    'fetch failed',
  );

  const socket = net.connect(port, '127.0.0.1');
  const { ask } = clientOf(socket, socket);
  const configure = (configFilePath) => ask('configure', { configFilePath });
  await expect(configure('exit.config.mjs')).rejects.toThrow('exit code 7');
  await configure('stryker.conf.json');
  await expect(configure('none.json')).rejects.toThrow('none.json does not exist');
  const lines = verdictsIn(await ask('discover')).map((mutant) => mutant.split(' ')[0]);
  expect(new Set(lines)).toEqual(new Set(['src/age.js:2']));
  socket.end();
  expect((await server).code).toBe(0);
});
