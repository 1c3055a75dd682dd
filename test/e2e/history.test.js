import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { createProject } from '../support/project.js';
import { edit, judgedAnew, shop, SHOP_OPERATORS } from '../support/shop.js';
import { toolchains } from '../support/toolchains.js';

const { vitest4 } = toolchains;

test('history shows the trend and survivors, and a mark holds until its function changes', async () => {
  const project = createProject(vitest4, shop);
  expect((await project.flipmut(['history'])).stdout).toContain('No run is remembered');
  const { id } = (await project.mutate([SHOP_OPERATORS])).mutants['"!" → ""'];
  expect((await project.flipmut(['history'])).stdout).toMatch(
    new RegExp(
      `Trend[^]*20\\.0%[^]*Weakest modules.*\nsrc/round\\.js +0\\.0%[^]*Longest survivors[^]*${id} src/price\\.js:7`,
    ),
  );

  expect(await project.flipmut(['mark', id])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--reason'),
  });
  expect(
    await project.flipmut(['mark', id.slice(0, 6), '--reason', 'Only decoration']),
  ).toMatchObject({ code: 0 });
  edit(project, 'src/price.js', 'amount * count', 'count * amount');
  expect((await project.mutate([SHOP_OPERATORS])).mutants['"!" → ""']).toMatchObject({
    status: 'Ignored',
    statusReason: 'Marked as equivalent: Only decoration',
  });
  const { trend, survivors } = JSON.parse((await project.flipmut(['history', '--json'])).stdout);
  expect([trend.at(-1).score, survivors.map((mutant) => mutant.id)]).toEqual([
    25,
    expect.not.arrayContaining([id]),
  ]);

  edit(project, 'src/price.js', 'return name', 'return String(name)');
  expect((await project.mutate([SHOP_OPERATORS])).verdicts['"!" → ""']).toBe('Survived');
  await project.flipmut(['mark', id, '--undo']);
  expect(JSON.parse(project.read('flipmut-equivalents.json')).mutants).toEqual({});
});

test('a run that the budget ends says so, and the next one resumes', async () => {
  const project = createProject(vitest4, shop);
  const { code, stdout } = await project.flipmut([SHOP_OPERATORS, '--budget=0.001']);
  expect([code, stdout]).toEqual([
    0,
    expect.stringMatching(/Partial score[^]*The budget of 0\.001 s ran out/),
  ]);
  const { profile, counts } = await project.mutate([SHOP_OPERATORS]);
  expect([profile.baseline.count, counts.Pending]).toEqual([0, 0]);
});

test('merged shards give what one run gives, and a wrong set of shards is refused', async () => {
  const project = createProject(vitest4, shop);
  const args = [SHOP_OPERATORS, '--threshold=90'];
  const forget = () => fs.rmSync(path.join(project.root, '.flipmut'), { recursive: true });
  const whole = JSON.parse((await project.flipmut([...args, '--json'])).stdout);
  for (const index of [1, 2]) {
    forget();
    const { counts } = await project.mutate([
      ...args,
      `--shard=${index}/2`,
      `--out=reports/${index}`,
    ]);
    expect(counts.Pending).toBe(1 + index);
  }
  forget();
  const merge = (...names) =>
    project.flipmut(['merge', '--json', ...names.map((name) => `reports/${name}`)]);
  const { code, stdout } = await merge('2/mutation.json', '1');
  const essence = ({ files, tests, istanbul, findings, score, history }) => [
    files,
    tests,
    istanbul,
    findings,
    score,
    history.trend.map((point) => point.score),
  ];
  expect([code, essence(JSON.parse(stdout))]).toEqual([1, essence(whole)]);
  expect(judgedAnew(await project.mutate([SHOP_OPERATORS]))).toEqual([]);

  await project.mutate(['--operators=comparison', '--shard=2/2', '--out=reports/other']);
  for (const [names, message] of [
    [['1'], 'No report was given for shard 2/2'],
    [['1', '1', '2'], 'are both shard 1/2'],
    [['1', 'other'], 'are not from one run'],
    [['flipmut'], 'is not the report of a shard'],
  ]) {
    expect(await merge(...names)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(message),
    });
  }
});
