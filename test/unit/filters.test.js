import vm from 'node:vm';
import { describe, expect, test } from 'vitest';
import { checkOptions } from '../../src/config/options.ts';
import { applyEdit } from '../../src/model/mutant.ts';
import { userFiltersOf } from '../../src/mutate/filters/index.ts';
import { isGenerated } from '../../src/workspace/scope/names.ts';
import { instrumented } from '../support/execute.js';

const labelOf = (source, { edit }) => `${source.slice(edit.start, edit.end)} → ${edit.text}`;
const ignoredIn = (source, settings) =>
  instrumented(source, { operators: ['all'], ...settings }).mutants.filter((it) => it.ignored);

describe('proven equivalents', () => {
  const INPUTS = `[undefined, null, true, false, 0, 1, 2, '', 'a', 'x12', '\\0' + 1, {}, [], () => {}]`;
  const behaviourOf = (source) =>
    vm.runInNewContext(`${source}; const all = ${INPUTS};
      JSON.stringify(all.flatMap((a) => all.map((b) => {
        const calls = [];
        try { return [String(f(a, b, (value) => calls.push(String(value)))), calls]; }
        catch (error) { return ['threw', error?.name, calls]; }
      })))`);
  const functionOf = (body) => `function f(a, b, use) { ${body} }`;
  const provenIn = (source, file) => ignoredIn(source, { file, skippedNoise: ['equivalent'] });

  test.each([
    ['if (a) return null; return null;', 'return null; → ;'],
    ['try { a.b.c; } catch { return -1; } return -1;', '{ return -1; } → {}'],
    ['for (const c of [a, b]) { use(c); if (c) continue; }', 'continue; → ;'],
    ['switch (a) { case 1: break; default: break; } use(a);', 'case 1: break; → case 1:'],
    ['switch (a) { case 1: return b; case 2: return b; }', 'case 1: return b; → case 1:'],
    ["let s = ''; if (a) s = 3; else { s = b; } return s;", `'' → "flipmut"`],
    ['let ok = false; try { ok = a.b; } catch { return; } use(ok);', 'false → true'],
    ["return a !== null && typeof a === 'string';", 'a !== null → true'],
    ['if (!a) return; return [b].map(() => (a == null ? 1 : 2));', 'a == null → false'],
    ['const c = b; if (c) use(1); else if (!c) use(2);', '!c → true'],
    [String.raw`return /x\d+/.test(a);`, String.raw`/x\d+/ → /x\d/`],
    ['try { a.b; } catch (e) { throw e; }', expect.stringContaining('RangeError')],
  ])('%s', (body, label) => {
    const source = functionOf(body);
    const proven = provenIn(source);
    expect(proven.map((mutant) => labelOf(source, mutant))).toContainEqual(label);
    for (const { edit } of proven)
      expect(behaviourOf(applyEdit(source, edit))).toBe(behaviourOf(source));
  });

  test.each([
    'if (a) return null; use(a); return null;',
    'if (a) return 0; return 1;',
    'try { a.b; } finally { if (b) return 1; } return 1;',
    'for (const c of [a, b]) { use(c); if (c) break; }',
    'for (const c of [a, b]) { use(c); if (c) return; }',
    'switch (a) { case 1: use(b); case 2: use(b); }',
    'switch (a) { case 1: break; default: use(a); }',
    "let s = ''; if (a) s = b; return s;",
    "let s = ''; s = s + a; return s;",
    "let s = ''; try { s = a.b; } catch {} return s;",
    "let s = ''; try { s = a.b; } finally { use(s); }",
    "let s = ''; read(); s = a; function read() { use(s); }",
    "let s = ''; { let s; s = a; } return s;",
    "let s = ''; use(eval('s')); s = a;",
    "let S = ''; if (a) return <S />; S = b;",
    "return a !== null && typeof a === 'object';",
    'return a !== null && a;',
    'if (a) { a = b; if (a) use(a); }',
    'if (a) { arguments[0] = b; if (a) use(a); }',
    'if (a) [b].forEach((a) => use(a ? 1 : 2));',
    'if (!c) { var c = a; if (c) use(c); }',
    'g(); if (!a) return; use(1); function g() { if (a) use(2); }',
    'if (a.b) { use(a); if (a.b) use(1); }',
    'const undefined = b; if (a) use(a === undefined ? 1 : 2);',
    String.raw`return /^x\d+$/.test(a);`,
    String.raw`return /x\d+/.exec(a);`,
    String.raw`return /\d+$/y.test(a);`,
    String.raw`return /\0+1/.test(a);`,
    'try { a.b; } catch (e) { use(1); throw e; }',
  ])('nothing is proven in %s', (body) => {
    const source = functionOf(body);
    expect(provenIn(source).map((mutant) => labelOf(source, mutant))).toEqual([]);
  });

  test('a variable that can change out of sight proves nothing', () => {
    const check = 'if (a) { use(); if (a) use(); }';
    expect(provenIn(`import { a } from 'b'; function f() { ${check} }`)).toEqual([]);
    expect(provenIn(`function f() { const a = $derived(b); ${check} }`, 'a.svelte.js')).toEqual([]);
  });
});

describe('ignoreCalls', () => {
  const labelsOf = (source, ...ignoreCalls) =>
    ignoredIn(source, { userFilters: userFiltersOf({ ignoreCalls }) }).map((mutant) =>
      labelOf(source, mutant),
    );

  test.each([
    ['track(a + b);', 'track', ['track(a + b); → ;', '+ → -']],
    ['backtrack(a + b); track.reset();', 'track', []],
    ['class A { #m; b() { c; this.#m?.inc(); } }', 'm.inc', ['this.#m?.inc(); → ;', '?. → .']],
    ['x = m.timer(a).stop(a + b);', 'm.*', ['+ → -']],
    ['x = sum(a + b).track(a * b);', 'track()', ['* → /']],
    [
      'if (a) { track(); } else { track(); b(); }',
      'track',
      ['{ track(); } → {}', 'track(); → ;', 'track(); → ;'],
    ],
    ['await track();', 'track', ['await track(); → ;', 'await track() → track()']],
    ["const f = () => $t('a');", '$t', [`'a' → ""`]],
    ['x = [new Gauge(1), css`${a + b}`];', 'G*e,css', ['1 → 0', '+ → -']],
  ])('%s with %s', (source, patterns, labels) => {
    const { ignoreCalls } = checkOptions({ ignoreCalls: patterns }, 'a test');
    expect(labelsOf(source, ...ignoreCalls)).toEqual(labels);
  });

  test.each(['/track/', 'a b', 'metrics.', 'track(a)'])('%s is refused', (ignoreCalls) => {
    expect(() => checkOptions({ ignoreCalls }, 'a test')).toThrow('the name of a function');
  });
});

describe('ignoreMutant', () => {
  const source = 'function f() {\n  return g(a + b, c * d);\n}';
  const withRule = (ignoreMutant) =>
    instrumented(source, { userFilters: userFiltersOf({ ignoreMutant }) });

  test('is told of the mutant and its syntax, gives the reason, and changes no id', () => {
    let told;
    const { mutants } = withRule((mutant) => mutant.original === '+' && (told = mutant) && 'Known');
    expect(told).toMatchObject({
      file: 'case.js',
      functionName: 'f',
      operator: 'arithmetic-operator',
      replacement: '-',
      location: { start: { line: 2, column: 14 } },
      node: { type: 'BinaryExpression' },
    });
    expect([told.ancestors[0].callee.name, told.ancestors.at(-1).type]).toEqual(['g', 'Program']);
    expect(mutants.flatMap(({ ignored }) => ignored ?? [])).toEqual(['Known']);
    expect(mutants.map(({ id }) => id)).toEqual(instrumented(source).mutants.map(({ id }) => id));
  });

  test('a rule with a memory cannot renumber the mutants when a file is instrumented again', () => {
    let count = 0;
    const { code, codeWithout } = withRule(() => count++ === 0);
    expect(codeWithout([])).toBe(code);
  });

  test.each([
    [({ node }) => node.missing.name, /threw on a mutant at case\.js:1: Cannot read/],
    [async () => false, /returned a promise/],
    [({ node }) => node, /returned a value of type object/],
  ])('a faulty rule is named: %s', (rule, message) => {
    expect(() => withRule(rule)).toThrow(message);
  });

  test('only a function will do', () => {
    expect(() => checkOptions({ ignoreMutant: 'a' }, 'a test')).toThrow('must be a function');
  });
});

test.each([
  ["'use strict';\n// Generated by CoffeeScript 1.1", true],
  ['// THIS IS A GENERATED FILE', true],
  ['// Autogenerated, do not modify', true],
  ['// DO NOT EDIT: generated', true],
  ['// Generated from Query.g4 by ANTLR', true],
  ['// Ids are generated from the clock.', false],
  ['run();\n// @generated', false],
])('the header %j says that a file is generated: %s', (header, expected) => {
  expect(isGenerated(`${header}\nexport const a = 1;`)).toBe(expected);
});

test.each([
  ["perfLogger?.debug('took', a + 1)", true],
  ["this.out.debug('took', a + 1)", true],
  ["getLogger('db').child({}).warn('took', a + 1)", true],
  ["const d = debug('app'); d('took', a + 1)", true],
  ["const say = require('debug')('app'); say('took', a + 1)", true],
  ["d('took', a + 1)", false],
  ["toast.error('took', a + 1)", false],
  ["catalog.info('took', a + 1)", false],
  ['Math.log(a + 1)', false],
])('%s is logging: %s', (source, isLogging) => {
  const ignored = ignoredIn(source, { skippedNoise: ['logging'] });
  expect(ignored.some((mutant) => labelOf(source, mutant) === '+ → -')).toBe(isLogging);
});

test('only the functions in a decorator are mutated, and no in-source test is', () => {
  const source = `class Order {
    @Transform(({ value }) => value * 100, { groups: ['a'] }) @Type(() => Money) @Min(1 + 1) cents;
  }
  import.meta.vitest?.test.each([1 + 1])('sum', () => 1 + 2);`;
  const { mutants } = instrumented(source, { file: 'a.ts', operators: ['all'] });
  expect(new Set(mutants.map(({ functionName }) => functionName))).toEqual(
    new Set(['Order.@Transform']),
  );
  expect(mutants.map((mutant) => labelOf(source, mutant))).toContain('* → /');
});
