import { describe, expect, test } from 'vitest';
import { OPERATORS } from '../../src/mutate/operators/index.ts';
import { expectFaithful, mutatedTexts } from '../support/execute.js';

// Per operator: a function body, and every body that the operator makes of it.
const CASES = {
  'arithmetic-operator': {
    'log(a + b)': ['log(a - b)'],
    'log(a % b)': ['log(a * b)'],
    'log(a * b / 2)': ['log(a / b / 2)', 'log(a * b * 2)'],
    'log(a+-b)': ['log(a- -b)'],
    'log(a / b ** 2)': ['log(a * b ** 2)', 'log(a / (b * 2))'],
    'log("n" + a)': [],
  },
  'assignment-operator': {
    'a += b; log(a)': ['a -= b; log(a)'],
    'log(a **= 2)': ['log(a *= 2)'],
    'a += "s"': [],
  },
  'update-operator': { 'log(a++)': ['log(a--)'], 'log(b-++a)': ['log(b- --a)'] },
  'unary-sign': { 'log(-a)': ['log(+a)'], 'log(b+-a)': ['log(b+ +a)'], 'log(~a)': ['log(a)'] },
  comparison: {
    'log(a < b)': ['log(a <= b)', 'log(a >= b)'],
    'log(a == b)': ['log(a != b)'],
    'log(a !== b)': ['log(a === b)'],
  },
  'comparison-boundary': { 'log(a >= b)': ['log(a > b)'] },
  'number-literal': {
    'log([a, b][0] + 1 + 200)': [
      'log([a, b][1] + 1 + 200)',
      'log([a, b][0] + 0 + 200)',
      'log([a, b][0] + 1 + 201)',
    ],
    'log([a, b].at(-1))': ['log([a, b].at(-2))'],
    'log(5..toFixed())': ['log((6).toFixed())'],
    'log(7n)': ['log(8n)'],
  },
  'length-offset': {
    'log(2 * a.length)': ['log(2 * (a.length - 1))'],
    'log(a.length - 1)': ['log(a.length)'],
    'a.length = 0; a.length--; [a.length] = [0]': [],
  },
  'logical-operator': {
    'log(a && b)': ['log(a || b)'],
    'log(a || b || 3)': ['log((a || b) && 3)', 'log(a && b || 3)'],
    'log(a ?? b ?? 3)': ['log((a ?? b) && 3)', 'log((a && b) ?? 3)'],
    'log(a ??= b)': ['log(a &&= b)'],
  },
  'drop-not': {
    'return!a': ['return a'],
    'log(!(a || b) && 1)': ['log((a || b) && 1)'],
    'log(!!a)': ['log(!a)'],
  },
  'boolean-literal': { 'log(true)': ['log(false)'] },
  'invert-condition': {
    'if (a && b) log(1)': ['if (!(a && b)) log(1)'],
    'log(a ? 1 : 2)': ['log(!a ? 1 : 2)'],
    'if (a < b) log(1)': [],
  },
  'optional-chaining': {
    'log(a?.length?.x)': ['log(a?.length.x)', 'log(a.length?.x)'],
    'log(a?.[0])': ['log(a[0])'],
    'log(a.trim?.())': ['log(a.trim())'],
  },
  'force-condition': {
    'if (a) log(1)': ['if (true) log(1)', 'if (false) log(1)'],
    'while (a === 1) log(a = 0)': ['while (false) log(a = 0)'],
    'log(a > 1 || b > 1)': [
      'log(true)',
      'log(false)',
      'log(false || b > 1)',
      'log(a > 1 || false)',
    ],
  },
  'empty-branch': {
    'if (a) { log(1) } else log(2)': ['if (a) {} else log(2)', 'if (a) { log(1) } else ;'],
    'if (a) { var c = 1 } log(c)': ['if (a) { var c; } log(c)'],
  },
  'empty-case': {
    'switch (a) { case 1: log(1); break; default: log(2) }': [
      'switch (a) { case 1: default: log(2) }',
      'switch (a) { case 1: log(1); break; default: }',
    ],
    'switch (a) { case 1: let c = 1; case 2: log(c) }': [
      'switch (a) { case 1: let c = 1; case 2: }',
    ],
  },
  'early-return': { 'if (a) return 1; return 2': ['if (a) ; return 2'] },
  'return-offset': {
    'return a * b': ['return a * b + 1'],
    'return a << b': ['return (a << b) + 1'],
    'let n = 0; n += a; return n': ['let n = 0; n += a; return n + 1'],
    'if (a) return -1; return a + b': [],
    'log([a, b].sort((x, y) => x - y))': [],
  },
  'return-value': {
    'return a': ['return null'],
    'return a * 2': ['return 0'],
    'return 0': ['return 1'],
    'return `${a}`': ['return ""'],
    'return [a]': ['return []'],
    'return a < b': ['return !(a < b)'],
    'log((() => ({ a }))())': ['log((() => ({}))())'],
    'return null': [],
  },
  'escape-try': {
    'try { a.b.c } catch (e) { log(e) }': ['try { a.b.c } catch (e) { throw e; }'],
    'try { a.b.c } catch { log(1) }': ['try { a.b.c } catch (error) { throw error; }'],
  },
  'narrow-catch': {
    'try { a.b.c } catch (e) { log(e instanceof Error) }': [
      'try { a.b.c } catch (e) { log(e instanceof RangeError) }',
    ],
    'try { a.b.c } catch (e) { log(e instanceof TypeError) }': [
      'try { a.b.c } catch (e) { log(e instanceof (class extends TypeError {})) }',
    ],
    'try { a.b.c } catch { log(1) }': [
      'try { a.b.c } catch (error) { if (!(error instanceof RangeError)) throw error; log(1) }',
    ],
  },
  'swallow-error': {
    'try { a.b.c } catch (e) { throw e }': ['try { a.b.c } catch (e) {}'],
    'Promise.reject(a).catch(log)': ['Promise.reject(a).catch(() => {})'],
    'Promise.reject(a).catch((e) => { log(e) })': ['Promise.reject(a).catch((e) => {})'],
  },
  'remove-throw': { 'if (a) throw new Error(); log(1)': ['if (a) ; log(1)'] },
  'remove-statement': { 'a = 1; log(a);': ['; log(a);', 'a = 1; ;'], 'let c = 1; a;': [] },
  'remove-call': { 'log(log(a), ...[b])': ['void [log(a), ...[b]]'], 'log(a)': [] },
  'empty-function': {
    'log(function () { "use strict"; return this }())': ['log(function () {}())'],
  },
  'empty-block': { 'for (const c of [1]) { log(c) }': ['for (const c of [1]) {}'] },
  'empty-arrow': {
    'const g = (c) => c; log(g); log(g(a))': ['const g = () => undefined; log(g); log(g(a))'],
  },
  'drop-await': {
    '(async () => log((await Promise.resolve(a)).then))().catch(log)': [
      '(async () => log((Promise.resolve(a)).then))().catch(log)',
    ],
  },
  'string-literal': {
    'log("a" + "")': ['log("" + "")', 'log("a" + "flipmut")'],
    'log(String.raw`a`)': [],
  },
  'array-literal': {
    'log([[]])': ['log([])', 'log([["flipmut"]])'],
    'log(new Array(2))': ['log(new Array())'],
  },
  'object-literal': { 'log({ a, b: {} })': ['log({})'] },
  regex: {
    'log(/^a+$/)': ['log(/a+$/)', 'log(/^a$/)', 'log(/^a+/)'],
    'log(/[a]\\d(?=b)/)': ['log(/[^a]\\d(?=b)/)', 'log(/[a]\\D(?=b)/)', 'log(/[a]\\d(?!b)/)'],
    'log(new RegExp("a*"))': ['log(new RegExp("a"))'],
    'log(/a\\v\\u{41}/u)': [],
    'log(/^/)': [],
  },
  'method-call': {
    'log([a].some(Boolean))': ['log([a].every(Boolean))'],
    'log(a?.trim().length)': ['log(a.length)'],
  },
};

// A statement, so that no operator under test finds anything to change in the frame around a case.
const BEFORE = 'function f(a, b) { ';
const AFTER = ' }';
const CALLS =
  '\n// flipmut disable all\nfor (const [a, b] of [[1, 2], [2, 2], [0, null], [null, 0], [" x ", "y"]]) try { log(f(a, b)) } catch (e) { log(e) }';

test('every operator has cases', () => {
  expect(Object.keys(CASES).toSorted()).toEqual(OPERATORS.map(({ name }) => name).toSorted());
});

describe.each(Object.entries(CASES))('%s', (operator, cases) => {
  test.each(Object.entries(cases))('%s', async (body, expected) => {
    const source = BEFORE + body + AFTER + CALLS;
    const bodies = mutatedTexts(source, { operators: [operator] })
      .filter((text) => !text.startsWith('function f(a, b) {}'))
      .map((text) => text.slice(BEFORE.length, -(AFTER + CALLS).length));
    expect(bodies.toSorted()).toEqual(expected.toSorted());
    await expectFaithful(source, { operators: [operator] });
  });
});

test.each([
  ['function f(): number { return g() }', '0'],
  ['function f(): string[] { return g() }', '[]'],
  ['async function f(): Promise<string> { return g() }', '""'],
  ['function f(x): x is A { return g() }', '!g()'],
  ['function f(): Record<string, A> { return g() }', '{}'],
  ['function f(): A { return g() }', 'null'],
])('the declared type chooses the return value in %s', (source, value) => {
  expect(mutatedTexts(source, { file: 'a.ts', operators: ['return-value'] })).toEqual([
    source.replace('g()', value),
  ]);
});
