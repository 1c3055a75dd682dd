import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { createProject, onEitherRunner } from '../support/project.js';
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
  const shard = [SHOP_OPERATORS, '--budget=0.001', '--fail-on=P0', '--shard=1/1'];
  expect(await project.flipmut(shard)).toMatchObject({ code: 0 });
  for (const args of [
    ['merge', 'reports/flipmut'],
    [SHOP_OPERATORS, '--budget=0.001', '--threshold=100'],
    ['review', SHOP_OPERATORS, '--budget=0.001', '--mutate=src/price.js'],
  ]) {
    expect(await project.flipmut(args)).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/no mutant .*was judged: the budget of 0\.001 s ran out/),
    });
  }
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

onEitherRunner((toolchain) => {
  test('a narrowed run, or the merge of its shards, leaves what a whole run established', async () => {
    const files = {};
    for (const name of ['alpha', 'beta']) {
      files[`src/${name}.js`] = 'export const next = (n) => n + 1;';
      files[`${name}.test.js`] =
        `import { next } from './src/${name}.js'; test('${name}', () => { expect(next(1)).toBe(2); });`;
    }
    const project = createProject(toolchain, files);
    const run = (...args) => project.mutate(['--operators=arithmetic', ...args]);
    const { history } = await run();
    const alone = await run('alpha');
    expect([alone.score, alone.history]).toEqual([50, { ...history, previousScore: null }]);
    await run('-t', 'beta', '--shard=1/1');
    expect(await project.flipmut(['merge', 'reports/flipmut'])).toMatchObject({ code: 0 });
    expect((await run()).history).toEqual({ ...history, previousScore: 100 });
  });
});

test('--json keeps the configured file reporters, and list takes the limit for each function', async () => {
  const project = createProject(vitest4, {
    ...shop,
    'flipmut.config.json': '{ "reporter": ["text", "sarif", "markdown"] }',
  });
  await project.mutate([SHOP_OPERATORS]);
  expect(fs.readdirSync(path.join(project.root, 'reports/flipmut')).join()).toMatch(
    /^\.gitignore,\w+\.sarif,summary\.md$/,
  );
  const { stdout } = await project.flipmut([
    'list',
    'src/round.js',
    '--json',
    '--max-per-function=1',
  ]);
  expect(JSON.parse(stdout).map(({ functionName }) => functionName)).toEqual(['round', 'isFree']);
});

test('the budget of suggest leaves the mutation run whole', async () => {
  const project = createProject(vitest4, shop);
  await project.flipmut(['suggest', SHOP_OPERATORS, '--mutate=src/price.js', '--budget=0.001']);
  expect(project.report().files['src/price.js'].mutants.map(({ status }) => status)).toEqual([
    'Survived',
    'Killed',
    'Survived',
  ]);
});
