import { describe, expect, test } from 'vitest';
import { SAME_VALUE } from '../../src/model/verdict.ts';
import { findingsOf } from '../../src/report/findings/index.ts';
import { quote } from '../../src/report/findings/quote.ts';
import { EarlyFindings } from '../../src/report/early-findings.ts';
import { resultOf } from '../support/results.js';

/** Each row is a function on one line, the label of its survivor, and optionally `// unreached`. */
function runOf(rows) {
  const source = rows.map(([name, body]) => `function ${name}(a, b) { ${body} }`).join('\n');
  return resultOf({ 'a.jsx': source }, ({ label, location, edit }) => {
    const [, , survivor, unreached] = rows[location.start.line - 1];
    if (survivor === 'all unreached') return 'NoCoverage';
    const from = unreached && source.indexOf(unreached);
    if (unreached && from <= edit.start && edit.end <= from + unreached.length) return 'NoCoverage';
    return [survivor].flat().includes(label) && 'Survived';
  });
}

// Best first.
const GAPS = [
  ['login', 'x = a - b;', '- → +'],
  ['store', 'b(); db.save(a);', 'db.save(a); → ;'],
  ['notify', 'a(); b();', ['{ a(); b(); } → {}', 'a(); → ;', 'b(); → ;']],
  ['refuse', 'if (a) throw b;', 'a → false', 'throw b;'],
  ['result', 'return a.total;', 'a.total → null'],
  ['edge', 'return a >= b;', '>= → >'],
  ['idle', 'return a + b;', 'all unreached'],
  ['days', 'wait(7);', '7 → 8'],
  ['sum', 'x = a * b;', '* → /'],
  ['key', "x = 'a';", `'a' → ""`],
  ['again', 'if (a.b) use(a.b?.c);', '?. → .'],
  ['limit', 'use(a ?? 10);', '10 → 11'],
  ['greet', "show('Welcome back');", `'Welcome back' → ""`],
];

test('findings are ranked by what could go wrong, wherever they are in the file', () => {
  const shuffled = GAPS.toReversed();
  const { findings, files } = runOf(shuffled);
  expect(findings.map(({ functionName }) => functionName)).toEqual(GAPS.map(([name]) => name));
  expect(findings.map(({ severity }) => severity[1]).join('')).toBe('0111111122222');
  const own = (name) => files[0].mutants.find((it) => it.functionName === name && it.severity);
  expect([own('notify').severity, own('again').severity]).toEqual(['P2', 'P1']);
});

test.each([
  ['use(a?.c);', '?. → .', 'P2'],
  ['if (a) use(a.c);', 'a → true', 'P2'],
  ['if (a) use(b.c);', 'a → true', 'P1'],
  ['if (a.small) return a + 1; return slow(a);', 'a.small → false', 'P2'],
  ["if (process.env.NODE_ENV !== 'production') check(a);", '!== → ===', 'P2'],
  ["if (a > b) logger.warn('slow');", '> → >=', 'P2'],
  ["if (a > b) alarm('slow');", '> → >=', 'P1'],
  ["use(<p className={a ? 'on' : 'off'} />);", 'a → true', 'P2'],
  ["use(<p hidden={a ? 'on' : 'off'} />);", 'a → true', 'P1'],
  ["if (a) throw new Failure(b, 'Try again');", `'Try again' → ""`, 'P2'],
])('only precautions and incidental code drop to P2: %s', (body, label, severity) => {
  expect(runOf([['f', body, label]]).findings).toMatchObject([{ severity }]);
});

describe('what a test needs', () => {
  test.each([
    ['return a + b;', 'all unreached', 'input'],
    ['if (a) use(1);', 'a → false', 'input', 'use(1);'],
    ['if (a) use();', ['a → false', 'use(); → ;'], 'assertion'],
    ['a(); b();', 'a(); → ;', 'assertion'],
    ['return a === b;', '=== → !==', 'assertion'],
    ['return { days: 7 };', '7 → 8', 'assertion'],
    ['return a > 7;', '7 → 8', undefined],
    ['return a >= b;', '>= → >', undefined],
    ['return b && a === b;', '=== → !==', undefined],
    ['a.b = b; use();', 'a.b = b; → ;', undefined],
    ['if (a) return a + 1; return slow(a);', 'a → false', undefined],
  ])('%s with %s: %s', (body, label, needs, unreached) => {
    const [finding, ...others] = runOf([['f', body, label, unreached]]).findings;
    expect([finding.needs, others]).toEqual([needs, []]);
  });

  test.each([
    [{ statusReason: SAME_VALUE }, 'input'],
    [{ differs: true }, 'assertion'],
  ])('with %j from the run: %s', (evidence, needs) => {
    const [file] = runOf([['f', 'return a >= b;', '>= → >']]).files;
    const mutants = file.mutants.map((mutant) => ({ ...mutant, ...evidence }));
    expect(findingsOf([{ ...file, mutants }]).findings).toMatchObject([{ needs }]);
  });
});

test('a condition that differs shows no more than that, since both branches may agree', () => {
  const [file] = runOf([['f', 'if (a > b) return b; return a;', '> → >=']]).files;
  const mutants = file.mutants.map((mutant) => ({ ...mutant, differs: true }));
  expect(findingsOf([{ ...file, mutants }]).findings.map(({ needs }) => needs)).toEqual([
    undefined,
  ]);
});

test('quoted code is cut between words', () => {
  const words = 'notifications.send(customerAddress, "überfällige Rechnung", remindersAlreadySent)';
  for (let padding = 0; padding < 60; padding++) {
    const code = `${'('.repeat(padding)}${words}`;
    const kept = quote(code).slice(1, -2);
    expect(code.startsWith(kept)).toBe(true);
    expect(code.slice(kept.length - 1, kept.length + 1)).not.toMatch(/^\p{L}{2}$/u);
  }
  expect(quote('veryLong'.repeat(10))).toBe(`\`${'veryLong'.repeat(10)}\``);
});

test('during a run, the worst new survivors are taken two at a time, and no slight one', () => {
  const [file] = runOf(GAPS.toReversed()).files;
  const early = new EarlyFindings([file]);
  const batchAfter = (mutants) => {
    for (const mutant of mutants) early.add(mutant);
    return early.takeBatch({}).map(({ functionName }) => functionName);
  };
  const isSlight = ({ functionName }) => functionName === 'sum' || functionName === 'greet';
  expect(batchAfter(file.mutants.filter(isSlight))).toEqual([]);
  expect(batchAfter(file.mutants.filter((it) => !isSlight(it)))).toEqual(['login', 'store']);
  expect(batchAfter([])).toEqual([]);
});

/** What is left of a source where every mutant survives but those that empty a function. */
const survivorsIn = (source, status = 'Survived') =>
  resultOf({ 'a.ts': source }, ({ operator }) => operator !== 'empty-function' && status).findings;
const outlineOf = (findings) =>
  findings.map(({ severity, location }) => `${severity}:${location.start.line}`).join(' ');

describe('settings', () => {
  test('are a finding each, and P2 but for the logic in them', () => {
    const source = `export const settings = {
      port: { doc: 'The port', schema: z.number().max(65535), default: process.env.PORT ?? 80 },
      login: { doc: 'Whether to log in', default: false, schema: z.string()
        .transform((text) => text === 'true') },
      jwtSecret: { doc: 'The secret', default: 'change-me', read: (config) => config.secret },
    };`;
    expect(outlineOf(survivorsIn(source)).split(' ').toSorted().join(' ')).toBe(
      'P1:4 P2:1 P2:2 P2:3 P2:5 P2:5',
    );
  });

  test('and wiring in a function are P2', () => {
    const source = `function start(app, limit = 10) {
      app.use(logger);
      connect({ retries: 3, lazy: true });
    }`;
    expect(survivorsIn(source).map(({ severity }) => severity)).toEqual(['P2', 'P2', 'P2']);
  });

  test('the start-up of a file that no test loads is P2, apart from its functions', () => {
    const source = `if (error) process.exit(1);
      function total(a) { return a > 1; }
      serve(config.https ? 443 : 80);`;
    expect(resultOf({ 'a.js': source }, () => 'NoCoverage').findings).toMatchObject([
      { severity: 'P1', message: 'No test calls `total`.' },
      { severity: 'P2', message: 'No test loads this file.' },
    ]);
  });
});

test.each([
  ['await notes.removeItem(a); b();', 'await notes.removeItem(a); → ;', 'P1'],
  ['await users.update(a); b();', 'await users.update(a); → ;', 'P1'],
  ['store(a, { ttl: b });', '{ ttl: b } → {}', 'P1'],
  ['view.update(a); b();', 'view.update(a); → ;', 'P2'],
])('a lost write, deletion or expiry is P1: %s', (body, label, severity) => {
  const source = `async function f(a, b) { ${body} }`;
  const { findings } = resultOf({ 'a.js': source }, (it) => it.label === label && 'Survived');
  expect(findings).toMatchObject([{ severity }]);
});

test('findings in one function that the same tests run follow each other', () => {
  const { findings } = runOf([
    ['f', 'wait(7); if (a) throw b;', ['7 → 8', 'a → false']],
    ['g', 'return a >= b;', '>= → >'],
  ]);
  expect(findings.map(({ functionName }) => functionName)).toEqual(['f', 'f', 'g']);
});

test('the test to extend is one of the file and the function, or else only a file', () => {
  const tests = [
    { id: '0', file: 'e2e.test.js', name: 'total of an order' },
    { id: '1', file: 'cart.test.js', name: 'is empty at first' },
    { id: '2', file: 'cart.test.js', name: 'total > adds up' },
  ];
  const { findings } = resultOf(
    { 'cart.js': 'const total = (a) => a > 1;\nconst idle = (a) => a;', 'new.js': 'a(1);' },
    ({ functionName, label }) =>
      functionName === 'total' ? label === '> → >=' && 'Survived' : 'NoCoverage',
    { tests },
  );
  const [unrun] = resultOf({ 'cart.js': 'const f = () => a;' }, () => 'NoCoverage', {
    tests,
  }).findings;
  const [entry] = resultOf({ 'cart/src/index.js': 'a(1);' }, () => 'NoCoverage', {
    tests,
  }).findings;
  expect(entry.extend).toEqual({ file: 'cart.test.js' });
  expect(unrun.extend).toEqual({ file: 'cart.test.js' });
  expect(findings.map(({ extend }) => extend)).toEqual([
    { file: 'cart.test.js', name: 'total > adds up' },
    { file: 'cart.test.js' },
    undefined,
  ]);
});
