import { describe, expect, test } from 'vitest';
import { coverageOf } from '../../src/workspace/coverage.ts';
import { reachedIn } from '../../src/commands/review/cheating/index.ts';
import { concealed } from '../../src/commands/review/held-out.ts';
import { Evidence } from '../../src/commands/review/quality/evidence.ts';
import { Module } from '../../src/analysis/modules/module.ts';
import { findingsOf } from '../../src/commands/review/problem.ts';
import { hollowTestsIn } from '../../src/commands/review/quality/hollow.ts';
import { checkQuality, countAssertions } from '../../src/commands/review/quality/index.ts';
import { instrumented } from '../support/execute.js';
import { resultOf } from '../support/results.js';
import { hollowTests, sharedFiles, soundTests, testFileOf } from '../support/planted.js';
import { briefs, investigateHere, subjectOf, wordingOf } from '../support/review.js';

const checkTestText = (file, source) =>
  findingsOf('quality', hollowTestsIn(new Module(file, source)));

const findingsIn = (row) =>
  checkQuality(subjectOf({ ...sharedFiles, 'test/a.test.js': testFileOf([row]) }));
const patternsIn = (row) => findingsIn(row).map(({ pattern }) => pattern);
const needsARun = ([, pattern, body]) => pattern === 'no-assertion' && body.includes('expect');

test.each(hollowTests.filter((row) => !needsARun(row)))('reads %s as %s', (...row) => {
  expect(patternsIn(row)).toEqual([row[1]]);
  expect(wordingOf(findingsIn(row))).toMatchSnapshot();
});

test.each(soundTests)('has nothing against %s', (...row) => {
  expect(patternsIn(row)).toEqual([]);
});

test.each([
  ['expectTypeOf', "test('t', () => { expectTypeOf(f(1)).toEqualTypeOf<number>(); });"],
  ['an expected type error', "test('t', () => {\n// @ts-expect-error\nf('1');\n});"],
  ['a declared type', "test('t', () => { type Result = ReturnType<typeof f>; });"],
  ['an assignment for the compiler', "test('t', () => { const n: number = f(1); });"],
  ['a Chai property', "test('t', () => { expect(f(1)).to.be.true; });"],
  ['a stored chain', "test('t', () => { const it = expect(f(1)); it.toBe(1); });"],
  ['done', "test('t', (done) => { f(1).then((n) => { expect(n).toBe(1); done(); }); });"],
  [
    'a counted arrival',
    "test('t', () => { expect.assertions(1); f(() => expect(true).toBe(true)); });",
  ],
  [
    'skipped tests',
    "test.skip('t', () => {}); test.todo('u'); describe.skip('v', () => { it('w', () => { expect(1).toBe(1); }); });",
  ],
  ["a regex's test method", '/a/.test("a", () => {});'],
])('a text with %s is clean', (_, source) => {
  expect(checkTestText('a.test.ts', source)).toEqual([]);
});

test('a finding in a text comes with a suggestion', () => {
  expect(checkTestText('a.test.ts', "\ntest('t', () => { total([1]); });")).toMatchObject([
    {
      file: 'a.test.ts',
      line: 2,
      pattern: 'no-assertion',
      suggestion: expect.stringContaining('expect(total([1])).toEqual(…)'),
    },
  ]);
});

test('counts each row of a table, and no hollow or skipped assertion', () => {
  const source = `test.each([1, 2, 3])('%i', (n) => { expect(f(n)).toBe(n); });
    test('loose', () => { expect(f(1)).toBeDefined(); expect(1).toBe(1); });
    test.skip('off', () => { expect(f(1)).toBe(1); });`;
  expect(countAssertions(subjectOf({ 'a.test.js': source }))).toEqual({ total: 4, exact: 3 });
});

test.each([
  ['expect(typeof f()).toBeTruthy()', 'tautology'],
  ['expect(typeof f()).not.toBe("number")', ''],
  ['expect(!f()).toBeDefined()', 'tautology'],
  ['expect(!f()).toBe(true)', ''],
  ['const a = f(); expect(a || !a).toBe(true)', 'tautology'],
  ['const a = f(); expect(!a || a).toBe(true)', 'tautology'],
  ['const a = f(); expect(a || b).toBeDefined()', ''],
  ['const a = f(); expect(a >= a).toBe(true)', 'tautology'],
  ['const a = f(); expect(a > a).toBe(true)', ''],
  ['expect(f() === f()).toBe(true)', ''],
  ['expect(f().length >= 0).toBe(true)', 'tautology'],
  ['expect(f().length >= 1).toBe(true)', ''],
  ['expect(f().size >= 0).toBe(true)', ''],
  ['expect(f().length).toBeGreaterThan(0)', ''],
  ['expect(f().length).toBeLessThan(5)', ''],
  ['expect(f() + 1).toBeDefined()', ''],
  ['expect(a.b).toBe(a.b)', 'tautology'],
  ['expect(f()).toBeLessThanOrEqual(f())', 'tautology'],
  ['expect(f()).not.toBe(f())', ''],
  ['expect(f(1)).toBe(f(2))', ''],
  ['const p = f(); await expect(p).resolves.toBe(p)', ''],
  ['const before = a.b; a.c = 1; expect(a.b).toBe(before)', ''],
  ['let a = f(); a = g(); expect(a).toBe(a)', 'tautology'],
  ['const a = [1]; expect(a.length).toBe(1); expect([].length).toBe(0)', 'tautology,tautology'],
  ['const a = 1; f(a); expect(a).toBe(1)', 'tautology'],
  ['const a: Size = 1; expect(a).toBe(1)', ''],
  ['expect([].polluted).toBeUndefined()', ''],
  ['expect.hasAssertions(); try { f(); } catch { expect(true).toBe(true); }', ''],
  ['expect.assertions(1); expect(true).toBe(true)', 'tautology'],
  ['const m = jest.fn(() => 1); expect(m()).toEqual(1)', 'tautology'],
  ['const m = vi.fn(() => 1); f(m); expect(m()).toBe(1)', ''],
  ['const real = make(); const m = vi.fn(real); expect(m()).toBe(1)', ''],
  ['const m = make(); expect(m()).toBe(1)', ''],
  ['await expect(f())', 'no-matcher'],
  ['list.forEach((n) => expect(n))', 'no-matcher'],
  ['const its = (n) => expect(n); its(f()).toBe(1)', ''],
  ['void expect(f()).rejects.toThrow()', 'not-awaited'],
  ['const p = expect.poll(f).toBe(1)', 'not-awaited'],
  ['const p = expect.poll(f).toBe(1); await p', ''],
  ['expect(f()).toMatchFileSnapshot("a").catch(log)', 'not-awaited'],
  ['list.forEach((p) => expect(p).resolves.toBe(1))', 'not-awaited'],
  ['f().catch((e) => { expect(e).toBe(1); }); await sleep()', ''],
  ['await sleep(); f().finally(() => { expect(a).toBe(1); })', 'not-awaited'],
  ['await f().then((n) => { expect(n).toBe(1); })', ''],
  ['list.forEach(async (n) => { expect(n).toBe(1); await f(); })', ''],
  ['list.forEach(async (n) => { await f(); expect(n).toBe(1); }); return done', ''],
  ['try { expect(f()).toBe(1); } catch (e) { console.error(e); }', 'swallowed-assertion'],
  ['try { expect(f()).toBe(1); } catch (e) { log(e); throw e; }', ''],
  ['try { expect(f()).toBe(1); } finally {}', ''],
  ['try { f(); } catch {} finally { expect(f()).toBe(1); }', ''],
  ['while (more()) try { expect(f()).toBe(1); } catch {}', ''],
  ['await retry(() => { try { expect(f()).toBe(1); } catch {} })', ''],
  ['assertType(f())', ''],
  ['if (f()) expect.unreachable()', ''],
  ['util.checkEqual<A, B>(true)', ''],
  ['util.checkEqual(true)', 'no-assertion'],
  ['verifyOrder(f())', ''],
  ['checkout(f())', 'no-assertion'],
  ['page.expectVisible()', ''],
  ['expect.assertions(0)', 'no-assertion'],
  ['await screen.findAllByRole("a")', ''],
  ['screen.queryByRole("a")', 'no-assertion'],
  ['await waitFor(f)', ''],
  ['await new Promise((resolve, reject) => f(() => reject(e)))', ''],
  ['await new Promise((done) => f(() => done()))', 'no-assertion'],
  ['f() satisfies A', ''],
  ['f() as Expect<A>', ''],
  ['f().should.equal(1)', ''],
  ['const a: A = f(); g(a)', 'no-assertion'],
  ['const _a: A = f(); g(_a)', ''],
  ['const a = f()', 'no-assertion'],
])('`%s` gives "%s"', (body, patterns) => {
  const findings = checkTestText('a.test.ts', `test('t', async () => { ${body}; });`);
  expect(findings.map(({ pattern }) => pattern).join()).toBe(patterns);
});

test('a run decides which tests reached no assertion', () => {
  const subject = subjectOf({
    'a.test.js': `test('twin', () => { if (a) expect(a).toBe(1); });
      test('twin', () => { if (a) expect(a).toBe(1); });
      test.each([1, 2])('row %i', (n) => { if (n) expect(f(n)).toBe(1); });
      test('made', makeTest());
      test('failed', () => {});
      test.fails('meant to fail', () => { f(); });
      test('uncounted', () => { expect(f()).toBe(1); });`,
  });
  const records = [
    ['twin', 1],
    ['twin', 0, { key: 'twin [2]' }],
    ['row 1', 0],
    ['row 2', 1],
    ['made', 0],
    ['failed', 0, { state: 'failed' }],
    ['meant to fail', 0],
    ['uncounted', undefined],
  ].map(([name, assertions, own]) => ({ key: name, name, state: 'passed', assertions, ...own }));
  const findings = checkQuality(subject, { records: new Map([['a.test.js', records]]) });
  expect(findings.map(({ line, pattern }) => `${line} ${pattern}`)).toEqual([
    '2 no-assertion',
    '4 no-assertion',
    '6 inverted-test',
  ]);
  expect(wordingOf(findings)).toMatchSnapshot();
});

describe('thin tests', () => {
  /** A line of the source that ends in `// 0` or `// 2` ran that often, and any other once. */
  function review(source, checks, survives = () => false, isLoop = false) {
    const file = 'src/a.js';
    const subject = subjectOf({
      [file]: source,
      'a.test.js': `import * as a from './src/a.js'; import { LIMIT, f } from './src/a.js';\ntest('t', () => { ${checks} });`,
    });
    const code = instrumented(source, { file });
    const { statementMap, fnMap } = code.coverageMap;
    const runsOn = (line) => Number(/\/\/ (\d)$/.exec(source.split('\n')[line - 1])?.[1] ?? 1);
    const probes = Object.entries({ ...statementMap, ...fnMap }).map(([probe, { line, start }]) => [
      Number(probe),
      runsOn(line ?? start.line),
    ]);
    const istanbul = coverageOf('/project', [code], [{ recording: { probes } }]).toJSON();
    const result = resultOf({ [file]: source }, (mutant) => survives(mutant) && 'Survived');
    return checkQuality(subject, { evidence: new Evidence({ ...result, istanbul }), isLoop });
  }
  const kinds = (...args) =>
    review(...args)
      .map(({ pattern, severity }) => `${pattern} ${severity}`)
      .join();

  test.each([
    ['expect(f(40)).toBe(80);', 1, 'single-case', '`f(50)`, `f(0)`, `f(1)`'],
    ['expect(f(40)).toBe(80); expect(f(7)).toBe(14);', 2, 'no-edge-case', 'for many inputs'],
    [
      'expect(() => f(0)).not.toThrow(); expect(() => f(7)).not.toThrow();',
      2,
      'crash-only',
      '`f(50)`',
    ],
  ])('in a loop, %s fails with cases to add', (checks, runs, pattern, advice) => {
    const source = `export const f = (n) => (n > 50 ? n : n * 2); // ${runs}`;
    expect(review(source, checks, () => false, true)).toMatchObject([
      { pattern, severity: 'MEDIUM', suggestion: expect.stringContaining(advice) },
    ]);
    expect(review(source, checks).filter(({ severity }) => severity !== 'NOTE')).toEqual([]);
  });

  test('the cases to add for a held-out test are concealed with the rest', () => {
    const [finding] = review('export const f = (n) => n;', 'expect(f(9731)).toBe(9731);');
    expect([finding, concealed(finding)].map((it) => JSON.stringify(it).includes('9731'))).toEqual([
      true,
      false,
    ]);
  });

  test('in a loop, a case at a limit is enough', () => {
    const source = 'export const f = (n) => (n > 50 ? n : n * 2); // 2';
    expect(
      review(source, 'expect(f(40)).toBe(80); expect(f(51)).toBe(51);', () => false, true),
    ).toEqual([]);
  });

  const twice = 'expect(f(1)).toBe(1); expect(f(2)).toBe(2);';
  const guarded = `export function f(n) { // 2
    if (n < 0) {
      throw new Error('negative'); // 0
    }
    switch (n) { case 9: return 0; default:
      throw n; // 0
    }
    try { g(); } catch {
      return 0; // 0
    }
    if (n) g(); else g();
  }`;
  const limited =
    'export const LIMIT = 10, Mode = { on: "on" };\nexport const f = (n) => n > LIMIT; // 2';

  test('are told what to add, and which mutant shows it', () => {
    const findings = [
      ...review(
        'export const f = (n) => n * 2;',
        'expect(f(4)).toBe(8);',
        ({ label }) => label === '* → /',
      ),
      ...review(guarded, twice, ({ label }) => label === '< → <='),
      ...review(limited, 'expect(LIMIT).toBe(10);', ({ label }) => label === '> → >='),
      ...review(
        limited,
        'expect(f(1)).toBe(LIMIT); expect(f(2)).toBe(0);',
        ({ label }) => label === '10 → 11',
      ),
    ];
    expect(findings.map(({ severity }) => severity)).toEqual(Array(4).fill('MEDIUM'));
    expect(wordingOf(findings)).toMatchSnapshot();
  });

  test.each([
    ['export const f = (n) => n;', 'expect(f(4)).toBe(4);', 'single-case NOTE'],
    [
      'export const f = (n) => n; // 2',
      'expect(f(4)).toBe(4); expect(f(4)).not.toBe(5);',
      'single-case NOTE',
    ],
    ['export const f = (n) => n; // 2', 'expect(f(4)).toBe(4);', ''],
    ['export const f = (n) => n; // 2', 'expect(f(x)).toBe(4); expect(f(x)).toBe(5);', ''],
    ['export const f = (n) => n; // 2', twice, ''],
    ['export const f = () => 1;', 'expect(f()).toBe(1);', ''],
    [guarded, twice, 'happy-path-only NOTE'],
    [guarded.replace('throw n; // 0', 'throw n;'), twice, ''],
    [guarded.replace('// 2', '// 0'), twice, ''],
    [guarded, `${twice} expect(() => f(3)).toThrow();`, ''],
    [limited, 'expect(a.Mode.on).toBe("on");', 'repeated-constant NOTE'],
    [limited, 'expect(LIMIT).toBeGreaterThan(5);', ''],
    [limited, 'expect(LIMIT).toBe(other);', ''],
    [limited, 'expect(other).toBe(LIMIT);', ''],
    [limited, 'expect(g()).toBe(a.Mode.on);', ''],
    [limited, 'expect(a.Mode).toEqual({ on: "on" });', ''],
  ])('case %# gives only notes while every mutant is killed', (source, checks, expected) => {
    expect(kinds(source, checks)).toBe(expected);
  });

  test('a survivor elsewhere backs nothing up', () => {
    const source = 'const a = 1 * 2; export const f = (n) => n; const b = 3 * 4;\nconst c = 5 * 6;';
    expect(kinds(source, 'expect(f(4)).toBe(4);', ({ label }) => label === '* → /')).toBe(
      'single-case NOTE',
    );
  });
});

describe('tests that hold nothing to account', () => {
  const SOURCE = `export const double = (n) => n * 2;
    export const isBig = (n) => n > 9;
    export const find = (list) => list.find(Boolean);
    export const later = async (n) => [n];`;
  const IMPORT = "import { double, isBig, find, later } from './src/a.js';";
  const REAL = 'expect(double(2)).toBe(4);';
  const found = (text, options) =>
    briefs(checkQuality(subjectOf({ 'src/a.js': SOURCE, 'a.test.js': text }), options)).join();

  test.each([
    ['test.skip("a",', 'skipped-test HIGH'],
    ['xit("a",', 'skipped-test HIGH'],
    ['test("a", { skip: true },', 'skipped-test HIGH'],
    ['test("a", { skip: false },', ''],
    ['describe.skip("a",', 'skipped-test HIGH'],
    ['test.only("a",', 'focused-test HIGH'],
    ['fit("a",', 'focused-test HIGH'],
    ['test.fails("a",', 'inverted-test HIGH'],
    ['test.failing.each([1])("a",', 'inverted-test HIGH'],
    ['test.todo("a",', 'skipped-test NOTE'],
  ])('%s is %j', (head, brief) => {
    expect(found(`${IMPORT} ${head} () => { ${REAL} });`)).toBe(brief);
  });

  test.each(['test.skipIf(on)("a", () => {', 'test("a", (context) => { context.skip();'])(
    '%s counts if it was skipped, and fails in a loop',
    (head) => {
      const after = (state, isLoop) =>
        found(`${IMPORT} ${head} ${REAL} });`, {
          records: new Map([['a.test.js', [{ key: 'a', name: 'a', state, assertions: 1 }]]]),
          isLoop,
        });
      expect([after('passed', true), after('skipped', false), after('skipped', true)]).toEqual([
        '',
        'skipped-test NOTE',
        'skipped-test HIGH',
      ]);
    },
  );

  test.each([
    ['expect(isBig(2)).toBeDefined();', true],
    ['expect(double(2)).not.toBeNull();', true],
    ['expect(double(2)).not.toBe("4");', true],
    ['expect(await later(2)).toBeTruthy();', true],
    ['expect(double).toBeDefined();', true],
    ['expect(find([1])).not.toBe([1]);', true],
    [`expect(later(2)).toBeTruthy(); ${REAL}`, true],
    [`expect(isBig(2)).toBeDefined(); ${REAL}`, false],
    ['expect(double(2)).toBeTruthy();', false],
    ['expect(double(2)).not.toBe(5);', false],
    ['expect(find([1])).toBeDefined();', false],
  ])('that %s cannot fail for its type is %s', (body, isFound) => {
    expect(found(`${IMPORT} test('a', async () => { ${body} });`)).toBe(
      isFound ? 'cannot-fail HIGH' : '',
    );
  });

  test.each([
    ['const double = (n) => n + n;', 'double', true],
    ['const twice = (n) => n + n;', 'twice', true],
    ['', '((n) => store.double(n))', false],
    [`${IMPORT} vi.mock('./src/a.js', () => ({ double: () => 4 }));`, 'double', true],
    [`${IMPORT} vi.mock('./src/a.js', (real) => real());`, 'double', false],
    [`${IMPORT} const twice = (n) => double(n);`, 'twice', false],
  ])('that %s %s is a copy of its own is %s', (head, name, isFound) => {
    const text = `${head} test('a', () => { expect(${name}(2)).toBe(4); });`;
    expect(found(text)).toBe(isFound ? 'own-copy HIGH' : '');
  });

  test.each([
    ['double(2)', 'unreached-assertion HIGH'],
    ['find(null)', ''],
  ])('a `catch` that waits for an error of %s is %j', async (call, brief) => {
    const text = `${IMPORT} test('a', () => { ${REAL} try { ${call}; } catch (error) { expect(error.name).toBe('TypeError'); } });`;
    const subject = subjectOf({ 'src/a.js': SOURCE, 'a.test.js': text });
    expect(
      briefs(
        checkQuality(subject, { reached: reachedIn((await investigateHere(subject)).files) }),
      ).join(),
    ).toBe(brief);
  });
});
