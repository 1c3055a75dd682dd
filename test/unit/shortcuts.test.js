// The ways in which a verdict takes fewer runs.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { verdictsOf } from '../../src/model/summary.ts';
import { ImportCache } from '../../src/store/import-cache.ts';
import { ProjectState } from '../../src/store/project-state.ts';
import { needsChecking } from '../../src/verdict/calibration.ts';
import { Recorder } from '../../src/worker/recorder.ts';
import { Switch } from '../../src/worker/switch.ts';
import { mayLoadAnything } from '../../src/workspace/scope/open-ended.ts';
import { instrumented, observe } from '../support/execute.js';
import { createFolder } from '../support/project.js';
import { simulate } from '../support/simulation.js';

test('a hot expression is still recorded until each of its mutants has been reached', async () => {
  const source = 'for (let i = 0; i < 5000; i++) log(i < 4000 ? i + 1 : i > 9000 ? i - 1 : i * 2);';
  const { file, code, mutants, numbering } = instrumented(source, { operators: ['arithmetic'] });
  expect(code).toContain('.skips(');
  const recorder = new Recorder(numbering.mutants, numbering.probes);
  await observe(code, file, (realm) => Object.assign(new Switch(), { recorder }).installIn(realm));
  const { reached } = recorder.harvest();
  const missed = mutants.filter(({ index }) => !reached.includes(index));
  expect(missed.map(({ edit }) => source.slice(edit.start, edit.end))).toEqual(['-']);
});

test('only a test file that meets a chosen mutant runs three times', async () => {
  const reaching = (mutant) => () => ({ recording: { reached: [mutant] } });
  const wanted = new Set([1]);
  const { baseline, requests } = simulate({ a: reaching(1), b: reaching(2) }, { wanted });
  const [, other] = (await baseline).files;
  expect(requests.map(({ name }) => name).join('')).toBe('aaab');
  expect(other.isUnchecked).toBe(true);
  expect(needsChecking(other.recording, { wanted, checksEveryFile: true })).toBe(true);

  const recall = { baselineOf: () => other, keepBaseline() {} };
  const runsWith = async (chosen) => {
    const later = simulate({ b: reaching(2) }, { wanted: new Set([chosen]), recall });
    await later.baseline;
    return later.requests.length;
  };
  expect([await runsWith(1), await runsWith(2)]).toEqual([0, 3]);
});

test('a partial score does not take those that went first for a sample of the rest', () => {
  const some = (count, mutant) => Array(count).fill(mutant);
  const mutants = [
    ...some(8, { status: 'Survived', early: true }),
    ...some(2, { status: 'Killed', early: true }),
    ...some(9, { status: 'Killed' }),
    ...some(1, { status: 'Survived' }),
    ...some(80, { status: 'Pending', unfinished: true }),
  ];
  expect(verdictsOf(mutants).score).toBe(83);
});

test('imports are found again only when the module, the set-up or the list of sources changes', async () => {
  const root = createFolder({ 'a.js': '', 'alias.txt': '' });
  const isFoundAnew = async ({ text = 'a', setupDigest = '', isForced = false } = {}) => {
    const facts = { root, setup: { digest: setupDigest }, outputs: [], environment: {} };
    const cache = new ImportCache(root, new ProjectState(facts), isForced);
    const imports = [path.join(root, 'b.js')];
    let isAsked = false;
    const find = async () => ((isAsked = true), imports);
    expect(await cache.importsOf('', path.join(root, 'a.js'), text, find)).toEqual(imports);
    cache.save(() => ({ code: {}, others: ['file:alias.txt'] }));
    return isAsked;
  };
  const write = (name) => fs.writeFileSync(path.join(root, name), 'new');
  expect([await isFoundAnew(), await isFoundAnew()]).toEqual([true, false]);
  for (const name of ['b.ts', 'alias.txt', '.flipmut/imports.json']) {
    write(name);
    expect([await isFoundAnew(), await isFoundAnew()], name).toEqual([true, false]);
  }
  for (const change of [{ isForced: true }, { text: 'b' }, { text: 'b', setupDigest: 'b' }])
    expect(await isFoundAnew(change)).toBe(true);
});

test.each([
  ['// Some pages forbid eval.\nexport const a = 1;', false],
  ['expect(error).toMatchInlineSnapshot(`{ "path": [] }`);', false],
  ['// Some pages forbid it.\neval(text);', true],
  ['const url = "http://a"; eval(url);', true],
  ['import path from "node:path";', true],
  ['new Umzug({ glob: "src/migrations/*.{js,ts}" });', true],
  ['const fs = require(/* why */ "fs");', true],
  ['import(name); import(', true],
])('whether %j may load anything: %s', (text, expected) => {
  expect(mayLoadAnything('a.js', text)).toBe(expected);
});
