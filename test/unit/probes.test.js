// What instrumented code tells the engine besides its mutants: coverage, fuel and changed values.
import { describe, expect, test, vi } from 'vitest';
import { withFuel } from '../../src/mutate/fuel-only.ts';
import { Recorder } from '../../src/worker/recorder.ts';
import { Switch } from '../../src/worker/switch.ts';
import { expectFaithful, instrumented, observe, switchWith } from '../support/execute.js';

vi.hoisted(() => {
  let user = 0;
  process.cpuUsage = () => ({ user: (user += 50_000), system: 0 });
});

async function record(source, options) {
  const { file, code, numbering, ...rest } = instrumented(source, options);
  const recorder = new Recorder(numbering.mutants, numbering.probes);
  await observe(code, file, (context) => switchWith({ recorder }).installIn(context));
  return { ...rest, counts: new Map(recorder.probes()), ...recorder.harvest() };
}

test('counts each statement and function once per run of it', async () => {
  const source = `function f(n) { "use strict"; if (n > 1) return; else if (n) n++; else throw n }
const g = (n) => n, h = function () {};
outer: for (let i = 0; i < 2; i++) for (const k in [0]) { f(2); continue outer }
do try { switch (1) { case 1: f(1); break } } finally {} while (0)
for (var v of [1]) while (g(0)); [1].map(() => {})`;
  const { coverageMap, counts } = await record(source);
  const lines = source.split('\n');
  const runsOf = (probe) => counts.get(Number(probe)) ?? 0;
  const statements = Object.entries(coverageMap.statementMap).map(
    ([probe, { start, end }]) =>
      `${runsOf(probe)} ${lines[start.line - 1].slice(start.column, end.column).slice(0, 12)}`,
  );
  expect(statements).toEqual([
    '3 if (n > 1) r',
    '2 return;',
    '1 if (n) n++; ',
    '1 n++;',
    '0 throw n',
    '1 const g = (n',
    '1 n',
    '1 outer: for (',
    '2 for (const k',
    '2 f(2);',
    '2 continue out',
    '1 do try { swi',
    '1 try { switch',
    '1 switch (1) {',
    '1 f(1);',
    '1 break',
    '1 for (var v o',
    '1 while (g(0))',
    '1 [1].map(() =',
  ]);
  expect(
    Object.entries(coverageMap.fnMap).map(
      ([probe, { name, line }]) => `${runsOf(probe)} ${name}:${line}`,
    ),
  ).toEqual(['3 f:1', '1 g:2', '0 h:2', '1 (anonymous):5']);
});

test.each([
  ['if (one);', true],
  ['if (!zero);', true],
  ['if (one === 1);', true],
  ['if (one && "a" && true && this && one !== null);', true],
  ['if (o.a && o["a"] && o[key] && list[0] && o?.a);', true],
  ['if (o.a as number);', true],
  ['if (typeof one);', true],
  ['new (class { #a = 1; constructor() { if (this.#a); } })();', true],
  ['log(one < 2);', true],
  ['log(!(one && one));', true],
  ['log(one && one);', false],
  ['if (o.getter);', false],
  ['if (o[key + ""]);', false],
  ['if (call());', false],
  ['if (one && call());', false],
  ['if (delete o.b);', false],
  ['if ("a" in o);', false],
  ['if (o?.a.toFixed);', false],
  [`if (${Array(20).fill('one').join(' + ')});`, true],
  [`if (${Array(21).fill('one').join(' + ')});`, false],
])(
  'whether forcing the true condition in `%s` is known to change nothing',
  async (statement, isKnown) => {
    const source = `const one = 1, zero = 0, key = "a", list = [1], call = () => 1, o = { a: 1, get getter() { return 1 } };\n${statement}`;
    const { mutants, infected } = await record(source, {
      file: 'a.ts',
      operators: ['force-condition'],
    });
    const [forcedTrue, forcedFalse] = ['true', 'false'].map(
      (text) => mutants.find(({ replacement }) => replacement === text).index,
    );
    expect([infected.includes(forcedTrue), infected.includes(forcedFalse)]).toEqual([
      !isKnown,
      true,
    ]);
  },
);

test.each([
  ['log(({})?.a)', false],
  ['log(null?.a)', true],
])('whether dropping the `?.` in %s changes a value', async (source, changes) => {
  expect((await record(source, { operators: ['optional-chaining'] })).infected).toHaveLength(
    Number(changes),
  );
});

test.each([
  ['log(/^a/.test("ab"))', false],
  ['log(/^a/.test("ba"))', true],
  ['const r = /^a/; log(["ab".match(r), "b".replace(r, ""), "ab".search(r)])', false],
  ['log(/a+/.exec("aa"))', true],
  ['const r = /^a/g; log([r.test("aa"), r.test("aa")])', true],
  ['log(RegExp.prototype.exec.call(/^a/, "ba"))', true],
  ['log(/^a/.source)', true],
  ['log(new RegExp(/^a/).test("ba"))', true],
  ['log("ba".split(/^a/))', true],
  ['log(/^a/.test("a".repeat(201)))', true],
  ['log(/^(?:a|b)*c/.test("c"))', true],
  ['log([typeof 1 === "string"])', false],
  ['log([typeof 1 === "number"])', true],
  ['log([[].join() === "a"])', true],
  ['log([[] == "a"])', true],
])('whether a literal in `%s` is taken to change a value', async (source, changes) => {
  const options = { operators: [source.includes('/') ? 'regex' : 'string-literal'] };
  expect((await record(source, options)).infected.length > 0).toBe(changes);
  await expectFaithful(source, options);
});

test.each([
  [1000, false],
  [1001, true],
])('a mutant that is reached %i times is taken to change a value: %s', async (rounds, changes) => {
  const source = `for (const one of Array(${rounds}).fill(1)) log(one * one);`;
  const { infected } = await record(source, { operators: ['arithmetic'] });
  expect(infected).toHaveLength(Number(changes));
});

test('text that build tools replace stays as it is', () => {
  const { code } = instrumented('if (process.env.A === import.meta.env.B) f(process.env?.C)', {
    operators: ['force-condition', 'optional-chaining'],
  });
  expect(code).toMatch(/process\.env\.A.*import\.meta\.env\.B.*process\.env\?\.C/);
});

describe('fuel', () => {
  /** Why fuel stops a script. Each refill passes for 50 ms of CPU time, so no real time counts. */
  async function overrunOf(source) {
    const control = new Switch();
    control.fuel.fill({ steps: 1000 });
    await observe(withFuel('a.js', source), 'a.js', (context) => control.installIn(context));
    return control.fuel.overrun;
  }

  test.each([
    ['nothing changes', 'for (;;);'],
    ['the counter stands still', 'let i = 0, sum = 0; while (i < 3) sum += 1 + i;'],
    ['the counter moves away', 'const out = []; for (let i = 0; i < 3; i--) out[0] = i;'],
    [
      'an object stays as it is',
      'const s = { at: 0, has() { return !this.at; } }; while (s.has());',
    ],
    [
      'a list runs in a circle',
      'const a = { n: 1 }; a.next = { next: a }; for (let x = a; x; ) x = x.next;',
    ],
    [
      'an inner loop ends each time',
      'let i = 0; next: while (i < 1) for (let j = 0; j < 3; j++) continue next;',
    ],
    [
      'a retry counts down',
      'const fail = () => { throw 1; }; for (let n = 1; ; n--) try { fail(); break; } catch { if (n >= 3) break; }',
    ],
  ])('shows a loop to be endless where %s', async (_name, source) => {
    expect(await overrunOf(source)).toBe('endless');
  });

  test.each([
    ['counts up to a far bound', 'for (let i = 0; i < 1e9; i++);'],
    ['waits for a flag', 'let n = 0, done = false; while (!done) if (++n > 1e9) done = true;'],
    ['finds a rare value', 'let found = 0, n = 1; while (found < 1) if (n++ % 1e9 === 0) found++;'],
    [
      'searches downwards',
      'const is = (n) => n === -1e9; for (let i = 0; i < 1; i--) if (is(i)) break;',
    ],
    ['compares a hidden counter', 'const next = ((n) => () => n++)(0); while (next() < 1e9);'],
    ['changes an object', 'const s = { n: 0, has() { return this.n++ < 1e9; } }; while (s.has());'],
    ['works off a growing queue', 'const q = [0]; while (q.length) if (q.length < 1e9) q.push(0);'],
    [
      'is entered again and again',
      'const f = (n) => { for (let i = 0; i < 1; i++) if (n) f(n - 1), f(n - 1); }; f(40);',
    ],
    [
      'yields to its caller',
      'function* g() { while (true) yield; } let n = 0; for (const _ of g()) if (n++ > 1e9) break;',
    ],
  ])('leaves a loop to the real edit that %s', async (_name, source) => {
    expect(await overrunOf(source)).toBe('long');
  });

  test.each([
    ['a.json', 'while (a);'],
    ['a.js', 'for (const a of b);'],
    ['a.js', '// Stryker disable all\nwhile (a);'],
    ['a.js', 'while (a'],
  ])('is not added to %s with %j', (file, source) => {
    expect(withFuel(file, source)).toBe(source);
  });
});

test.each([
  ['lib.extend(1 * 2)', true],
  ['await lib(1 * 2)', true],
  ['lib.limit = 1 * 2', true],
  ['lib[1 * 2]++', true],
  ['delete lib[1 * 2]', true],
  ['if (1 * 2) { lib.extend(); }', true],
  ['customElements.define(1 * 2)', true],
  ['expect.extend(1 * 2)', true],
  ['lib.reuseAll(1 * 2)', true],
  ['if (a) { b = 1 * 2; lib.extend(); }', false],
  ['const a = lib(1 * 2)', false],
  ['own.extend(1 * 2)', false],
  ['other.extend(1 * 2)', false],
  ['lib.useEffect(1 * 2)', false],
  ['invariant(1 * 2)', false],
  ['lib.assertSame(1 * 2)', false],
  ['lib + 1 * 2', false],
])('whether the product in `%s` may leave state in a dependency', (statement, expected) => {
  const source = `import lib, { invariant } from 'lib'; import own from './own.js'; ${statement}`;
  const { mutants } = instrumented(source, {
    operators: ['arithmetic'],
    isDependency: (name) => name === 'lib',
  });
  expect(mutants.find(({ replacement }) => replacement === '/').setsUp.length > 0).toBe(expected);
});
