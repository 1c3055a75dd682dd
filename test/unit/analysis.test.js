import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { freeNames } from '../../src/analysis/bindings.ts';
import { importsIn } from '../../src/analysis/imports.ts';
import { parse } from '../../src/analysis/parse.ts';
import { createResolver } from '../../src/analysis/resolve.ts';
import { relativeTo } from '../../src/model/paths.ts';
import { dependentsOf } from '../../src/workspace/scope/dependents.ts';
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
