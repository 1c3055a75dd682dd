import { describe, expect, test } from 'vitest';
import { resultOf } from '../support/results.js';

const surviving =
  (...labels) =>
  ({ label }) =>
    labels.includes(label) && 'Survived';
const unreached = ({ line }) => line.includes('// unreached') && 'NoCoverage';
const findingsIn = (source, statusOf, settings) =>
  resultOf({ 'a.js': source }, statusOf, settings).findings;
const messagesOf = (...args) => findingsIn(...args).map(({ message }) => message);

describe('severity and sentence', () => {
  test.each([
    ['return qty >= limit;', '>= → >', 'P1', 'No test checks the case where `qty` equals `limit`.'],
    ['return a === b;', '=== → !==', 'P1', 'No test notices when `a === b` is inverted.'],
    ['if (a) b();', 'a → true', 'P1', 'No test depends on `a` being false.'],
    [
      'if (a) b(); else { c(); }',
      '{ c(); } → {}',
      'P1',
      'No test checks the effect of the branch where `a` is false.',
    ],
    ['x = a && b;', '&& → ||', 'P1', 'No test checks a case where only one of `a` and `b` holds.'],
    ['x = a?.b;', '?. → .', 'P2', 'No test checks the case where `a` is null or undefined.'],
    ['return [a];', '[a] → []', 'P1', 'No test notices when `f` returns `[]` here.'],
    [
      'if (a) { return; } b();',
      'return; → ;',
      'P1',
      'No test depends on `f` stopping at `return`.',
    ],
    ['throw a;', 'throw a; → ;', 'P1', 'No test expects the error from `throw a`.'],
    ['x = a * b;', '* → /', 'P2', 'No test notices when `*` becomes `/` in `a * b`.'],
    ['a(); b();', 'a(); → ;', 'P2', 'No test checks the effect of `a()`.'],
    ['a.push(b);', '{ a.push(b); } → {}', 'P1', 'No test notices when `f` does nothing.'],
    [
      'use(() => { a(); b(); });',
      '{ a(); b(); } → {}',
      'P1',
      'No test notices when the callback of `use` does nothing.',
    ],
    [
      "const g = () => emit('update');",
      "emit('update') → null",
      'P1',
      'No test notices when `g` does nothing.',
    ],
    ['x = `${a}!`;', '`${a}!` → ""', 'P2', "No test depends on the content of `'${a}!'`."],
  ])('%s with %s', (body, label, severity, message) => {
    expect(findingsIn(`function f() { ${body} }`, surviving(label))).toMatchObject([
      { severity, message, functionName: expect.stringMatching(/^f/), tests: ['0'] },
    ]);
  });

  test.each([
    ['try { a(); } catch { x = a * b; }', 'P1'],
    ['if (a * b) throw c;', 'P1'],
    ['if (c) { x = a * b; throw c; }', 'P1'],
    ['if (a * b) return Promise.reject(c);', 'P1'],
    ['p.catch(() => a * b);', 'P1'],
    ['p.then(c, () => a * b);', 'P1'],
    ['p.then(() => a * b);', 'P2'],
    ['try { x = a * b; } catch { c(); }', 'P2'],
    ['if (c) throw c; else x = a * b;', 'P2'],
  ])('an error path is at least P1: %s', (body, severity) => {
    expect(findingsIn(`function f() { ${body} }`, surviving('* → /'))).toMatchObject([
      { severity },
    ]);
  });
});

describe('grouping', () => {
  test('survivors of one statement are one finding, with the worst in front', () => {
    const source = 'function f() {\n  x = a * b > c;\n  y = a - b;\n}';
    const [first, second, ...rest] = findingsIn(source, surviving('* → /', '> → >=', '- → +'));
    expect(first).toMatchObject({
      severity: 'P1',
      diff: { removed: ['x = a * b > c;'], added: ['x = a * b >= c;'] },
      replay: 'npx flipmut --mutate=a.js:2',
    });
    expect([first.mutants.length, first.mutants[0], second.severity, rest]).toEqual([
      2,
      first.id,
      'P2',
      [],
    ]);
  });

  test('an unreached function is one finding, with the functions inside it', () => {
    const source = `function used() { return 1; }
      function idle(list) { // unreached
        if (!list) return []; // unreached
        return list.map(function inner(a) { return a + 1; }); // unreached
      }
      const other = (a) => a + 1; // unreached`;
    const findings = findingsIn(source, unreached);
    expect(findings.map(({ message, replay, status }) => [message, replay, status])).toEqual([
      ['No test calls `idle`.', 'npx flipmut --mutate=a.js:2-5', 'NoCoverage'],
      ['No test calls `other`.', 'npx flipmut --mutate=a.js:6', 'NoCoverage'],
    ]);
  });

  test('unreached branches, cases, handlers and tails are one finding each', () => {
    const source = `function f(a) {
      if (a > 1)
        { b(1); b(2); } // unreached
      switch (a) {
        case
          x: b(3); break;
      }
      try { b(4); }
      catch { b(5); b(6); } // unreached
      if (a) return;
      b(7); // unreached
      if (a < 0) b(8); // unreached
    }`;
    const statusOf = (mutant) =>
      mutant.operator === 'empty-case' || mutant.line.includes('b(3)')
        ? 'NoCoverage'
        : unreached(mutant);
    expect(messagesOf(source, statusOf).toSorted()).toEqual([
      'No test makes `a > 1` true.',
      'No test makes this `try` block throw.',
      'No test reaches lines 11 to 12.',
      'No test reaches the case `x`.',
    ]);
  });

  test("a condition's survivor and its unreached branch are one gap", () => {
    const source = 'function f(a) {\nif (a)\n{ throw b(1); } // unreached\n}';
    const statusOf = (mutant) => unreached(mutant) || surviving('a → false')(mutant);
    expect(findingsIn(source, statusOf)).toMatchObject([
      { status: 'Survived', message: 'No test depends on `a` being true.', mutants: { length: 4 } },
    ]);
  });

  test('a function whose whole body can go is one finding, as severe as its worst mutant', () => {
    expect(findingsIn('function f(a) { if (a > 1) b(); c(); }')).toMatchObject([
      { severity: 'P1', message: 'No test notices when `f` does nothing.' },
    ]);
  });

  test('a run of few mutants does not claim that a function is never called', () => {
    const source =
      'function f(a) {\nif (a) return;\nb(); // unreached\n}\nconst g = (a) => a ?\n1 // unreached\n: b;';
    expect(messagesOf(source, (mutant) => unreached(mutant) || 'Pending')).toEqual([
      'No test makes `a` true.',
      'No test reaches this code.',
    ]);
  });

  test('every undetected mutant is in exactly one finding and has a severity, and no other has', () => {
    const source = `export class A { b = 1 + 2; c(d = 3) { for (;d < 4; d++) e?.(5); return d ? 'f' : { g: () => 6 }; } }`;
    const statuses = ['Survived', 'NoCoverage', 'Killed', 'Pending', 'NoCoverage'];
    for (let shift = 0; shift < statuses.length; shift++) {
      const { files, findings } = resultOf(
        { 'a.ts': source },
        ({ index }) => statuses[(index + shift) % 5],
      );
      const ids = (test) =>
        files[0].mutants
          .filter(test)
          .map(({ id }) => id)
          .toSorted();
      const undetected = ids(({ status }) => status === 'Survived' || status === 'NoCoverage');
      expect(findings.flatMap(({ mutants }) => mutants).toSorted()).toEqual(undetected);
      expect(ids(({ severity }) => severity)).toEqual(undetected);
    }
  });

  test('the script of a component is grouped like any other', () => {
    const source =
      '<template><p /></template>\n<script>\nexport function f() { return 1; }\n</script>';
    expect(resultOf({ 'A.vue': source }, () => 'NoCoverage').findings).toMatchObject([
      { message: 'No test calls `f`.' },
    ]);
  });
});

test.each([
  [undefined, 0],
  ['P0', 0],
  ['P1', 1],
  ['P2', 1],
])('failOn %s with a P1 exits with %i', (failOn, exitCode) => {
  expect(resultOf({ 'a.js': 'x = a > b;' }, surviving('> → >='), { failOn })).toMatchObject({
    exitCode,
  });
});

test("the replay command keeps the run's choice of mutants and tests, quoted for a shell", () => {
  const invocation = { config: 'unit.config.js', filters: ['cart'], runnerArgs: ['-t', 'a $b'] };
  const { findings } = resultOf({ "it's [id].js": 'x = a > b;' }, surviving('> → >='), {
    invocation,
    operators: ['classic'],
  });
  expect(findings[0].replay).toBe(
    String.raw`npx flipmut run cart '--mutate=it'\''s [id].js:1' --config=unit.config.js --operators=classic -- -t 'a $b'`,
  );
});
