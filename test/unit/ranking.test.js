import { describe, expect, test } from 'vitest';
import { SAME_VALUE } from '../../src/model/verdict.ts';
import { findingsOf } from '../../src/report/findings/index.ts';
import { quote } from '../../src/report/findings/quote.ts';
import { SurvivorQueue } from '../../src/report/findings/survivor-queue.ts';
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
  ['notify', 'a(); b();', ['{ a(); b(); } → {}', 'a(); → ;', 'b(); → ;']],
  ['refuse', 'if (a) throw b;', 'a → false', 'throw b;'],
  ['result', 'return a.total;', 'a.total → null'],
  ['edge', 'return a >= b;', '>= → >'],
  ['idle', 'return a + b;', 'all unreached'],
  ['days', 'wait(7);', '7 → 8'],
  ['shortcut', 'if (a.small) return a + 1; return slow(a);', 'a.small → false'],
  ['inDevelopment', "if (process.env.NODE_ENV !== 'production') check(a);", '!== → ==='],
  ['sum', 'x = a * b;', '* → /'],
  ['key', "x = 'a';", `'a' → ""`],
  ['again', 'if (a.b) use(a.b?.c);', '?. → .'],
  ['greet', "show('Welcome back');", `'Welcome back' → ""`],
];

test('findings are ranked by what could go wrong, wherever they are in the file', () => {
  const shuffled = [...GAPS.slice(-2), ...GAPS.slice(0, -2).toReversed()];
  const { findings, files } = runOf(shuffled);
  expect(findings.map(({ functionName }) => functionName)).toEqual(GAPS.map(([name]) => name));
  expect(findings.map(({ severity }) => severity[1]).join('')).toBe('0111111112222');
  const own = (name) => files[0].mutants.find((it) => it.functionName === name && it.severity);
  expect([own('notify').severity, own('again').severity]).toEqual(['P2', 'P1']);
});

test.each([
  ['if (!a) return; use(a?.c);', '?. → .', 'P2'],
  ['use(a != null && a?.c);', '?. → .', 'P2'],
  ["if (typeof a === 'function') a?.();", '?.( → (', 'P2'],
  ['if (a === undefined) use(a?.c);', '?. → .', 'P1'],
  ['if (a) use(a.b?.c);', '?. → .', 'P1'],
  ['if (!a) use(b); use(a?.c);', '?. → .', 'P1'],
  ["use(<p className={a ? 'on' : 'off'} />);", 'a → true', 'P2'],
  ["use(<p hidden={a ? 'on' : 'off'} />);", 'a → true', 'P1'],
  ["if (a) throw new Failure(b, 'Try again');", `'Try again' → ""`, 'P1'],
])('only a redundant guard or cosmetics drop to P2: %s', (body, label, severity) => {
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

describe('survivors during a run', () => {
  function queueOf(rows) {
    const { files, findings } = runOf(rows);
    const queue = new SurvivorQueue(new Map([['a.jsx', files[0].source]]), {});
    for (const mutant of files[0].mutants) queue.add(mutant);
    return { queue, findings };
  }
  const namesOf = (mutants) => mutants.map(({ functionName }) => functionName).join(' ');

  test('the best come first, and the slight wait for the end', () => {
    const { queue, findings } = queueOf(GAPS.toReversed());
    const batches = [];
    while (queue.hasBatch) batches.push(namesOf(queue.takeBatch()));
    expect(batches).toEqual(['login notify', 'refuse result', 'edge sum']);
    expect(namesOf(queue.takeRest(findings))).toBe('days shortcut inDevelopment key');
    expect(queue.hasTooMany).toBe(true);
  });

  test('a few are all shown, in the order of their findings', () => {
    const { queue, findings } = queueOf([GAPS[6], GAPS[1]]);
    expect(namesOf(queue.takeRest(findings))).toBe('notify notify notify days');
  });
});
