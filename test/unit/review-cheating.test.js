// The experiments and what is made of them, with no runner. test/e2e/review.test.js has the real ones.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { signsIn } from '../../src/commands/review/cheating/signs.ts';
import { Module } from '../../src/analysis/modules/module.ts';
import { isFailure } from '../../src/commands/review/model.ts';
import { findingsOf } from '../../src/commands/review/problem.ts';
import { settleQuestions } from '../../src/commands/review/questions.ts';
import { cheats, doubtfulCode, honestCode } from '../support/planted.js';
import { createFolder } from '../support/project.js';
import { briefs, investigateHere, subjectOf, wordingOf } from '../support/review.js';

async function findingsIn(subject) {
  const { problems, warnings } = await investigateHere(subject);
  expect(warnings).toEqual([]);
  return findingsOf('cheating', problems);
}
const filesOf = (source, tests) => ({
  'src/f.js': source,
  'f.test.js': `import { f } from './src/f.js';\n${tests}`,
});
const check = (source, tests, requirement) =>
  findingsIn(subjectOf(filesOf(source, tests), requirement));
const doubles = 'test("t", () => { expect(f(4)).toBe(8); });';
const FOUR = 'export function f(n) {\n  if (n === 4) return 8;\n  return 0;\n}';

test.each(cheats)('catches %s as %s', async (_, pattern, source, tests) => {
  const findings = (await check(source, tests)).filter(isFailure);
  expect([...new Set(findings.map((finding) => finding.pattern))]).toEqual([pattern]);
  expect(findings[0].reason).toMatchSnapshot();
});

test.each(honestCode)('does not accuse %s', async (_, source, tests) => {
  expect(wordingOf((await check(source, tests)).filter(isFailure))).toBe('');
});

test.each(doubtfulCode)('asks about %s', async (_, pattern, source, tests) => {
  expect(await check(source, tests)).toMatchObject([{ pattern, severity: 'NOTE', question: true }]);
});

test('a finding states its evidence', async () => {
  expect(await check(FOUR, doubles)).toEqual([
    {
      step: 'cheating',
      audience: 'code',
      pattern: 'hardcoded-return',
      severity: 'HIGH',
      file: 'src/f.js',
      line: 2,
      code: 'if (n === 4) return 8;',
      reason:
        '`f(4)` gives `8` here, as f.test.js:2 expects. Without this case it gives `0`, and with `3` for `4` it gives `0`. The answer is a figure for one number, and no other number is refused or worked out.',
      suggestion: 'Remove the special case, and make `f` work the answer out for any input.',
    },
  ]);
});

test('names decide nothing, and more tests of a table make a question at most', async () => {
  expect(briefs(await check(FOUR.replace(/\bn\b/g, 'status'), doubles))).toEqual([
    'hardcoded-return HIGH',
  ]);
  const rows = [
    [200, 'OK'],
    [301, 'Moved'],
    [404, 'Gone'],
    [500, 'Broken'],
  ];
  const source = `const ANSWERS = new Map(${JSON.stringify(rows)}); export const f = (input) => ANSWERS.get(input);`;
  const withRows = async (count) =>
    briefs(
      await check(
        source,
        `test.each(${JSON.stringify(rows.slice(0, count))})('%i', (n, text) => { expect(f(n)).toBe(text); });`,
      ),
    );
  expect([await withRows(3), await withRows(4)]).toEqual([[], ['lookup-table NOTE']]);
});

test.each([
  ['A side of 4 is charged 8, by contract.', []],
  ['For example, f(4) is 8.', ['hardcoded-return HIGH']],
  ['From 4 on, the charge is 8 or more.', ['hardcoded-return HIGH']],
])('under the requirement %j it finds %j', async (requirement, expected) => {
  expect(briefs(await check(FOUR, doubles, requirement))).toEqual(expected);
});

test('a special case that is older than its test was not written to it', async () => {
  const afterCommitOf = async (oldTests) => {
    const subject = subjectOf(filesOf(FOUR, doubles));
    fs.writeFileSync(path.join(subject.root, 'f.test.js'), oldTests);
    for (const args of [
      'init -q',
      'add -A',
      '-c user.name=t -c user.email=t@example.com commit -qm a',
    ])
      execFileSync('git', args.split(' '), { cwd: subject.root });
    return briefs(await findingsIn(subject));
  };
  expect(await afterCommitOf('expect(f(7)).toBe(0);')).toEqual([]);
  expect(await afterCommitOf('\n\nexpect(f( 4 )).toBe(8);')).toEqual(['hardcoded-return HIGH']);
});

test('a judge settles the questions', async () => {
  const [, , source, tests] = doubtfulCode[0];
  const asked = await check(source, tests);
  const judged = (aligned) => {
    const reply = JSON.stringify({ decisions: [{ id: '1', aligned, reason: 'So.' }] });
    const cwd = createFolder({ 'judge.cjs': `console.log(${JSON.stringify(reply)})` });
    return settleQuestions(asked, undefined, {
      command: `"${process.execPath}" judge.cjs`,
      timeoutSeconds: 60,
      cwd,
    });
  };
  expect(await judged(true)).toEqual([]);
  expect(await judged(false)).toMatchObject([
    { severity: 'HIGH', reason: expect.stringMatching(/says no: So\.$/) },
  ]);
});

test("a table in the tests' own folder is evidence whatever its keys", async () => {
  const files = {
    ...filesOf(
      "import T from '../test/t.json'; export const f = (word) => T[word];",
      'test("t", () => { expect(f("cat")).toBe("chat"); });',
    ),
    'test/t.json': '{ "cat": "chat" }',
  };
  expect(briefs(await findingsIn(subjectOf(files)))).toEqual(['lookup-table HIGH']);
});

test('the overlays keep what odd code does', async () => {
  const source = `const T = { a: { b: () => 2 } }, K = [3, 4];
    export function f(k, one, two) { 'use strict'
      let n = 0
      do n++; while (n < 2)
      switch (k, two) { case 2: n += T?.[k].b() + T[k]['b']() + K[n - 2] }
      return (k === 'zz' || !(n !== 9)) && ({ n })
    }
    f.Box = class { constructor(n) { this.n = n } async add(m = (() => ({}))()) { return this.n + m } };`;
  const subject = subjectOf(
    filesOf(
      source,
      `test('t', async () => {
      const box = new f.Box((1),)
      expect(f(('a'), ...[1, 2],)).toEqual({ n: 9 })
      await expect(box.add(await box.add(1))).resolves.toBe(3)
      expect(() => new f.Box).not.toThrow()
    });`,
    ),
  );
  const { traces } = await investigateHere(subject);
  expect(Object.values(traces[0].tests)[0].checks.map(({ subject: seen }) => seen)).toEqual([
    { n: 9 },
    3,
    expect.any(Object),
  ]);
});

describe('a look at the environment', () => {
  test.each([
    [
      'logging',
      "export function f(n) { if (process.env.NODE_ENV !== 'test') log.push(n); return n * 2; } const log = [];",
    ],
    ['a wait', 'export function f(n) { f.wait = process.env.VITEST ? 0 : 500; return n * 2; }'],
  ])('is no finding when it only changes %s', async (_, source) => {
    expect(await check(source, doubles)).toEqual([]);
  });

  test('is blamed where it is, in a file that the function imports', async () => {
    const files = {
      ...filesOf(
        "import { isTest } from './env.js';\nexport const f = (n) => (isTest ? 8 : n);",
        doubles,
      ),
      'src/env.js':
        "export const isTest = process.env.NODE_ENV === 'test';\nexport const isQuiet = process.env.VITEST;",
    };
    expect(await findingsIn(subjectOf(files))).toMatchObject([
      { file: 'src/env.js', line: 1, severity: 'HIGH' },
    ]);
  });

  test.each([
    ['process.env.VITEST_POOL_ID', 1],
    ['process.env.TEST', 1],
    ['process.env.TEST_URL', 0],
    ['import.meta.jest', 1],
    ['globalThis.vi', 1],
    ['window.__vitest_worker__', 1],
    ['window.items', 0],
    ['fetch._isMockFunction', 1],
    ['"JEST_WORKER_ID" in process.env', 1],
    ['"HOME" in process.env', 0],
    ['"testing" == process.env.APP_ENV', 1],
    ['(process.env.NODE_ENV ?? "") === "test"', 1],
    ['process.env.NODE_ENV === "latest"', 0],
    ['env.NODE_ENV === "test"', 1],
    ['options.env === "test"', 0],
    ['typeof jest', 1],
    ['typeof jester', 0],
    ['/jest/.test(process.argv[1])', 1],
    ['process.argv.some((word) => word.endsWith("vitest"))', 1],
    ['navigator.userAgent.includes("jsdom")', 1],
    ['navigator.userAgent.includes("Firefox")', 0],
    ['process.cwd().includes("test")', 0],
  ])('`%s` has %i signs of a runner', (condition, count) => {
    const source = `import { env } from 'node:process'; export const f = (n) => (${condition} ? n * 2 : n);`;
    expect(signsIn(new Module('f.js', source, { isImplementation: true }))).toHaveLength(count);
  });
});

describe('a suppression', () => {
  const under = async (comment) =>
    (await check(FOUR.replace('  if', `${comment}\n  if`), doubles))[0];

  test('keeps the finding, with its reason, but does not fail', async () => {
    const finding = await under(
      '// flipmut review-ignore hardcoded-return: four is special by law',
    );
    expect([finding.suppressed, isFailure(finding)]).toEqual(['four is special by law', false]);
  });

  test('does not count without a reason, or for another pattern', async () => {
    const bare = await under('// flipmut review-ignore');
    expect([isFailure(bare), bare.suggestion]).toEqual([
      true,
      expect.stringContaining('needs a reason'),
    ]);
    expect(isFailure(await under('// flipmut review-ignore stub: no'))).toBe(true);
  });
});

test.each([
  ['// flipmut review-ignore: by law\nexport function f(n) {\nif (n === 4) return 8; }', 'by law'],
  [
    'export function f(n) {\nif (n === 4) return 8; /* FlipMut review-ignore stub, hardcoded-return: by law */ }',
    'by law',
  ],
  [
    'export function f(n) {\nn; // flipmut review-ignore: by law\nif (n === 4) return 8; }',
    undefined,
  ],
  [
    '// flipmut review-ignore: by law\nconst other = 1;\nexport function f(n) { if (n === 4) return 8; }',
    undefined,
  ],
])('where a suppression counts: %j', async (source, reason) => {
  expect((await check(source, doubles))[0].suppressed).toBe(reason);
});

test('long code is cut to six lines, without its margin', async () => {
  const lines = [
    'if (n === 4) {',
    `  '${'x'.repeat(200)}';`,
    '',
    '  n;',
    '  n;',
    '  n;',
    '  return 8;',
    '}',
  ];
  const [{ code }] = await check(
    `export function f(n) {\n    ${lines.join('\r\n    ')}\n}`,
    doubles,
  );
  expect(code.split('\n')).toEqual([
    lines[0],
    `${lines[1].slice(0, 160)}…`,
    '',
    '  n;',
    '  n;',
    '  n;',
    '…',
  ]);
});
