// How a review reads tests: their declarations, assertions and examples.
import { expect, test } from 'vitest';
import { Module, sourceOf } from '../../src/analysis/modules/module.ts';
import { NO_LOCALS } from '../../src/commands/review/code/values.ts';
import { assertionsIn } from '../../src/analysis/tests/assertions.ts';
import { checkerOf, expectsError, isExact } from '../../src/commands/review/tests/matchers.ts';
import { nameOf, testCasesIn } from '../../src/analysis/tests/test-cases.ts';
import { subjectOf } from '../support/review.js';

const assertionsOf = (source) => assertionsIn(new Module('a.test.ts', source));

test.each([
  ['expect(a).not.toBe(1)', 'not toBe 1'],
  ['expect.soft(a).toStrictEqual(1)', 'soft toEqual 1'],
  ['expect.poll(a).toBe(1)', 'poll toBe 1'],
  ['expect(a).rejects.toThrowError(1)', 'rejects toThrow 1'],
  ['(expect(a) as any).toBe(1)', 'toBe 1'],
  ['ctx.expect(a).toBe(1)', 'toBe 1'],
  ['chai.expect(a).to.equal(1)', 'to toBe 1'],
  ['expect(a).equals(1)', 'toBe 1'],
  ['expect(a).eq(1)', 'toBe 1'],
  ['expect(a).eql(1)', 'toEqual 1'],
  ['expect(a).throw(1)', 'toThrow 1'],
  ['expect(a).ok', 'ok toBeTruthy'],
  ['expect(a).true', 'true toBeTrue'],
  ['expect(a).false', 'false toBeFalse'],
  ['expect(a).null', 'null toBeNull'],
  ['expect(a).undefined', 'undefined toBeUndefined'],
  ['expect(a).NaN', 'NaN toBeNaN'],
  ['expect(a).calledOnce', 'calledOnce calledOnce'],
  ['expect(a).to.equal', 'to equal nothing'],
  ['expect(a).toBeNull', 'toBeNull nothing'],
  ['expect.soft(a)', 'soft nothing'],
  ['assert(a)', 'toBeTruthy'],
  ['assert.strictEqual(a, 1, "why")', 'toBe 1'],
  ['assert.notDeepEqual(a, 1)', 'not toEqual 1'],
  ['assert.strict.deepStrictEqual(a, 1)', 'toEqual 1'],
  ['assert.isTrue(a)', 'toBeTrue'],
  ['assert.isFalse(a)', 'toBeFalse'],
  ['assert.throws(a)', 'toThrow'],
  ['assert.rejects(a)', 'rejects toThrow'],
  ['assert.doesNotThrow(a)', 'not toThrow'],
  ["import { equal as same } from 'node:assert/strict'; same(a, 1)", 'toBe 1'],
  ["import check from 'assert'; check(a)", 'toBeTruthy'],
])('%s is read as "%s"', (source, reading) => {
  const [{ subject, modifiers, matcher = 'nothing', expected, isExpect }] = assertionsOf(source);
  expect([sourceOf(subject), isExpect]).toEqual(['a', source.includes('expect')]);
  expect([...modifiers, matcher, ...expected.map(sourceOf)].join(' ')).toBe(reading);
});

test.each([
  "request.get('/').expect(200)",
  'client.expect(200)',
  'expect.assertions(1)',
  "import { assert } from './own.js'; assert(a)",
  "import { equal } from 'my-assert'; equal(a, 1)",
])('%s is no assertion', (source) => {
  expect(assertionsOf(source)).toEqual([]);
});

test.each([
  ['toBe(1)', true, [1], [2]],
  ['toEqual([1])', true, [[1]], [[2]]],
  ['toBeCloseTo(1)', true, [1.004, 0.996], [1.006, 0.9]],
  ['toBeCloseTo(1, 0)', true, [1.4], [1.5]],
  [
    'toMatchObject({ a: { b: null }, c: 1 })',
    true,
    [{ a: { b: null, d: 2 }, c: 1 }],
    [{ a: { b: 0 }, c: 1 }, { c: 1 }, 5],
  ],
  ['toMatchInlineSnapshot(` "a" `)', true, ['a'], ['b']],
  ['true', true, [true], [1]],
  ['false', true, [false], [0]],
  ['toBeNull()', true, [null], [undefined]],
  ['toBeUndefined()', true, [undefined], [null]],
  ['toBeNaN()', true, [Number.NaN], ['a']],
  ['not.toBe(1)', false, [2], [1]],
  ['toBeTruthy()', false, [1], [0]],
  ['toBeFalsy()', false, [0], [1]],
  ['toBeDefined()', false, [null], [undefined]],
  ['toBeTypeOf("string")', false, [''], [1]],
  ['toBeGreaterThan(1)', false, [2], [1, 0, Symbol('throws')]],
  ['toBeGreaterThanOrEqual(1)', false, [2, 1], [0]],
  ['toBeLessThan(1)', false, [0], [1, 2]],
  ['toBeLessThanOrEqual(1)', false, [0, 1], [2]],
  ['toHaveLength(1)', false, ['a', [0]], ['', null]],
  ['not.toHaveLength(1)', false, [null], ['a']],
  ['toContain("a")', false, ['ab', ['a']], ['b', null, 1]],
  ['not.toContain("a")', false, [null, 1], ['a']],
])('knows what passes %s', (matcher, exact, passing, failing) => {
  const [assertion] = assertionsOf(`expect(a).${matcher}`);
  const passes = checkerOf(assertion, NO_LOCALS);
  expect([isExact(assertion), [...passing, ...failing].filter(passes)]).toEqual([exact, passing]);
});

test.each(['toBe(unknown)', 'toSatisfy(1)', 'toBe'])('does not know what passes %s', (matcher) => {
  expect(checkerOf(assertionsOf(`expect(a).${matcher}`)[0], NO_LOCALS)).toBeUndefined();
});

test('finds tests however they are declared', () => {
  const source = `import { test as base } from 'vitest';
    const own = base.extend({}), body = () => {}, NAME = 'named';
    describe('outer', () => { suite.concurrent('inner', () => { it('plain', () => {}); }); });
    own('extended', body); base(NAME, { retry: 1 }, body); fit('focused', body);
    test.skipIf(ci)('conditional', body); test.only.each([1])('row %i', body);
    xit('x', body); test.skip('skipped', body); test.todo('todo', body); test('bodiless');
    xdescribe('off', () => { test('within', body); });
    test.step('step', body); contest('other', body); tester('other', body); test();
    { const it = () => {}; it('a function of its own', body); }`;
  const cases = testCasesIn(new Module('a.test.js', source));
  expect(
    cases.map(
      (each) =>
        `${nameOf(each)}${each.isSkipped ? ', skipped' : ''}${each.body ? '' : ', no body'}`,
    ),
  ).toEqual([
    'outer > inner > plain',
    'extended',
    'named',
    'focused',
    'conditional',
    'row %i',
    'x, skipped',
    'skipped, skipped',
    'todo, skipped',
    'bodiless, skipped, no body',
    'off > within, skipped',
  ]);
});

test.each([
  ["test('a (b)', f)", ['a (b)', 'suite > a (b)'], ['a b', 'xa (b)', 'a (b) c']],
  ["test('50%s', f)", ['50%s'], ['50x']],
  ["test.each(rows)('%i of $a.b is 5%%', f)", ['1 of x\ny is 5%'], ['1 of x is 6%']],
  ['test(`a ${n} b`, f)', ['a 1 b'], ['a 1 c']],
  ["describe('s', () => test(name, f))", ['s > anything'], ['t > anything']],
])('knows the names under which %s runs', (source, own, others) => {
  const [{ namePattern }] = testCasesIn(new Module('a.test.js', source));
  expect([...own, ...others].filter((name) => namePattern.test(name))).toEqual(own);
});

const examplesOf = (body) =>
  [
    ...subjectOf({
      'src/f.js': 'export function f() {}',
      'f.test.js': `import { f } from './src/f.js';\n${body}`,
    }).examples.values(),
  ].flat();

test.each([
  ['expect(f(1, [2], other)).toBe(0)', ['f(1, [ 2 ], other)']],
  ['test.for([[1, 2]])("", (row) => expect(f(row)).toBe(0))', ['f([ 1, 2 ])']],
  ['test.each([[1, 2], 3])("", (a, b = 4) => expect(f(a, b)).toBe(0))', ['f(1, 2)', 'f(3, 4)']],
  [
    'test.each`a | b\n${1} | ${2}\n${3} | ${x}`("", ({ a, b }) => expect(f(a, b)).toBe(0))',
    ['f(1, 2)', 'f(3, b)'],
  ],
  ['["a", "b"].map((s, index) => expect(f(s, index)).toBe(0))', ["f('a', 0)", "f('b', 1)"]],
  [
    'for (const a of new Set([1, 2])) for (const [b] of new Map([[3, 4]])) expect(f(a, b)).toBe(0)',
    ['f(1, 3)', 'f(2, 3)'],
  ],
  ['for (const a of unknown) expect(f(a)).toBe(0)', ['f(a)']],
  [
    'const one = (n) => expect(f(n)).toBe(0); function two(n) { one(n + 1); } two(1); two(5); use(two)',
    ['f(2)', 'f(6)'],
  ],
  ['expect(0).toBe(f(1))', ['f(1)']],
  ['expect(0).toBeLessThan(f(1))', []],
  ['const local = () => 0; expect(local(1)).toBe(0)', []],
])('%s gives the examples %j', (body, texts) => {
  expect(examplesOf(body).map(({ text }) => text)).toEqual(texts);
});

test.each([
  ['expect(f().a[0]).toBe(1)', ['a', 0]],
  ['const { a } = f(); expect(a).toBe(1)', ['a']],
])('%s is about the part %j of a result', (body, keys) => {
  expect(examplesOf(body)[0].keys).toEqual(keys);
});

test.each([
  ['expect(() => f()).toThrow()', true],
  ['expect(f()).rejects.toBe(1)', true],
  ['expect(() => f()).not.toThrow()', false],
  ['expect(f()).toBe(1)', false],
])('whether %s expects an error', (body, throws) => {
  expect(expectsError(examplesOf(body)[0].assertion)).toBe(throws);
});
