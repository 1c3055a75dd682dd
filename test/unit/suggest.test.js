import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { accept, objectionTo, reject } from '../../src/commands/suggest/accept.ts';
import { testIn } from '../../src/commands/suggest/generator.ts';
import { Catalog } from '../../src/commands/suggest/inputs/catalog.ts';
import { importsOfFile } from '../../src/analysis/imports.ts';
import { importStatements } from '../../src/commands/suggest/inputs/imports.ts';
import { Program } from '../../src/commands/suggest/inputs/program.ts';
import { Random } from '../../src/commands/suggest/inputs/random.ts';
import { samplesOf, stringsBetween } from '../../src/commands/suggest/inputs/regex-samples.ts';
import { seedsOf } from '../../src/commands/suggest/inputs/seeds.ts';
import { simplificationsOf } from '../../src/commands/suggest/inputs/simplify.ts';
import { Values } from '../../src/commands/suggest/inputs/values.ts';
import { violationsOf } from '../../src/commands/suggest/search/breed.ts';
import {
  hardToKill,
  pendingProposals,
  readState,
  updateState,
} from '../../src/store/suggestions.ts';
import { digestOf } from '../../src/analysis/digest.ts';
import { factBetween } from '../../src/commands/suggest/worker/differences.ts';
import { Snapshotter } from '../../src/commands/suggest/worker/snapshot.ts';
import { destinationOf, nextName } from '../../src/commands/suggest/write/destination.ts';
import { layOut } from '../../src/commands/suggest/write/layout.ts';
import { plugin } from '../../plugins/vitest/plugin.ts';
import { styleOf } from '../../src/commands/suggest/write/style.ts';
import { parse } from '../../src/analysis/parse.ts';
import { createFolder, repository } from '../support/project.js';

function seeds(body) {
  const source = `import { add, Cart } from './cart';\n${body}`;
  const { program } = parse('a.test.ts', source);
  const imports = importsOfFile(program);
  return seedsOf({ source, program, imports, isOwn: () => true }).map(({ text }) =>
    text.replaceAll('\n', ' '),
  );
}

describe('the calls of a test file', () => {
  test.each([
    ['an assertion', `test('a', () => { expect(add(1, 2)).toBe(3); });`, ['add(1, 2);']],
    ['a call that throws', `test('a', () => { expect(() => add(-1)).toThrow(); });`, ['add(-1);']],
    [
      'only the variables that a call needs',
      `const one = 1, two = 2; test('a', () => expect(add(two)).toBe(2));`,
      ['const two = 2; add(two);'],
    ],
    [
      'each row of a table',
      `test.each([[1, 2], [3, 4]])('a', (a, b) => { expect(add(a)).toBe(b); });`,
      ['const a = 1; add(a);', 'const a = 3; add(a);'],
    ],
    [
      'a loop over a list',
      `const all = ['x']; for (const s of all) test(s, () => { expect(add(s)).toBe(1); });`,
      [`const s = 'x'; add(s);`],
    ],
    [
      'a helper that asserts',
      `function check(n, sum) { expect(add(n)).toBe(sum); } test('a', () => { check(7, 7); });`,
      ['const n = 7; add(n);'],
    ],
  ])('%s', (_, body, expected) => {
    expect(seeds(body)).toEqual(expected);
  });

  test('a sequence keeps its hook and its earlier calls', () => {
    const body = `let cart; beforeEach(() => { cart = new Cart(); });
      test('a', () => { cart.add(1); expect(cart.total()).toBe(1); });`;
    expect(seeds(body)).toContain('let cart; cart = new Cart(); cart.add(1); cart.total();');
  });

  test('a program runs without its types', async () => {
    const program = Program.from('const f = <T,>(a?: T): T => a!;\nf<number>(2 as number);', []);
    const run = new Function('$run', program.instrumented());
    expect(run({ end: (...outcome) => outcome })).toEqual(['returns', 2]);
  });

  test('shrinking drops words and statements, and inlines variables', () => {
    const program = Program.from('const unused = 1;\nconst s = "1px solid red";\nf(s);', []);
    const texts = simplificationsOf(program).map(({ text }) => text.trim().replace(/\n+/g, ' '));
    expect(texts).toContain('const s = "1px solid red"; f(s);');
    expect(texts).toContain('const unused = 1; const s = "1px red"; f(s);');
    expect(texts).toContain('const unused = 1; f("1px solid red");');
  });
});

describe('values', () => {
  const catalogOf = (name, source) =>
    new Catalog([path.join(createFolder({ [name]: source }), name)]);
  function callsOf(catalog, name) {
    const words = { strings: [], numbers: [18], keys: [], callers: [] };
    const values = new Values(new Random(1), words, catalog, (item) => ({ local: item.name }));
    return Array.from({ length: 100 }, () => values.invocation(catalog.exportNamed(name)));
  }
  const argumentsIn = (call) => new Function('f', `return ${call}`)((...args) => args);

  test('made-up arguments have the declared types, and lie around the constants', () => {
    const catalog = catalogOf(
      'a.ts',
      `interface Base { age: number } interface Person extends Base { role?: 'a' | 'b' }
      export function f(people: Person[], exact: boolean) {}`,
    );
    const calls = callsOf(catalog, 'f').map(argumentsIn);
    const people = calls.flatMap(([list]) => list);
    expect(new Set(calls.map(([, exact]) => exact))).toEqual(new Set([true, false]));
    expect(new Set(people.map(({ role }) => role))).toEqual(new Set(['a', 'b', undefined]));
    expect(new Set(people.map(({ age }) => typeof age))).toEqual(new Set(['number']));
    expect(people.map(({ age }) => age)).toEqual(expect.arrayContaining([17, 18, 19, 0]));
  });

  test('without types, JSDoc and then the use of a parameter decide', () => {
    const catalog = catalogOf(
      'a.js',
      `/** @param {boolean} flag */
      export const f = (flag, items, name) => items.reduce((sum, item) => sum + item.price * 2, 0) + name.trim();`,
    );
    const calls = callsOf(catalog, 'f').map(argumentsIn);
    const kinds = calls.flatMap(([flag, items, name]) =>
      items.map(({ price }) => [flag, price, name].map((it) => typeof it).join()),
    );
    expect(new Set(kinds)).toEqual(new Set(['boolean,number,string']));
  });

  test.each([
    ['f({ a: 1 })', 0],
    ['f({ a: "1" })', 1],
    ['f({ a: 1, b: 2 })', 1],
    ['f()', 1],
    ['f(null)', 1],
    ['f({ a: 1 })._inner', 1],
  ])('%s goes against the declarations %i times', (text, count) => {
    const catalog = catalogOf('a.ts', 'export function f(options: { a: number }) {}');
    expect(violationsOf(Program.from(text, []), catalog)).toBe(count);
  });

  test('samples match their regular expression, and tell two apart', () => {
    const pattern = /^[+-]?(?:\d*\.)?\d+(px|em)$/i;
    const samples = samplesOf(String(pattern), 30, new Random(1));
    expect(samples.length).toBeGreaterThan(10);
    expect(samples.filter((text) => !pattern.test(text))).toEqual([]);
    expect(stringsBetween('/^null$/', '/null$/', new Random(1))).toContain('xnull');
  });
});

describe('the fact that tells two runs apart', () => {
  const observed = (value, ending = 'returns', variables = {}) => {
    const snapshotter = new Snapshotter(new Set(['secret']), false);
    const taken = Object.entries(variables).map(([name, held]) => [name, snapshotter.take(held)]);
    return { ending, value: snapshotter.take(value), variables: new Map(taken), logs: new Map() };
  };
  class Box {
    constructor(size, secret) {
      Object.assign(this, { _size: size, secret });
    }
    get size() {
      return this._size;
    }
  }

  test.each([
    [
      'plain data whole',
      { a: [1] },
      { a: [2] },
      { path: [], expected: '{ a: [1] }', match: 'equal' },
    ],
    ['an undefined property strictly', { a: undefined }, {}, { match: 'strict' }],
    [
      'a long value by its part',
      { a: 'x'.repeat(300), b: 1 },
      { a: 'x'.repeat(300), b: 2 },
      { path: ['.b'], expected: '1' },
    ],
    ['an instance by its getter', new Box(1), new Box(2), { path: ['.size'], expected: '1' }],
    ['the sign of zero', 0, -0, { expected: '0' }],
  ])('asserts %s', (_, own, other, fact) => {
    expect(factBetween(observed(own), observed(other))).toMatchObject(fact);
  });

  test('sees neither private members nor the order of keys', () => {
    expect(factBetween(observed(new Box(1, 'a')), observed(new Box(1, 'b')))).toBeUndefined();
    expect(factBetween(observed({ a: 1, b: 2 }), observed({ b: 2, a: 1 }))).toBeUndefined();
  });

  test('matches a whole message where a part would pass on the mutant', () => {
    const [own, other] = ['too big', 'not too big'].map((text) =>
      observed(new Error(text), 'throws'),
    );
    expect(factBetween(own, other)).toMatchObject({ on: { kind: 'error' }, match: 'whole' });
  });

  test('finds a changed argument', () => {
    const [own, other] = [[1], []].map((list) => observed(undefined, 'returns', { list }));
    expect(factBetween(own, other)).toMatchObject({ on: { name: 'list' }, expected: '[1]' });
  });
});

describe('writing', () => {
  const style = (name, source) => styleOf(plugin, repository, name, source);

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
    const text = `it("a", () => { f("it's", 'say "a"', "\\\\"); [1].map(g); expect(h()).toEqual({ first: "${'a'.repeat(40)}", second: "${'b'.repeat(30)}" }); });`;
    expect(layOut(text, { quote: "'", semicolons: false, indent: '  ' }).split('\n')).toEqual([
      "it('a', () => {",
      `  f("it's", 'say "a"', '\\\\')`,
      '  ;[1].map(g)',
      '  expect(h()).toEqual({',
      `    first: '${'a'.repeat(40)}',`,
      `    second: '${'b'.repeat(30)}',`,
      '  })',
      '})',
    ]);
  });

  test.each([
    'import a, { b, c as d } from "x";',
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
    const site = { folder: path.dirname(path.join(root, model)), style: style(model, '') };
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
