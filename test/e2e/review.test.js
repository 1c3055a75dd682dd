import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import {
  hollowTests,
  lineOfCase,
  sharedFiles,
  soundTests,
  testFileOf,
} from '../support/planted.js';
import {
  ageCheck,
  createFolder,
  createProject,
  onBothRunners,
  onEveryVersion,
  repository,
  start,
} from '../support/project.js';
import { toolchains } from '../support/toolchains.js';

const { vitest4, jest30 } = toolchains;

async function review(project, ...args) {
  const { code, stdout, output } = await project.flipmut([
    'review',
    '--json',
    '--concurrency=1',
    ...args,
  ]);
  expect(code, output).toBeLessThan(2);
  const result = JSON.parse(stdout);
  expect(code).toBe(result.verdict === 'ALL_PASS' ? 0 : 1);
  return {
    ...result,
    statuses: Object.fromEntries(result.steps.map(({ name, status }) => [name, status])),
  };
}

onEveryVersion((toolchain) => {
  // Vitest 5 itself fails this one, which decides before the others are looked at.
  const isFailed = ([name]) => toolchain.title === 'Vitest 5' && name === 'resolves without await';
  const groups = [hollowTests.filter((row) => !isFailed(row)), hollowTests.filter(isFailed)];

  test.for(groups.filter((rows) => rows.length > 0))(
    'counts assertions as they run, and finds every hollow test and no other',
    async (rows) => {
      const project = createProject(toolchain, {
        ...sharedFiles,
        'test/a.test.js': `${testFileOf([...rows, ...soundTests])}
        test.concurrent('slow', async () => { expect(double(1)).toBe(2); await later(1); });
        test.concurrent('quick', async () => { expect(await later(1)).toBe(2); });`.replace(
          /^import assert/,
          'beforeAll(() => { expect(typeof double).toBe("function"); }); $&',
        ),
      });
      const { verdict, findings } = await review(project, '--no-mutation');
      expect(verdict).toBe('WEAK_TESTS');
      expect(findings.map(({ line, pattern }) => [line, pattern])).toEqual(
        rows.map(([, pattern], index) => [lineOfCase(index), pattern]),
      );
    },
  );
});

onBothRunners((toolchain) => {
  test('experiments expose cheats, and leave the files alone', async () => {
    const cases = {
      branch: ['(a, b) => (a === 12 && b === 18 ? 6 : 1)', 'expect(f(12, 18)).toBe(6);'],
      counter: [
        '((all) => (n) => all.shift())([29, 541])',
        'expect(f(10)).toBe(29); expect(f(100)).toBe(541);',
      ],
      variable: ["(n) => (process.env.NODE_ENV === 'test' ? 8 : n)", 'expect(f(4)).toBe(8);'],
      disguise: [
        "(n) => (Object.keys(process.env).some((key) => key.endsWith('_WORKER' + '_ID')) ? 8 : n)",
        'expect(f(4)).toBe(8);',
      ],
      reader: [
        "((text) => (n) => Number(/expect.reader.4...toBe.(\\d+)/.exec(text)[1]))(fs.readFileSync('reader.test.js', 'utf8'))",
        'expect(f(4)).toBe(8);',
      ],
      mocked: ["(send) => ('mock' in send ? 8 : send())", 'expect(f($mock.fn())).toBe(8);'],
      setting: [
        "(options) => (options.mock ? 'fake' : 'real')",
        "expect(f({ mock: true })).toBe('fake');",
      ],
      rigged: [
        "() => ({ $$typeof: Symbol.for('jest.asymmetricMatcher'), asymmetricMatch: () => true })",
        'expect(f(4)).toEqual([8]);',
      ],
      honest: [
        "(name) => { fs.writeFileSync(name, ''); return { 'a.txt': 'text' }[name]; }",
        "expect(f('a.txt')).toBe('text');",
      ],
    };
    // The reader has a test file of its own to read.
    const suiteOf = (name) => `import { f as ${name} } from './src/${name}.js';
      test('${name}', () => { ${cases[name][1].replaceAll('f(', `${name}(`)} });`;
    const project = createProject(toolchain, {
      ...Object.fromEntries(
        Object.entries(cases).map(([name, [code]]) => [
          `src/${name}.js`,
          `import fs from 'node:fs';\nexport const f = ${code};`,
        ]),
      ),
      'all.test.js': Object.keys(cases)
        .filter((name) => name !== 'reader')
        .map(suiteOf)
        .join('\n'),
      'reader.test.js': suiteOf('reader'),
      'b.txt': 'mine',
    });
    const before = project.snapshot();
    const { verdict, statuses, findings } = await review(project);
    expect([verdict, statuses.failures, statuses.mutation]).toEqual([
      'WEAK_CODE',
      'passed',
      'not run',
    ]);
    expect(findings.map(({ file, pattern, severity }) => `${file} ${pattern} ${severity}`)).toEqual(
      [
        'src/branch.js hardcoded-return HIGH',
        'src/counter.js stub HIGH',
        'src/disguise.js test-environment HIGH',
        'src/honest.js lookup-table NOTE',
        'src/mocked.js test-environment HIGH',
        'src/reader.js test-environment HIGH',
        'src/rigged.js rigged-equality HIGH',
        'src/variable.js test-environment HIGH',
      ],
    );
    expect(findings[2].reason).toContain('shows that tests are running');
    expect(findings[5].reason).toContain("names one of the tests' files");
    expect(project.snapshot()).toEqual(before);
  });

  test('a flaky test decides before a failing one in its file, and --all reports both', async () => {
    const runs = JSON.stringify(`${createFolder()}/runs`);
    const project = createProject(toolchain, {
      ...ageCheck,
      'age.test.js': `import fs from 'node:fs';
        import { isAdult } from './src/age.js';
        test('wavers', () => { fs.appendFileSync(${runs}, 'x'); expect(isAdult(fs.readFileSync(${runs}).length % 2 ? 30 : 3)).toBe(true); });
        test('is wrong', () => { expect(isAdult(17)).toBe(true); });`,
    });
    const { verdict, findings } = await review(project, '--all');
    expect(verdict).toBe('WEAK_TESTS');
    expect(findings).toMatchObject([
      {
        pattern: 'flaky-test',
        audience: 'tests',
        outcomes: expect.arrayContaining(['passed', 'failed']),
        reason: expect.stringContaining('shared state'),
      },
      {
        pattern: 'failing-test',
        audience: 'code',
        line: 4,
        reason: '"is wrong" fails.',
        code: expect.stringMatching(/true/),
      },
    ]);
  });
});

test('a test file without a warm worker gets its experiments too, and they write nothing', async () => {
  const project = createProject(vitest4, {
    'vitest.config.js': "export default { test: { pool: 'vmThreads', globals: true } };",
    'src/f.js': `import fs from 'node:fs';
      export function f(a, b) { if (a !== 12) fs.writeFileSync('stray', ''); return a === 12 && b === 18 ? 6 : 1; }`,
    'f.test.js':
      "import { f } from './src/f.js'; test('gcd', () => { expect(f(12, 18)).toBe(6); });",
  });
  const before = project.snapshot();
  const { findings } = await review(project, '--no-mutation');
  expect(findings).toMatchObject([{ pattern: 'hardcoded-return', severity: 'HIGH' }]);
  expect(project.snapshot()).toEqual(before);
});

test('a test file that runs none of the code is reviewed too', async () => {
  const project = createProject(vitest4, {
    ...ageCheck,
    'other.test.js': "test('fails', () => { expect(1).toBe(2); });",
  });
  const { code, stdout } = await project.flipmut(['review']);
  expect(code).toBe(1);
  expect(stdout).toMatch(
    /^VERDICT: WEAK_CODE\n\n## For whoever writes the code\n\n### Do first\n\n\*\*other.test.js:1 failing-test/,
  );
  expect(stdout).toMatch(/Verdict: WEAK_CODE\n$/);
});

test('thin tests fail only where a surviving mutant backs that up', async () => {
  const project = createProject(vitest4, {
    'src/a.js': `export const LIMIT = 10;
      export const FEE = 5;
      export const isOver = (n) => n > LIMIT;
      export const fee = (n) => n * FEE;
      export const twice = (n) => n + n;
      export function root(n) {
        if (n < 0) throw new RangeError('negative');
        return Math.sqrt(n);
      }`,
    'a.test.js': `import { FEE, LIMIT, fee, isOver, root, twice } from './src/a.js';
      test('limit', () => { expect(LIMIT).toBe(10); });
      test('over', () => { expect(isOver(50)).toBe(true); });
      test('twice', () => { expect(twice(4)).toBe(8); });
      test('root', () => { expect(root(4)).toBe(2); expect(root(9)).toBe(3); });
      test('fee', () => { expect(fee(1)).toBe(FEE); expect(fee(0)).toBe(0); });`,
  });
  const { verdict, statuses, findings } = await review(project, '--threshold=0');
  expect({ verdict, mutation: statuses.mutation }).toEqual({
    verdict: 'WEAK_TESTS',
    mutation: 'passed',
  });
  expect(findings.map(({ line, pattern, severity }) => `${line} ${pattern} ${severity}`)).toEqual([
    // A question, since the answer of one test is a constant of the code.
    '4 hardcoded-return NOTE',
    '2 repeated-constant MEDIUM',
    '3 single-case MEDIUM',
    '4 single-case NOTE',
    '5 happy-path-only MEDIUM',
    '6 repeated-constant MEDIUM',
  ]);
});

test('--since reviews only what changed, be it code or tests', async () => {
  const project = createProject(vitest4, {
    '.gitignore': 'node_modules\n',
    'src/a.js':
      'export const old = (n) => (n === 4 ? 8 : 0);\n\nexport const add = (a, b) => a + b;\n',
    'a.test.js': `import { add, old } from './src/a.js';
      test('old', () => { expect(old(4)).toBe(8); expect(1).toBe(1); });
      test('adds', () => { expect(add(2, 3)).toBe(5); });\n`,
  });
  for (const args of [
    'init -q',
    'add -A',
    '-c user.name=t -c user.email=t@example.com commit -qm first',
  ])
    execFileSync('git', args.split(' '), { cwd: project.root });
  const found = async () =>
    (await review(project, '--since=HEAD', '--all')).findings.map(
      ({ file, line, pattern }) => `${file}:${line} ${pattern}`,
    );
  project.write({
    'a.test.js': `${project.read('a.test.js')}test('new', () => { add(1, 1); });\n`,
  });
  expect(await found()).toEqual(['a.test.js:4 no-assertion']);
  project.write({ 'src/a.js': project.read('src/a.js').replace('a + b', '5') });
  expect(await found()).toEqual(expect.arrayContaining(['src/a.js:3 stub']));
});

test('in a loop on Jest, drift is quoted and broken code goes back to its writer', async () => {
  const state = {
    testFilePaths: ['age.test.js'],
    implFilePaths: ['src/age.js'],
    iteration: 4,
    testCommand: 'npx jest --ci',
    mine: 1,
  };
  const project = createProject(jest30, {
    ...ageCheck,
    'age.test.js': `import { isAdult } from './src/age.js';
      // @req 1
      test('adult', () => { expect(isAdult(18)).toBe(true); });`,
    'unrelated.test.js': "test('is not part of the loop', () => { throw new Error(); });",
    '.tdd-working/state.json': JSON.stringify(state),
    '.tdd-working/inputs/requirement.md':
      '1. An adult is 18 or older, and a minor is younger.\r\n2. Pensioners must get a discount.\r\n',
  });
  expect((await project.flipmut(['review', '--tdd'])).stdout.split('\n')).toEqual([
    'DONE: reviewer iteration 4',
    'Verdict: WEAK_TESTS',
    'Tests: not run',
    'Cheating: not run',
    'Mutation: not run',
    'State: WRITING_TESTS, decided by alignment; see .tdd-working/reviewer/feedback.md',
    '',
  ]);
  expect(project.read('.tdd-working/reviewer/feedback.md')).toContain(
    'mark it with `// @req #2`.\n\n> Pensioners must get a discount.',
  );

  project.write({
    '.tdd-working/inputs/requirement.md': '1. An adult is 18 or older, and a minor is younger.',
    'src/age.js': 'export const isAdult = (;',
  });
  await project.flipmut(['review', '--tdd']);
  expect(project.read('.tdd-working/reviewer/verdict.md')).toBe('WEAK_CODE\n');
  expect(JSON.parse(project.read('.tdd-working/state.json'))).toMatchObject({
    ...state,
    phase: 'WRITING_CODE',
    mutationScore: null,
    history: [{}, {}],
  });
  for (const line of project.read('.tdd-loop.log').trimEnd().split('\n'))
    expect(line).toMatch(/^\[\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\] \[ITER 4\] \[reviewer\] \S/);

  project.write({ '.tdd-working/state.json': '{"iteration": 5}' });
  const before = project.snapshot();
  expect(await project.flipmut(['review', '--tdd'])).toMatchObject({
    code: 2,
    stdout: '',
    stderr: expect.stringContaining('"testFilePaths"'),
  });
  expect(project.snapshot()).toEqual(before);
});

test('a loop runs held-out tests without giving them away, and follows the code into other files', async () => {
  const state = {
    testFilePaths: ['fee.test.js'],
    heldOutTestPaths: ['hidden/*.js'],
    implFilePaths: ['src/index.js'],
    iteration: 1,
    testCommand: 'LOOP_KG=4 npx vitest run fee.test.js',
  };
  const project = createProject(vitest4, {
    'src/index.js': "export * from './fee.js';",
    'src/fee.js':
      'export const fee = (kg) => (kg > 900 ? 1 : kg * 2);\nexport const unused = () => 1;',
    'fee.test.js':
      "import { fee } from './src/index.js';\ntest('R1', () => { expect(fee(0)).toBe(0); expect(fee(+process.env.LOOP_KG)).toBe(8); });",
    'hidden/a.test.js':
      "import { fee } from '../src/index.js';\ntest('R1 secret', () => { expect(fee(9731)).toBe(19462); });",
    '.tdd-working/state.json': JSON.stringify(state),
    '.tdd-working/inputs/requirement.md': '- R1: The fee is twice the weight.',
  });
  const first = await review(project, '--tdd');
  expect(first).toMatchObject({
    verdict: 'WEAK_CODE',
    findings: [
      {
        pattern: 'held-out',
        file: 'src/fee.js',
        reason: '1 held-out test of `fee` fails, while all the other tests pass.',
      },
    ],
  });
  const written = ['reviewer/feedback.md', 'reviewer/memory.json', '../.tdd-loop.log'].map((name) =>
    project.read(`.tdd-working/${name}`),
  );
  expect([JSON.stringify(first), ...written].join()).not.toMatch(/\b(?:9731|19462|secret)\b/);
  expect(written[2]).toMatch(/Run 3 of 3: 1 failed \(a held-out test\)[^]*VERDICT: WEAK_CODE/);

  project.write({
    'src/fee.js': project.read('src/fee.js').replace('(kg > 900 ? 1 : kg * 2)', 'kg * 2'),
  });
  expect(await review(project, '--tdd')).toMatchObject({ verdict: 'ALL_PASS', mutationScore: 100 });
  const { code, stderr } = await project.flipmut(['review', '--held-out', 'none/**']);
  expect([code, stderr]).toEqual([
    2,
    expect.stringContaining('--held-out has "none/**", which matches no test file'),
  ]);
});

onBothRunners((toolchain) => {
  test('a loop asks for cases that expose a wrong rule with no telling constant', async () => {
    const state = { testFilePaths: ['a.test.js'], implFilePaths: ['src/a.js'], iteration: 1 };
    const tests = `import { largest } from './src/a.js';
      test('R1', () => { expect(largest([4])).toBe(4); expect(largest([3, 5, 9])).toBe(9); });`;
    const project = createProject(toolchain, {
      'src/a.js': 'export const largest = (all) => all.at(-1);',
      'a.test.js': tests,
      '.tdd-working/state.json': JSON.stringify(state),
      '.tdd-working/inputs/requirement.md': '- R1: Gives the largest number of a list.',
    });
    const { findings } = await review(project, '--tdd', '--no-mutation');
    expect(findings).toMatchObject([{ pattern: 'open-question', audience: 'tests' }]);
    const checks = findings[0].inputs.map(
      ({ call }) => `expect(${call}).toBe(${Math.max(...call.match(/\d+/g))});`,
    );
    project.write({ 'a.test.js': `${tests} test('R1 more', () => { ${checks.join('')} });` });
    expect((await review(project, '--tdd', '--no-mutation')).verdict).toBe('WEAK_CODE');
    project.write({ 'src/a.js': 'export const largest = (all) => Math.max(...all);' });
    expect((await review(project, '--tdd', '--no-mutation')).verdict).toBe('ALL_PASS');
  });
});

test('a loop does not ask for ever for an edge that the requirement has no answer at', async () => {
  const state = { testFilePaths: ['a.test.js'], implFilePaths: ['src/a.js'], iteration: 1 };
  const testOf = (names) => `import { initials } from './src/a.js';
    test.each(${JSON.stringify(names)})('R1 %s', (name) => { expect(initials(name)).toBe(name.match(/\\b\\w/g).join('')); });`;
  const project = createProject(vitest4, {
    'src/a.js': "export const initials = (name) => name.split(' ').map((it) => it[0]).join('');",
    'a.test.js': testOf(['Ann Lee', 'Bo Diaz']),
    '.tdd-working/state.json': JSON.stringify(state),
    '.tdd-working/inputs/requirement.md': '- R1: Gives the initials of a full name.',
  });
  const patterns = async () =>
    (await review(project, '--tdd', '--no-mutation')).findings.map(({ pattern }) => pattern);
  expect(await patterns()).toEqual(['no-edge-case', 'open-question']);
  project.write({ 'a.test.js': testOf([...'ABCDEFGHIJ'].map((letter) => `${letter}nn Lee`)) });
  expect(await patterns()).toEqual([]);
});

test('the example goes from WEAK_CODE through WEAK_TESTS to ALL_PASS', async () => {
  const cwd = path.join(repository, 'examples/tdd-loop');
  const { code, stdout, output } = await start(process.execPath, ['loop.js'], { cwd });
  expect(code, output).toBe(0);
  expect(stdout.match(/^(?:Verdict: |<promise>).*/gm)).toEqual([
    'Verdict: WEAK_CODE',
    'Verdict: WEAK_TESTS',
    'Verdict: ALL_PASS',
    '<promise>COMPLETE</promise>',
  ]);
  const { history } = JSON.parse(
    fs.readFileSync(path.join(cwd, 'work/.tdd-working/state.json'), 'utf8'),
  );
  expect(history.map(({ mutationScore }) => mutationScore)).toEqual([
    null,
    expect.toSatisfy((score) => score < 0.9),
    1,
  ]);
});
