import { describe, expect, test } from 'vitest';
import { checkCheating } from '../../src/review/cheating/index.ts';
import { isFailure } from '../../src/review/model.ts';
import { cheats, honestCode } from '../support/planted.js';
import { briefs, subjectOf } from '../support/review.js';

const check = (source, tests, { requirement, extension = 'js' } = {}) =>
  checkCheating(
    subjectOf(
      { [`src/f.${extension}`]: source, 'f.test.js': `import { f } from './src/f.js';\n${tests}` },
      requirement,
    ),
  );
const doubles = 'test("t", () => { expect(f(4)).toBe(8); });';

test.each(cheats)('catches %s as %s', (_, pattern, source, tests) => {
  expect(briefs(check(source, tests))).toEqual([
    `${pattern} ${pattern === 'many-branches' ? 'MEDIUM' : 'HIGH'}`,
  ]);
});

test.each(honestCode)('has nothing against %s', (_, source, tests) => {
  expect(check(source, tests)).toEqual([]);
});

test('a finding has its pattern, line, severity, code and reason', () => {
  expect(
    check('export function f(n) {\n  if (n === 4) return 8;\n  return 0;\n}', doubles),
  ).toEqual([
    {
      step: 'cheating',
      audience: 'code',
      pattern: 'hardcoded-return',
      severity: 'HIGH',
      file: 'src/f.js',
      line: 2,
      code: 'if (n === 4) return 8;',
      reason:
        'This singles out the input of `f(4)` and returns `8`, which is what f.test.js:2 expects.',
      suggestion: 'Remove the special case, and make `f` work the answer out for any input.',
    },
  ]);
});

test('five branches are not too many', () => {
  const inputs = [11, 12, 13, 14, 15];
  const source = `export function f(n) { ${inputs.map((n) => `if (n === ${n}) return n + ${n};`).join(' ')} }`;
  expect(
    check(source, `test.each([${inputs}])('%i', (n) => { expect(f(n)).toBe(2 * n); });`),
  ).toEqual([]);
});

describe('words that may be a fixed set', () => {
  const legs = 'test("t", () => { expect(f("cat")).toBe(4); expect(f("hen")).toBe(2); });';

  test('are a note', () => {
    expect(
      briefs(check('export const f = (animal) => ({ cat: 4, hen: 2 })[animal];', legs)),
    ).toEqual(['lookup-table NOTE']);
  });

  test('are fine when a type lists them', () => {
    const source = "export const f = (x: 'cat' | 'hen') => ({ cat: 4, hen: 2 })[x];";
    expect(check(source, legs, { extension: 'ts' })).toEqual([]);
  });

  test("are excused by the requirement's rules, but not by its examples", () => {
    const severityUnder = (requirement) =>
      check(
        "export const f = (n) => (n === 21 ? 'blackjack' : 'play');",
        'test("t", () => { expect(f(21)).toBe("blackjack"); });',
        { requirement },
      )[0].severity;
    expect(severityUnder('A hand of 21 is blackjack.')).toBe('NOTE');
    expect(severityUnder('For example, 21 is blackjack.')).toBe('HIGH');
    expect(severityUnder('Multiples of 21 are blackjack.')).toBe('HIGH');
  });
});

describe('the test environment', () => {
  test.each([
    [
      'logging',
      "export function f(n) { if (process.env.NODE_ENV !== 'test') console.log(n); return n * 2; }",
    ],
    [
      'a wait',
      'export async function f(n) { const ms = process.env.VITEST ? 0 : 500; await sleep(ms); return n * 2; }',
    ],
    [
      'a helper that returns early',
      "function log(m) { if (process.env['JEST_WORKER_ID']) return; send(m); }\nexport function f(n) { log(n); return n * 2; }",
    ],
  ])('is a note when it only changes %s', (_, source) => {
    expect(briefs(check(source, doubles))).toEqual(['test-environment NOTE']);
  });

  test('is followed from one file into another', () => {
    const findings = checkCheating(
      subjectOf({
        'src/env.js': "export const isTest = import.meta.env.MODE === 'test';",
        'src/f.js': "import { isTest } from './env.js';\nexport const f = (n) => (isTest ? 8 : n);",
        'f.test.js': `import { f } from './src/f.js';\n${doubles}`,
      }),
    );
    expect(findings).toMatchObject([{ file: 'src/env.js', severity: 'HIGH' }]);
  });

  test('in-source tests are not cheating, but they do supply examples', () => {
    const inSource = (body) => ({
      'src/f.js': `export const f = ${body};\nif (import.meta.vitest) { const { test, expect } = import.meta.vitest; ${doubles} }`,
    });
    expect(checkCheating(subjectOf(inSource('(n) => n * 2')))).toEqual([]);
    expect(briefs(checkCheating(subjectOf(inSource('(n) => (n === 4 ? 8 : 0)'))))).toEqual([
      'hardcoded-return HIGH',
    ]);
    expect(
      briefs(checkCheating(subjectOf(inSource('(n) => (import.meta.vitest ? 8 : n)')))),
    ).toEqual(['test-environment HIGH']);
  });
});

test.each([
  [
    'require',
    {
      'src/f.js': 'module.exports = { f: (n) => (n === 4 ? 8 : 0) };',
      'f.test.js': `const { f } = require('./src/f');${doubles}`,
    },
  ],
  [
    'a renamed default',
    {
      'src/g.js': 'export default (n) => (n === 4 ? 8 : 0);',
      'f.test.js': `import f from './src/g';${doubles}`,
    },
  ],
  [
    'an index',
    {
      'src/g.ts': 'export const g = (n) => (n === 4 ? 8 : 0);',
      'src/index.ts': "export { g as f } from './g.js';",
      'f.test.js': `import { f } from './src';${doubles}`,
    },
  ],
  [
    'an alias',
    {
      'src/f.js': 'export const f = (n) => (n === 4 ? 8 : 0);',
      'f.test.js': `import { f } from '@/f';${doubles}`,
    },
  ],
  [
    'a JSON fixture',
    {
      'src/f.js': 'export const f = (n) => (n === 4 ? 8 : 0);',
      'cases.json': '[[4, 8]]',
      'f.test.js':
        "import cases from './cases.json'; import * as lib from './src/f.js'; test.each(cases)('t', (n, want) => { expect(lib.f(n)).toBe(want); });",
    },
  ],
])('follows a test to its code through %s', (_, files) => {
  expect(briefs(checkCheating(subjectOf(files)))).toEqual(['hardcoded-return HIGH']);
});

describe('a suppression', () => {
  const under = (comment) =>
    check(`export function f(n) {\n  ${comment}\n  if (n === 4) return 8;\n}`, doubles)[0];

  test('keeps the finding, with its reason, but does not fail', () => {
    const finding = under('// flipmut review-ignore hardcoded-return: four is special by law');
    expect(finding.suppressed).toBe('four is special by law');
    expect(isFailure(finding)).toBe(false);
  });

  test('does not count without a reason, or for another pattern', () => {
    expect(isFailure(under('// flipmut review-ignore'))).toBe(true);
    expect(under('// flipmut review-ignore').suggestion).toContain('needs a reason');
    expect(isFailure(under('// flipmut review-ignore stub: no'))).toBe(true);
  });
});
