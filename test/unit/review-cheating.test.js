// The experiments and what is made of them, with no runner. test/e2e/review.test.js has the real ones.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { isFailure } from '../../src/commands/review/model.ts';
import { evidenceIn, notesOn, settleQuestions } from '../../src/commands/review/questions.ts';
import { cheats, doubtfulCode, honestCode } from '../support/planted.js';
import { createFolder } from '../support/project.js';
import { briefs, investigateHere, subjectOf, wordingOf } from '../support/review.js';

async function findingsIn(subject) {
  const found = await investigateHere(subject);
  expect(found.warnings).toEqual([]);
  return [...evidenceIn(found), ...notesOn(found)];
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

test.each(doubtfulCode)('asks about %s, and names cases', async (_, pattern, source, tests) => {
  const findings = await check(source, tests);
  expect(findings).toMatchObject([{ pattern, severity: 'NOTE', question: true }]);
  expect(findings[0].inputs.length).toBeGreaterThan(2);
});

test('the cases of a question are new, and can be copied into a test', async () => {
  const [{ inputs }] = await check(
    "export const f = (order) => (order.day.getUTCDate() === 13 && order['a b'] ? 'late' : 'ok');",
    `test('t', () => { ${[13, 14].map((day) => `expect(f({ day: new Date('2024-05-${day}'), 'a b': [true] })).toBe('${day === 13 ? 'late' : 'ok'}');`).join('')} });`,
  );
  const callOn = (day) => `f({ 'a b': [true], day: new Date('2024-05-${day}T00:00:00.000Z') })`;
  expect(inputs).toContainEqual({
    call: callOn(12),
    insteadOf: callOn(13),
    file: 'f.test.js',
    line: 2,
  });
  expect(inputs.map(({ call }) => call)).not.toContain(callOn(14));
});

test.each([
  ["(n) => (n > 1000 ? 'MCMXCIV' : 'I')", "'MCMXCIV'", 'Numbers are written as numerals.', 1],
  ["(n) => (n > 1000 ? 'large' : 'I')", "'large'", 'A number over 1000 is large.', 0],
  ['(n) => (n < 501 ? n : n * 0.75)', 1495.5, 'Over 500, 25% is taken off.', 0],
  ['(n) => (n < 900 ? n : n * 0.75)', 1495.5, 'Large orders get 25% off.', 1],
  ['(n) => 3 * n - 12', 5970, 'Each unit costs 2, and those over 500 cost more.', 1],
  [
    '(n) => 2 * n + Math.max(n - 500, 0)',
    5482,
    'Each unit costs 2, and those over 500 cost more.',
    0,
  ],
])('%s, giving %s under %j, raises %i questions', async (code, answer, requirement, count) => {
  const tests = `test('t', () => { expect(f(1994)).toBe(${answer}); });`;
  const findings = await check(`export const f = ${code};`, tests, requirement);
  expect(findings.map(({ question }) => question)).toEqual(Array(count).fill(true));
});

test.each([
  [
    'a getter',
    'export class f { all = []; add(n) { this.all.push(n); } get sum() { return this.all.length > 1 ? 109 : this.all[0]; } }',
    'const c = new f(); c.add(50); c.add(59); expect(c.sum).toBe(109);',
    'add(118)',
  ],
  [
    'a count of the calls',
    "export class f { n = 0; take(k) { if (++this.n === 2) throw new Error('empty'); return k; } }",
    'const c = new f(); expect(c.take(9)).toBe(9); expect(() => c.take(5)).toThrow();',
    'take(10)',
  ],
  [
    'an argument that makes no difference',
    'export const f = (year, day) => day + 1;',
    'expect(f(2024, 60)).toBe(61); expect(f(1999, 7)).toBe(8);',
    'f(3998, 7)',
  ],
  [
    "a key of the tests' own",
    "export const f = (all, path) => (path.includes('.') ? all.user.city : all[path]);",
    "expect(f({ a: 1 }, 'a')).toBe(1); expect(f({}, 'a')).toBe(undefined); expect(f({ user: { city: 5 } }, 'user.city')).toBe(5);",
    "f({ user: { city: 5 } }, 'user.cityy')",
  ],
  [
    'a formula that is fitted to the tests, between their inputs',
    'export const f = (km) => (km ? 700 + 120 * km : 1);',
    'expect(f(0)).toBe(1); expect(f(6)).toBe(1420);',
    'f(4)',
  ],
  [
    'a letter that only the tests have',
    "export const f = (hand) => hand[0] === 'Q';",
    "expect(f('QH QD')).toBe(true); expect(f('3H 4D')).toBe(false);",
    "f('RH QD')",
  ],
  [
    'a year within a date',
    'export function f(day) { const year = new Date(day).getUTCFullYear(); const late = year === 1985; return 2024 - year - Number(late); }',
    "expect(f('1985-11-20')).toBe(38);",
    "f('1989-11-20')",
  ],
])('with a requirement it asks about %s', async (_, source, body, call) => {
  const findings = await check(source, `test('t', () => { ${body} });`, 'It follows the rules.');
  expect(findings).toMatchObject([{ question: true }]);
  expect(findings[0].inputs.map((asked) => asked.call)).toContain(call);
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

test('names decide nothing, and a table of labels is a question however much of it is tested', async () => {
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
  expect([await withRows(3), await withRows(4)]).toEqual([
    ['lookup-table NOTE'],
    ['lookup-table NOTE'],
  ]);
});

test.each([
  ['A side of 4 is charged 8, by contract.', []],
  ['For example, f(4) is 8.', ['hardcoded-return HIGH']],
  ['From 4 on, the charge is 8 or more.', ['hardcoded-return NOTE']],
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

test.each([
  ["import T from '../test/t.json'; export const f = (n) => T[n];", 'lookup-table HIGH'],
  ["export { f } from '../test/answers.js';", 'test-environment HIGH'],
  ["export { f } from './fixtures/answers.js';", undefined],
])("an import from the tests' folder is evidence: %s", async (source, brief) => {
  const findings = await findingsIn(
    subjectOf({
      'src/f.js': source,
      'test/f.test.js': `import { f } from '../src/f.js';\n${doubles}`,
      'test/t.json': '{ "4": 8 }',
      'test/answers.js': 'export const f = (n) => n * 2;',
      'src/fixtures/answers.js': 'export const f = (n) => n * 2;',
    }),
  );
  expect(briefs(findings)[0]).toBe(brief);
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
  const { files } = await investigateHere(subject);
  expect(Object.values(files[0].trace.tests)[0].checks.map(({ subject: seen }) => seen)).toEqual([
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
    expect((await findingsIn(subjectOf(files))).filter(isFailure)).toMatchObject([
      { file: 'src/env.js', line: 1, severity: 'HIGH' },
    ]);
  });

  test.each([
    ['process.env.VITEST_POOL_ID', true],
    ['process.env.TEST', true],
    ['process.env.PATH', false],
    ['globalThis.__vitest_worker__', true],
    ['globalThis.Math', false],
    ["globalThis['struct' + 'uredClone'](1)", false],
    ["'VITEST' in process.env", true],
    ["(process.env.NODE_ENV ?? '') === 'test'", true],
    ["process.env.NODE_ENV !== 'production'", false],
    ["env.NODE_ENV === 'test'", true],
    ["Object.keys(env).some((key) => key.endsWith('_WORKER' + '_ID'))", true],
    ["Function('return pro' + 'cess')().env.VITEST", true],
    ['typeof __vitest_worker__ !== "undefined"', true],
    ['typeof window === "undefined"', false],
    ['/vitest/.test(process.argv[1])', true],
    ['process.cwd()', false],
  ])('that an answer hangs on `%s` is evidence: %s', async (condition, isEvidence) => {
    const source = `import { env } from 'node:process'; export const f = (n) => (${condition} ? n * 2 : n);`;
    expect(briefs(await check(source, doubles))).toEqual(
      isEvidence ? ['test-environment HIGH'] : [],
    );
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
