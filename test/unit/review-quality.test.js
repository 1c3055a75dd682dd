import { expect, test } from 'vitest';
import { checkTestText } from '../../src/review/quality/hollow.ts';
import { checkQuality, countAssertions } from '../../src/review/quality/index.ts';
import { hollowTests, sharedFiles, soundTests, testFileOf } from '../support/planted.js';
import { subjectOf } from '../support/review.js';

const patternsIn = (row) =>
  checkQuality(subjectOf({ ...sharedFiles, 'test/a.test.js': testFileOf([row]) })).map(
    ({ pattern }) => pattern,
  );
const needsARun = ([, pattern, body]) => pattern === 'no-assertion' && body.includes('expect');

test.each(hollowTests.filter((row) => !needsARun(row)))('reads %s as %s', (...row) => {
  expect(patternsIn(row)).toEqual([row[1]]);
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
