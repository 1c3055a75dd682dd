import { describe, expect, test } from 'vitest';
import { MAX_NESTING } from '../../src/mutate/embed.ts';
import { MAX_FILE_LENGTH } from '../../src/mutate/instrument.ts';
import { Switch } from '../../src/worker/switch.ts';
import { parse } from '../../src/analysis/parse.ts';
import { expectFaithful, instrumented, mutatedTexts, observe } from '../support/execute.js';

describe('keeps the meaning of', () => {
  test.each(
    Object.entries({
      'an optional chain':
        'const o = null; log(o?.rows[1].length); log(o?.a.trim().b); log(delete o?.a[0])',
      'a chain with non-null assertions':
        'const u: any = undefined; log(u?.tag!.length); log(u?.a!.slice(1)!.b)',
      'a chain that parentheses end':
        'const o = { f() { return this.n }, n: 1 }; log((o?.f)()); log((o?.n).toFixed)',
      'the slot that is written': `const rows: any = [{ n: 1 }, { n: 2 }], m: any = {}, v: any = [5], key = " k ";
      rows.slice(-1)[0].n++; m[key.trim()] = 1; v[0]!--; (v.length as any) = 1; log([rows, m, v])`,
      'values beside types':
        'const n = 8; log((n / 2) as number); log({ k: "v" } as const); log(<number>(n - 1) * 2)',
      'quoted keys':
        'class K { "on-tap"() { return 1 } } log(new K()["on-tap"]()); log({ get "x-id"() { return 2 }, 3: 4 })',
      'names and lengths of functions': `log({ badge: () => 1 }); class A { field = (a) => 1; #p = () => 2; p() { return this.#p } }
      log(new A().field); log(new A().p()); let x; x = (a, b) => 1; log(x); x = null; x ??= () => 1; log(x);
      log(((d = () => 1) => d)()); log(null ?? (() => 1)); log({ ["a" + 1]: () => 1 })`,
      'a directive': 'function f() { "use strict"\n return this === undefined } log(f())',
      'a shebang': '#!/usr/bin/env node\nlog(1 + 1)',
      grouping:
        'const a = null, b = 0, c = 2; log(a ?? b ?? c); log((-c) ** c); log(c ** -c); log(c ** c ** 3); log(!(a, c))',
      'code without semicolons':
        'let a = 1, b = [2]\na\n++a\n!b.length && log(a)\nlog(a)\n;[a] = b\n~a\nb.length\nlog(a)',
      'a multi-line expression that is copied':
        'log([1, 2] // two\n .filter((n) => {\n const m = n // same\n return m > 1\n })\n .slice(0))',
      'this, arguments and new.target': `function F() { log(arguments.length > 0 && new.target === F) } new F(1); F();
      const o = { n: 2, list: [1], some() { return this.n }, every() { return -this.n } }; log(o.some()); log((o.list || o).length)`,
      generators:
        'function* g() { const a = (yield 1) + (yield 2) + 3; return (yield a) || 4 } const i = g(); for (const n of [0, 1, 2, 0]) log(i.next(n))',
      'private fields':
        'class A { #n = 1; static has(o) { return #n in o && o.#n > 0 } } log(A.has(new A())); log(A.has({}))',
      'enums and parameter properties': `enum E { A = 1, B = "b" } class P { constructor(public n: number) { log(n + 1) } }
      class Q extends P { k = 2; constructor(public m: number) { super(m - 1); log(this.k) } } log(E); log(new Q(1))`,
      'labels and dangling else':
        'a: for (const i of [1, 2]) for (const j of [1, 2]) if (j > i) continue a; else if (j === 1) log(j); else log(-j)',
      'a getter in a condition':
        'const o = { get n() { return log(1) } }; if (o.n > 0) log(2); if (new Proxy({}, { get: () => log(3) }).n) log(4)',
      'a condition that throws': 'for (const o of [{ n: 1 }, null]) if (o.n) log(1)',
      coercion:
        'const o = { valueOf: () => log(2) }; if (o > 1) log(o + o); try { 1n + 1 } catch (e) { log(e instanceof TypeError) }',
      'CommonJS exports': 'const module = {}; module.exports = { a: 1 }; log(module)',
    }),
  )('%s', async (_name, source) => {
    const file = /: (?:any|number)|as const/.test(source) ? 'case.ts' : 'case.js';
    const { original, mutants } = await expectFaithful(source, { file });
    expect(original.length).toBeGreaterThan(0);
    expect(mutants.length).toBeGreaterThan(0);
  });
});

test.each([
  'type A = true; let a: "x" | 1; function f<K extends `id-${string}`>(k: K): 0 {}',
  'declare const a = 1; declare module "x" { const b = "y" } function f(a: 1): void; function f(a) {}',
  'import("./chart.js"); require("./a" + b); export { default as e } from "./e.json" with { type: "json" }',
  'const a = import.meta.glob("./p/*.js", { eager: true }), b = new URL("./a", import.meta.url)',
  'export * as "a b" from "./a"; import { "c d" as e } from "./b"',
  'if (import.meta.vitest) { it("adds", () => expect(1 + 1).toBe(2)) }',
  'jest.mock("./a", () => ({ b: 1 })); vi.mock("./a")',
  'const props = defineProps({ tone: String })',
  'import { input } from "@angular/core"; @Component({ selector: "a" }) class A { size = input(0, { alias: "px" }) }',
  'import { t } from "@lingui/core/macro"; const a = t({ id: "a" })',
  '"use client"; declare enum E { A = 1 }',
])('makes no mutant in %s', (source) => {
  expect(instrumented(source, { file: 'a.ts' }).mutants).toEqual([]);
});

test('mutates the value in front of `satisfies`, but not the type', () => {
  expect(mutatedTexts('true satisfies true', { file: 'a.ts' })).toEqual(['false satisfies true']);
});

test('keeps a pragma first, and mutates JSX expressions but not JSX text', () => {
  const source = '/** @jsx h */\nconst a = <b c="d" e={1}>f {g && <i />}</b>';
  const { code, mutants } = instrumented(source, { file: 'a.jsx' });
  expect(code.startsWith('/** @jsx h */\n')).toBe(true);
  expect(() => parse('a.jsx', code)).not.toThrow();
  expect(mutants.map(({ replacement }) => replacement).toSorted()).toEqual([
    '0',
    'false',
    'true',
    '||',
  ]);
});

describe('locations and ids', () => {
  const source = 'function f(a) {\n\treturn ["😀", a + 1];\n}\n';
  const idsOf = (text) => instrumented(text).mutants.map(({ id }) => id);

  test('count UTF-16 units from 1, with an exclusive end', () => {
    const [{ location }] = instrumented(source, { operators: ['arithmetic'] }).mutants;
    expect(location).toEqual({ start: { line: 2, column: 18 }, end: { line: 2, column: 19 } });
  });

  test('are the same with CRLF, a byte order mark or code added above', () => {
    expect(idsOf(`\uFEFF${source.replaceAll('\n', '\r\n')}`)).toEqual(idsOf(source));
    expect(idsOf(`// note\nfunction g(a) { return a + 1 }\n${source}`)).toEqual(
      expect.arrayContaining(idsOf(source)),
    );
  });

  test('tell twins apart, whichever operators are selected', () => {
    const twins = 'f(a + b, a + b, 1)';
    expect(new Set(idsOf(twins)).size).toBe(idsOf(twins).length);
    const some = instrumented(twins, { operators: ['arithmetic'] }).mutants.map(({ id }) => id);
    expect(idsOf(twins)).toEqual(expect.arrayContaining(some));
  });
});

describe('selection', () => {
  const categoriesOf = (operators) =>
    instrumented('f(a < b)', { operators }).mutants.map(
      ({ replacement, category }) => `${replacement} ${category}`,
    );

  test('an edit of two categories is one mutant with the higher priority', () => {
    expect(categoriesOf(['relational', 'boundary'])).toEqual(['<= boundary', '>= relational']);
  });

  test('exclusions alone start from all', () => {
    expect(categoriesOf(['!boundary', '!Conditional'])).toEqual(['; deletion', '>= relational']);
  });

  test('classic removes a call only when nothing inside it is mutated', () => {
    expect(mutatedTexts('f(a); g("b"); h(1);', { operators: ['classic'] })).toEqual([
      '; g("b"); h(1);',
      'f(a); g(""); h(1);',
      'f(a); g("b"); ;',
    ]);
  });

  test('a misspelt name is refused', () => {
    expect(() => categoriesOf(['relationel'])).toThrow('Did you mean relational?');
  });
});

describe('noise', () => {
  const reasonsOf = (source, operators) =>
    instrumented(source, {
      operators,
      skippedNoise: ['logging', 'error-message', 'equivalent'],
    }).mutants.map(({ ignored }) => ignored?.match(/noise (\S+)/)[1]);

  test.each([
    ['console.log("a", b + 1)', 'all', ['logging', 'logging', 'logging', 'logging']],
    ['if (a) { this.logger.warn(b) }', 'empty-branch', ['logging']],
    ['Math.log(1)', 'boundary', [undefined]],
    ['new TypeError("bad " + f("x"))', 'value', ['error-message', undefined]],
    [
      '[new HttpError("NOT_FOUND"), new HttpError("not found")]',
      'string-literal',
      [undefined, 'error-message'],
    ],
    ['class E extends Error { constructor() { super("a") } }', 'value', ['error-message']],
    ['a * 1', 'arithmetic', ['equivalent']],
    ['function f() { g(); return }', 'early-return', ['equivalent']],
    ['try { f() } catch (e) { throw e }', 'escape-try', ['equivalent']],
  ])('%s', (source, operator, expected) => {
    expect(reasonsOf(source, [operator])).toEqual(expected);
  });
});

describe('disable comments', () => {
  const ignoredLines = (source) => {
    const { mutants } = instrumented(source, { operators: ['arithmetic', 'comparison'] });
    return mutants
      .filter(({ ignored }) => ignored)
      .map(({ location, ignored }) => `${location.start.line} ${ignored}`);
  };

  test.each([
    ['// flipmut disable next-line: known\na + b\na + b', ['2 known']],
    ['// flipmut disable next-line arithmetic\na + b == c', ['2 Disabled by a comment']],
    ['a + b\n/* flipmut disable all: x */\na + b\n// flipmut restore\na + b', ['3 x']],
    ['// Stryker disable next-line EqualityOperator,Regex: y\na + b == c', ['2 y']],
    [
      '// Stryker disable all: z\na + b\n// Stryker restore ArithmeticOperator\na + b == c',
      ['2 z', '4 z'],
    ],
    ['if (a == 1) {}\n// flipmut disable next-line: e\nelse if (a == 2) {}', ['3 e']],
    ['<a>\n{/* flipmut disable next-line: j */}\n{b + c}</a>', ['3 j']],
  ])('%j', (source, expected) => {
    expect(ignoredLines(source)).toEqual(expected);
  });

  test('leave a disabled function exactly as written', () => {
    const disabled = '// flipmut disable all\nfunction f(a) { while (a > 1) a--; }\n';
    expect(instrumented(`${disabled}// flipmut restore\nf(1)`).code).toContain(disabled);
  });

  test('warn of a name that means nothing', () => {
    expect(instrumented('\n// flipmut disable next-line arithmatic\na + b').warnings).toEqual([
      expect.stringContaining('case.js:2'),
    ]);
  });
});

describe('limits', () => {
  const sum = (terms) => `const a = 1; log(${Array(terms).fill('a').join(' + ')})`;

  test('a 2,000-term expression gets every mutant, in output that grows with its length', async () => {
    const { code, mutants } = instrumented(sum(2000), { operators: ['arithmetic'] });
    expect(mutants.filter(({ ignored }) => !ignored)).toHaveLength(1999);
    expect(code.length).toBeLessThan(
      10.5 * instrumented(sum(200), { operators: ['arithmetic'] }).code.length,
    );
    const run = (active) =>
      observe(code, 'a.js', (context) =>
        Object.assign(new Switch(), { active }).installIn(context),
      );
    expect([await run(-1), await run(1000)]).toEqual([['number 2000'], ['number 1998']]);
  });

  test('mutants nested too deeply are ignored with the reason, and the rest still run', async () => {
    const { mutants } = await expectFaithful(
      `log(${'['.repeat(MAX_NESTING + 2)}${']'.repeat(MAX_NESTING + 2)})`,
      { operators: ['value'] },
    );
    expect(mutants.filter(({ ignored }) => ignored).map(({ ignored }) => ignored)).toEqual(
      Array(2).fill(expect.stringContaining('nested')),
    );
  });

  test.each([
    ['longer than', `f("${'a'.repeat(MAX_FILE_LENGTH)}")`],
    ['nested too deeply', `${'['.repeat(50_000)}${']'.repeat(50_000)}`],
  ])('a file that is %s the limit is skipped', (why, source) => {
    const { code, mutants, warnings } = instrumented(source);
    expect([code === source, mutants, warnings]).toEqual([
      true,
      [],
      [expect.stringContaining(why)],
    ]);
  });
});

test('a syntax error names its place and the way out', () => {
  expect(() => instrumented('let a = 1;\nlet b = ;')).toThrow(
    /case\.js:2:9 has a syntax error: Unexpected token\.\nFix it/,
  );
});

test('a mutant knows the functions around it, methods and accessors too', () => {
  const { mutants } =
    instrumented(`class Cart { get size() { return 1 * 2 } #add() { return 3 * 4 } }
    const tax = { of() { return () => 5 * 6 } };`);
  const products = mutants.filter(({ operator }) => operator === 'arithmetic-operator');
  expect(products.map(({ functionName }) => functionName)).toEqual([
    'Cart.size',
    'Cart.#add',
    'of',
  ]);
});
