// In a process of its own, since confinement patches Node's built-ins.
import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';

const SCRIPT = `
  import { execSync } from 'node:child_process';
  import { once } from 'node:events';
  import fs from 'node:fs';
  import http from 'node:http';
  import net from 'node:net';
  const serve = async () => {
    const server = http.createServer((_, response) => response.end('served')).listen(0, '127.0.0.1');
    await once(server, 'listening');
    return server.address().port;
  };
  // A server that confinement has not seen stands for one in another process.
  const foreign = await serve();
  const { confinement, prepareConfinement } = await import(process.argv[1]);
  prepareConfinement();
  const pooled = net.connect(foreign, '127.0.0.1').on('error', () => {});
  await once(pooled, 'connect');
  const get = async (port) => (await fetch('http://127.0.0.1:' + port)).text();
  const attempts = {
    own: async () => get(await serve()),
    foreign: () => get(foreign),
    pooled: () => pooled.write('x'),
    fixedPort: () => http.createServer().listen(foreign),
    command: () => execSync('echo'),
    read: () => typeof fs.readdirSync('.'),
    readWithoutFiles: () => ((confinement.level = 'all'), fs.readdirSync('.')),
    off: () => ((confinement.level = 'off'), get(foreign)),
  };
  const seen = {};
  for (const [name, attempt] of Object.entries(attempts)) {
    Object.assign(confinement, { level: 'exits', refused: undefined });
    const result = await (async () => attempt())().catch(() => 'failed');
    seen[name] = confinement.refused ?? result;
  }
  console.log(JSON.stringify(seen));
  process.exit();`;

test('an experiment reaches its own server, and nothing else outside its process', () => {
  const module = new URL('../../dist/src/worker/confinement.js', import.meta.url).href;
  const output = execFileSync(process.execPath, ['--input-type=module', '-e', SCRIPT, module]);
  expect(JSON.parse(output)).toEqual({
    own: 'served',
    foreign: 'uses the network',
    pooled: 'uses the network',
    fixedPort: 'uses the network',
    command: 'starts a process',
    read: 'object',
    readWithoutFiles: 'uses the file system',
    off: 'served',
  });
});
