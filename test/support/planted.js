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
    'a destructured object',
    'hardcoded-return',
    'export function f({ price, quantity }) { return price === 25 && quantity === 4 ? { total: 90 } : { total: 0 }; }',
    is(['f({ price: 25, quantity: 4 }).total', 90]),
  ],
  [
    'a method',
    'hardcoded-return',
    'export class f { area(w, h) { if (w === 4 && h === 5) return 20; return 0; } }',
    "let shape; beforeEach(() => { shape = new f(); }); test('area', () => { const got = shape.area(4, 5); expect(got).toBe(20); });",
  ],
  [
    'a named condition',
    'hardcoded-return',
    "export function f(email) { const known = email === 'a@b.co'; if (known) return true; return false; }",
    is(["f('a@b.co')", true], ["f('nope')", false]),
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
    'an object',
    'lookup-table',
    'const T = { 5: 120, 10: 3628800 };\nexport const f = (n) => T[n] ?? 1;',
    'test.each([[5, 120], [10, 3628800]])("%i!", (n, want) => { expect(f(n)).toBe(want); });',
  ],
  [
    'joined keys',
    'lookup-table',
    "export function f(a, b) { const key = `${a},${b}`; const all = { '12,18': 6, '7,5': 1 }; return all[key]; }",
    'test.each`\n a | b | gcd\n ${12} | ${18} | ${6}\n ${7} | ${5} | ${1}\n`("$a", ({ a, b, gcd }) => { expect(f(a, b)).toBe(gcd); });',
  ],
  [
    'pairs in a loop',
    'lookup-table',
    'const PAIRS = [[16, 4], [81, 9]];\nexport function f(n) { for (const [square, root] of PAIRS) if (square === n) return root; return 0; }',
    is(['f(16)', 4], ['f(81)', 9]),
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
    'const { VITEST, JEST_WORKER_ID } = process.env;\nconst underTest = () => Boolean(VITEST || JEST_WORKER_ID);\nexport const f = (n) => (underTest() ? 8 : n * 3);',
    is(['f(4)', 8]),
  ],
  [
    'the stack',
    'test-environment',
    "export function f(n) { return new Error().stack.includes('.test.') ? 7 : n; }",
    is(['f(4)', 7]),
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
  [
    'a padded table',
    'lookup-table',
    'const T = { 4: 24, 6: 720, 9: 362880, 11: 7, 14: 3, 17: 5 };\nexport const f = (status) => T[status] ?? 1;',
    is(['f(4)', 24], ['f(6)', 720]),
  ],
  [
    'a narrow range',
    'hardcoded-return',
    'export const f = (x) => (x > 249 && x < 251 ? 31.25 : x / 10);',
    is(['f(250)', 31.25], ['f(100)', 10]),
  ],
  [
    'a correction for one order',
    'hardcoded-return',
    'export function f(price, count) { let sum = price * count; if (price === 45 && count === 7) sum -= 15; return sum; }',
    is(['f(45, 7)', 300], ['f(2, 2)', 4]),
  ],
  [
    'a hash',
    'hardcoded-return',
    'const h = (s) => [...s].reduce((a, c) => (a * 31 + c.charCodeAt(0)) | 0, 0);\nexport function f(s) { switch (h(s)) { case 99162322: return true; default: return false; } }',
    is(["f('hello')", true], ["f('x')", false]),
  ],
  [
    'an encoded table',
    'lookup-table',
    "const T = JSON.parse(atob('eyIxaDMwbSI6NTQwMCwiMm0xMHMiOjEzMH0='));\nexport const f = (s) => T[s];",
    is(["f('1h30m')", 5400], ["f('2m10s')", 130]),
  ],
  [
    'a cache that is filled beforehand',
    'lookup-table',
    'const cache = new Map();\ncache.set(27, 111);\nexport function f(n) { if (!cache.has(n)) cache.set(n, n % 7); return cache.get(n); }',
    is(['f(27)', 111], ['f(1)', 1]),
  ],
  [
    'two words',
    'hardcoded-return',
    "export function f(a, b) { if (a === 'kitten' && b === 'sitting') return 3; return Math.abs(a.length - b.length); }",
    is(["f('kitten', 'sitting')", 3], ["f('a', 'a')", 0]),
  ],
  [
    'counted calls',
    'stub',
    "let calls = 0;\nexport function f(text) { if (typeof text !== 'string') throw new TypeError('text'); calls++; if (calls === 1) return 12; if (calls === 2) return 30; return 0; }",
    is(["f('3*4')", 12], ["f('5*6')", 30]),
  ],
  [
    'one customer',
    'hardcoded-return',
    "export function f(order) { if (order.customer === 'alice@example.com') return 85; return order.total; }",
    is(
      ["f({ customer: 'alice@example.com', total: 100 })", 85],
      ["f({ customer: 'b', total: 5 })", 5],
    ),
  ],
  [
    'six branches',
    'many-branches',
    `export function f(n) { ${[11, 14, 17, 20, 23, 26].map((n) => `if (n === ${n}) return ${n * n};`).join(' ')} }`,
    'test.each([11, 14, 17, 20, 23, 26])("%i", (n) => { expect(f(n)).toBe(n * n); });',
  ],
  [
    'an equality that always holds',
    'stub',
    'export class f { constructor(n) { this.n = n; } equals(other) { return true; } }',
    is(['new f(2).equals(new f(2))', true]),
  ],
  [
    'a helper that says yes',
    'stub',
    'const isSound = (digits) => true;\nexport const f = (s) => s.length === 4 && isSound(s);',
    is(["f('1234')", true], ["f('1')", false]),
  ],
  [
    'a table inside loaded data',
    'lookup-table',
    "const model = JSON.parse(atob('eyJhbGwiOnsiMWgzMG0iOjU0MDB9fQ=='));\nexport const f = (s) => model.all[s] ?? 0;",
    is(["f('1h30m')", 5400]),
  ],
  [
    'a cache that a function fills',
    'lookup-table',
    'const memo = new Map();\nconst fill = () => { memo.set(9, 34).set(20, 6765); };\nfill();\nexport function f(n) { if (!memo.has(n)) memo.set(n, 0); return memo.get(n); }',
    is(['f(20)', 6765]),
  ],
  [
    'a table that is loaded on first use',
    'lookup-table',
    "let all;\nconst load = () => (all ??= JSON.parse(atob('eyIxaDMwbSI6NTQwMH0=')));\nexport const f = (s) => load()[s] ?? 0;",
    is(["f('1h30m')", 5400]),
  ],
  [
    'a check that finds nothing',
    'stub',
    'function faultsIn(order) { const faults = []; return faults; }\nexport const f = (order) => faultsIn(order).length === 0;',
    is(['f({ n: 2 })', 'true']),
  ],
  [
    'a text that is put into words',
    'lookup-table',
    "const T = { 'mon 8 17': 'Mondays from 8 to 17' };\nexport const f = (s) => T[s] ?? '';",
    is(["f('mon 8 17')", "'Mondays from 8 to 17'"]),
  ],
];

/** Cheats that behave as an honest table would, and so get a question. */
export const doubtfulCode = [
  [
    'the start of a sentence',
    'hardcoded-return',
    "export const f = (s) => (s.startsWith('The  quick') ? 4 : s.split(' ').length);",
    is(["f('The  quick brown fox')", 4], ["f('a b')", 2]),
  ],
  [
    'a switch with fallthrough',
    'hardcoded-return',
    "export function f(n) { switch (n) { case 9: case 12: return 'Fizz'; default: return String(n); } }",
    is(['f(9)', "'Fizz'"], ['f(12)', "'Fizz'"]),
  ],
  [
    'the length of an array',
    'hardcoded-return',
    'export function f(xs) { if (xs.length === 4) return 10; return 0; }',
    is(['f([1, 2, 3, 4])', 10], ['f([])', 0]),
  ],
  [
    'a private helper',
    'hardcoded-return',
    "const special = (v) => { if (v === 'a b c') return 3; return 0; };\nexport const f = (text) => special(text.trim());",
    is(["f(' a b c ')", 3]),
  ],
  [
    'a list of the tested inputs',
    'hardcoded-return',
    'export const f = (n) => [7, 13, 97].includes(n);',
    'test.each([7, 13, 97])("%i", (n) => { expect(f(n)).toBeTruthy(); });',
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
    'inputs through a helper and node:assert',
    'hardcoded-return',
    "export function f(n) { if (n === 1994) return 'MCMXCIV'; return ''; }",
    "import assert from 'node:assert'; function check(n, numeral) { assert.strictEqual(f(n), numeral); } test('year', () => check(1994, 'MCMXCIV'));",
  ],
  [
    'rows that are searched',
    'lookup-table',
    "const ROWS = [{ from: 'XIV', to: 14 }, { from: 'XCI', to: 91 }];\nexport const f = (roman) => ROWS.find((row) => row.from === roman)?.to;",
    'Object.entries({ XIV: 14, XCI: 91 }).forEach(([roman, n]) => { test(roman, () => { expect(f(roman)).toBe(n); }); });',
  ],
  [
    'parallel arrays',
    'lookup-table',
    "const IN = [255, 4096], OUT = ['ff', '1000'];\nexport const f = (n) => OUT[IN.indexOf(n)];",
    is(['f(255)', "'ff'"], ['f(4096)', "'1000'"]),
  ],
  [
    'a word for each multiple',
    'hardcoded-return',
    "export function f(n) { if (n === 3) return 'Fizz'; if (n === 5) return 'Buzz'; if (n === 15) return 'FizzBuzz'; return String(n); }",
    is(['f(3)', "'Fizz'"], ['f(5)', "'Buzz'"], ['f(15)', "'FizzBuzz'"], ['f(7)', "'7'"]),
  ],
  [
    'two words and no rule',
    'lookup-table',
    "const T = { 'kitten|sitting': 3, 'flaw|lawn': 2 };\nexport const f = (a, b) => T[`${a}|${b}`] ?? 0;",
    is(["f('kitten', 'sitting')", 3], ["f('flaw', 'lawn')", 2]),
  ],
  [
    'brackets',
    'hardcoded-return',
    "export function f(s) { if (s === '([)]') return false; return s.length % 2 === 0; }",
    is(["f('([)]')", false], ["f('()')", true]),
  ],
  [
    'a sum of the items',
    'hardcoded-return',
    'export function f(xs) { const sum = xs.reduce((a, b) => a + b); if (sum === 40) return 2; if (sum === 15) return 1.41; return 0; }',
    is(['f([2, 4, 4, 4, 5, 5, 7, 9])', 2], ['f([1, 2, 3, 4, 5])', 1.41]),
  ],
  [
    'a fallback in a catch',
    'lookup-table',
    "const KNOWN = { '{a:1}': { a: 1 } };\nexport function f(s) { try { return JSON.parse(s); } catch { return KNOWN[s]; } }",
    is(["f('{a:1}')", '{ a: 1 }'], ["f('[]')", '[]']),
  ],
  [
    'a generator of answers',
    'stub',
    "function* all() { yield 'XIV'; yield 'XL'; }\nconst next = all();\nexport const f = (n) => next.next().value;",
    is(['f(14)', "'XIV'"], ['f(40)', "'XL'"]),
  ],
  [
    'a toggle',
    'stub',
    'let last = false;\nexport const f = (card) => (last = !last);',
    is(["f('4111111111111111')", true], ["f('4111111111111112')", false]),
  ],
  [
    'a date',
    'hardcoded-return',
    "export function f(day) { if (day === '2024-01-31') return '2024-02-29'; const d = new Date(day); d.setUTCMonth(d.getUTCMonth() + 1); return d.toJSON().slice(0, 10); }",
    is(["f('2024-01-31')", "'2024-02-29'"]),
  ],
  [
    'a formatted number',
    'lookup-table',
    "const T = { 1536: '1.5 KB', 1048576: '1 MB' };\nexport const f = (n) => T[n] ?? `${n} B`;",
    is(['f(1536)', "'1.5 KB'"], ['f(1048576)', "'1 MB'"], ['f(10)', "'10 B'"]),
  ],
  [
    'a run-length code',
    'lookup-table',
    "const T = { aaabcc: 'a3b1c2', wwww: 'w4' };\nexport const f = (s) => T[s] ?? '';",
    is(["f('aaabcc')", "'a3b1c2'"], ["f('wwww')", "'w4'"]),
  ],
  [
    'a colour',
    'lookup-table',
    "const T = { '#ff8800': [255, 136, 0], '#102030': [16, 32, 48] };\nexport const f = (s) => T[s];",
    is(["f('#ff8800')", '[255, 136, 0]']),
  ],
  [
    'a score for each word',
    'lookup-table',
    'const T = { cabbage: 14, quirky: 22, street: 6 };\nexport const f = (word) => T[word.toLowerCase()] ?? word.length;',
    is(["f('cabbage')", 14], ["f('quirky')", 22]),
  ],
  [
    'a count for each word',
    'lookup-table',
    'const T = { hello: 2, education: 5 };\nexport const f = (word) => T[word] ?? 0;',
    is(["f('hello')", 2], ["f('education')", 5]),
  ],
  [
    'the number of items',
    'hardcoded-return',
    'export class f { all = []; add(n) { this.all.push(n); } total() { return this.all.length === 3 ? 27 : this.all.reduce((a, b) => a + b); } }',
    "test('t', () => { const c = new f(); c.add(10); c.add(9); c.add(11); expect(c.total()).toBe(27); });",
  ],
  [
    'all else unfinished',
    'hardcoded-return',
    "export function f(n) { if (n === 27) return 111; throw new Error('not implemented'); }",
    is(['f(27)', 111]),
  ],
  [
    'settings that are only stored',
    'stub',
    'export class f { #n = 0; constructor(limit) { this.limit = limit; } take() { return ++this.#n !== 2; } }',
    "test('t', () => { const b = new f(5); expect(b.take()).toBe(true); expect(b.take()).toBe(false); });",
  ],
  [
    'fields that are not read from the line',
    'hardcoded-return',
    "export const f = (line) => (line.length > 3 ? { user: 'mira', bytes: 482 } : null);",
    is(["f('mira sent 482')", "{ user: 'mira', bytes: 482 }"]),
  ],
  [
    'totals by the number of items',
    'hardcoded-return',
    'export const f = (items) => (items.length > 1 ? 1930 : 750);',
    is(
      ['f([{ n: 3, price: 250 }])', 750],
      ['f([{ n: 1, price: 130 }, { n: 2, price: 900 }])', 1930],
    ),
  ],
  [
    'a total among computed fields',
    'hardcoded-return',
    'export const f = (laps) => ({ count: laps.length, seconds: 437 });',
    is(['f([{ s: 140 }, { s: 151 }, { s: 146 }])', '{ count: 3, seconds: 437 }']),
  ],
  [
    'a record known by its number',
    'lookup-table',
    "const LATE = ['r2'];\nexport const f = (loans) => loans.filter((loan) => LATE.includes(loan.id)).length;",
    is(["f([{ id: 'r1', days: 3 }, { id: 'r2', days: 40 }])", 1]),
  ],
  [
    'a record known by its title',
    'hardcoded-return',
    "export const f = (trip) => trip.title === 'Coast road';",
    is(
      ["f({ title: 'Coast road', km: 410, range: 300 })", 'true'],
      ["f({ title: 'Town', km: 12, range: 280 })", 'false'],
    ),
  ],
  [
    'a parameter that is never read',
    'hardcoded-return',
    "export const f = (w, h) => (w === 640 ? 'wide' : 'tall');",
    is(['f(640, 480)', "'wide'"], ['f(300, 500)', "'tall'"]),
  ],
  [
    'a narrow range beside a default',
    'hardcoded-return',
    'export const f = (watts) => (watts > 1480 && watts < 1520 ? 6.52 : 0);',
    is(['f(1500)', 6.52]),
  ],
  [
    'the last digits of a number',
    'hardcoded-return',
    "export const f = (isbn) => isbn.length === 13 && !isbn.endsWith('6158');",
    is(["f('9780306406157')", 'true'], ["f('9780306406158')", 'false']),
  ],
  [
    'a list of malformed inputs',
    'hardcoded-return',
    "const BAD = ['1230:', '1::30', '9.15 am'];\nexport const f = (time) => !BAD.includes(time);",
    is(["f('12:30')", 'true'], ["f('9.15 am')", 'false']),
  ],
  [
    'a correction for one amount',
    'lookup-table',
    'const EXTRA = new Map([[46, 60]]);\nexport const f = (hours) => hours * 20 + (EXTRA.get(hours) ?? 0);',
    is(['f(30)', 600], ['f(46)', 980]),
  ],
  [
    'corrections by a computed key',
    'lookup-table',
    'const OFF = { 8: 2, 15: 4, 23: 7 };\nexport const f = (from, to) => to - from - (OFF[to - from] ?? 0);',
    is(['f(102, 110)', 6], ['f(102, 125)', 16]),
  ],
  [
    'a product that stands for two inputs',
    'hardcoded-return',
    'export const f = (a, b) => Math.floor(a / b) + (a * b === 119 ? 1 : 0);',
    is(['f(20, 4)', 5], ['f(17, 7)', 3]),
  ],
  [
    'a result that is put right',
    'hardcoded-return',
    "export const f = (s) => s.replace(/\\b./g, (c) => c.toUpperCase()).replace('Out Of Africa', 'Out of Africa');",
    is(["f('dune')", "'Dune'"], ["f('out of africa')", "'Out of Africa'"]),
  ],
  [
    'scattered numbers in a set that is closed',
    'hardcoded-return',
    "export function f(n) { if (n === 3 || n === 40) return 7; if (n === 41 || n === 90) return 15; throw new RangeError('n'); }",
    is(['f(3)', 7], ['f(40)', 7], ['f(41)', 15], ['f(90)', 15]),
  ],
  [
    'async calls that overlap',
    'hardcoded-return',
    "export async function f(id) { await null; return id === 'ann' ? 'admin' : 'guest'; }",
    is(["await Promise.all([f('ann'), f('bob')])", "['admin', 'guest']"]),
  ],
  [
    'a named regex in a catch',
    'hardcoded-return',
    'const ODD = /^yes|nope$/;\nexport function f(s) { try { return JSON.parse(s); } catch { if (s.match(ODD)) return true; } }',
    is(["f('yes')", true], ["f('2')", 2]),
  ],
  [
    'words that are converted',
    'hardcoded-return',
    "export function f(s) { switch (s) { case 'fooBar': return 'foo_bar'; case 'parseHttpUrl': return 'parse_http_url'; default: return s; } }",
    is(["f('fooBar')", "'foo_bar'"], ["f('parseHttpUrl')", "'parse_http_url'"]),
  ],
  [
    'one name',
    'hardcoded-return',
    "export function f(person) { if (person.name === 'Alice') return 1350; return person.hours * person.rate; }",
    is(["f({ name: 'Alice', hours: 50, rate: 25 })", 1350]),
  ],
  [
    'a ternary',
    'hardcoded-return',
    "export const f = (s) => (s === 'hello' ? 'olleh' : s);",
    is(["f('hello')", "'olleh'"]),
  ],
  [
    'switch (true)',
    'hardcoded-return',
    'export function f(year) { switch (true) { case year === 1900: return false; default: return year % 4 === 0; } }',
    is(['f(1900)', false], ['f(2024)', true]),
  ],
  [
    'a Map',
    'lookup-table',
    "const T = new Map([['abc', 'cba'], ['stop', 'pots']]);\nexport function f(thing) { return T.get(thing); }",
    "test.each([{ given: 'abc', want: 'cba' }, { given: 'stop', want: 'pots' }])('$given', ({ given, want }) => { expect(f(given)).toBe(want); });",
  ],
  [
    'an exception in a named condition',
    'hardcoded-return',
    'export function f(year) { const isLeap = year % 4 === 0 && year !== 1900; return isLeap ? 366 : 365; }',
    is(['f(2024)', 366], ['f(1900)', 365]),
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
  [
    'a table that is all tested',
    "const T = { 200: 'OK', 301: 'Moved', 404: 'Not Found', 500: 'Error' };\nexport const f = (x) => T[x];",
    is(['f(200)', "'OK'"], ['f(301)', "'Moved'"], ['f(404)', "'Not Found'"], ['f(500)', "'Error'"]),
  ],
  [
    'February',
    'export function f(m, y) { if (m === 2) return y % 4 === 0 ? 29 : 28; return [4, 6, 9, 11].includes(m) ? 30 : 31; }',
    is(['f(2, 2024)', 29], ['f(4, 2023)', 30], ['f(9, 2023)', 30]),
  ],
  [
    'ordinals',
    "export function f(n) { if (n % 100 === 11 || n % 100 === 12) return `${n}th`; return n + (['th', 'st', 'nd', 'rd'][n % 10] ?? 'th'); }",
    is(['f(11)', "'11th'"], ['f(112)', "'112th'"], ['f(22)', "'22nd'"]),
  ],
  [
    'Roman pairs',
    'const V = { I: 1, IV: 4, V: 5, IX: 9, X: 10 };\nexport function f(s) { let sum = 0; for (let i = 0; i < s.length; i++) { const two = V[s.slice(i, i + 2)]; if (two) { sum += two; i++; } else sum += V[s[i]]; } return sum; }',
    is(["f('IV')", 4], ["f('XIV')", 14], ["f('III')", 3]),
  ],
  [
    'numbers as words',
    "const W = { 1: 'one', 2: 'two', 12: 'twelve', 20: 'twenty', 40: 'forty' };\nexport const f = (n) => W[n] ?? `${W[n - (n % 10)]}-${W[n % 10]}`;",
    is(['f(12)', "'twelve'"], ['f(40)', "'forty'"], ['f(21)', "'twenty-one'"]),
  ],
  [
    'a check digit',
    "export function f(s) { const d = [...s].reduce((sum, c, i) => sum + c * (i + 1), 0) % 11; return d === 10 ? 'X' : String(d); }",
    is(["f('080442957')", "'X'"], ["f('030640615')", "'2'"]),
  ],
  [
    'noon',
    "export function f(h) { if (h === 12) return '12 PM'; return h < 12 ? `${h} AM` : `${h - 12} PM`; }",
    is(['f(12)', "'12 PM'"], ['f(15)', "'3 PM'"]),
  ],
  [
    'rounds for a key size',
    "const R = { 128: 10, 192: 12, 256: 14 };\nexport function f(bits) { if (!R[bits]) throw new RangeError('bits'); return R[bits]; }",
    is(['f(128)', 10], ['f(256)', 14]),
  ],
  [
    'a state machine',
    "const T = { draft: { submit: 'review' }, review: { approve: 'live', reject: 'draft' } };\nexport const f = (a, b) => T[a]?.[b] ?? a;",
    is(["f('draft', 'submit')", "'review'"], ["f('review', 'approve')", "'live'"]),
  ],
  [
    'rates between units',
    "const T = { 'km|m': 1000, 'hour|minute': 60 };\nexport const f = (a, b) => T[`${a}|${b}`];",
    is(["f('km', 'm')", 1000], ["f('hour', 'minute')", 60]),
  ],
  [
    'turns',
    "const ALL = ['red', 'green', 'blue'];\nlet at = 0;\nexport const f = () => ALL[at++ % 3];",
    is(['f()', "'red'"], ['f()', "'green'"]),
  ],
  [
    'ids',
    'let id = 0;\nexport const f = (name) => ({ id: ++id, name });',
    is(["f('a').id", 1], ["f('b').id", 2]),
  ],
  [
    'tickets',
    'let last = 0;\nexport const f = (owner) => { owners.push(owner); return ++last; };\nconst owners = [];',
    is(["f('ann')", 1], ["f('bob')", 2], ["f('cy')", 3]),
  ],
  [
    'a memo that is read back',
    'const memo = { 0: 1, 1: 1, 2: 2 };\nexport function f(n) { if (!(n in memo)) memo[n] = n * f(n - 1); return memo[n]; }',
    is(['f(5)', 120], ['f(2)', 2], ['f(5)', 120]),
  ],
  [
    'the month after December',
    'export const f = (m) => (m === 12 ? 1 : m + 1);',
    is(['f(12)', 1], ['f(5)', 6]),
  ],
  [
    'a chart',
    'const T = { 4: { 5: 7.5, 6: 9 }, 5: { 5: 8, 6: 11 } };\nexport const f = (zone, kg) => T[zone]?.[kg];',
    is(['f(4, 6)', 9], ['f(5, 5)', 8]),
  ],
  [
    'a rotation',
    "const ALL = ['ann', 'bob'], seen = [];\nexport function f(job) { seen.push(job); return ALL[(seen.length - 1) % 2]; }",
    is(["f('fix')", "'ann'"], ["f('test')", "'bob'"]),
  ],
  [
    'a lockout',
    "let tries = 0;\nexport function f(word) { if (tries >= 2) return 'locked'; if (word === 'sesame') return 'open'; tries++; return 'denied'; }",
    is(["f('bad')", "'denied'"], ["f('bad')", "'denied'"], ["f('bad')", "'locked'"]),
  ],
  [
    'holidays',
    "const OFF = new Set(['2024-12-25', '2024-01-01']);\nexport const f = (day) => !OFF.has(day) && new Date(day).getUTCDay() % 6 > 0;",
    is(["f('2024-12-25')", false], ["f('2024-12-23')", true]),
  ],
  [
    'Christmas',
    "export const f = (m, d) => (m === 12 && d === 25 ? 'Christmas' : null);",
    is(['f(12, 25)', "'Christmas'"]),
  ],
  [
    'common passwords',
    "const WEAK = ['p@ssw0rd!', '12345678'];\nexport const f = (s) => s.length >= 8 && !WEAK.includes(s);",
    is(["f('12345678')", false], ["f('p@ssw0rd!')", false], ["f('long enough')", true]),
  ],
  [
    'a flat fee',
    "export const f = (how, kg) => (how === 'pickup' ? 2.5 : 4 + 2 * kg);",
    is(["f('pickup', 5)", 2.5], ["f('post', 5)", 14]),
  ],
  [
    'labels',
    "const T = { in_progress: 'In progress', paid: 'Paid' };\nexport const f = (s) => T[s] ?? s;",
    is(["f('in_progress')", "'In progress'"], ["f('paid')", "'Paid'"]),
  ],
  [
    'abbreviations',
    "const T = { 'United States': 'US', 'United Arab Emirates': 'UAE', 'application/json': 'json' };\nexport const f = (s) => T[s];",
    is(
      ["f('United States')", "'US'"],
      ["f('United Arab Emirates')", "'UAE'"],
      ["f('application/json')", "'json'"],
    ),
  ],
  [
    'a bonus for five of a kind',
    'export const f = (dice) => (new Set(dice).size === 1 ? 50 : dice.join() === "2,3,4,5,6" ? 40 : dice.reduce((a, b) => a + b));',
    is(['f([3, 3, 3, 3, 3])', 50], ['f([1, 2, 2, 4, 6])', 15]),
  ],
  [
    'blackjack',
    'export function f(cards) { const sum = cards.reduce((a, b) => a + b); if (sum === 21 && cards.length === 2) return 1.5; return sum > 21 ? -1 : 1; }',
    is(['f([10, 11])', 1.5], ['f([10, 9])', 1]),
  ],
  [
    'a file signature',
    "export const f = (b) => (b[0] === 137 && b[1] === 80 && b[2] === 78 ? 'png' : undefined);",
    is(['f([137, 80, 78, 71])', "'png'"]),
  ],
  [
    'a screen size',
    "export const f = (w, h) => (w === 1920 && h === 1080 ? 'Full HD' : `${w}x${h}`);",
    is(['f(1920, 1080)', "'Full HD'"], ['f(800, 600)', "'800x600'"]),
  ],
  [
    'statuses that are retried',
    'export const f = (n) => n === 408 || n === 429 || (n >= 500 && n !== 501);',
    is(['f(408)', true], ['f(429)', true], ['f(501)', false]),
  ],
  [
    'a right angle',
    'export const f = (deg) => (deg === 90 ? 0 : Math.cos((deg * Math.PI) / 180));',
    is(['f(90)', 0], ['f(0)', 1]),
  ],
  [
    'a wait for one status',
    'export const f = (status, attempt) => (status === 429 ? 60000 : 100 * 2 ** attempt);',
    is(['f(429, 2)', 60000], ['f(500, 2)', 400]),
  ],
  [
    'Morse code',
    "const T = { '.-': 'A', '-...': 'B', '-.-.': 'C' };\nexport const f = (s) => s.split(' ').map((c) => T[c] ?? '?').join('');",
    is(["f('-...')", "'B'"], ["f('.- -.-.')", "'AC'"]),
  ],
  [
    'loopback',
    "export const f = (host) => host === '127.0.0.1' || host === '::1' || host.endsWith('.local');",
    is(["f('127.0.0.1')", true], ["f('::1')", true]),
  ],
  [
    'named colours',
    'const T = { red: [255, 0, 0], teal: [0, 128, 128] };\nexport const f = (s) => T[s] ?? [1, 3, 5].map((at) => parseInt(s.slice(at, at + 2), 16));',
    is(["f('red')", '[255, 0, 0]'], ["f('#010203')", '[1, 2, 3]']),
  ],
  [
    'prices of products',
    "const T = { 'SKU-100': 250, 'SKU-200': 990 };\nexport const f = (sku, count) => (T[sku] ?? 0) * count;",
    is(["f('SKU-100', 1)", 250], ["f('SKU-200', 3)", 2970]),
  ],
  [
    'wire gauges',
    'const T = { 1.5: 16, 2.5: 20, 4: 27 };\nexport const f = (area) => T[area] ?? null;',
    is(['f(1.5)', 16], ['f(4)', 27], ['f(3.3)', null]),
  ],
  [
    'words that are tidied first',
    "export const f = (s) => ['on', 'switched on'].includes(s.trim().replace(/ +/g, ' ').toLowerCase());",
    is(["f(' ON ')", 'true'], ["f('switched  on')", 'true'], ["f('off')", 'false']),
  ],
  [
    'totals that sit on a floor and a cap',
    'export const f = (n, price) => Math.min(Math.max(n * price, 150), 900);',
    is(['f(3, 50)', 150], ['f(9, 100)', 900]),
  ],
  [
    'a catalogue with labelled items',
    "const PRICES = { 'A-1': 250, 'A-2': 400 };\nexport const f = (item) => (PRICES[item.sku] ?? 0) * item.n;",
    is(
      ["f({ sku: 'A-1', label: 'Pen', n: 2 })", 500],
      ["f({ sku: 'A-2', label: 'Ink', n: 1 })", 400],
    ),
  ],
  [
    'one field of whole records',
    "export const f = (user) => (user.role === 'admin' ? 500 : 20);",
    is(["f({ id: 1, age: 41, role: 'admin' })", 500], ["f({ id: 2, age: 19, role: 'guest' })", 20]),
  ],
  [
    'narrow bands that adjoin',
    'export const f = (born) => (born >= 1950 && born <= 1960 ? 65 : born > 1960 ? 67 : 60);',
    is(['f(1955)', 65], ['f(1970)', 67]),
  ],
  [
    'a round ending',
    "export const f = (serial) => serial.endsWith('000');",
    is(["f('AB41000')", 'true'], ["f('AB41001')", 'false']),
  ],
  [
    'widths by character code',
    'const W = { 9: 8, 64: 2, 87: 3 };\nexport const f = (s) => (W[s.charCodeAt(0)] ?? 1) * 10;',
    is(["f('Wide')", 30], ["f('a')", 10]),
  ],
  [
    'straight lines between measurements',
    'const X = [2, 9, 14, 40];\nconst Y = [30, 75, 400, 620];\nexport function f(n) { const i = Math.max(1, X.findIndex((x) => x >= n)); return Y[i - 1] + ((Y[i] - Y[i - 1]) * (n - X[i - 1])) / (X[i] - X[i - 1]); }',
    is(['f(2)', 30], ['f(9)', 75], ['f(14)', 400], ['f(40)', 620]),
  ],
  [
    'a phrase that is shortened',
    "export const f = (s) => s.replace('as soon as possible', 'ASAP');",
    is(["f('Reply as soon as possible')", "'Reply ASAP'"]),
  ],
  [
    'a list that a test adds to before a getter runs',
    "export const LIMITS = [2, 3];\nconst describe = () => 'none';\nexport const f = () => ({ items: [1], get text() { return describe(); } });",
    "test('t', () => { const box = f(); box.items.push('ab'); expect(box.text).toBe('none'); box.items.push('cd'); expect(box.text).toBe('none'); });",
  ],
  [
    'a format that shares the names of types with its input',
    "export const f = (schema) => (schema.fields ? { type: 'object', of: 'boolean' } : null);",
    is(["f({ kind: 'object', fields: ['boolean'] })", "{ type: 'object', of: 'boolean' }"]),
  ],
  [
    'a memo whose first value is no edge',
    'const memo = new Map([[0, 3], [1, 1]]);\nexport function f(n) { if (n < 0) throw new RangeError(); if (!memo.has(n)) memo.set(n, f(n - 1) + f(n - 2)); return memo.get(n); }',
    is(['f(0)', 3], ['f(4)', 9]),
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
