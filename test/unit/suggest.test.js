import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { accept, objectionTo, reject } from '../../src/commands/suggest/accept.ts';
import { Catalog } from '../../src/commands/suggest/code/catalog.ts';
import { contrastOf, samplesOf } from '../../src/commands/suggest/code/regex-samples.ts';
import { refusalOf, testIn } from '../../src/commands/suggest/generator.ts';
import { madeUpScenarios } from '../../src/commands/suggest/scenario/made-up.ts';
import { moduleOrNone } from '../../src/commands/suggest/scenario/syntax.ts';
import { readSuite } from '../../src/commands/suggest/targets.ts';
import { seededPicker } from '../../src/commands/suggest/vary/random.ts';
import { importStatements } from '../../src/commands/suggest/write/imports.ts';
import { importsOfFile } from '../../src/analysis/imports.ts';
import { Module } from '../../src/analysis/modules/module.ts';
import {
  hardToKill,
  pendingProposals,
  readState,
  updateState,
} from '../../src/store/suggestions.ts';
import { digestOf } from '../../src/analysis/digest.ts';
import { destinationOf, nextName } from '../../src/commands/suggest/write/destination.ts';
import { layOut } from '../../src/commands/suggest/write/layout.ts';
import { plugin } from '../../plugins/vitest/plugin.ts';
import { styleOf } from '../../src/commands/suggest/write/style.ts';
import { parse } from '../../src/analysis/parse.ts';
import { createFolder, repository } from '../support/project.js';

describe('made-up calls', () => {
  function callsFor(file, source, callers, test = "import './other';") {
    const name = `a.test${path.extname(file)}`;
    const root = createFolder({ [file]: source, [name]: test });
    const catalog = new Catalog([path.join(root, file)]);
    const model = readSuite({ plugin, root }, { path: path.join(root, name) }, catalog);
    const target = {
      model,
      mutant: { file },
      suites: [model],
      isEntered: true,
    };
    const scenarios = madeUpScenarios(root, [{ target, words: { callers }, isExhausted: true }]);
    return scenarios.map(({ text }) => text.replaceAll('\n', ' '));
  }

  test.each([
    [
      'have the declared types',
      'b.ts',
      `interface Base { age: number } interface Person extends Base { role?: 'a' }
      export function f(person: Person, mode: 'x' | 'y', more?: string) {}`,
      ['f({ age: 3 }, "x");', 'f({ age: 3 }, "y");'],
    ],
    [
      'follow JSDoc, and then the use of a parameter',
      'b.js',
      `/** @param {'on'} flag */
      export const f = (flag, items, name) => items.reduce((sum, item) => sum + item.price * 2, 0) + name.trim();`,
      [
        'const items = [{ price: 3 }]; f("on", items, "name");',
        'const items = []; f("on", items, "name");',
      ],
    ],
    [
      'give a callback as a spy',
      'b.js',
      'exports.f = (done) => done();',
      ['const done = vi.fn(); f(done);'],
    ],
    [
      'make an instance of a class',
      'b.js',
      'export default class Cart { f(count) { return count * 2; } }',
      ['const cart = new Cart();'],
    ],
    [
      'may name an enum',
      'b.ts',
      'export enum Mode { On } export const f = (mode: Mode) => mode;',
      ['f(Mode.On);'],
    ],
    ['fake no nested collaborator', 'b.js', 'export const f = (api) => api.repos.load();', []],
    ['guess no more than one value blindly', 'b.js', 'export const f = (a, b) => [a, b];', []],
    ['fake no collaborator', 'b.js', 'export const f = (tokens) => tokens.advance();', []],
  ])('%s', (_, file, source, expected) => {
    expect(callsFor(file, source, ['f'])).toEqual(expected);
  });

  test('are not made of an export that a test has already', () => {
    expect(
      callsFor('b.js', 'export const f = () => 1;', ['f'], "import { f } from './b';"),
    ).toEqual([]);
  });
});

test('samples match their regular expression, and tell two apart', () => {
  const pattern = /^[+-]?(?:\d*\.)?\d+(px|em)$/i;
  const samples = samplesOf(String(pattern), 30, seededPicker(1));
  expect(samples.length).toBeGreaterThan(10);
  expect(samples.filter((text) => !pattern.test(text))).toEqual([]);
  expect(contrastOf('/^null$/', '/null$/', seededPicker(1)).between).toContain('xnull');
  expect(contrastOf('/^\\d+px$/', '/^\\dpx$/', seededPicker(1)).between).toEqual(['11px']);
});

test.each([
  ["test('a', () => { expect(f()).toBe(1); });", undefined],
  ["test('a', () => { expect(f()).toMatchSnapshot(); });", 'It uses a snapshot'],
  ["test('a', () => { expect(f()).toMatchInlineSnapshot(); });", 'It uses a snapshot'],
  ["test('a', () => expect(f()).toMatchFileSnapshot('a.txt'));", 'It uses a snapshot'],
  ["test('a', () => { expect(f).toThrowErrorMatchingSnapshot(); });", 'It uses a snapshot'],
  ["test.only('a', () => {});", 'It uses .only'],
  ["describe.only.each([1])('a', () => {});", 'It uses .only'],
  ["fit('a', () => {});", 'It uses .only'],
  ["test('a', { only: true }, () => {});", 'It uses .only'],
  ["test('a', () => {", 'It does not parse'],
  ['', 'The generator printed no test'],
])("a generator's %j gets the refusal %j", (text, refusal) => {
  expect(refusalOf(moduleOrNone('a.test.js', text))).toBe(refusal);
});

describe('writing', () => {
  const style = (name, source) => styleOf(plugin, repository, new Module(name, source));

  test('takes its habits from a test of the project', () => {
    // In two parts, or Vitest would take it as meant for this file.
    const pragma = '// @vitest-' + 'environment jsdom';
    const source = `${pragma}\nimport { it, expect } from "vitest"\nimport a from "./a.js"\nit("a", () => {\n\texpect(a).toBe(1)\n})`;
    const { layout, testFunction, extension, header, runnerImports } = style('a.spec.ts', source);
    expect({ layout, testFunction, extension, header }).toEqual({
      layout: { quote: '"', semicolons: false, indent: '\t' },
      testFunction: 'it',
      extension: 'js',
      header: pragma,
    });
    expect(runnerImports.map(({ local }) => local)).toEqual(['expect', 'it', 'vi']);
  });

  test('lays code out without changing what it means', () => {
    const text = [
      `f("it's", "say \\"a\\"", "\\\\"); [1].map(g);`,
      `expect(h()).toEqual({ first: "${'a'.repeat(40)}", second: "${'b'.repeat(40)}" });`,
      'g({\n        a: 1,\n      });',
      'app\n        .get();',
      'h(`a\n      b`);',
    ].join('\n');
    const layout = { quote: "'", semicolons: false, indent: '  ' };
    expect(layOut(text, layout, 'a.js', '  ').split('\n')).toEqual([
      `  f("it's", 'say "a"', '\\\\')`,
      '  ;[1].map(g)',
      '  expect(h()).toEqual({',
      `    first: '${'a'.repeat(40)}',`,
      `    second: '${'b'.repeat(40)}',`,
      '  })',
      '  g({',
      '    a: 1,',
      '  })',
      '  app',
      '    .get()',
      '  h(`a',
      '      b`)',
    ]);
  });

  test.each([
    'import a from "x";',
    'import { b, c as d } from "x";',
    'import * as a from "x";',
    'const a = require("x");',
    'const { b, c: d } = require("x");',
  ])('writes %s as it was read', (statement) => {
    expect(importStatements(importsOfFile(parse('a.js', statement).program))).toEqual([statement]);
  });

  test.each([
    ['test/cart.test.ts', 'src/tax.ts', 'test/tax.test.ts'],
    ['test/cart.test.ts', 'src/cart.ts', 'test/cart.gaps.test.ts'],
    ['src/__tests__/cart.js', 'src/cart.js', 'src/__tests__/cart.gaps.js'],
    ['src/a/cart.spec.js', 'src/b/tax.js', 'src/b/tax.spec.js'],
    ['test/test-cart.js', 'lib/tax.js', 'test/test-tax.js'],
  ])('beside %s, the tests of %s go to %s', (model, source, expected) => {
    const root = createFolder({ [model]: '' });
    const site = { name: model, style: style(model, '') };
    expect(destinationOf(root, source, site)).toBe(expected);
  });

  test('a taken name is followed by one that the runner still finds', () => {
    expect(
      ['t/a.test.ts', 't/a.gaps.test.ts', 't/a.gaps2.js', 't/a_spec.js'].map(nextName),
    ).toEqual(['t/a.gaps.test.ts', 't/a.gaps2.test.ts', 't/a.gaps3.js', 't/a.gaps_spec.js']);
  });

  test.each(['{"test": "it()"}', 'Here:\n```js\nit()\n```\n', ' it()\n'])(
    'reads the reply %j',
    (reply) => {
      expect(testIn(reply)).toBe('it()');
    },
  );
});

describe('accepting', () => {
  const SOURCE = 'export const a = 1, b = 2;\n';
  const note = {
    id: 'm1',
    file: 'a.js',
    line: 1,
    operator: 'x',
    functionName: '',
    severity: 'P1',
    diff: { removed: [], added: [] },
  };
  const proposalFor = (name) => ({
    id: name,
    title: name,
    file: 'a.test.js',
    test: `test('${name}', () => {\n  expect(${name}).toBe(1);\n});`,
    origin: 'search',
    imports: [{ local: name, imported: name, specifier: './a.js', by: 'import' }],
    header: '',
    layout: { quote: "'", semicolons: true, indent: '  ' },
    kills: [note],
    sources: { 'a.js': digestOf(SOURCE) },
  });
  const [a, b] = ['a', 'b'].map(proposalFor);
  function setUp(files = {}) {
    const root = createFolder({ 'a.js': SOURCE, ...files });
    updateState(root, (state) => state.proposals.push(a, b));
    return { root, read: (name) => fs.readFileSync(path.join(root, name), 'utf8') };
  }

  test('two proposals share a file and an import', async () => {
    const { root, read } = setUp();
    await accept(a, root);
    await accept(b, root);
    expect(read('a.test.js')).toBe(`import { a, b } from './a.js';\n\n${a.test}\n\n${b.test}\n`);
    expect(pendingProposals(root)).toEqual([]);
  });

  test.each([
    ['another meaning for a name', "import { a } from './other.js';\n"],
    ['a variable of that name', 'const a = 3;\n'],
    ['a mocked module', "vi.mock('./a.js');\n"],
    ['a syntax error', 'test(\n'],
  ])('a file with %s is left alone', async (_, text) => {
    const { root, read } = setUp({ 'a.test.js': text });
    expect(await accept(a, root)).toBe('a.gaps.test.js');
    expect(read('a.test.js')).toBe(text);
  });

  test("the project's Prettier has the last word", async () => {
    const { root, read } = setUp({ 'package.json': '{}', '.prettierrc': '{ "semi": false }' });
    fs.symlinkSync(path.join(repository, 'node_modules'), path.join(root, 'node_modules'));
    await accept(a, root);
    expect(read('a.test.js')).toMatch(/^import \{ a \} from "\.\/a\.js"\n/);
  });

  test('a path outside the project is refused', async () => {
    await expect(accept({ ...a, file: '../a.test.js' }, setUp().root)).rejects.toThrow(
      'outside the project',
    );
  });

  test('a rejection is remembered', () => {
    const { root } = setUp();
    reject(a, root);
    expect(readState(root)).toMatchObject({ proposals: [b], rejections: [{ mutants: ['m1'] }] });
  });

  test('a change to the source outdates proposals and hard mutants', () => {
    const { root } = setUp();
    const attempt = {
      ...note,
      sources: a.sources,
      outcome: 'hard',
      inputs: 1,
      compared: 1,
      reason: '',
    };
    updateState(root, (state) => state.attempts.push(attempt, { ...attempt, outcome: 'skipped' }));
    expect([objectionTo(a, root), hardToKill(root)]).toEqual([undefined, [attempt]]);
    fs.appendFileSync(path.join(root, 'a.js'), '// more\n');
    expect(objectionTo(a, root)).toBe('a.js has changed since it was proven');
    expect([pendingProposals(root), hardToKill(root)]).toEqual([[], []]);
  });

  test.each(['{', '{"version": 3}', '{"version": 1, "proposals": [{}]}'])(
    'the store %s is explained, and stops no report',
    (text) => {
      const root = createFolder({ '.flipmut/suggestions/suggestions.json': text });
      expect(() => readState(root)).toThrow(/cannot be read: .* Delete it/);
      expect(pendingProposals(root)).toEqual([]);
    },
  );
});
