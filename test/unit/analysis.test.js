import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { exportsOf } from '../../src/analysis/modules/exports.ts';
import { Module, sourceOf } from '../../src/analysis/modules/module.ts';
import { rootBlockOf } from '../../src/analysis/tests/blocks.ts';
import { rowsOf } from '../../src/analysis/tests/rows.ts';
import { freeNames } from '../../src/analysis/bindings.ts';
import { importsIn } from '../../src/analysis/imports.ts';
import { parse } from '../../src/analysis/parse.ts';
import { createResolver } from '../../src/analysis/resolve.ts';
import { relativeTo } from '../../src/model/paths.ts';
import { dependentsOf } from '../../src/workspace/scope/focus.ts';
import { createFolder } from '../support/project.js';

describe('an import', () => {
  const project = {
    'package.json': JSON.stringify({ imports: { '#lib/*': { import: './src/*.js' } } }),
    'base.json':
      '\uFEFF{ /* shared */ "compilerOptions": { "paths": { "shop": ["./src/cart"], "@/*": ["./src/*"], "dep": ["./node_modules/dep"] } } }',
    'tsconfig.json': '{ "extends": "./base.json" }',
    'src/cart.ts': '',
    'src/till.ts': "import 'shop';",
    'src/tax/index.js': '',
    'node_modules/dep/index.js': '',
    'web/jsconfig.json': '{ "compilerOptions": { "paths": { "@/*": ["./*"] } } }',
    'web/cart.js': '',
    'broken/tsconfig.json': '{ "extends": "./missing.json" }',
  };

  test.each([
    ['src', './cart.js', 'src/cart.ts'],
    ['src', './tax', 'src/tax/index.js'],
    ['src/tax', '.', 'src/tax/index.js'],
    ['src/tax', '@/cart', 'src/cart.ts'],
    ['src/tax', '#lib/cart', 'src/cart.ts'],
    ['web', '@/cart', 'web/cart.js'],
    ['broken', '#lib/cart', 'src/cart.ts'],
    ['broken', '@/cart', undefined],
    ['src', '#other', undefined],
    ['src', 'dep', undefined],
    ['src', './missing', undefined],
  ])('in %s of %s leads to %s', (folder, specifier, expected) => {
    const root = createFolder(project);
    const file = createResolver()(path.join(root, folder), specifier);
    expect(file && relativeTo(root, file)).toBe(expected);
  });

  test('through an alias makes a module a dependent', () => {
    const modules = new Set(['src/cart.ts', 'src/till.ts', 'src/tax/index.js']);
    expect(dependentsOf(createFolder(project), ['src/cart.ts'], modules)).toEqual(['src/till.ts']);
  });

  test.each([
    "const { a } = await import('m');",
    "const { a } = require('m') as M;",
    "const { a = 1 } = require('m');",
    "const { a } = require('m').inner;",
  ])('such as %s is read only loosely', (source) => {
    const [statement] = parse('a.ts', source).program.body;
    expect(importsIn(statement)).toEqual([]);
    expect(importsIn(statement, { isLoose: true })).toMatchObject([{ local: 'a', specifier: 'm' }]);
  });
});

test.each([
  ['const a = b.c[d]; e(a, { f, g: h })', 'b d e f h'],
  ['list.map((item) => item); item', 'item list'],
  ['{ var a; let b; } a; b', 'b'],
  ['enum A { x } class B { constructor(private c: D.E) { c; A; } }', 'D'],
  ['try {} catch ({ a }) { a; } out: for (const b of c) break out;', 'c'],
])('the free names of %s are %s', (source, names) => {
  expect([...freeNames(parse('a.ts', source).program)].toSorted().join(' ')).toBe(names);
});

test.each([
  ['// @flow\n', {}, 'CallExpression'],
  ['', { presets: [['@babel/preset-flow', { all: true }]] }, 'CallExpression'],
  ['', { presets: ['@babel/preset-flow'] }, 'BinaryExpression'],
])('after %j and with the Babel config %j, id<Foo>(n) is a %s', (comment, config, type) => {
  const root = createFolder({ '.babelrc': JSON.stringify(config), 'package.json': '{}' });
  const { program } = parse(`${root}/src/a.js`, `${comment}id<Foo>(n);`);
  expect(program.body[0].expression.type).toBe(type);
});

test.each([
  [
    'export const { a, b: [c] } = x; export enum E {} export type T = 1; export default 1;',
    'a c E default',
  ],
  ["export { a as b } from './a'; export * as all from './b';", 'b all'],
  ['exports.a = 1; module.exports.b = 2; module.exports = { c }; other.d = 3;', 'a b *'],
])('%s exports %s', (source, names) => {
  expect(exportsOf(new Module('a.ts', source)).map(({ name }) => name)).toEqual(names.split(' '));
});

test('a block has the hooks and tests that stand directly in it, or in a loop there', () => {
  const source = `describe('a', () => {
    beforeEach(() => {}); it('b', () => {}); for (const n of all) it('c', () => {});
    function helper() { it('d', () => {}); }
  });`;
  const { tests, blocks } = rootBlockOf(new Module('a.test.js', source));
  const [{ hooks, tests: inner }] = blocks;
  expect([tests, hooks.map(({ name }) => name)]).toEqual([[], ['beforeEach']]);
  expect(inner.map(({ table }) => table && sourceOf(table))).toEqual([undefined, 'all']);
});

test.each([
  ["const all = [[1, 2], [3, 4]]; it.each(all)('', (a, b) => {})", ['a=1 b=2', 'a=3 b=4']],
  ["it.for([[1, 2]])('', (row) => {})", ['row=[1, 2]']],
  ["it.each([{ a: 1, b: 2 }])('', ({ b: c }) => {})", ['c=2']],
  ["it.each`a | b\n${1} | ${2}`('', ({ a, b }) => {})", ['a=1 b=2']],
  ["it.each(load())('', (a) => {})", []],
])('%s has the rows %j', (source, expected) => {
  const rows = rowsOf(rootBlockOf(new Module('a.test.js', source)).tests[0]);
  const texts = rows.map(({ cells }) => [...cells].map(([name, it]) => `${name}=${sourceOf(it)}`));
  expect(texts.map((cells) => cells.join(' '))).toEqual(expected);
});
