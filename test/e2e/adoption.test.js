// A team puts a gate on a codebase with old survivors. Each run starts cold, as a CI job does.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { createProject, onBothRunners } from '../support/project.js';
import { edit } from '../support/shop.js';
import { toolchains } from '../support/toolchains.js';

const KNOWN = 'flipmut-known.json';
const files = {
  '.gitignore': 'node_modules\n',
  'flipmut.config.json': JSON.stringify({
    operators: ['comparison-boundary'],
    concurrency: 1,
    spotChecks: 0,
    flakyRuns: 2,
    failOn: 'P1',
    onlyNew: true,
  }),
  'src/price.js': `export function price(count) {
  const unit = 5;
  if (count > 100) return 0;
  if (count >= 10) return count * unit - 1;
  return count * unit;
}
`,
  'src/stock.js': 'export const isLow = (left) => left < 3;\n',
  'shop.test.js': `import { price } from './src/price.js';
import { isLow } from './src/stock.js';
test('prices', () => { expect([price(1), price(10), price(200)]).toEqual([5, 49, 0]); });
test('stock', () => { expect([isLow(0), isLow(9)]).toEqual([true, false]); });
`,
};

function teamOf(toolchain) {
  const project = createProject(toolchain, files);
  const git = (words) => execFileSync('git', words.split(' '), { cwd: project.root });
  git('init -qb main');
  const commit = () => {
    git('add -A');
    git('-c user.name=t -c user.email=t@example.com commit -qm change');
  };
  const forget = () =>
    fs.rmSync(path.join(project.root, '.flipmut'), { recursive: true, force: true });
  const warm = async (code, ...args) => {
    const ended = await project.flipmut(args);
    expect(ended.code, ended.output).toBe(code);
    return ended;
  };
  const cold = (code, ...args) => (forget(), warm(code, ...args));
  return { project, git, commit, warm, cold };
}

const placesOf = (findings) =>
  findings.map(({ file, location, ...rest }) =>
    [`${file}:${location.start.line}`, rest.new && 'new', rest.outOfDate && 'stale']
      .filter(Boolean)
      .join(' '),
  );

onBothRunners((toolchain) => {
  test('a team records its survivors, passes an unrelated edit, fails a new gap, and prunes a fix', async () => {
    const { project, git, commit, cold } = teamOf(toolchain);
    expect((await cold(0, 'known', '--update')).stdout).toContain('lists 2 mutants: 2 added');
    const recorded = project.read(KNOWN);
    commit();

    git('mv src/price.js src/cost.js');
    edit(project, 'shop.test.js', 'src/price.js', 'src/cost.js');
    edit(project, 'src/cost.js', 'const unit = 5;', '// Per item\n  const unit = 10 / 2');
    edit(project, 'src/cost.js', '(count > 100) return', '((count) > 100)\n    return');
    // The known mutant of the unchanged file cannot be new, so it is not judged.
    expect((await cold(0, '--since=main')).stdout).toContain('1 finding: 1 P1; none is new');

    edit(project, 'src/stock.js', ';\n', ';\nexport const isShort = (left) => left < 3;\n');
    const { stdout } = await cold(1, '--since=main');
    expect(stdout).toMatch(
      /1 new finding \(1 P1\), and 1 older.*\n\nP1 src\/stock\.js:2:\d+ isShort, new/,
    );
    expect(stdout).toContain('--fail-on P1 fails on 1 new finding (1 P1).');

    edit(project, 'shop.test.js', 'isLow(9)', 'isLow(3)');
    expect((await cold(0, 'known', '--prune')).stdout).toContain('1 mutant: 1 removed as killed');
    expect(JSON.parse(project.read(KNOWN)).files).toEqual({
      'src/price.js': JSON.parse(recorded).files['src/price.js'],
    });
    expect(placesOf(project.report().findings).toSorted()).toEqual([
      'src/cost.js:4',
      'src/stock.js:2 new',
    ]);
  });
});

test('without the file, new is a changed line or a lost kill, and the rest still stands', async () => {
  const { project, commit, warm } = teamOf(toolchains.vitest4);
  const listed = async (...args) =>
    placesOf(JSON.parse((await warm(0, 'findings', '--json', ...args)).stdout).findings).toSorted();
  commit();
  expect((await warm(1)).stdout).toContain('All count as new without --since');

  edit(project, 'src/price.js', 'const unit = 5;', '\n  const unit = 10 / 2;');
  expect(await listed()).toEqual(['src/price.js:3 stale', 'src/stock.js:1']);
  expect((await warm(0, '--since=main')).stdout).toContain('With earlier runs: 33.3% of 3 mutants');
  expect(Object.keys(project.report().files)).toEqual(['src/price.js']);
  expect(project.read('reports/flipmut/index.html')).toContain('>src/stock.js:1<');
  expect((await warm(0, 'show', 'src/stock.js:1')).stdout).toMatch(/^Survived[^]*left <= 3/);

  edit(project, 'src/stock.js', 'left < 3', 'left < 4');
  edit(
    project,
    'shop.test.js',
    'price(10), price(200)]).toEqual([5, 49',
    'price(20), price(200)]).toEqual([5, 99',
  );
  await warm(0, '--since=main', '--shard=1/1', '--fail-on=P0', '--out=shard');
  expect((await warm(1, 'merge', 'shard')).stdout).toContain('fails on 2 new findings');
  // The history now has the loss, which must not let a second try pass.
  expect((await warm(1, '--since=main')).stdout).toContain('fails on 2 new findings');
  expect(await listed('--new', 'src/price.js')).toEqual(['src/price.js:5 new']);

  const last = project.read('reports/flipmut/mutation.json');
  const { id } = project.report().findings.find(({ file }) => file === 'src/stock.js');
  await warm(0, 'mark', id, '--wont-fix', '--reason=Any limit will do');
  const { stdout } = await warm(0, 'report', '--reporter=lines,json,sarif');
  const [, pattern] = /"regexp": (".*"),/.exec(
    fs.readFileSync(path.join(import.meta.dirname, '../../docs/everyday.md'), 'utf8'),
  );
  const problems = stdout.trim().split('\n');
  expect(problems.map((line) => new RegExp(JSON.parse(pattern)).exec(line).slice(1, 5))).toEqual([
    ['src/price.js', '5', '13', 'warning'],
    ['src/price.js', '4', '13', 'warning'],
  ]);
  expect(project.read('reports/flipmut/mutation.json')).toBe(last);
  expect(JSON.parse(project.read('reports/flipmut/mutation.sarif')).runs[0].results).toMatchObject([
    { baselineState: 'new' },
    { baselineState: 'unchanged' },
  ]);
  await warm(0, 'mark', id, '--undo');
  expect(await listed('src/stock.js:1', '--severity=P1')).toEqual(['src/stock.js:1 new']);

  project.write({ [KNOWN]: '<<<<<<< HEAD\n' });
  expect((await warm(2, 'known', '--update')).stderr).toContain('line 1 has a merge conflict');
  expect(project.read(KNOWN)).toBe('<<<<<<< HEAD\n');
});
