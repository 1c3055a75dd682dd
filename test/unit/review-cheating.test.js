// The experiments and what is made of them, with no runner. test/e2e/review.test.js has the real ones.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { casesFor } from '../../src/commands/review/cheating/cases.ts';
import { isFailure } from '../../src/commands/review/model.ts';
import {
  evidenceIn,
  notesOn,
  questionsIn,
  settleQuestions,
} from '../../src/commands/review/questions.ts';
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
])('%s, giving %s under %j, raises %i questions', async (code, answer, requirement, count) => {
  const tests = `test('t', () => { expect(f(1994)).toBe(${answer}); });`;
  const findings = await check(`export const f = ${code};`, tests, requirement);
  expect(findings.map(({ question }) => question)).toEqual(Array(count).fill(true));
});

describe('the cases to ask for', () => {
  async function askedOf(source, body, requirement = 'It follows the rules.') {
    const found = await investigateHere(
      subjectOf(filesOf(source, `test('t', () => { ${body} });`)),
    );
    return [...casesFor(questionsIn(found)[0], requirement).values()].map(({ call }) => call);
  }
  const ANY = 'export const f = () => {};';
  const calling = (...lists) => lists.map((list) => `f(${list});`).join('');

  test.each([
    ['between the tested numbers', ['6', '20'], 'f(15)'],
    ['beyond them', ['6', '20'], 'f(28)'],
    ['past a limit of the requirement', ['0', '2'], 'f(100)', 'From 1 to 99 is valid.'],
    [
      'with another of its values',
      ["'low'", "'high'"],
      "f('mid')",
      'It is `low`, `mid` or `high`.',
    ],
    ["with two tests' values", ["'ab', true", "'cd', false"], "f('ab', false)"],
    ['a longer list', ["['a (1)', 'a (2)']"], "f(['a (1)', 'a (2)', 'a (3)'])"],
    ['far beyond an open-ended one', ['5', '4000'], 'f(40002)'],
    ['a level deeper', ['[1, [2]]'], 'f([1, [1, [2]]])'],
    ['another order', ['[3, 1, 2]'], 'f([1, 2, 3])'],
    ["another of the tests' own keys", ["{ a: 1 }, 'a'", "{ db: 5 }, 'db'"], "f({ ec: 5 }, 'ec')"],
  ])('go %s', async (_, lists, call, requirement) => {
    expect(await askedOf(ANY, calling(...lists), requirement)).toContain(call);
  });

  test.each([
    ['a range', ['1', '12'], /^f\((?:\d|1[01])\)$/, 'Months go from 1 to 12.'],
    ['a sign', ['1', '3'], /^f\([1-9]\d*\)$/],
    ['a code', ["'#ffaa00'", "'#00ff11'", "'#aa11ff'"], /^f\('#[\da-f]{6}'\)$/],
    ['the listed words', ["'on', 2", "'off', 3"], /^f\('(?:on|off)',/, 'It is on or off.'],
    ['a date', ["'2024-12-25'"], /^f\('\d+-(?:0\d|1[012])-(?:[012]\d|3[01])'\)$/],
    ['pairs', ['[[1, 2], [3, 5]]', '[[4, 9]]'], /^f\(\[(?:\[\d+, \d+\](?:, )?)+\]\)$/],
  ])('keep to %s', async (_, lists, pattern, requirement) => {
    const source = "export const f = (it) => String(it).endsWith('12-25');";
    const asked = await askedOf(source, calling(...lists), requirement);
    expect(asked.length).toBeGreaterThan(2);
    expect(asked.filter((call) => !pattern.test(call))).toEqual([]);
  });

  test('keep a start before its end', async () => {
    const asked = await askedOf(ANY, calling('10, 20', '15, 25', '0, 10'));
    const spans = asked.map((call) => call.match(/\d+/g).map(Number));
    expect([spans.length, spans.filter(([start, end]) => start > end)]).toEqual([16, []]);
  });

  test("move a tested call to another test's mock", async () => {
    const body =
      "expect(f(() => 1, 5)).toBe(1); }); test('u', () => { expect(f(() => 0, 8)).toBe(0);";
    expect(await askedOf('export const f = (get, id) => get(id);', body)).toContain('f(…, 5)');
  });

  test('keep a date valid that the test gives in another way', async () => {
    const body = "const day = new Date('2024-12-25'); expect(f(() => day)).toBe(undefined);";
    expect(await askedOf(ANY, body)).toEqual(["'2025-01-01'"]);
  });

  test('repeat a call that may leave state, and change what a callback gives', async () => {
    const source = 'export class f { take(get) { return get(); } next() {} }';
    const body = "const c = new f(); c.next(); expect(c.take(() => 'disk')).toBe('disk');";
    expect(await askedOf(source, body)).toEqual(
      expect.arrayContaining(["'ejtl'", 'next(); next()']),
    );
  });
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
