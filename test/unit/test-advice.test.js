import fc from 'fast-check';
import { expect, test } from 'vitest';
import { testAdviceSection } from '../../src/report/html/test-advice.ts';
import { adviceOn } from '../../src/report/test-advice.ts';

const IDS = ['a', 'b', 'c', 'd'];
const killed = (killedBy, rest) => ({ status: 'Killed', killedBy, coveredBy: IDS, ...rest });
const runOf = (mutants, times = {}) => ({
  tests: IDS.map((id) => ({ id, file: 'x.test.js', name: id, milliseconds: times[id] ?? 1 })),
  files: [{ file: 'x.js', mutants }],
});
const removableIn = ({ killNothing, redundant }) =>
  [...killNothing.filter(({ removable }) => removable), ...redundant]
    .map(({ id }) => id)
    .toSorted();

test.each([
  ['two tests copy each other', [killed(['a', 'b'])], 'bcd'],
  ['one kills more than the other', [killed(['a', 'b']), killed(['b'])], 'acd'],
  ['a killer may not kill alone', [killed(['a', 'b'], { unprovenKillers: ['a'] })], 'acd'],
  ['the only killer needs those before it', [killed(['c'], { unprovenKillers: ['c'] })], 'd'],
  ['the file fails to load', [killed(undefined, { killedOnLoadBy: ['x.test.js'] })], 'bcd'],
  ['a kill names no test', [killed(), killed(['a'])], ''],
  ['a mutant is not judged', [killed(['a']), { status: 'Pending', coveredBy: ['c'] }], 'bd'],
  ['some tests run other code', [killed(['a'], { coveredBy: ['a', 'b'] })], 'b'],
])('what is removable when %s', (_name, mutants, expected) => {
  expect(removableIn(adviceOn(runOf(mutants))).join('')).toBe(expected);
});

test('a slow test goes before the quick ones that share its kills, and its time is counted', () => {
  const mutants = [killed(['a', 'b']), killed(['a', 'c']), killed(['d'])];
  expect(adviceOn(runOf(mutants, { a: 900 }))).toMatchObject({
    all: { tests: 4, milliseconds: 903 },
    removable: { tests: 1, milliseconds: 900 },
    redundant: [{ id: 'a', kills: 2, sharedWith: [{ id: 'b' }, { id: 'c' }] }],
  });
});

test('removing all that is called removable loses no kill, and no more could go', () => {
  const lists = fc.array(fc.subarray(IDS, { minLength: 1 }), { minLength: 1 });
  fc.assert(
    fc.property(lists, (killers) => {
      const gone = removableIn(adviceOn(runOf(killers.map((ids) => killed(ids)))));
      const losesKill = (ids) => killers.some((list) => list.every((id) => ids.includes(id)));
      expect(losesKill(gone)).toBe(false);
      for (const id of IDS) expect(losesKill([...gone, id])).toBe(!gone.includes(id));
    }),
  );
});

test("the HTML section needs all killers, and keeps a test's name as text", () => {
  const run = runOf([killed(['a'])]);
  run.tests[1].name = '<img>';
  expect(testAdviceSection({ ...run, invocation: {} })).toBe(false);
  expect(testAdviceSection({ ...run, invocation: { allKillers: true } }).text).toContain(
    'x.test.js &#62; &#60;img&#62;',
  );
});
