import path from 'node:path';
import { PassThrough } from 'node:stream';
import { describe, expect, test } from 'vitest';
import { converse } from '../../src/commands/serve/connection.ts';
import { framed } from '../../src/commands/serve/frames.ts';
import { Targets } from '../../src/commands/serve/targets.ts';
import { createFolder } from '../support/project.js';

const request = (method, params, id = 1) =>
  framed(JSON.stringify({ jsonrpc: '2.0', id, method, params }));

async function repliesTo(chunks, call = async ({ params }) => params) {
  const [input, output] = [new PassThrough(), new PassThrough()];
  const done = converse(input, output, { call }, new AbortController().signal);
  for (const chunk of chunks) input.write(chunk);
  input.end();
  await done;
  const bodies = String(output.read() ?? '').split(/Content-Length: \d+\r\n\r\n/);
  return bodies.slice(1).map((body) => JSON.parse(body));
}

describe('a connection', () => {
  test.each([
    ['a body that is no JSON', framed('{'), -32700],
    ['an empty body', framed(''), -32700],
    ['no header', '{"jsonrpc":"2.0"}\n{\n', -32700],
    ['no length', 'Content-Type: text\r\n\r\n{}', -32700],
    ['a length that is no number', 'Content-Length: -1\r\n\r\n{}', -32700],
    ['a length past the limit', 'Content-Length: 99999999999\r\n\r\n', -32700],
    ['an endless line', 'x'.repeat(100_000), -32700],
    ['no request', framed('7'), -32600],
    ['a null in a batch', framed('[null]'), -32600],
    [
      'an id nested too deep to write back',
      framed(`{"jsonrpc":"2.0","method":"discover","id":${'['.repeat(1e5)}${']'.repeat(1e5)}}`),
      -32600,
    ],
    ['an unknown method', request('constructor'), -32601],
    ['bad parameters', request('discover', { files: ['a.js'] }), -32602],
    ['parameters by position', request('mutationTest', []), -32602],
  ])('answers %s with one error, and goes on', async (_name, bad, code) => {
    const replies = await repliesTo([bad, request('discover', {}, 'next')]);
    expect(replies.filter(({ id }) => id !== 'next')).toMatchObject([{ error: { code } }]);
    expect(replies).toContainEqual({ jsonrpc: '2.0', id: 'next', result: {} });
  });

  test('counts bytes, however they are split and whatever other headers there are', async () => {
    const params = { files: [{ path: 'größe/😀.js' }] };
    const text = request('discover', params).replace('Content-Length', 'A: b\r\ncontent-length');
    const bytes = [...Buffer.from(text + text)].map((byte) => Buffer.of(byte));
    expect((await repliesTo(bytes)).map(({ result }) => result)).toEqual([params, params]);
  });

  test('gives up a test run when its input ends', async () => {
    const call = ({ signal }) =>
      new Promise((_resolve, reject) =>
        signal.addEventListener('abort', () => reject(new Error('given up'))),
      );
    expect(await repliesTo([request('mutationTest')], call)).toMatchObject([
      { error: { code: -32000, message: 'given up' } },
    ]);
  });
});

describe('targets', () => {
  const at = (start, end) => ({ start: { line: 2, column: start }, end: { line: 2, column: end } });
  const mutant = {
    id: 'a1',
    file: 'src/a.js',
    location: at(5, 7),
    operator: 'o',
    replacement: '<',
  };
  const named = (given) => ({ files: [], mutants: { 'src/a.js': { mutants: [given] } } });
  test.each([
    ['nothing named', {}, true],
    ['an empty list', { files: [] }, false],
    ['its folder', { files: [{ path: './src/' }] }, true],
    ['a folder whose name starts alike', { files: [{ path: 'sr/' }] }, false],
    ["a path from the editor's folder above", { files: [{ path: 'app/src/a.js' }] }, true],
    ['the working folder, which has one of its own name', { files: [{ path: 'app/' }] }, true],
    ['its very range', { files: [{ path: 'src/a.js', range: at(5, 7) }] }, true],
    ['a range that ends in it', { files: [{ path: 'src/a.js', range: at(1, 6) }] }, false],
    ['a range that starts in it', { files: [{ path: 'src/a.js', range: at(6, 9) }] }, false],
    ['its id', named({ id: 'a1', location: at(1, 2) }), true],
    [
      'its change',
      named({ id: 'b', location: at(5, 7), mutatorName: 'o', replacement: '<' }),
      true,
    ],
    ['another', named({ id: 'b', location: at(5, 7), mutatorName: 'o', replacement: '>' }), false],
  ])('%s', (_name, params, expected) => {
    const root = path.join(
      createFolder({ 'app/src/a.js': '', 'app/sr/b.js': '', 'app/app/c.js': '' }),
      'app',
    );
    expect(new Targets(params, root, root).has(mutant)).toBe(expected);
  });
});
