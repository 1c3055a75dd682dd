import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { settingsFrom } from '../../src/config/options.ts';
import { readStanding } from '../../src/report/standing.ts';
import { livingIn, remember } from '../../src/workspace/remember.ts';
import { createFolder } from '../support/project.js';
import { resultOf } from '../support/results.js';

const two = 'export const f = (a) => a > 1;\nexport const g = (b) => b * 2;';
const operators = ['comparison-boundary', 'arithmetic-operator'];

function project() {
  const root = createFolder({ 'a.js': two, 'b.js': two, 'a.test.js': '' });
  const store = { testFiles: {}, mutants: {}, trend: [] };
  const write = (file, text) => fs.writeFileSync(path.join(root, file), text);
  const run = (sources, statusOf, { given = {}, scope, ...settings } = {}) => {
    for (const [file, text] of Object.entries(sources)) write(file, text);
    const { findings: _, ...result } = resultOf(sources, statusOf, {
      operators,
      ...given,
      ...settings,
    });
    return remember(
      store,
      { ...result, root, istanbul: {} },
      {
        living: livingIn(root, result.files, 'operators' in given),
        scope,
        extendsTrend: true,
        settings: settingsFrom(),
        given,
        sources: result.files,
        label: (judged) => judged,
      },
    );
  };
  const listed = () =>
    readStanding(root)
      .result.findings.map(
        ({ file, location, outOfDate }) => `${file}:${location.start.line}${outOfDate ? '?' : ''}`,
      )
      .toSorted()
      .join(' ');
  run({ 'a.js': two, 'b.js': two });
  return { root, store, write, run, listed };
}

test('a run of one file, one operator or some tests leaves the rest, in the history too', () => {
  const { store, run, listed } = project();
  const { overall } = run({ 'a.js': two }, () => 'Killed', {
    given: { operators: ['arithmetic-operator'] },
  });
  expect(overall).toEqual({ score: 25, previousScore: 0, judged: 4, undetected: 3 });
  run({ 'a.js': two }, () => 'NoCoverage', { invocation: { filters: ['b'] } });
  expect([listed(), Object.keys(store.mutants).length]).toEqual(['a.js:1 b.js:1 b.js:2', 4]);
});

test('what the project no longer mutates, or has, is dropped', () => {
  const { root, store, run, listed } = project();
  run({ 'a.js': two }, undefined, { operators: ['arithmetic-operator'], scope: new Set(['a.js']) });
  expect([listed(), Object.keys(store.mutants).length]).toEqual(['a.js:2', 1]);
  fs.rmSync(path.join(root, 'a.js'));
  expect(listed()).toBe('');
});

test('a verdict that is not reached again moves with its code, and is out of date if that changed', () => {
  const { write, run, listed } = project();
  const edited = `\n\n${two.replace('b * 2', '[b * 2]')}`;
  write('a.js', edited);
  expect(listed()).toBe('a.js:1? a.js:2? b.js:1 b.js:2');
  run({ 'a.js': edited }, () => 'Pending');
  expect(listed()).toBe('a.js:3 a.js:4? b.js:1 b.js:2');
  run({ 'a.js': edited });
  expect(listed()).toBe('a.js:3 a.js:4 b.js:1 b.js:2');
});

test('a new or changed test puts findings out of date, and a damaged file costs only its own', () => {
  const { root, write, listed } = project();
  write('b.test.js', "import './b.js';");
  fs.utimesSync(path.join(root, 'b.test.js'), new Date(), new Date(Date.now() + 5000));
  expect(listed()).toBe('a.js:1 a.js:2 b.js:1? b.js:2?');
  write('a.test.js', 'test()');
  expect(listed()).toBe('a.js:1? a.js:2? b.js:1? b.js:2?');
  const folder = '.flipmut/standing';
  write(`${folder}/${fs.readdirSync(path.join(root, folder)).toSorted()[0]}`, '{');
  expect(listed().split(' ')).toHaveLength(2);
});

test.each([[null], [[]], [{ file: 'a.js', mutants: [null], tests: 1 }]])(
  'a stored %j counts as missing',
  (content) => {
    const { root } = project();
    const folder = path.join(root, '.flipmut/standing');
    const [source, , lastRun] = fs.readdirSync(folder).toSorted();
    fs.writeFileSync(path.join(folder, source), JSON.stringify({ version: 1, content }));
    expect(readStanding(root).result.files).toHaveLength(1);
    fs.writeFileSync(path.join(folder, lastRun), JSON.stringify({ version: 1, content }));
    expect(readStanding(root)).toBeUndefined();
  },
);

test('a changed helper or import puts findings out of date, but not another module that the same test loads', () => {
  const { store, write, run, listed } = project();
  const [a, used] = [`${two}\nimport './c.js';`, ['a.js', 'b.js', 'c.js', 'd.js', 'a.setup.js']];
  const code = Object.fromEntries(used.map((file) => [file, 'all']));
  store.testFiles.a = { file: 'a.test.js', baseline: { dependencies: { code, others: [] } } };
  write('c.js', "import './d.js';");
  write('d.js', '');
  run({ 'a.js': a, 'b.js': two });
  write('d.js', 'other()');
  expect(listed()).toBe('a.js:1? a.js:2? b.js:1 b.js:2');
  run({ 'a.js': a }, ({ line }) => (line.includes('f =') ? 'Survived' : 'Pending'));
  expect(listed()).toBe('a.js:1 a.js:2? b.js:1 b.js:2');
  run({ 'a.js': a });
  write('a.setup.js', 'other()');
  expect(listed()).toBe('a.js:1? a.js:2? b.js:1? b.js:2?');
});
