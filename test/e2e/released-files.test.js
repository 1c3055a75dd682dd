// The fixtures were written by flipmut 0.1.0 (commit 4bca5a5), and are never to be made again.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { createProject } from '../support/project.js';
import { toolchains } from '../support/toolchains.js';

const fixture = (name) =>
  fs.readFileSync(path.join(import.meta.dirname, '../fixtures/release-0.1', name), 'utf8');
const { source, mutants } = JSON.parse(fixture('mutation.json')).files['src/age.js'];
const { store } = JSON.parse(fixture('store.json'));
const OPERATORS = '--operators=comparison,comparison-boundary';

const projectWith = (files) =>
  createProject(toolchains.vitest4, {
    'src/age.js': source,
    'age.test.js': fixture('age.test.js.txt'),
    ...files,
  });
const statusesOf = (all) => all.map(({ id, status }) => [id, status]);

test('a run keeps the history, applies the mark, and gains from the accepted proposal', async () => {
  const project = projectWith({
    '.flipmut/store.json': fixture('store.json'),
    '.flipmut/suggestions/suggestions.json': fixture('suggestions.json'),
    'flipmut-equivalents.json': fixture('flipmut-equivalents.json'),
  });
  const { survivors } = JSON.parse((await project.flipmut(['history', '--json'])).stdout);
  expect(survivors).toMatchObject([{ id: '25743c2b6f', since: store.mutants['25743c2b6f'].since }]);
  expect(await project.flipmut(['accept', '--all'])).toMatchObject({ code: 0 });
  expect(project.read('age.gaps.test.js')).toContain('expect(isAdult(18)).toBe(true);');

  const { mutants: judged, history, warnings } = await project.mutate([OPERATORS]);
  expect(judged['< → <='].statusReason).toBe('Marked as equivalent: Nobody is exactly 13 here');
  expect([history.trend, history.newlyDetected, warnings]).toMatchObject([
    [...store.trend.map(({ at, score }) => ({ at, score })), { score: 100 }],
    ['25743c2b6f'],
    [],
  ]);
});

test('a proposal is refused once its source has changed', async () => {
  const project = projectWith({
    'src/age.js': source.replace('18', '21'),
    '.flipmut/suggestions/suggestions.json': fixture('suggestions.json'),
  });
  expect((await project.flipmut(['accept', '--all'])).output).toMatch(/src\/age\.js.*changed/);
  expect(project.has('age.gaps.test.js')).toBe(false);
});

test('a report is shown, and the reports of shards are merged', async () => {
  const project = projectWith({
    'reports/flipmut/mutation.json': fixture('mutation.json'),
    'one.json': fixture('shard-1.json'),
    'two.json': fixture('shard-2.json'),
  });
  expect(await project.flipmut(['show', '25743c2b6f'])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/Survived[^]*age > 18/),
  });
  const { files } = JSON.parse(
    (await project.flipmut(['merge', '--json', 'one.json', 'two.json'])).stdout,
  );
  expect(statusesOf(files[0].mutants)).toEqual(statusesOf(mutants));
  const { testFiles } = JSON.parse(project.read('.flipmut/store.json')).store;
  expect(testFiles['age.test.js'].batches).toHaveLength(2);
});

test('a loop goes on from the iterations that it remembers', async () => {
  const state = { testFilePaths: ['age.test.js'], implFilePaths: ['src/age.js'], iteration: 3 };
  const project = projectWith({
    '.tdd-working/state.json': JSON.stringify({ ...state, mutationThreshold: 100 }),
    '.tdd-working/inputs/requirement.md': 'An adult is 18 or older. A child is younger than 13.',
    '.tdd-working/reviewer/memory.json': fixture('memory.json'),
  });
  const { stdout } = await project.flipmut(['review', '--tdd', OPERATORS, '--concurrency=1']);
  expect(stdout).toContain('the same findings have come back for 3 iterations');
  expect(JSON.parse(project.read('.tdd-working/reviewer/memory.json')).reviews).toMatchObject([
    ...JSON.parse(fixture('memory.json')).reviews,
    { iteration: 3 },
  ]);
});
