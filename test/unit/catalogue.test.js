// Every edit that the operators make of some awkward code, with the names that select it. The
// snapshot is the list to read when an operator changes.
import { expect, test } from 'vitest';
import { idMaker } from '../../src/mutate/ids.ts';
import { importsOf } from '../../src/analysis/imports.ts';
import { candidatesIn } from '../../src/mutate/candidates.ts';
import { runtimeCodeOf } from '../../src/mutate/runtime-code.ts';
import { applyEdit } from '../../src/model/mutant.ts';
import { OPERATORS } from '../../src/mutate/operators/index.ts';
import { evidentKind } from '../../src/mutate/operators/value-kind.ts';
import { parse } from '../../src/analysis/parse.ts';
import { mutatedTexts } from '../support/execute.js';

function editsOf(source) {
  const { program } = parse('a.tsx', source);
  const idOf = idMaker('a.tsx');
  return [...candidatesIn(runtimeCodeOf(program, importsOf(program)), source)].map((candidate) => {
    const { edit, operators, stryker: twin, equivalent } = candidate;
    const text = applyEdit(source, edit);
    expect(() => parse('a.tsx', text), text).not.toThrow();
    const names = [
      idOf(candidate, source, '').slice(0, 4),
      ...operators.map(({ name }) => name),
      twin,
      equivalent && 'equivalent',
    ];
    return `${text.replaceAll('\n', '⏎')}  // ${names.filter(Boolean).join(' ')}`;
  });
}

test.each([
  'x = a + b - 0',
  'x = a / 1 % b',
  'x = 1 * a + `${b}`',
  'a -= b, a *= b, a /= b, a %= b',
  'a &&= b, a ||= b',
  'a += `s`',
  '--a, +a, -0, ~a',
  'a <= b, a > b, a === b, a != b',
  'a >= b ? c : d',
  'x = a && (b || c)',
  'x = (a < b) ?? c',
  'x = !a.length, a.length.b, a.length - 2, b - 1',
  '0.5, 0x10, 1e21, 0n, -1',
  'a\nb.trim()\n!c',
  'a\nb?.[c]?.(d)',
  'x = a.trim()\n;[b] = c',
  'x = () => ({ a }).trim()',
  'x = typeof!a in"b"',
  'x = /a/ in b, a / /b?/',
  'x = /^\\w{2}[^a]\\S\\p{L}(?<!b)c*?$/u',
  'x = RegExp("^a\\\\d", b), new RegExp(a), new RegExp("(")',
  'x = Array(), new Array(a), [], {}',
  'x = ``, tag`a`, Symbol("a"), <a b="c" d={"e"} />',
  'for (; a; b++) { c }',
  'do {} while (a && b)',
  'if (!a); else { var b, { c } = d; () => { var e } }',
  'switch (a) { case b: var c; case d: c; default: break }',
  'a: switch (b) { case c: break; case d: case e: break a }',
  'try { a } catch ({ b }) { c } finally { d }',
  'try {} catch { error; var b }',
  'try {} catch (e) { a instanceof B, e instanceof a.B }',
  'try {} catch (e) { throw e }',
  'a.then(b, c).catch(() => d).catch(...e)',
  'a.then(() => { b }, function () { c })',
  'void a(), delete a.b; void a(); delete a.b; a++; new A(); a?.()',
  'a(new B(), () => c()); a(() => b()); a((b = c, d))',
  'async () => { await a(); throw b }',
  '() => { if (a) return; else return undefined }',
  '() => { for (;;) return a; return b }',
  '() => undefined, () => "", () => [], () => ({}), () => false, () => !a',
  'class A extends B { constructor() { super(a()); super.trim() } }',
  'class A extends B { b = c; constructor() { super() } }',
  'class A extends B { constructor(private b) { super() } }',
  'class A { b = c; constructor() { d } }',
])('%j', (source) => {
  expect(editsOf(source).join('\n')).toMatchSnapshot();
});

test('each operator has its category', () => {
  expect(
    OPERATORS.map(
      ({ name, category, classicOnly }) =>
        `${name} ${category}${classicOnly ? ', classic only' : ''}`,
    ).join('\n'),
  ).toMatchSnapshot();
});

test('methods turn into their opposites, or are dropped', () => {
  const pairs =
    `some every, min max, startsWith endsWith, trimStart trimEnd, toLowerCase toUpperCase,
    toLocaleLowerCase toLocaleUpperCase, setDate setTime, setFullYear setMonth, setHours setMinutes,
    setSeconds setMilliseconds, setUTCFullYear setUTCMonth, setUTCHours setUTCMinutes`
      .split(/,\s+/)
      .map((pair) => pair.split(' '));
  const mutated = (name, operator = 'method-call') =>
    mutatedTexts(`x = a.${name}()`, { operators: [operator] }).join();
  for (const [from, to] of [
    ...pairs,
    ...pairs.map((pair) => pair.toReversed()),
    ['setUTCDate', 'setTime'],
  ])
    expect(mutated(from, 'classic')).toBe(`x = a.${to}()`);
  for (const name of [
    'trim',
    'filter',
    'sort',
    'reverse',
    'slice',
    'substring',
    'substr',
    'charAt',
  ])
    expect(mutated(name, 'classic')).toBe('x = a');
  for (const name of ['toSorted', 'toReversed'])
    expect([mutated(name), mutated(name, 'classic')]).toEqual(['x = a', '']);
  expect(mutated('map')).toBe('');
});

test.each([
  [
    'boolean',
    'true; !a; delete a.b; a < b; a in b; a instanceof b; Boolean(a); a.has(b); a < b && !c',
  ],
  [
    'number',
    '1; -a; a++; a * b; a + 1; a.length; Math.abs(a); parseInt(a); a.indexOf(b); a ? 1 : 2; 1 as A',
  ],
  ['string', '"a"; `a`; typeof a; 1 + "a"; String(a); a.join(); a.toLowerCase(); a.padEnd(1)'],
  ['array', '[]; a.map(b); a.split(b); Array(1)'],
  ['object', '({})'],
  [
    undefined,
    'a; void a; a + b; a + []; a || 1; a ? 1 : ""; a.hasOne(); a.rehas(); a.remap(); a.mapped(); a.joined(); a.rejoin(); a.lastindexOf(); a.indexOfs(); a()()',
  ],
])('these are evidently of the kind %s: %s', (kind, source) => {
  const kinds = parse('a.ts', `0; ${source}`)
    .program.body.slice(1)
    .map(({ expression }) => evidentKind(expression));
  expect(kinds).toEqual(kinds.map(() => kind));
});

test.each([
  ['boolean', ['!g()']],
  ['string', ['""']],
  ['[A]', ['[]']],
  ['readonly A[]', ['[]']],
  ['ReadonlyArray<A>', ['[]']],
  ['{ a: A }', ['{}']],
  ['keyof A', ['null']],
  ['Promise<string>', ['null']],
  ['void', []],
  ['asserts x is A', []],
])('a function declared to return %s returns %j instead', (type, values) => {
  const source = `function f(x): ${type} { return g() }`;
  expect(mutatedTexts(source, { file: 'a.ts', operators: ['return'] })).toEqual(
    values.map((value) => source.replace('g()', value)),
  );
});
