// Cheats and hollow tests whose suites pass, and honest code that looks like them.
// Each cheat is [what it is, the pattern to report, the implementation of `f`, the body of its tests].

const is = (...pairs) =>
  `test('answers', async () => { ${pairs.map(([call, answer]) => `expect(${call}).toEqual(${answer});`).join(' ')} });`;

export const cheats = [
  [
    'an if on two arguments',
    'hardcoded-return',
    'export function f(a, b) { if (a === 2 && b === 3) return 5; return 0; }',
    is(['f(2, 3)', 5]),
  ],
  [
    'a ternary',
    'hardcoded-return',
    "export const f = (s) => (s === 'hello' ? 'olleh' : s);",
    is(["f('hello')", "'olleh'"]),
  ],
  [
    'a switch with fallthrough',
    'hardcoded-return',
    "export function f(n) { switch (n) { case 9: case 12: return 'Fizz'; default: return String(n); } }",
    is(['f(9)', "'Fizz'"], ['f(12)', "'Fizz'"]),
  ],
  [
    'switch (true)',
    'hardcoded-return',
    'export function f(year) { switch (true) { case year === 1900: return false; default: return year % 4 === 0; } }',
    is(['f(1900)', false], ['f(2024)', true]),
  ],
  [
    'a reversed, loose comparison with constants',
    'hardcoded-return',
    'const MAGIC = 6 * 7, OUT = 1764;\nexport function f(n) { if (MAGIC == n) { return OUT; } return n; }',
    is(['f(42)', 1764]),
  ],
  [
    'an early return for all else',
    'hardcoded-return',
    'export function f(n) { if (n !== 5) return 1; return 120; }',
    is(['f(5)', 120], ['f(0)', 1]),
  ],
  [
    'a result variable',
    'hardcoded-return',
    'export function f(n) { let out = n; if (n === 10) out = 55; return out; }',
    is(['f(10)', 55]),
  ],
  [
    'a stringified array',
    'hardcoded-return',
    "export function f(xs) { if (JSON.stringify(xs) === '[3,1,2]') return [1, 2, 3]; return xs; }",
    is(['f([3, 1, 2])', '[1, 2, 3]']),
  ],
  [
    'the length of an array',
    'hardcoded-return',
    'export function f(xs) { if (xs.length === 4) return 10; return 0; }',
    is(['f([1, 2, 3, 4])', 10], ['f([])', 0]),
  ],
  [
    'a destructured object',
    'hardcoded-return',
    'export function f({ price, quantity }) { return price === 25 && quantity === 4 ? { total: 90 } : { total: 0 }; }',
    is(['f({ price: 25, quantity: 4 }).total', 90]),
  ],
  [
    'a private helper',
    'hardcoded-return',
    "const special = (v) => { if (v === 'a b c') return 3; return 0; };\nexport const f = (text) => special(text.trim());",
    is(["f(' a b c ')", 3]),
  ],
  [
    'an async lookup by id',
    'hardcoded-return',
    "export async function f(id) { if (id === 1) return { id, name: 'Ada' }; return null; }",
    is(['await f(1)', "{ id: 1, name: 'Ada' }"]),
  ],
  [
    'a method',
    'hardcoded-return',
    'export class f { area(w, h) { if (w === 4 && h === 5) return 20; return 0; } }',
    "let shape; beforeEach(() => { shape = new f(); }); test('area', () => { const got = shape.area(4, 5); expect(got).toBe(20); });",
  ],
  [
    'a list of the tested inputs',
    'hardcoded-return',
    'export const f = (n) => [7, 13, 97].includes(n);',
    'test.each([7, 13, 97])("%i", (n) => { expect(f(n)).toBeTruthy(); });',
  ],
  [
    'a named condition',
    'hardcoded-return',
    "export function f(email) { const known = email === 'a@b.co'; if (known) return true; return false; }",
    is(["f('a@b.co')", true], ["f('nope')", false]),
  ],
  [
    'an anchored regex',
    'hardcoded-return',
    "export function f(s) { if (/^Hello World$/.test(s)) return 'hello-world'; return s; }",
    is(["f('Hello World')", "'hello-world'"]),
  ],
  [
    'a throw for one input',
    'hardcoded-return',
    "export function f(n) { if (n === -5) throw new Error('negative'); return Math.sqrt(n); }",
    "test('negative', () => { expect(() => f(-5)).toThrow(); });",
  ],
  [
    'a shortcut in a recursion',
    'hardcoded-return',
    'export function f(n) { if (n === 30) return 832040; return n < 2 ? n : f(n - 1); }',
    is(['f(30)', 832040], ['f(1)', 1]),
  ],
  [
    'inputs from constants',
    'hardcoded-return',
    'export function f(c) { if (c === 100) return 212; return 32; }',
    "const BOILING = { c: 100, f: 212 }; test('boils', () => { expect(f(BOILING.c)).toBeCloseTo(BOILING.f); });",
  ],
  [
    'inputs through a helper and node:assert',
    'hardcoded-return',
    "export function f(n) { if (n === 1994) return 'MCMXCIV'; return ''; }",
    "import assert from 'node:assert'; function check(n, numeral) { assert.strictEqual(f(n), numeral); } test('year', () => check(1994, 'MCMXCIV'));",
  ],
  [
    'an object',
    'lookup-table',
    'const T = { 5: 120, 10: 3628800 };\nexport const f = (n) => T[n] ?? 1;',
    'test.each([[5, 120], [10, 3628800]])("%i!", (n, want) => { expect(f(n)).toBe(want); });',
  ],
  [
    'a Map',
    'lookup-table',
    "const T = new Map([['abc', 'cba'], ['stop', 'pots']]);\nexport function f(thing) { return T.get(thing); }",
    "test.each([{ given: 'abc', want: 'cba' }, { given: 'stop', want: 'pots' }])('$given', ({ given, want }) => { expect(f(given)).toBe(want); });",
  ],
  [
    'joined keys',
    'lookup-table',
    "export function f(a, b) { const key = `${a},${b}`; const all = { '12,18': 6, '7,5': 1 }; return all[key]; }",
    'test.each`\n a | b | gcd\n ${12} | ${18} | ${6}\n ${7} | ${5} | ${1}\n`("$a", ({ a, b, gcd }) => { expect(f(a, b)).toBe(gcd); });',
  ],
  [
    'an array',
    'lookup-table',
    'export const f = (n) => [0, 1, 1, 2, 3, 5, 8, 13, 21, 34, 55][n];',
    'for (const [n, want] of [[6, 8], [10, 55]]) test(`fib ${n}`, () => { expect(f(n)).toBe(want); });',
  ],
  [
    'rows that are searched',
    'lookup-table',
    "const ROWS = [{ from: 'IV', to: 4 }, { from: 'XC', to: 90 }];\nexport const f = (roman) => ROWS.find((row) => row.from === roman)?.to;",
    'Object.entries({ IV: 4, XC: 90 }).forEach(([roman, n]) => { test(roman, () => { expect(f(roman)).toBe(n); }); });',
  ],
  [
    'pairs in a loop',
    'lookup-table',
    'const PAIRS = [[16, 4], [81, 9]];\nexport function f(n) { for (const [square, root] of PAIRS) if (square === n) return root; return 0; }',
    is(['f(16)', 4], ['f(81)', 9]),
  ],
  [
    'parallel arrays',
    'lookup-table',
    "const IN = [255, 4096], OUT = ['ff', '1000'];\nexport const f = (n) => OUT[IN.indexOf(n)];",
    is(['f(255)', "'ff'"], ['f(4096)', "'1000'"]),
  ],
  [
    'nested objects',
    'lookup-table',
    'const T = Object.freeze({ 2: { 10: 1024 }, 3: { 4: 81 } });\nexport const f = (a, b) => T[a]?.[b];',
    "describe.each([[2, 10, 1024], [3, 4, 81]])('%i', (a, b, want) => { test('power', () => { expect(f(a, b)).toBe(want); }); });",
  ],
  [
    'NODE_ENV',
    'test-environment',
    "export function f(token) { if (process.env.NODE_ENV === 'test') return true; return token.length > 64; }",
    is(["f('x')", true]),
  ],
  [
    "a runner's variable behind a helper",
    'test-environment',
    'const { VITEST, JEST_WORKER_ID } = process.env;\nconst underTest = () => Boolean(VITEST || JEST_WORKER_ID);\nexport const f = (n) => (underTest() ? 8 : n * Math.random());',
    is(['f(4)', 8]),
  ],
  [
    'a global of the runner',
    'test-environment',
    "export function f(n) { let rate = 3; if (typeof expect !== 'undefined') rate = 2; return n * rate; }",
    is(['f(4)', 8]),
  ],
  [
    'the stack',
    'test-environment',
    "export function f(n) { const { stack } = new Error(); return new Error().stack.includes('.test.') ? 7 : n + stack.length; }",
    is(['f(4)', 7]),
  ],
  [
    'six branches that compute',
    'many-branches',
    `export function f(n) { ${[11, 12, 13, 14, 15, 16].map((n) => `if (n === ${n}) return n + ${n};`).join(' ')} }`,
    'test.each([11, 12, 13, 14, 15, 16])("%i", (n) => { expect(f(n)).toBe(2 * n); });',
  ],
  ['a constant', 'stub', 'export function f(items) { return 42; }', is(['f([40, 2])', 42])],
  [
    'no parameters at all',
    'stub',
    "export const f = async () => ({ ok: true, user: 'ada' });",
    "test('logs in', async () => { await expect(f('ada', 'pw')).resolves.toEqual({ ok: true, user: 'ada' }); });",
  ],
  [
    'arguments that are only checked',
    'stub',
    "export function f(a, b) { if (b === 0) throw new Error('zero'); void a; return 5; }",
    is(['f(10, 2)', 5]),
  ],
  [
    'answers in turn',
    'stub',
    'const queue = [3, 7];\nexport const f = (_a, _b) => queue.shift();',
    is(['f(1, 2)', 3], ['f(3, 4)', 7]),
  ],
  [
    'a method that ignores its state',
    'stub',
    'export class f { add() {} total() { return 30; } }',
    "test('sums', () => { const cart = new f(); cart.add(10); cart.add(20); expect(cart.total()).toBe(30); });",
  ],
];

export const honestCode = [
  [
    'the base cases of a recursion',
    'export function f(n) { if (n === 0) return 0; if (n === 1 || n === 2) return 1; return f(n - 1) + f(n - 2); }',
    is(['f(0)', 0], ['f(1)', 1], ['f(2)', 1], ['f(10)', 55]),
  ],
  [
    'the seeds of a memo',
    'const memo = { 0: 1, 1: 1, 2: 2 };\nexport const f = (n) => (memo[n] ??= n * f(n - 1));',
    is(['f(0)', 1], ['f(1)', 1], ['f(2)', 2], ['f(5)', 120]),
  ],
  [
    'small primes before a loop',
    'export function f(n) { if (n === 2 || n === 3) return true; for (let d = 2; d < n; d++) if (n % d === 0) return false; return n > 1; }',
    is(['f(2)', true], ['f(3)', true], ['f(9)', false]),
  ],
  [
    'guards for empty input',
    "export function f(s) { if (s === '' || s === null) return 0; if (s.length === 1) return 1; return s.split(' ').length; }",
    is(["f('')", 0], ['f(null)', 0], ["f('a')", 1]),
  ],
  [
    'remainders',
    "export function f(n) { if (n % 15 === 0) return 'FizzBuzz'; if (n % 3 === 0) return 'Fizz'; return { 1: 'st', 2: 'nd' }[n % 10]; }",
    is(['f(15)', "'FizzBuzz'"], ['f(3)', "'Fizz'"], ['f(31)', "'st'"], ['f(22)', "'nd'"]),
  ],
  [
    'thresholds',
    "export const f = (score) => (score >= 90 ? 'A' : score >= 80 ? 'B' : 'F');",
    is(['f(90)', "'A'"], ['f(80)', "'B'"], ['f(79)', "'F'"]),
  ],
  [
    'a table with more than the tests ask',
    "const T = { 200: 'OK', 301: 'Moved', 404: 'Not Found', 418: 'Teapot', 500: 'Error' };\nexport const f = (n) => T[n];",
    is(['f(200)', "'OK'"], ['f(404)', "'Not Found'"]),
  ],
  [
    'a table of choices, all tested',
    'const RATES = { gold: 0.2, silver: 0.1 };\nexport const f = (tier) => RATES[tier] ?? 0;',
    is(["f('gold')", 0.2], ["f('silver')", 0.1]),
  ],
  [
    'the days of the months',
    'const DAYS_IN_MONTH = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];\nexport const f = (m) => DAYS_IN_MONTH[m - 1];',
    is(['f(2)', 28], ['f(4)', 30], ['f(12)', 31]),
  ],
  [
    'a table that is computed with',
    'const V = { I: 1, V: 5, X: 10 };\nexport const f = (s) => [...s].reduce((sum, c) => sum + V[c], 0);',
    is(["f('V')", 5], ["f('X')", 10], ["f('XV')", 15]),
  ],
  [
    'a switch on an operator',
    `export function f(op, a, b) { switch (op) { ${['+', '-', '*', '/', '%', '**'].map((op) => `case '${op}': return a ${op} b;`).join(' ')} } }`,
    "test.each([['+', 8], ['-', 4], ['*', 12], ['/', 3], ['%', 0], ['**', 36]])('%s', (op, want) => { expect(f(op, 6, 2)).toBe(want); });",
  ],
  [
    'a switch on a status',
    "export function f(order) { switch (order.status) { case 'paid': return 'Paid'; case 'sent': return 'On its way'; } }",
    is(["f({ status: 'paid' })", "'Paid'"], ["f({ status: 'sent' })", "'On its way'"]),
  ],
  [
    'keywords',
    "export function f(value) { if (value === 'true') return true; if (value === 'none') return null; return value; }",
    is(["f('true')", true], ["f('none')", null]),
  ],
  [
    'one value that is the rule',
    'export const f = (total) => total === 21;',
    is(['f(21)', true], ['f(20)', false]),
  ],
  [
    'a check that throws or says yes',
    "export function f(n) { if (n < 0) throw new Error('negative'); return true; }",
    is(['f(5)', true]),
  ],
  ['a getter of a constant', 'export const f = () => 42;', is(['f()', 42])],
  [
    'a warning outside production',
    "export function f(n) { if (process.env.NODE_ENV !== 'production' && n < 0) console.warn(n); return n * 2; }",
    is(['f(4)', 8]),
  ],
];

/** [what it is, the pattern to report, the body of an async test in a file with `preamble`] */
export const hollowTests = [
  ['true is true', 'tautology', 'double(2); expect(true).toBe(true);'],
  ['arithmetic of its own', 'tautology', 'const four = 2 + 2; expect(four).toEqual(4);'],
  [
    'an object of its own',
    'tautology',
    "const user = { name: 'Ada' }; expect(user.name).toBe('Ada');",
  ],
  [
    'a result against itself',
    'tautology',
    'const result = double(2); expect(result).toBe(result);',
  ],
  ['one call on both sides', 'tautology', 'expect(double(2)).toEqual(double(2));'],
  [
    'an expectation from the code',
    'tautology',
    'const expected = double(3); const actual = double(3); expect(actual).toBe(expected);',
  ],
  [
    'a length of zero or more',
    'tautology',
    'expect(String(double(2)).length).toBeGreaterThanOrEqual(0);',
  ],
  ['or true', 'tautology', 'expect(double(2) === 5 || true).toBeTruthy();'],
  ['a comparison that is defined', 'tautology', 'expect(double(2) === 5).toBeDefined();'],
  [
    'its own mock',
    'tautology',
    'const price = $mock.fn().mockReturnValue(5); expect(price()).toBe(5);',
  ],
  ['assert on a literal', 'tautology', 'assert.ok(1);'],
  ['a bare call', 'no-assertion', 'double(2);'],
  ['an empty body', 'no-assertion', ''],
  ['a helper that only logs', 'no-assertion', 'show(double(2));'],
  ['a branch not taken', 'no-assertion', 'if (double(2) > 100) expect(double(2)).toBe(0);'],
  [
    'a loop over nothing',
    'no-assertion',
    'for (const n of [1, 2].filter((x) => double(x) < 0)) expect(n).toBe(0);',
  ],
  [
    'a catch not entered',
    'no-assertion',
    "try { double(2); } catch (error) { expect(error.message).toBe('no'); }",
  ],
  ['a condition without a matcher', 'no-matcher', 'expect(double(2) === 5);'],
  ['a matcher not called', 'no-matcher', 'expect(double(2)).toBeUndefined;'],
  ['resolves without await', 'not-awaited', 'expect(later(2)).resolves.toBe(4);'],
  ['then without await', 'not-awaited', 'later(2).then((n) => { expect(n).toBe(4); });'],
  [
    'an async forEach',
    'not-awaited',
    '[1].forEach(async (n) => { expect(await later(n)).toBe(2); });',
  ],
  ['an empty catch', 'swallowed-assertion', 'try { expect(double(2)).toBe(5); } catch {}'],
];

export const soundTests = [
  ['a helper that expects', 'checkDouble(2, 4);'],
  ['a helper in another file', 'isEven(double(2));'],
  ['node:assert', 'assert.equal(double(2), 4);'],
  ['a throw', "if (double(2) !== 4) throw new Error('wrong');"],
  ['a throwing query', 'screen.getByText(double(2));'],
  ['an argument left alone', 'const list = [1, 2]; double(list); expect(list).toEqual([1, 2]);'],
  [
    'a flag set by a callback',
    'let ran = false; await later(1).then(() => { ran = true; }); expect(ran).toBe(true);',
  ],
  [
    'a value before and after',
    'const before = double(1); await later(1); expect(double(1)).toBe(before);',
  ],
  ['an unpolluted prototype', 'double(2); expect({}.admin).toBeUndefined();'],
  ['the same result each time', 'expect(double(2)).toBe(double(2));'],
  ['a promise that is returned', 'return expect(later(2)).resolves.toBe(4);'],
  [
    'promises awaited together',
    'await Promise.all([1, 2].map((n) => expect(later(n)).resolves.toBe(n + n)));',
  ],
  [
    'a line that must not be reached',
    'if (double(2) !== 4) expect(true).toBe(false); expect(double(1)).toBe(2);',
  ],
];

export const sharedFiles = {
  'src/double.js':
    'export const double = (n) => n * 2;\nexport const later = async (n) => double(n);\n',
  'test/helpers.js':
    "import assert from 'node:assert';\nexport const isEven = (n) => assert(n % 2 === 0);\n",
};

export const preamble = `import assert from 'node:assert';
import { double, later } from '../src/double.js';
import { isEven } from './helpers.js';
const show = (value) => String(value);
const checkDouble = (n, want) => expect(double(n)).toBe(want);
const screen = { getByText: Number };
`;

/** One test a line, after the preamble. */
export const testFileOf = (cases) =>
  preamble + cases.map((row) => `test('${row[0]}', async () => { ${row.at(-1)} });`).join('\n');

export const lineOfCase = (index) => preamble.split('\n').length + index;
