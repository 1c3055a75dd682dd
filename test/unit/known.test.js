import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { withFindings } from '../../src/report/findings/index.ts';
import { Codebase } from '../../src/store/known/codebase.ts';
import { KNOWN_FILE, readList, writeList } from '../../src/store/known/list-file.ts';
import { revised } from '../../src/store/known/revise.ts';
import { withWontFix } from '../../src/store/known/wont-fix.ts';
import { withNovelty } from '../../src/workspace/novelty.ts';
import { createFolder } from '../support/project.js';
import { resultOf } from '../support/results.js';

/** A run of these sources. `others` are on disk and in scope, but not in the run. */
function runOf(sources, statusOf, others = {}) {
  const root = createFolder({ ...sources, ...others });
  const run = { ...resultOf(sources, statusOf), root };
  return { run, codebase: new Codebase(root, run.files, Object.keys(others)) };
}
const revise = (before, { codebase }, adds = true, isWhole = true) =>
  revised(before, codebase, { adds, provesGone: () => isWhole });
const record = (sources, statusOf) =>
  revise([], { codebase: new Codebase('/project', resultOf(sources, statusOf).files) }).entries;
const gated = (lists, { run, codebase }, failOn = 'P2') =>
  withFindings(
    withNovelty({ ...run, onlyNew: true }, { wontFix: [], ...lists }, {}, codebase.files),
    { failOn },
  );
/** The lines that have a new mutant. */
const newIn = (known, judged) => [
  ...new Set(
    gated({ known }, judged)
      .files.flatMap(({ mutants }) => mutants)
      .filter((mutant) => mutant.new)
      .map(({ file, location }) => `${file}:${location.start.line}`),
  ),
];

const cart = `export const labels = { 'empty': 'No items', full: 'Full' };
export function total(items, code) {
  let sum = 0;
  items.forEach((item) => { sum += item.price * item.count; });
  if (code === 'HALF' && sum > 100 || code === 'STAFF') sum = sum / 2;
  return sum + 0.50;
}
export const badge = (n) => <b title="Items">{n > 9 ? 'many' : n} in the cart</b>;
`;

describe('an entry outlasts', () => {
  const known = record({ 'a.jsx': cart });

  test.each([
    [
      'moved lines',
      `// A note\n\n${cart
        .split(/^(?=export)/m)
        .toReversed()
        .join('\n')}`,
    ],
    ['CRLF and a byte order mark', `\uFEFF${cart.replaceAll('\n', '\r\n')}`],
    [
      'another formatter',
      `export const labels = {
        empty: "No items",
        "full": "Full",
      }
      export function total(
        items,
        code,
      ) {
        let sum = 0
        items.forEach(item => {
          sum += (item.price * item.count) // each
        })
        if (((code === "HALF") && sum > 100) ||
          code === "STAFF")
          sum = sum / 2
        return (
          sum + 0.5
        )
      }
      export const badge = n => (
        <b title='Items'>
          {n > 9 ? "many" : n}{" "}
          in the cart
        </b>
      )`,
    ],
  ])('%s, and so does the file', (_, source) => {
    // The space that the formatter adds is no mutant of the code before.
    const judged = runOf(
      { 'a.jsx': source },
      ({ label }) => !label.startsWith('" "') && 'Survived',
    );
    expect(newIn(known, judged)).toEqual([]);
    expect(revise(known, judged).entries).toEqual(known);
  });

  test('braces that a branch or loop gains or loses, which cover no other statement', () => {
    const code = (open, close) => ({
      'a.js': [
        'export function f(a, list) {',
        `if (a > 1) ${open}save(a);${close} else ${open}throw Error();${close}`,
        `if (a > 2) ${open}return 5;${close}`,
        `for (const b of list) ${open}save(b);${close}`,
        `while (a--) { if (a > 3) ${open}continue;${close} save(); }`,
        `if (a) ${open}return 1;${close} else ${open}return 2;${close}\n}`,
      ].join('\n'),
    });
    const [bare, braced] = [code('', ''), code('{ ', ' }')];
    expect(newIn(record(bare), runOf(braced))).toEqual([]);
    expect(newIn(record(braced), runOf(bare))).toEqual([]);
    expect(revise(record(bare), runOf(braced), false).entries).toEqual(record(bare));
    const other = runOf({ 'a.js': braced['a.js'].replace('save(a)', 'send(a)') });
    for (const before of [bare, braced]) expect(newIn(record(before), other)).toEqual(['a.js:2']);
  });

  test('the formatting of a tagged template', () => {
    const styled = (gap) => ({
      'a.js': `export const Box = css\`top:${gap}\${(p) => p.top + 1};\`;`,
    });
    expect(newIn(record(styled('')), runOf(styled('\n  ')))).toEqual([]);
  });

  test.each([
    ['another statement', 'let sum = 0', 'let sum = 5', 3],
    ['a statement in a callback', 'item.price * item.count', 'item.price', 4],
    ['another property', "'Full'", "'Filled'", 1],
    ['a new statement', '  return', '  track(sum);\n  return', 6],
  ])('a change to %s, which alone is new', (_, before, after, line) => {
    const judged = runOf({ 'a.jsx': cart.replace(before, after) });
    expect(newIn(known, judged)).toEqual([`a.jsx:${line}`]);
  });

  test.each([
    ['a renamed file', { 'lib/b.jsx': cart }],
    ['a renamed function', { 'a.jsx': cart.replace('total', 'sumOf') }],
    ['both at once', { 'b.jsx': cart.replace('total', 'sumOf') }],
    ['added types', { 'a.tsx': cart.replace('(items, code)', '(items: Item[], code?: string)') }],
    [
      'a split file',
      Object.fromEntries(cart.split(/^(?=export)/m).map((it, n) => [`${n}.jsx`, it])),
    ],
  ])('%s, which --prune keeps and --update follows', (_, sources) => {
    const judged = runOf(sources);
    expect(newIn(known, judged)).toEqual([]);
    expect(revise(known, judged, false).entries).toEqual(known);
    const { entries, ...counts } = revise(known, judged);
    expect(counts).toEqual({ added: 0, killed: 0, gone: 0, unjudged: 0 });
    expect(new Set(entries.map(({ file }) => file))).toEqual(new Set(Object.keys(sources)));
  });
});

describe('a copy of a known gap is new', () => {
  const one = "export function f(a, b) {\n  if (a) save('x');\n}\n";
  const wording = ({ label }) => label.startsWith("'x'") && 'Survived';
  const known = record({ 'a.js': one }, wording);
  const before = one.replace('  if', "  if (b) save('x');\n  if");

  test.each([
    ['in another function', { 'a.js': one.replace('f(', 'g(') + one }, ['a.js:2']],
    ['in another file', { 'a.js': one, '0.js': one }, ['0.js:2']],
    ['before it in the function', { 'a.js': before }, ['a.js:2']],
    ['word for word', { 'a.js': one.replace(/ {2}if.*\n/, '$&$&') }, ['a.js:3']],
    ['beside a renamed file', { 'lib/a.js': one, 'b.js': one }, ['b.js:2']],
  ])('%s', (_, sources, places) => {
    expect(newIn(known, runOf(sources, wording))).toEqual(places);
  });

  test('where the run judges only the copy', () => {
    const onlyCopy = (mutant) => (mutant.line.includes('(b)') ? wording(mutant) : 'Pending');
    expect(newIn(known, runOf({ 'a.js': before }, onlyCopy))).toEqual(['a.js:2']);
    expect(newIn(known, runOf({ 'b.js': one }, wording, { 'a.js': one }))).toEqual(['b.js:2']);
    expect(newIn(known, runOf({ 'b.js': one }, wording, { 'lib/a.js': one }))).toEqual(['b.js:2']);
  });

  test('where the original is now killed', () => {
    const judged = runOf({ 'a.js': before }, (it) => it.line.includes('(b)') && wording(it));
    expect(newIn(known, judged)).toEqual(['a.js:2']);
    expect(revise(known, judged, false)).toMatchObject({ entries: [], killed: 1 });
  });
});

describe('a revision', () => {
  const sources = {
    'a.js': 'export const f = (a) => a > 1;',
    'b.js': 'export const g = (b) => b * 2;',
  };
  const known = record(sources);

  test.each([true, false])('keeps what a run has not judged (adds: %s)', (adds) => {
    for (const status of ['Pending', 'RuntimeError', 'Ignored'])
      expect(
        revise(
          known,
          runOf(sources, () => status),
          adds,
        ).entries,
      ).toEqual(known);
    const { 'a.js': a, ...others } = sources;
    const narrow = runOf({ 'a.js': a }, () => 'Killed', others);
    expect(revise(known, narrow, adds).entries).toEqual(
      known.filter(({ file }) => file === 'b.js'),
    );
    expect(revise(known, runOf({}, undefined, { 'a.js': '(', 'b.js': '(' }), adds).entries).toEqual(
      known,
    );
  });

  test('drops deleted code only after a whole run, and a prune adds nothing', () => {
    const judged = runOf({ 'a.js': sources['a.js'], 'c.js': 'export const h = (c) => c?.d;' });
    expect(revise(known, judged, false, false).entries).toEqual(known);
    expect(revise(known, judged, false).entries).toEqual(
      known.filter(({ file }) => file === 'a.js'),
    );
  });
});

describe('findings', () => {
  const old = 'export function f(a) {\n  if (a > 1) save(a);\n}';
  const grown = old.replace('\n}', '\n  track(a);\n}');

  test('have the place and severity of what is new in an old gap', () => {
    const [known, judged] = [record({ 'a.js': old }), runOf({ 'a.js': grown })];
    expect(judged.run.findings).toHaveLength(1);
    const { findings, exitCode } = gated({ known }, judged, 'P1');
    expect(findings.filter((finding) => finding.new)).toMatchObject([
      { severity: 'P2', location: { start: { line: 3 } } },
    ]);
    expect([exitCode, gated({ known }, judged).exitCode]).toEqual([0, 1]);
  });

  test('that will not be fixed pass the gate, stay in the score, and cover no new code', () => {
    const { run, codebase } = runOf({ 'a.js': old });
    const targets = run.files[0].mutants;
    const { entries: wontFix } = withWontFix([], codebase, targets, 'Goes in May');
    expect(gated({ known: [], wontFix }, { run, codebase })).toMatchObject({
      findings: [],
      wontFix: [{ wontFix: 'Goes in May' }],
      score: 0,
      exitCode: 0,
    });
    expect(gated({ known: [], wontFix }, runOf({ 'a.js': grown })).findings).toHaveLength(1);
    expect(withWontFix(wontFix, codebase, targets).entries).toEqual([]);
  });
});

describe('the file', () => {
  const fixture = (name) =>
    fs.readFileSync(path.join(import.meta.dirname, '../fixtures/known-1', name), 'utf8');
  const read = (text) => readList(createFolder({ [KNOWN_FILE]: text }), KNOWN_FILE);

  test('of format 1 still matches its code, and is written again as it was', () => {
    const text = fixture(KNOWN_FILE);
    const known = read(text);
    const judged = runOf({ 'src/cart.jsx': fixture('cart.jsx.txt') });
    expect(revise(known, judged, false)).toMatchObject({ entries: known, gone: 0, unjudged: 0 });
    writeList(judged.run.root, KNOWN_FILE, known.toReversed());
    expect(fs.readFileSync(path.join(judged.run.root, KNOWN_FILE), 'utf8')).toBe(text);
    const saved = `\uFEFF${text.replace(/"\n/g, '",\n').replaceAll('\n', '\r\n')}`;
    expect(read(saved)).toEqual(known);
  });

  test.each([
    ['{\n<<<<<<< HEAD\n=======\n>>>>>>> main\n}', 'line 2 has a merge conflict'],
    ['{ "version": 1,\n"files": {', 'line 2'],
    ['', '"version" is missing or wrong'],
    ['null', '"version" is missing or wrong'],
    ['{ "version": 2 }', 'a newer flipmut'],
    ['{ "version": 1, "files": { "a.js": { "f": "" } } }', '"files.a.js.f" is missing or wrong'],
    ['{ "version": 1, "files": { "comment.js": {}, "comment.js": {} } }', 'is there twice'],
    ['{ "version": 1, "files": 1 }', '"files" is missing or wrong'],
  ])('%j is refused', (text, cause) => expect(() => read(text)).toThrow(cause));
});

test('thousands of functions are found again after their file and their names change', () => {
  const sourceOf = (name) =>
    Array.from({ length: 2000 }, (_, n) => `const ${name}${n} = (a) => a;`).join('\n');
  const known = record({ 'a.js': sourceOf('before') });
  const { codebase } = runOf({ 'b.js': sourceOf('after') });
  const lookUps = vi.spyOn(codebase, 'outcomeOf');
  expect(revise(known, { codebase })).toMatchObject({ added: 0, gone: 0 });
  expect(lookUps.mock.calls.length).toBeLessThan(100 * known.length);
});
