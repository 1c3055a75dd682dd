// What a review can work out from a file's text: values, and where names lead.
import vm from 'node:vm';
import { describe, expect, test } from 'vitest';
import { bindingOf, onlyValueOf } from '../../src/analysis/modules/variables.ts';
import { calledName, definitionOf, importOf } from '../../src/analysis/modules/definitions.ts';
import { briefly, Module, sourceOf } from '../../src/analysis/modules/module.ts';
import { constantOf, evaluate, leavesOf, UNKNOWN } from '../../src/commands/review/code/values.ts';
import { ModuleLoader } from '../../src/commands/review/code/module-loader.ts';
import { createFolder } from '../support/project.js';

const lastOf = (module) => module.program.body.at(-1).expression;
const last = (source) => lastOf(new Module('a.ts', source));

test.each([
  '[-2, !0, null, true, 7n, undefined, NaN, Infinity]',
  '[7 + 2, 7 - 2, 7 * 2, 7 / 2, 7 ** 2, "a" + 1, 1 === 1, 1 === "1"]',
  '`a${1}b${"c"}`',
  '[1, , ...[2, 3]]',
  '({ a: 1, "b c": 2, 3: 4, ["d" + 1]: 5, ...{ e: 6 } })',
  '[[1, 2][1], [1, 2].length, "abc"[1], ({ a: 1 }).b, ({ a: { b: 2 } })?.a.b]',
  '[new Map([[1, 2]]), new Set([1]), JSON.parse("[1]"), Object.entries({ a: 1 }), Object.freeze([1])]',
  'const a = 2, { b, c: [d, e = 5], g = a } = { b: 1, c: [3, undefined] }; [a, b, d, e, g]',
  'let late; late = 4; late',
  'const a = 1; { const a = 2; } function f(a) {} a',
])('works out %s as JavaScript does', (source) => {
  expect(constantOf(last(source))).toEqual({ value: vm.runInThisContext(`{ ${source} }`) });
});

test.each([
  'unknown',
  'null.a',
  'undefined.a',
  '[].map',
  '[1].pop()',
  'Math.random()',
  '1 << 2',
  '/a/',
  '[unknown]',
  '[unknown][0]',
  '({ a() {} })',
  '({ a() {} }).a',
  'let a = 1; a = 2; a',
  'let a; a = 1; a = 2; a',
  'let a; a += 1; a',
  'var a = 1; var a = 2; a',
  'let [a] = [1]; a = 2; a',
  '({ ...unknown }).a',
  '({ [unknown]: 1 }).a',
  'function a() {} a',
  'const String = () => 1; String(2)',
  'const a = a + 1; a',
  '[1].map((n) => { if (n) return 1; return 2; })',
  '[1].map(() => {})',
  `const a = "${'a'.repeat(60_000)}"; a + a`,
])('case %# has no known value', (source) => {
  expect(constantOf(last(source))).toBeUndefined();
});

test('the known parts of a value are kept, and types and `await` change nothing', () => {
  expect(evaluate(last('[1, unknown, { a: unknown, b() {} }]')).value).toEqual([
    1,
    UNKNOWN,
    { a: UNKNOWN, b: UNKNOWN },
  ]);
  expect(constantOf(last('export {}; await (1 as number)!'))).toEqual({
    value: 1,
  });
  expect(leavesOf([1, { a: [null] }, new Map([[2, 3]]), new Set([4])])).toEqual([1, null, 2, 3, 4]);
});

describe('a name', () => {
  const library = {
    'esm.ts': `export const a = 1, b = 2; export function c() {} export class D { e() {} static f = 3 }
      const g = 4; export { g as h }; export default 5; export * from './more.js'; export * as all from './more';
      export { i as j } from './more.js';`,
    'more.ts': 'export const i = 6;',
    'common.js': 'function k() {} module.exports = { k, l: 7 };',
    'parts/index.js': 'exports.m = 8; module.exports.n = 9;',
    'data.json': '\uFEFF{ "o": 10 }',
  };
  const leadOf = (source) => {
    const loader = new ModuleLoader(createFolder({ ...library, 'a.ts': source }), [], []);
    return sourceOf(definitionOf(lastOf(loader.load('a.ts'))));
  };

  test.each([
    ["import { b } from './esm.js'; b", '2'],
    ["import { c as own } from './esm'; own", 'function c() {}'],
    ["import { D } from './esm'; new D().e", 'e() {}'],
    ["import { D } from './esm'; class Own extends D {} Own.f", '3'],
    ["import { h } from './esm'; h", '4'],
    ["import five from './esm'; five", '5'],
    ["import { i } from './esm'; i", '6'],
    ["import { j } from './esm'; j", '6'],
    ["import { all } from './esm'; all.i", '6'],
    ["import * as esm from './esm'; esm.a", '1'],
    ["const { a } = await import('./esm'); a", '1'],
    ["const { k: own } = require('./common'); own", 'function k() {}'],
    ["const l = require('./common.js').l; l", '7'],
    ["import common from './common'; common.l", '7'],
    ["require('./parts').m", '8'],
    ["import { n } from './parts'; n", '9'],
    ["import data from './data.json'; data.o", '10'],
    ['const frozen = Object.freeze({ a: 1, a: 11 }); const { a } = frozen; a', '11'],
    ['const make = () => ({ a() {} }); make().a', 'a() {}'],
    ['const Own = class { a(): void; a() {} }; new Own().a', 'a() {}'],
    ["import { missing } from './esm'; missing", 'missing'],
    ["import { a } from 'esm'; a", 'a'],
    ["import { a } from './nowhere'; a", 'a'],
    ['const o = { a: 1 }, a = "b"; o[a]', 'o[a]'],
    ['let { a } = { a: 1 }; a = 2; a', 'a'],
  ])('in %s leads to %s', (source, definition) => {
    expect(leadOf(source)).toBe(definition);
  });

  test.each([
    ["import { a as b } from 'm'; b", 'a', 'a'],
    ["import b from 'm'; b", 'default', 'b'],
    ["import * as b from 'm'; b", '*', 'b'],
    ["const b = require('m'); b", '*', 'b'],
    ["const { a: b } = require('m'); b", 'a', 'a'],
  ])('in %s is imported', (source, name, called) => {
    expect([importOf(last(source)), calledName(last(source))]).toEqual([
      { specifier: 'm', name },
      called,
    ]);
  });

  test.each(["const b = load('m'); b", 'const b = require(m); b', 'let b; b', 'b'])(
    'in %s is not imported',
    (source) => {
      expect(importOf(last(source))).toBeUndefined();
    },
  );

  test('is bound where JavaScript binds it', () => {
    const binding = bindingOf(
      last(`{ var a = 1; } { let a; a; } a.b; ({ a: 0, [a]: 0 }); x.a; a: a++; [a] = [];
        try {} catch (a) { a; } (function a() { a; }); ({ a }, ...b) => a; for (const a of []) a; a`),
    );
    expect([binding.reads.length, binding.writes.length, binding.isParameter]).toEqual([
      3,
      2,
      false,
    ]);
    expect(onlyValueOf(binding)).toBeUndefined();
  });
});

test('a module loader tells code from tests and helpers, and notes what it cannot parse', () => {
  const names = [
    'a.js',
    'b.js',
    'c.js',
    'c.test.js',
    'test-utils.js',
    'src/testing/d.js',
    'e.json',
    'f.css',
  ];
  const root = createFolder({
    ...Object.fromEntries(names.map((name) => [name, '1'])),
    'bad.js': 'let = ;',
  });
  const loader = new ModuleLoader(root, ['a.js', 'test-utils.js'], ['b.js']);
  expect(names.filter((name) => loader.load(name)?.isImplementation)).toEqual(['a.js', 'c.js']);
  expect([loader.load('f.css'), loader.load('bad.js')]).toEqual([undefined, undefined]);
  expect([...loader.syntaxErrors]).toEqual([['bad.js', expect.stringContaining('(1:')]]);
});

test('code in a sentence is one line of at most 60 characters', () => {
  expect(['a\n  b', 'x'.repeat(60), 'x'.repeat(61)].map(briefly)).toEqual([
    'a b',
    'x'.repeat(60),
    `${'x'.repeat(59)}…`,
  ]);
});
