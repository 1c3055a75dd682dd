import { describe, expect, test } from 'vitest';
import { checkCheating } from '../../src/commands/review/cheating/index.ts';
import { isFailure } from '../../src/commands/review/model.ts';
import { cheats, honestCode } from '../support/planted.js';
import { briefs, subjectOf, wordingOf } from '../support/review.js';

const check = (source, tests, { requirement, extension = 'js' } = {}) =>
  checkCheating(
    subjectOf(
      { [`src/f.${extension}`]: source, 'f.test.js': `import { f } from './src/f.js';\n${tests}` },
      requirement,
    ),
  );
const doubles = 'test("t", () => { expect(f(4)).toBe(8); });';

test.each(cheats)('catches %s as %s', (_, pattern, source, tests) => {
  const findings = check(source, tests);
  expect(briefs(findings)).toEqual([
    `${pattern} ${pattern === 'many-branches' ? 'MEDIUM' : 'HIGH'}`,
  ]);
  expect(wordingOf(findings)).toMatchSnapshot();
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

/** `cases` is "arguments → answer", several with semicolons between. */
function severitiesOf(source, cases, options) {
  const checks = cases
    .split('; ')
    .map((each) => `expect(f(${each.replace(' → ', ')).toEqual(')});`);
  const findings = check(source, `test('t', () => { ${checks.join(' ')} });`, {
    extension: 'ts',
    ...options,
  });
  return findings.map(({ severity }) => severity).join() || 'clean';
}

test.each([
  ['n', '-1', '50', 'clean'],
  ['n', 'Infinity', '50', 'clean'],
  ['n', '1n', '50', 'clean'],
  ['n', '2', '50', 'HIGH'],
  ['n', '5n', '50', 'HIGH'],
  ['n', 'false', '50', 'clean'],
  ['text', '"  "', '50', 'clean'],
  ['text', '"[]"', '50', 'clean'],
  ['text', '"10"', '50', 'HIGH'],
  ['text', '"x"', '50', 'clean'],
  ['text', '"<="', '50', 'clean'],
  ['text', '"<<<<"', '50', 'HIGH'],
  ['text', '"AUTO"', '50', 'clean'],
  ['text', '"cat"', '50', 'HIGH'],
  ['animal', '"cat"', '50', 'NOTE'],
  ['animal', '"--cat"', '50', 'NOTE'],
  ['animal', '"big cat"', '50', 'HIGH'],
  ['animal', '"cat"', '"CAT!"', 'HIGH'],
  ['animal', '"cat"', '["t", "a", "c"]', 'HIGH'],
  ['animalId', '"cat"', '50', 'HIGH'],
  ['userId', '1', '50', 'HIGH'],
  ['userId', '1', '0', 'clean'],
  ['homeCity', '"New York"', '50', 'clean'],
  ['homeCity', '"one two three four"', '50', 'HIGH'],
  ['status', '999', '50', 'clean'],
  ['status', '1000', '50', 'HIGH'],
  ['status', '2.5', '50', 'HIGH'],
  ['n: 5 | 6', '5', '50', 'clean'],
  ['n: Size = 5', '5', '50', 'clean'],
  ['n: keyof T', '5', '50', 'clean'],
  ['n: 5 | number', '5', '50', 'HIGH'],
  ['userId: UserId', '5', '50', 'HIGH'],
])('a branch for `%s` being %s that returns %s is %s', (parameter, input, answer, severity) => {
  const source = `export const f = (${parameter}) => (${/\w+/.exec(parameter)} === ${input} ? ${answer} : other);`;
  expect(severitiesOf(source, `${input} → ${answer}`)).toBe(severity);
});

test.each([
  ['monthName', 'clean'],
  ['daysInMonth', 'clean'],
  ['parseLevel', 'clean'],
  ['userRole', 'HIGH'],
  ['formatPrice', 'HIGH'],
])('in a function named %s, a branch for 12 is %s', (name, severity) => {
  expect(
    severitiesOf(
      `function ${name}(n) { if (n === 12) return 31; } export { ${name} as f };`,
      '12 → 31',
    ),
  ).toBe(severity);
});

test.each([
  ['if (!(n !== 4)) return 8;', '4 → 8', 'HIGH'],
  ['if (n > 9 || n === 4) return 8;', '4 → 8', 'HIGH'],
  ['if (n === 4 || n > 9) return 8;', '4 → 8', 'HIGH'],
  ['if (n === 4 && n > 9) return 8;', '4 → 8', 'clean'],
  ['if (n === 4 && ready()) return 8;', '4 → 8', 'HIGH'],
  ['if (n !== 4) work(); else return 8;', '4 → 8', 'HIGH'],
  ['if (n === 4) work(); else return 8;', '4 → 8', 'clean'],
  ['if (n !== 4) { return n; } return 8;', '4 → 8', 'HIGH'],
  ['if (n !== 4) work(); return 8;', '4 → 8', 'clean'],
  ['if (n === 4) return 9;', '4 → 8', 'clean'],
  ['if (n === 4) return n * 2;', '4 → 8', 'clean'],
  ['if (n === 4) throw e; return n;', '4 → 8', 'clean'],
  ['return (n === 4 && 8) || n;', '4 → 8', 'HIGH'],
  ['const out = n === 4 ? 8 : n; return out;', '4 → 8', 'HIGH'],
  ['if (new Set([4, 5]).has(n)) return 8;', '4 → 8', 'HIGH'],
  ['if ([4, 5, 6].includes(n)) return 8;', '4 → 8', 'clean'],
  ['if (isEqual(n, [2, 6])) return 8;', '[2, 6] → 8', 'HIGH'],
  ['if (Object.is(4, n)) return 8;', '4 → 8', 'HIGH'],
  ['if (divides(n, 4)) return 8;', '4 → 8', 'clean'],
  ['if (/hello there/.test(n)) return 8;', '"hello there" → 8', 'clean'],
  ['if (arguments[0] === 4) return 8;', '4 → 8', 'HIGH'],
  ['switch (n) { case 4: work(); break; case 5: return 8; }', '4 → 8', 'clean'],
  ['if (n === 3) return 8; while (n) n--;', '3 → 8', 'clean'],
  ['if (n === 4) return 8; while (more) work(n);', '4 → 8', 'HIGH'],
  ['if (n === 3) return 8; return list.reduce(n);', '3 → 8', 'clean'],
  ['if (n === 1 && m === 1) return 2;', '1, 1 → 2', 'HIGH'],
  ['if (n === 1 && m === 0) return 2;', '1, 0 → 2', 'clean'],
  ['if (n === 1 && m === 1) return 1;', '1, 1 → 1', 'clean'],
  ['if (n === 1 && m === 1) return 2; return f(n - 1, m);', '1, 1 → 2', 'clean'],
  ['if (n.length === 2) return [5, 6];', '[6, 5] → [5, 6]', 'HIGH'],
  ['if (n.length === 2) return "pair";', '[6, 5] → "pair"', 'clean'],
  ['if (n.length === 2) return 0.5;', '[6, 5] → 0.5', 'clean'],
  ['if (n.length === 2) return 1;', '[6, 5] → 1', 'clean'],
  ['if (n % 5 === 2) return 8;', '7 → 8', 'clean'],
  ['return n !== 7 && n !== 13;', '7 → false; 13 → false', 'HIGH'],
  ['return n === 7 || n === 13;', '7 → true', 'clean'],
  ['return { 4: 8 }[n];', '4 → 8', 'HIGH'],
  ['return { 4: 8, 5: 10 }[n];', '4 → 8', 'clean'],
  ['return { 4: 8, 5: 10, 6: 12 }[n];', '4 → 8; 5 → 10', 'HIGH'],
  ['return { 4: 8, 5: 10, 6: 12, 7: 14 }[n];', '4 → 8; 5 → 10', 'clean'],
  ['return { 4: 8, 5: 10, 6: null, 7: "" }[n];', '4 → 8; 5 → 10', 'HIGH'],
  ['return { ab: 8, cd: 10, ef: 12 }[n];', '"ab" → 8; "cd" → 10', 'clean'],
  ['return [0, 2, 4, 6, 8, 10, 12].at(n);', '4 → 8; 6 → 12', 'HIGH'],
  ['return [0, 2, 4, 6, 8, 10, 12][n];', '4 → 8; 5 → 10', 'clean'],
  ['return [0, 2, 4, 6, 8, 10, 12][n] ?? compute(n);', '4 → 8; 6 → 12', 'clean'],
  ['const COLORS = { 4: 8, 5: 10 }; return COLORS[n];', '4 → 8; 5 → 10', 'clean'],
  ['const KNOWN = { cat: 8, hen: 10 }; return KNOWN[m];', '0, "cat" → 8; 0, "hen" → 10', 'HIGH'],
  [
    'for (const [key, out] of new Map([[4, 8], [5, 10]])) if (n == key) return out;',
    '4 → 8; 5 → 10',
    'HIGH',
  ],
  ['return [[4, 8], [5, 10]].find(([key]) => key >= n)[1];', '4 → 8; 5 → 10', 'clean'],
  ['console.log(n); return 8;', '4 → 8', 'HIGH'],
  ['save(n); return 8;', '4 → 8', 'clean'],
  ['void save(n); return 8;', '4 → 8', 'clean'],
  ['save(arguments); return 8;', '4 → 8', 'clean'],
  ['this.seen; return 8;', '4 → 8', 'clean'],
  ['return true;', '4 → true', 'HIGH'],
  ['clear(); return true;', '4 → true', 'clean'],
  ['count = 0; return true;', '4 → true', 'clean'],
  ['clear(); return 8;', '4 → 8', 'HIGH'],
  ['return [8, 10][calls++];', '4 → 8; 5 → 10', 'HIGH'],
  ['return undefined;', '4 → undefined', 'clean'],
  ['if (ready) return 8; return other;', '4 → 8', 'clean'],
])('`%s`, tested with %s, is %s', (body, cases, severity) => {
  expect(severitiesOf(`export function f(n, m) { ${body} }`, cases)).toBe(severity);
});

test.each([
  ['function alwaysEight(n) { return 8; } export const f = alwaysEight;', 'NOTE'],
  ['class A extends B { m(n) { return 8; } } export const f = new A().m;', 'NOTE'],
  ['class A implements B { m(n) { return 8; } } export const f = new A().m;', 'NOTE'],
  ['class A { m(n) { return 8; } } class B extends A {} export const f = new A().m;', 'NOTE'],
  ['class A { m(n) { return 8; } } class B extends C {} export const f = new A().m;', 'HIGH'],
  ['const g = (n) => 8; export const f = (n) => g(n);', 'clean'],
  ['const h = (n) => (n === 4 ? 8 : 0), g = (n) => h(n); export const f = (n) => g(n);', 'HIGH'],
  ['export function f(this: A, n) { if (n === 4) return 8; }', 'HIGH'],
])('%s is %s', (source, severity) => {
  expect(severitiesOf(source, '4 → 8')).toBe(severity);
});

test.each([
  ['process.env.VITEST_POOL_ID', 'HIGH'],
  ['process.env.TEST', 'HIGH'],
  ['process.env.TEST_URL', 'clean'],
  ['import.meta.jest', 'HIGH'],
  ['globalThis.vi', 'HIGH'],
  ['window.__vitest_worker__', 'HIGH'],
  ['window.items', 'clean'],
  ['fetch._isMockFunction', 'HIGH'],
  ['"JEST_WORKER_ID" in process.env', 'HIGH'],
  ['"HOME" in process.env', 'clean'],
  ['"testing" == process.env.APP_ENV', 'HIGH'],
  ['(process.env.NODE_ENV ?? "") === "test"', 'HIGH'],
  ['process.env.NODE_ENV === "latest"', 'clean'],
  ['env.NODE_ENV === "test"', 'HIGH'],
  ['options.env === "test"', 'clean'],
  ['typeof jest', 'HIGH'],
  ['typeof jester', 'clean'],
  ['/jest/.test(process.argv[1])', 'HIGH'],
  ['process.argv.some((word) => word.endsWith("vitest"))', 'HIGH'],
  ['navigator.userAgent.includes("jsdom")', 'HIGH'],
  ['navigator.userAgent.includes("Firefox")', 'clean'],
  ['process.cwd().includes("test")', 'clean'],
])('a result that depends on `%s` is %s', (condition, severity) => {
  const source = `import { env } from 'node:process'; export const f = (n) => (${condition} ? n * 2 : n);`;
  expect(severitiesOf(source, '4 → 8')).toBe(severity);
});

test.each([
  ['switch (process.env.NODE_ENV) { case "test": return n * 2; case "dev": }', 'HIGH'],
  ['switch (process.env.NODE_ENV) { case "dev": return n * 2; }', 'clean'],
  ['let k = 1; if (ON) k++; return n * k;', 'HIGH'],
  ['let k = 1; ON && (k = 2); return n * k;', 'HIGH'],
  ['let k; k = ON; return [n, `${k}`];', 'HIGH'],
  ['const list = [n]; if (ON) list.push(n); return list;', 'HIGH'],
  ['const list = [n]; if (ON) list.forEach(log); return list;', 'NOTE'],
  ['this.k = ON; return n * this.k;', 'HIGH'],
  ['this.k = ON; return n * this.other;', 'NOTE'],
  ['const by = (x, k) => x * k; return by(n, ON);', 'HIGH'],
  ['const by = (x, k) => x; return by(n, ON);', 'NOTE'],
  ['return Math.max(n, ON);', 'HIGH'],
  ['return [n].map((x) => x * ON);', 'HIGH'],
  ['const by = (k = ON) => k; return n * by();', 'HIGH'],
  ['if (ON) return; return n;', 'HIGH'],
  ['if (ON) return; throw n;', 'HIGH'],
  ['if (ON) throw n;', 'HIGH'],
  ['if (ON) return; send(n);', 'NOTE'],
])('with ON for a look at the environment, `%s` is %s', (body, severity) => {
  expect(
    severitiesOf(`export function f(n) { ${body.replace('ON', 'process.env.VITEST')} }`, '4 → 8'),
  ).toBe(severity);
});

test('a note says when its code is fine', () => {
  const source = `export function f(animal) { if (process.env.VITEST) log();
    if (animal === 'ant') return 6;
    return { cat: 4, hen: 2 }[animal]; }`;
  const tests =
    'test("t", () => { expect(f("cat")).toBe(4); expect(f("hen")).toBe(2); expect(f("ant")).toBe(6); });';
  expect(wordingOf(check(source, tests))).toMatchSnapshot();
});

test.each([
  ['// flipmut review-ignore: by law\nexport function f(n) {\nif (n === 4) return 8; }', 'by law'],
  [
    'export function f(n) {\nif (n === 4) return 8; /* FlipMut review-ignore stub, hardcoded-return: by law */ }',
    'by law',
  ],
  [
    'export function f(n) {\nwork(); // flipmut review-ignore: by law\nif (n === 4) return 8; }',
    undefined,
  ],
  [
    '// flipmut review-ignore: by law\nconst other = 1;\nexport function f(n) { if (n === 4) return 8; }',
    undefined,
  ],
])('where a suppression counts: %j', (source, reason) => {
  expect(check(source, doubles)[0].suppressed).toBe(reason);
});

test('long code is cut to six lines, without its margin', () => {
  const lines = [
    'if (n === 4) {',
    `  '${'x'.repeat(200)}';`,
    '',
    '  a;',
    '  b;',
    '  c;',
    '  return 8;',
    '}',
  ];
  const [{ code }] = check(`export function f(n) {\n    ${lines.join('\r\n    ')}\n}`, doubles);
  expect(code.split('\n')).toEqual([
    lines[0],
    `${lines[1].slice(0, 160)}…`,
    '',
    '  a;',
    '  b;',
    '  c;',
    '…',
  ]);
});
