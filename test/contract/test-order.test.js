// A test file whose tests depend on each other, so that only a run of all of them is right.
import { expect, test } from 'vitest';
import { createProject, onBothRunners } from '../support/project.js';

const FILES = {
  'src/a.js': `export const state = { items: [] };
    export function work() { state.isBusy = 1; state.isBusy = 0; }
    export function enable() { state.isOn = 1; }
    export function start() { state.items.length = 0; }
    let cache; export const label = () => "label", memo = () => (cache ??= label());
    const key = () => "key", table = new Map();
    export const put = () => table.set(key(), 1), get = () => table.get(key());
    let isReady; export let setUps = 0; const mode = () => "lazy";
    export function use() { if (!mode() && !isReady) [isReady] = [++setUps]; }
    export const first = () => "first", second = () => "second";
    export const spare = () => "spare", unused = () => "unused", idle = () => "idle";
    export const isNumber = (text) => DIGITS.test(text), DIGITS = /^\\d$/;`,
  'a.test.js': `import * as a from './src/a.js';
    test('works', () => { a.work(); });
    test('enables', () => { a.enable(); expect(a.state.isOn).toBe(1); });
    test('leaves an item', () => { a.state.items.push(1); });
    test('starts empty', () => { a.start(); expect(a.state.items).toEqual([]); });
    test('fills the cache', () => { a.memo(); });
    test('compares with the cache', () => { expect(a.memo()).toBe(a.label()); });
    test('writes', () => { a.put(); });
    test('reads', () => { expect(a.get()).toBe(1); });
    test('first use', () => { a.use(); });
    test('later use', () => { const before = a.setUps; a.use(); expect(a.setUps).toBe(before); });
    test.each([1, 2, 3, 4, 5, 6])('is slow %i', () => {
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 15);
    });
    for (const name of ['first', 'second']) test(name, () => { expect(a[name]()).toBe(name); });
    for (const name of ['spare', 'unused', 'idle']) test(name, () => { a[name](); });
    test('digits', () => { expect([a.isNumber('1'), a.isNumber('1a')]).toEqual([true, false]); });
    test('is left idle', () => { expect(a.state.isBusy).toBe(0); });`,
};

onBothRunners((toolchain) => {
  test('a regex that is used out of sight is taken to change a value', async () => {
    const { verdicts } = await createProject(toolchain, {
      'src/a.js': 'export const asserted = /^a/;',
      'src/b.js': 'export const cloned = /^b/;',
      'a.test.js': `import assert from 'node:assert'; import { asserted } from './src/a.js';
        test('asserts', () => { assert.doesNotMatch('xa', asserted); });`,
      'b.test.js': `import { cloned } from './src/b.js';
        test('clones', () => { expect(structuredClone({ cloned }).cloned.test('xb')).toBe(false); });`,
    }).mutate(['--operators=regex']);
    expect(Object.values(verdicts)).toEqual(['Killed', 'Killed']);
  });

  test('a verdict is that of the whole file', async () => {
    const project = createProject(toolchain, FILES);
    const { verdicts } = await project.mutate([
      '--operators=string-literal,remove-statement,regex',
    ]);
    expect(verdicts).toEqual({
      'state.isBusy = 1; → ;': 'Survived',
      // Each of these passes its own test in a flip.
      'state.isBusy = 0; → ;': 'Killed',
      'state.isOn = 1; → ;': 'Killed',
      'state.items.length = 0; → ;': 'Killed',
      // And each of these fails one there.
      '"label" → ""': 'Survived',
      '"key" → ""': 'Survived',
      '"lazy" → ""': 'Survived',
      '[isReady] = [++setUps]; → ;': 'NoCoverage',
      '"first" → ""': 'Killed',
      '"second" → ""': 'Killed',
      '"spare" → ""': 'Survived',
      '"unused" → ""': 'Survived',
      '"idle" → ""': 'Survived',
      '/^\\d$/ → /\\d$/': 'Survived',
      '/^\\d$/ → /^\\d/': 'Killed',
      '/^\\d$/ → /^\\D$/': 'Killed',
    });
  });
});
