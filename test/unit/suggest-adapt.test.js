import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { plugin } from '../../plugins/vitest/plugin.ts';
import { digestOf } from '../../src/analysis/digest.ts';
import { sourceOf } from '../../src/analysis/modules/module.ts';
import { accept, diffOf, objectionTo } from '../../src/commands/suggest/accept.ts';
import { checksAgainst } from '../../src/commands/suggest/checks/checks.ts';
import { snapshotOf as snapshotOfData } from '../../src/commands/suggest/checks/snapshot.ts';
import { Catalog } from '../../src/commands/suggest/code/catalog.ts';
import { limitClauseOf, limitsBetween } from '../../src/commands/suggest/code/limits.ts';
import { compile } from '../../src/commands/suggest/scenario/compile.ts';
import { cutTest } from '../../src/commands/suggest/scenario/cut.ts';
import { readSuite } from '../../src/commands/suggest/targets.ts';
import { measureOf } from '../../src/commands/suggest/vary/measures.ts';
import { sitesOf } from '../../src/commands/suggest/vary/sites.ts';
import { candidatesFor, SuiteValues } from '../../src/commands/suggest/vary/values.ts';
import {
  isContrived,
  OTHER_METHOD,
  withValue,
} from '../../src/commands/suggest/vary/variations.ts';
import { lensFor } from '../../src/commands/suggest/worker/lens.ts';
import { fitsIntoTest, placeOf, rowOf } from '../../src/commands/suggest/write/forms.ts';
import { copyThrough } from '../../src/worker/data.ts';
import { formatterFor } from '../../src/commands/suggest/write/formatter.ts';
import { readState, updateState } from '../../src/store/suggestions.ts';
import { createFolder, repository } from '../support/project.js';

function suiteOf(text, name = 'a.test.tsx', sources = {}) {
  const root = createFolder({ [name]: text, ...sources });
  const catalog = new Catalog(Object.keys(sources).map((it) => path.join(root, it)));
  return readSuite({ plugin, root }, { path: path.join(root, name) }, catalog);
}
const scenariosIn = (...args) =>
  suiteOf(...args)
    .tests.flatMap(cutTest)
    .map(({ whole }) => whole);
const oneLine = (text) => text.replace(/\s*\n\s*/g, ' ');
const NO_TRACE = { fixtures: {}, answers: {} };
const lens = lensFor({
  own: { classes: ['Box'], properties: ['size', 'routes'] },
  readByTests: [],
});
const snapshotOf = (value) => snapshotOfData(copyThrough(lens, value));

describe('the scenarios of a test', () => {
  test.each([
    ['a call in an assertion', `it('a', () => { expect(f(1).total).toBe(3); });`, ['f(1);']],
    ['a call that throws', `it('a', () => { expect(() => f(-1)).toThrow(); });`, ['f(-1);']],
    [
      'calls in a list',
      `it('a', () => { expect([f(1), 2, f(3)]).toEqual([]); });`,
      ['f(1);', 'f(1); f(3);'],
    ],
    ['a rejection', `it('a', () => expect(f()).rejects.toThrow());`, ['await f();']],
    [
      'a try block',
      `it('a', () => { try { f(2); } catch (e) { expect(e).toBe(1); } });`,
      ['f(2);'],
    ],
    [
      'a sequence without what it does not need',
      `it('a', () => { const n = 1; const unused = 2; add(n); expect(total()).toBe(1); });`,
      ['const n = 1; add(n);', 'const n = 1; add(n); total();'],
    ],
    [
      'a template table',
      "it.each`\n a | b\n ${1} | ${2}\n`('x', ({ a, b }) => { expect(f(a)).toBe(b); });",
      ['const a = 1; f(a);'],
    ],
    [
      'a helper that asserts',
      `function check(n) { expect(f(n)).toBe(n); } it('a', () => { check(7); });`,
      ['const n = 7; f(n);'],
    ],
    [
      'a request without what it expects',
      `it('a', async () => { await request(app).post('/a').expect(201).send({}); });`,
      ["await request(app).post('/a').send({});"],
    ],
    ["Chai's style", `it('a', () => { expect(f(1)).to.be.true; });`, ['f(1);']],
    ['nothing that takes `done`', `it('a', (done) => { f(); });`, []],
    [
      'each item of a list that tests are declared for',
      `const list = [1, 2]; for (const n of list) it('a', () => { f(n); });
      [{ m: 3 }].forEach(({ m }) => it('b', () => { f(m); }));`,
      ['const n = 1; f(n);', 'const n = 2; f(n);', 'const m = 3; f(m);'],
    ],
    [
      'nothing from a loop that does more than declare tests',
      `for (const n of [1]) { const m = n + 1; it('a', () => { f(m); }); }`,
      [],
    ],
    [
      'each branch that asserts',
      `it('a', () => { if (on) expect(f(1)).toBe(1); else expect(() => f(2)).toThrow(); g(); });`,
      ['f(1);', 'f(2);'],
    ],
    ['nothing that takes a context', `it('a', ({ expect }) => { f(); });`, []],
    [
      'a test in a `describe.each`',
      `describe.each([1])('a', (n) => { it('b', () => { f(n); }); });`,
      ['f(n);'],
    ],
    [
      'nothing that is skipped',
      `it.skip('a', () => { f(); }); describe.skip('b', () => { it('c', () => { f(); }); });`,
      [],
    ],
  ])('%s', (_, text, expected) => {
    expect(scenariosIn(text).map((it) => oneLine(it.text))).toEqual(expected);
  });

  test('are confined where the test itself may not make the call', () => {
    const text = `it('a', () => { expect(f(1)).toBe(1); if (live) expect(f(2)).toBe(2); });`;
    expect(scenariosIn(text).map((it) => compile(it).confinement)).toEqual(['off', 'exits']);
  });

  test('keep its clean-up', () => {
    const [{ origin }] = scenariosIn(`it('a', () => { expect(f()).toBe(1); reset(); });`);
    expect(origin.tearDown).toBe('reset();');
  });

  test('run without their types and JSX', async () => {
    const [scenario] = scenariosIn(`it('a', () => { f(<b id={(1 as number)!} on>\n x\n</b>); });`);
    let seen;
    const run = {
      element: (...args) => args,
      isPromise: () => false,
      endSetUp() {},
      look: (...args) => (seen = args),
    };
    await new Function('f', '$run', `return (async () => { ${compile(scenario).code} })()`)(
      (it) => it,
      run,
    );
    expect(seen).toEqual(['returns', ['b', { id: 1, on: true }, 'x']]);
  });

  test('are not taken from a file that needs slower runs', () => {
    const root = createFolder({ 'a.test.js': `it('a', () => { f(); });` });
    const file = { path: path.join(root, 'a.test.js'), stepDown: 'it runs in a browser' };
    expect(readSuite({ plugin, root }, file)).toBeUndefined();
  });

  test('are not taken from a file that is not UTF-8', () => {
    const root = createFolder();
    const file = path.join(root, 'a.test.js');
    fs.writeFileSync(file, Buffer.from(`it('café', () => { f(); });`, 'latin1'));
    expect(readSuite({ plugin, root }, { path: file })).toBeUndefined();
  });
});

describe('one changed value', () => {
  const changed = (text, name, trace = NO_TRACE) =>
    oneLine(
      sitesOf(scenariosIn(text).at(-1), trace, [])
        .find((it) => it.name === name)
        .put('9'),
    );

  test.each([
    ['a field', `it('a', () => { f({ n: 1 }); });`, 'f({ n: 9 });'],
    ['a local', `it('a', () => { const n = 1; f({ n }); });`, 'const n = 9; f({ n });'],
    [
      'a shared fixture',
      `const o = { p: { n: 1 } }; it('a', () => { f(o); });`,
      'f({ ...o, p: { n: 9 } });',
    ],
    [
      'a factory',
      `const make = (o) => ({ n: 1, ...o }); it('a', () => { f(make()); });`,
      'f(make({ n: 9 }));',
    ],
    [
      'a default prop',
      `const d = { n: 1 }; it('a', () => { render(<A {...d} />); });`,
      'render(<A {...d} n={9} />);',
    ],
  ])('can be %s', (_, text, expected) => {
    expect(changed(text, 'n')).toBe(expected);
  });

  test('can be what a mock gives, only once if the mock outlives the test', () => {
    const answers = { 'repo.find': { value: { n: 1 }, isAsync: true } };
    const text = `const repo = mocks(); it('a', () => { f(); });`;
    expect(changed(text, 'n', { ...NO_TRACE, answers })).toBe(
      'vi.mocked(repo.find).mockResolvedValueOnce({ n: 9 }); f();',
    );
  });

  test('fits a type that JSDoc declares', () => {
    const source = `/** @param {'a' | 'b'} mode */\nexport function f(mode) {}`;
    const [scenario] = scenariosIn(`it('a', () => { f('a'); });`, 'a.test.js', { 'f.js': source });
    const sites = sitesOf(scenario, NO_TRACE, []);
    const words = { expected: ['c'], numbers: [], code: 'typeof mode ?? null' };
    const sources = { words, sites, comparisons: [], suiteValues: new SuiteValues() };
    expect(candidatesFor(sites[0], scenario, sources).map(({ text }) => text)).toEqual(['"b"']);
  });

  test('is named by the overloads that take it', () => {
    const source = `export function f(): string;
export function f(text: string, limit?: number): string;
export function f(text?: string, limit?: number) { return ''; }`;
    const [scenario] = scenariosIn(`it('a', () => { f('a', 2); });`, 'a.test.ts', {
      'f.ts': source,
    });
    const sites = sitesOf(scenario, NO_TRACE, []);
    expect(sites.map(({ name }) => name)).toEqual(['text', 'limit']);
  });

  test('puts a comparison on its limit, from how far one step moved it', () => {
    const at = (amount, left) => ({ amount, comparisons: [{ mutant: 1, left, right: 50 }] });
    expect(limitsBetween(at(2, 20), at(3, 30))).toEqual([{ mutant: 1, amount: 5 }]);
    expect(limitsBetween(at(2, 20), at(3, 20))).toEqual([]);
  });

  test.each([
    ['"rent"', 121, '"a".repeat(121)'],
    ['[1]', 50, 'Array(50).fill(1)'],
    ['new Date(2020, 0, 1)', new Date(2020, 5, 2).getTime(), 'new Date(2020, 5, 2)'],
    ['new Date("2020-01-01")', Date.UTC(2020, 5, 2), 'new Date("2020-06-02")'],
  ])('is written in the style of %s', (text, amount, expected) => {
    const node = suiteOf('').expressionOf(text);
    expect(measureOf(node).write(amount)).toBe(expected);
  });

  test.each([
    ['date <= maxDate', 'when date equals maxDate'],
    ['date <= endOfDecade(maxDate)', 'when date is exactly at the limit'],
  ])('on the limit of %s is told truly', (text, expected) => {
    const condition = suiteOf('').expressionOf(text);
    expect(limitClauseOf(condition, { left: 5, right: 5 }, { name: 'date', clause: '' })).toBe(
      expected,
    );
  });

  test('is joined only by a limit', () => {
    const failing = { key: 'a', clause: 'when a fails' };
    const other = { key: 'n', value: '1', clause: 'when n is 1' };
    const lists = [other, { ...other, isTargeted: true }].map((it) => [failing, it]);
    expect(lists.map((changes) => isContrived({ changes }))).toEqual([true, false]);
  });

  test('is not made if no title could tell it', () => {
    const [scenario] = scenariosIn(`it('a', () => { f({ text: 'a' }); });`);
    const site = sitesOf(scenario, NO_TRACE, []).find(({ name }) => name === 'text');
    const [plain, escaped] = ['"b"', '"\\t\\u0001"'].map((value) => {
      const { text, change } = withValue(site, { text: value, oddness: 1 });
      return scenario.changed(text, change);
    });
    expect([isContrived(plain), isContrived(escaped)]).toEqual([false, true]);
  });

  test('is changed again only to a limit, and is then quoted', () => {
    const [scenario] = scenariosIn(`it('a', () => { f('a b'); });`);
    const change = (value) => ({ key: 'k', name: 'k', value, clause: 'lacks a word', oddness: 1 });
    const once = scenario.changed('f("a");', change('"a"'));
    expect(once.changed('f("c");', change('"c"'))).toBeUndefined();
    expect(once.changed('f("c");', { ...change('"c"'), isTargeted: true }).changes).toMatchObject([
      { clause: 'when k is "c"' },
    ]);
  });

  test.each([
    ['an argument', `it('a', () => { f({ n: 1 }); });`, 'when n is 9'],
    ['a nested object', `it('a', () => { f({ max: { n: 1 } }); });`, 'when max.n is 9'],
    [
      "a mock's answer",
      `it('a', () => { findOrder.mockReturnValue({ n: 1 }); f(); });`,
      'when order.n is 9',
    ],
  ])('in %s is named by its place', (_, text, expected) => {
    const site = sitesOf(scenariosIn(text).at(-1), NO_TRACE, []).find(({ name }) => name === 'n');
    expect(withValue(site, { text: '9', oddness: 0 }).change.clause).toBe(expected);
  });

  test('becomes a row where the test has a table', () => {
    const [scenario] = scenariosIn(
      `it.each([{ why: 'x', n: 1, fee: 5 }])('$why', ({ why, n, fee }) => { expect(f(n)).toBe(fee); });`,
    );
    const seen = { ending: 'returns', value: snapshotOf(0) };
    const run = {
      scenario: scenario.changed('const n = 50;\nf(n);', { key: 'n' }),
      seen,
      base: { scenario, seen },
    };
    expect(rowOf(run, [{ kind: 'result' }], 'is free')).toBe("{ why: 'is free', n: 50, fee: 0 }");
  });
});

test.each([
  ['beside the test of that function', 'close(1);', "it('b', "],
  ['between the blocks, if no test calls it', 'open(2);', "describe('close', "],
])('a test of another function goes %s', (_, call, expected) => {
  const [scenario, neighbour] = scenariosIn(`import { close, open } from './a';
describe('open', () => { it('a', () => { open(1); }); });
describe('close', () => { it('b', () => { ${call} }); });`);
  const changed = scenario.changed('close(3);', { key: OTHER_METHOD });
  const { anchor } = placeOf({ scenario: changed, neighbour });
  expect(sourceOf(anchor).slice(0, expected.length)).toBe(expected);
});

describe('the missing assertion', () => {
  const observed = ({ value, calls = [], ending = 'returns', errorClass }) => ({
    ending,
    errorClass,
    value: snapshotOf(value),
    variables: new Map(),
    calls: new Map([['send', calls.map((args) => args.map(snapshotOf))]]),
  });
  function assertionFor(own, other, again = own) {
    const [scenario] = scenariosIn(`it('a', () => { f(); });`);
    const original = { scenario, seen: observed(own), again: observed(again) };
    const [check] = checksAgainst(original, observed(other));
    return check && `${check.actual}${check.path.join('')} ${check.matcher}`;
  }

  test("is on a mock's calls", () => {
    expect(assertionFor({ calls: [['a']] }, {})).toBe('send toHaveBeenCalledWith("a")');
    expect(assertionFor({}, { calls: [['a']] })).toBe('send not.toHaveBeenCalled()');
  });

  test('names the field of an argument that it is about', () => {
    const [scenario] = scenariosIn(`it('a', () => { f(); });`);
    const [seen, other] = ['shipped', 'paid'].map((status) =>
      observed({ calls: [[{ status, note: 'a'.repeat(99) }]] }),
    );
    const [{ claim }] = checksAgainst({ scenario, seen, again: seen }, other);
    expect(claim).toEqual(['call', 'send with status "shipped"']);
  });

  test('goes into a test only if it concerns that test', () => {
    const fits = (body, check, reachedByCall = []) => {
      const [scenario] = scenariosIn(`it('a', () => { ${body} });`);
      const run = {
        scenario,
        seen: observed({}),
        trace: { reachedByCall },
        firstCalled: new Set(['send']),
      };
      return fitsIntoTest(run, [check], { index: 1 });
    };
    const onTile = { kind: 'page', actual: 'document.querySelector(".tile")' };
    const looksAt = (selector) =>
      `render(<A />); expect(document.querySelector('${selector}')).not.toBeNull();`;
    expect([fits(looksAt('.tile'), onTile), fits(looksAt('.nav'), onTile)]).toEqual([true, false]);
    const onMock = (actual) => ({ kind: 'calls', actual, matcher: 'toHaveBeenCalledTimes(1)' });
    const acting = 'pay(1); expect(log).toHaveBeenCalled();';
    expect([[1], []].map((reached) => fits(acting, onMock('log'), reached))).toEqual([true, false]);
    expect(['send', 'save'].map((it) => fits(acting, onMock(it), [1]))).toEqual([true, false]);
    expect(fits('pay(1); expect(log).not.toHaveBeenCalled();', onMock('send'), [1])).toBe(false);
    expect(fits('const app = create(); expect(app.get(1)).toBe(1);', { kind: 'result' })).toBe(
      false,
    );
  });

  class Box {
    constructor(size, secret) {
      Object.assign(this, { _size: size, secret });
    }
    get size() {
      return this._size;
    }
  }
  class Router {
    constructor(routes) {
      this.routes = routes;
    }
  }
  const long = 'x'.repeat(300);

  test.each([
    ['plain data whole', { a: [1] }, { a: [2] }, '$result toEqual({ a: [1] })'],
    ['no property that is only undefined', { a: undefined }, {}, undefined],
    ['a long value by its part', { long, b: 1 }, { long, b: 2 }, '$result.b toBe(1)'],
    [
      'a list of plain values whole',
      { long, a: [1, 2] },
      { long, a: [1, 3] },
      '$result.a toEqual([1, 2])',
    ],
    ['a set', new Set([1]), new Set([2]), '$result toEqual(new Set([1]))'],
    ["the project's own object by its getter", new Box(1), new Box(2), '$result.size toBe(1)'],
    ['no private member', new Box(1, 'a'), new Box(1, 'b'), undefined],
    ['no order of keys', { a: 1, b: 2 }, { b: 2, a: 1 }, undefined],
    ["nothing inside a library's object", new Router(['/a']), new Router([]), undefined],
    ['no name of this machine', `on ${os.hostname()}`, '', undefined],
    ['no path of this machine', path.join(os.tmpdir(), 'a'), '', undefined],
    ['no raw bytes', { raw: Buffer.from('a') }, { raw: Buffer.from('b') }, undefined],
  ])('asserts %s', (_, own, other, expected) => {
    expect(assertionFor({ value: own }, { value: other })).toBe(expected);
  });

  test('matches a whole message where a part would pass on the mutant', () => {
    const [own, other] = ['too big', 'not too big'].map((it) => ({
      ending: 'throws',
      value: new Error(it),
    }));
    expect(assertionFor(own, other)).toBe('$result toThrow(/^too big$/)');
  });

  test("is on the project's own words where the rest of a message varies", () => {
    const sources = {
      'f.js': 'export const f = (day) => { throw new Error(`must be after ${day}`); };',
    };
    const [scenario] = scenariosIn(`it('a', () => { f(); });`, 'a.test.js', sources);
    const [seen, again] = ['Mon 1', 'Mon 2'].map((day) =>
      observed({ ending: 'throws', value: new Error(`must be after ${day}`) }),
    );
    const [{ matcher }] = checksAgainst({ scenario, seen, again }, observed({}));
    expect(matcher).toBe('toThrow("must be after")');
  });

  test("is on the error's class where the code has its own", () => {
    const sources = { 'errors.js': 'export class NotFound extends Error {}' };
    const [scenario] = scenariosIn(`it('a', () => { f(); });`, 'a.test.js', sources);
    const seen = observed({
      ending: 'throws',
      value: new Error('no such id'),
      errorClass: 'NotFound',
    });
    expect(checksAgainst({ scenario, seen, again: seen }, observed({}))[0]).toMatchObject({
      matcher: 'toThrow(NotFound)',
      needs: { imported: 'NotFound' },
    });
  });

  test("is on the error's class where the message is the same", () => {
    const thrown = (errorClass) => ({ ending: 'throws', value: new Error('too big'), errorClass });
    expect(assertionFor(thrown('RangeError'), thrown('Error'))).toBe('$result toThrow(RangeError)');
  });

  test('leaves out what is different on another day', () => {
    const [today, later] = [{ value: { day: 1, n: 1 } }, { value: { day: 2, n: 1 } }];
    expect(assertionFor(today, { value: { day: 1, n: 0 } }, later)).toBe('$result.n toBe(1)');
    expect(assertionFor(today, { value: { day: 0, n: 1 } }, later)).toBeUndefined();
  });
});

describe('accepting an edit', () => {
  const TEXT = "\uFEFFimport { it } from 'vitest';\nit('a', () => {\n  f();\n});\n";
  const proposalOf = (id, start, end, text, imports = []) => ({
    id,
    title: id,
    file: 'a.test.js',
    test: text,
    origin: 'assertion',
    edits: [{ start, end, text }],
    imports,
    header: '',
    layout: { quote: "'", semicolons: true, indent: '  ' },
    kills: [],
    sources: { 'a.test.js': digestOf(TEXT) },
  });
  const call = TEXT.indexOf('f();');
  const vi = { local: 'vi', imported: 'vi', specifier: 'vitest', by: 'import' };
  function setUp() {
    const root = createFolder({ 'a.test.js': TEXT });
    const proposals = [
      proposalOf('first', call, call + 4, 'g(vi);', [vi]),
      proposalOf('rival', call, call + 4, 'h();'),
      proposalOf('later', TEXT.length, TEXT.length, 'more(vi);\n', [vi]),
    ];
    updateState(root, (state) => state.proposals.push(...proposals));
    return { root, proposals, file: path.join(root, 'a.test.js') };
  }

  test('carries the others along, unless they change the same text', async () => {
    const { root, proposals, file } = setUp();
    await accept(proposals[0], root);
    const [rival, later] = readState(root).proposals;
    expect(objectionTo(rival, root)).toBe('a.test.js has changed since it was proven');
    await accept(later, root);
    expect(fs.readFileSync(file, 'utf8')).toBe(
      "\uFEFFimport { it, vi } from 'vitest';\nit('a', () => {\n  g(vi);\n});\nmore(vi);\n",
    );
  });

  test('never writes over a change', async () => {
    const { root, proposals, file } = setUp();
    fs.writeFileSync(file, `// mine\n${TEXT}`);
    await expect(accept(proposals[0], root)).rejects.toThrow('a.test.js has changed');
    expect(fs.readFileSync(file, 'utf8')).toBe(`// mine\n${TEXT}`);
  });

  test('is shown as a diff', async () => {
    const { root, proposals } = setUp();
    expect((await diffOf(proposals[1], root)).slice(2)).toEqual([
      '@@ -1,4 +1,4 @@',
      " import { it } from 'vitest';",
      " it('a', () => {",
      '-  f();',
      '+  h();',
      ' });',
    ]);
  });

  test('works on what version 2 of the store holds', async () => {
    const fixture = (name) =>
      fs.readFileSync(path.join(repository, 'test/fixtures/suggestions-2', name), 'utf8');
    const root = createFolder({
      'age.test.js': fixture('age.test.txt'),
      '.flipmut/suggestions/suggestions.json': fixture('suggestions.json'),
    });
    await accept(readState(root).proposals[0], root);
    expect(fs.readFileSync(path.join(root, 'age.test.js'), 'utf8')).toContain(
      'expect(isAdult(18)).toBe(true);',
    );
  });
});

test('a Prettier that the project does not use formats nothing', async () => {
  const root = createFolder({ 'package.json': '{}', '.editorconfig': '[*]\nindent_size = 2\n' });
  fs.symlinkSync(path.join(repository, 'node_modules'), path.join(root, 'node_modules'));
  expect(await (await formatterFor(root, 'a.js'))("f('a')")).toBe("f('a')");
});
