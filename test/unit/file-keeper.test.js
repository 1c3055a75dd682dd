// The real guard on this process's own `node:fs`, with the keeper that undoes its journals.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { FileKeeper } from '../../src/execute/file-keeper.ts';
import { recoverFiles } from '../../src/execute/journals.ts';
import { installFileGuard } from '../../src/worker/file-guard.ts';
import { WritePolicy } from '../../src/worker/write-policy.ts';
import { createFolder } from '../support/project.js';
import { plantTree, stateOfTree, vandalize } from '../support/vandal.js';

const SEEDS = Array.from(
  { length: Number(process.env.FLIPMUT_PROPERTY_RUNS ?? 30) },
  (_, at) => at + 1,
);

let policy;
installFileGuard(() => policy);

async function guardedBy(order, work) {
  policy = new WritePolicy(order);
  try {
    return await work(order);
  } catch (error) {
    return error.code;
  } finally {
    policy = undefined;
  }
}

function project(files = {}) {
  const root = createFolder(files);
  const at = (name) => path.join(root, name);
  const keeper = new FileKeeper({ root, exempt: [createFolder()] });
  onTestFinished(() => keeper.close());
  const run = (work, { isBaseline = false, unseen } = {}) =>
    keeper.guard({
      owner: 'test',
      isBaseline,
      isUnwatched: () => unseen !== undefined,
      run: (order) => guardedBy(order, work).finally(unseen),
    });
  /** Leaves a journal as a killed flipmut would. */
  const crash = (work) => {
    const folder = at(`.flipmut/undo-${2 ** 30}-x/0`);
    fs.mkdirSync(path.dirname(folder));
    return guardedBy(
      {
        root,
        folder,
        exempt: [path.dirname(folder)],
        since: 0,
        startedAt: Infinity,
        mode: 'alone',
      },
      work,
    );
  };
  return { root, at, keeper, run, crash, read: (name) => fs.readFileSync(at(name), 'utf8') };
}

// With seed 466 a failed copy empties a file that has a second name.
describe.each([...SEEDS, 466])('random calls, seed %i', (seed) => {
  test.each(['a mutant', 'the baseline', 'a crash'])('leave nothing after %s', async (kind) => {
    const { root, at, keeper, run, crash } = project();
    plantTree(at('tree'));
    const before = stateOfTree(at('tree'));
    const work = async () => (await vandalize(fs, at('tree'), seed, 40), stateOfTree(at('tree')));
    const during =
      kind === 'a crash'
        ? await crash(work)
        : (await run(work, { isBaseline: kind === 'the baseline' }))[0];
    expect(during).not.toEqual(before);
    expect(kind === 'a crash' ? recoverFiles(root).slice(1) : keeper.settle()).toEqual([]);
    expect(stateOfTree(at('tree'))).toEqual(before);
  });
});

test('a run that changes a file is made again alone, and then may', async () => {
  const { at, run, read } = project({ notes: 'mine' });
  const modes = [];
  const [result, { overwrites, blocked }] = await run(({ mode }) => {
    modes.push(mode);
    fs.writeFileSync(at('notes'), 'spoilt');
    return read('notes');
  });
  expect([modes, result, overwrites, blocked, read('notes')]).toEqual([
    ['shared', 'alone'],
    'spoilt',
    [at('notes')],
    undefined,
    'mine',
  ]);
});

test.each([
  ['file', (at) => fs.writeFileSync(at('new'), '')],
  ['folder', (at) => fs.mkdirSync(at('new/deep'), { recursive: true })],
  ['link', (at) => fs.symlinkSync(at('notes'), at('new'))],
])('a run adds a %s only when it is alone, since another could go through it', async (_, add) => {
  const { at, run } = project({ notes: 'mine' });
  const seen = [];
  await run(({ mode }) => {
    try {
      add(at);
    } finally {
      seen.push([mode, fs.existsSync(at('new'))]);
    }
  });
  expect([seen, fs.existsSync(at('new'))]).toEqual([
    [
      ['shared', false],
      ['alone', true],
    ],
    false,
  ]);
});

test.each(['.', 'src', '.git/HEAD', 'node_modules/a', '.flipmut', os.tmpdir()])(
  'no mutant may remove %s',
  async (name) => {
    const { root, at, keeper, run } = project({
      'src/a.js': '',
      '.git/HEAD': '',
      'node_modules/a': '',
    });
    keeper.spared = [at('src/a.js')];
    const target = path.resolve(root, name);
    // The policy alone is asked, so that a fault in it cannot do the harm that it is to prevent.
    const changes = [target, ...(name === 'src' ? [at('src/a.js')] : [])].map((file) => [
      file,
      'entry',
    ]);
    expect(await run(() => policy.admit(changes))).toMatchObject([undefined, { blocked: target }]);
  },
);

test('a file outside the project may be changed only if the unmutated tests do so too', async () => {
  const outside = path.join(createFolder({ shared: 'before' }), 'shared');
  await expect.poll(() => Date.now() - fs.statSync(outside).ctimeMs).toBeGreaterThan(50);
  const { keeper, run } = project();
  const write = () => fs.writeFileSync(outside, 'after');
  expect((await run(write))[0]).toBe('EACCES');
  keeper.grant('test', (await run(write, { isBaseline: true }))[1].writes);
  keeper.endBaseline();
  expect([(await run(write))[0], fs.readFileSync(outside, 'utf8')]).toEqual([undefined, 'before']);
});

describe("the user's own edit stays", () => {
  test('during a run', async () => {
    const { root, at, keeper, run, read } = project({ data: 'first' });
    keeper.grant('test', [at('data')]);
    await run(() => fs.writeFileSync(at('data'), 'spoilt'), {
      unseen: () => fs.writeFileSync(at('data'), 'my edit'),
    });
    const [, copy] = /^data was not put back.* is in (\S+)\.$/.exec(keeper.settle()[0]);
    expect([read('data'), read(copy), recoverFiles(root)]).toEqual(['my edit', 'first', []]);
  });

  test('after a crash', async () => {
    const { root, at, crash, read } = project({ edited: 'first', other: 'first', gone: 'first' });
    await crash(() => {
      for (const name of ['edited', 'other']) fs.writeFileSync(at(name), 'spoilt');
      fs.rmSync(at('gone'));
      fs.mkdirSync(at('made'));
      fs.writeFileSync(at('made/litter'), '');
    });
    for (const name of ['edited', 'made/mine']) fs.writeFileSync(at(name), 'my edit');
    expect(recoverFiles(root)).toEqual([
      'An earlier run was cut short, so 3 paths had to be put back: gone, made/litter, other.',
      expect.stringMatching(/^edited was not put back/),
      expect.stringMatching(/^made was not put back/),
    ]);
    expect(['edited', 'made/mine', 'other', 'gone'].map(read)).toEqual([
      'my edit',
      'my edit',
      'first',
      'first',
    ]);
    expect(recoverFiles(root)).toEqual([]);
  });

  test('however often it is saved during the baseline', async () => {
    const { at, keeper, run, read } = project({ notes: '' });
    const type = { unseen: () => fs.appendFileSync(at('notes'), 'x') };
    for (let count = 0; count < 4; count++) await run(() => {}, { ...type, isBaseline: true });
    keeper.endBaseline();
    await run(() => {}, type);
    expect([keeper.settle(), read('notes')]).toEqual([
      [expect.stringContaining('notes (changed')],
      'xxxxx',
    ]);
  });
});
